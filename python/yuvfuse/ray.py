"""Videos as a Ray Data dataset. It needs the extra: `pip install "yuvfuse[ray]"`."""

import logging
import os
from collections.abc import Iterable, Iterator
from inspect import signature
from typing import Any

import numpy as np
import ray
import ray.data

from . import _settings
from ._decoders import Name
from ._reader import read

__all__ = ["Failures", "read_videos"]

_log = logging.getLogger(__name__)


class _Book:
    def __init__(self) -> None:
        self.entries: dict[str, str] = {}

    def write(self, path: str, message: str) -> None:
        self.entries[path] = message

    def read(self) -> dict[str, str]:
        return self.entries


class Failures:
    """Collects, from all workers, the files that could not be read to their end."""

    def __init__(self) -> None:
        self._book: Any = ray.remote(num_cpus=0)(_Book).remote()

    def _add(self, path: str, message: str) -> None:
        ray.get(self._book.write.remote(path, message))

    def get(self) -> dict[str, str]:
        """The reason for each path, so far."""
        return dict(ray.get(self._book.read.remote()))


def _rows(
    files: Any, failures: Failures | None, options: dict[str, Any]
) -> Iterator[dict[str, Any]]:
    for path in map(str, files["path"]):
        try:
            with read(path, **options) as reader:
                for batch in reader:
                    yield {
                        "tensor": batch.numpy(),
                        "path": np.array(batch.paths, object),
                        "index": np.array(batch.indices),
                        "time": np.array(batch.times),
                    }
                problem = reader.problems.get(path)
        except OSError as error:
            problem = str(error)
        if problem:
            _log.warning("%s", problem)
            if failures:
                failures._add(path, problem)


def read_videos(
    paths: Name | Iterable[Name],
    *,
    failures: Failures | None = None,
    remote_args: dict[str, Any] | None = None,
    **options: Any,
) -> ray.data.Dataset:
    """Returns a row for each frame, with the columns tensor, path, index and time.

    Each video is a task, with the `options` of `yuvfuse.read` and Ray's `remote_args`, such as
    `{"num_gpus": 0.25}`. A bad file is logged and added to `failures`; what could be read is kept.
    """
    settings: Any = {n: v for n, v in options.items() if n not in signature(read).parameters}
    _settings.check(_settings.freeze(settings))
    remote_args = remote_args or {}
    options = {"batch": 16, "threads": max(int(remote_args.get("num_cpus", 1)), 1)} | options
    names = [os.fspath(p) for p in ([paths] if isinstance(paths, str | os.PathLike) else paths)]
    files = ray.data.from_items(
        [{"path": name} for name in names], override_num_blocks=max(len(names), 1)
    )
    return files.map_batches(_rows, batch_size=1, fn_args=(failures, options), **remote_args)  # type: ignore[arg-type]
