"""Videos as a Ray Data dataset. It needs the extra: `pip install "yuvfuse[ray]"`."""

import logging
import os
import warnings
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

import numpy as np
import ray
import ray.data

from . import _core, _inputs
from ._convert import convert
from ._frames import Frame
from ._inputs import Name
from ._keywords import Settings
from ._notices import Notice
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
    """Collects, from all workers, the files that are damaged or could not be read to their end."""

    def __init__(self) -> None:
        self._book: Any = ray.remote(num_cpus=0)(_Book).remote()

    def _add(self, path: str, message: str) -> None:
        ray.get(self._book.write.remote(path, message))

    def get(self) -> dict[str, str]:
        """The reason for each path, so far."""
        return dict(ray.get(self._book.read.remote()))


def _check_reading(options: dict[str, Any]) -> None:
    """Raises what is wrong with the options or the device, whatever the file."""
    with suppress(OSError):
        read(f"{os.devnull}/no file", **options).close()


def _check_on_driver(options: dict[str, Any]) -> None:
    """The driver may have no GPU, so the device is left to the workers."""
    on_cpu = {"device": "cpu"} | (
        {"decoder": "auto"} if options.get("decoder") == "hardware" else {}
    )
    _check_reading(options | on_cpu)
    names = Settings.__annotations__.keys() - {"plane", "input_scale", "input_mean", "input_std"}
    settings = {name: value for name, value in options.items() if name in names}
    frame = Frame(bytes(384), "nv12", width=16, height=16, matrix="bt709", range="limited")
    with warnings.catch_warnings(action="ignore", category=Notice):  # which the workers give
        convert(frame, threads=1, **settings).numpy()


def _valid_text(name: str) -> str:
    """Arrow takes only valid UTF-8, which a file's name need not be."""
    return _core.text(os.fsencode(name))


class _Task:
    """Ray logs a task's arguments, which may be secrets. It does not look inside this."""

    def __init__(self, failures: Failures | None, options: dict[str, Any]) -> None:
        self.failures, self.options = failures, options

    def read_videos(self, files: Any) -> Iterator[dict[str, Any]]:
        for index, name, label in zip(files["input"], files["name"], files["label"], strict=True):
            problems: list[str] = []
            try:
                with read(name.decode(errors="surrogatepass"), **self.options) as reader:
                    for batch in reader:
                        yield {
                            "tensor": batch.numpy(),
                            "path": np.full(len(batch), _valid_text(batch.paths[0]), object),
                            "input": np.full(len(batch), index),
                            "index": np.array(batch.indices),
                            "time": np.array(batch.times),
                            "damaged": np.array(batch.damaged),
                        }
                problems += reader.problems.values()
            except OSError as error:
                problems.append(str(error))
            except Exception as error:
                _check_reading(self.options)  # a worker without its GPU is no bad file
                problems.append(f"{label}: {type(error).__name__}: {error}")
            for problem in problems:
                _log.warning("%s", problem)
                if self.failures:
                    self.failures._add(str(label), problem)


def _shown(name: str) -> str:
    try:
        return _valid_text(_inputs.redacted(name))
    except ValueError:  # which its task will report
        return "an invalid name"


def read_videos(
    paths: Name | Iterable[Name],
    *,
    failures: Failures | None = None,
    remote_args: dict[str, Any] | None = None,
    **options: Any,
) -> ray.data.Dataset:
    """Returns a row for each frame, with the columns tensor, path, input, index, time and damaged.

    Each video is a task, with the `options` of `yuvfuse.read` and Ray's `remote_args`, such as
    `{"num_gpus": 0.25}`. A bad file is logged and added to `failures`; what could be read is kept.
    """
    remote_args = remote_args or {}
    options = {"batch": 16, "threads": max(int(remote_args.get("num_cpus", 1)), 1)} | options
    _check_on_driver(options)
    names = [os.fsdecode(path) for path in ([paths] if _inputs.is_single(paths) else paths)]  # type: ignore[arg-type, union-attr]
    labels = _inputs.labels_of(names, [_shown(name) for name in names])
    items = [
        {"input": index, "name": name.encode(errors="surrogatepass"), "label": label}
        for index, (name, label) in enumerate(zip(names, labels, strict=True))
    ]
    files = ray.data.from_items(items, override_num_blocks=max(len(names), 1))
    return files.map_batches(_Task(failures, options).read_videos, batch_size=1, **remote_args)
