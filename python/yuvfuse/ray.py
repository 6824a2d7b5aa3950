"""Videos as a Ray Data dataset. It needs the extra: `pip install "yuvfuse[ray]"`."""

import logging
import math
import os
import warnings
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext, suppress
from typing import Any

import fsspec
import numpy as np
import pyarrow
import pyarrow.fs
import ray
import ray.data

from . import _core, _inputs
from ._access import open
from ._convert import convert
from ._frames import Frame
from ._inputs import Name
from ._keywords import Settings
from ._notices import DamageNotice, Notice, gathering
from ._reader import read
from ._settings import TABLE

__all__ = ["Failures", "read_videos"]

_log = logging.getLogger(__name__)

_FFMPEGS = ("file", "ftp", "http", "https")  # the schemes that fsspec has too, and is not asked for
_FOR_DECODING = ("num_cpus", "num_gpus", "memory", "compute", "concurrency")


class _Book:
    def __init__(self) -> None:
        self.entries: dict[str, str] = {}

    def write(self, path: str, message: str) -> None:
        """Each task of a video may have its own."""
        lines = self.entries.get(path, "").splitlines()
        self.entries[path] = "\n".join(dict.fromkeys([*lines, message]))

    def read(self) -> dict[str, str]:
        return self.entries


class Failures:
    """Collects, from all workers, the files that are damaged or could not be read to their end."""

    def __init__(self) -> None:
        self._book: Any = ray.remote(num_cpus=0)(_Book).remote()

    def __repr__(self) -> str:
        return "<yuvfuse.ray.Failures: get() asks the cluster for them>"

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


def _text(name: bytes) -> str:
    return name.decode(errors="surrogatepass")


def _needs_fsspec(name: str) -> bool:
    scheme, is_url, _ = name.partition("://")
    return bool(is_url) and scheme not in _FFMPEGS and scheme in fsspec.available_protocols()


class _Task:
    """Ray logs a task's arguments, which may be secrets. It does not look inside this."""

    def __init__(
        self, filesystem: Any, seconds: float, failures: Failures | None, options: dict[str, Any]
    ) -> None:
        self.filesystem, self.seconds, self.failures = filesystem, seconds, failures
        self.options = options

    def within(self, scopes: int) -> dict[str, Any]:
        return {k: v for k, v in self.options.items() if k in TABLE and TABLE[k].scope & scopes}

    def source(self, name: str) -> AbstractContextManager[Any]:
        """A file object, or the name itself if FFmpeg is to open it."""
        file: AbstractContextManager[Any] = nullcontext(name)
        if isinstance(self.filesystem, pyarrow.fs.FileSystem):
            file = self.filesystem.open_input_file(name.split("://", 1)[-1])
        elif self.filesystem is not None:
            file = self.filesystem.open(name, "rb")
        elif _needs_fsspec(name):
            file = fsspec.open(name, "rb", expand=False)
        return file

    def report(self, row: dict[str, Any], problem: str) -> None:
        """The messages of file systems, and of their files, may show the name whole or lack it."""
        name, label = _text(row["name"]), row["label"]
        problem = _valid_text(problem.replace(name, label).replace("<file>", label))
        _log.warning("%s", problem)
        if self.failures:
            self.failures._add(label, problem)

    def pieces_of(self, row: dict[str, Any]) -> list[Any]:
        """The selected indices, cut at key frames. There are none for what is best read whole."""
        opening = self.within(_core.SCOPE_INPUT | _core.SCOPE_SOURCE)
        with (
            gathering() as notices,
            self.source(_text(row["name"])) as source,
            open(source, **opening) as video,
        ):
            if video.times[-1] < self.seconds:
                return []
            indices, keys = (
                video.select(**self.within(_core.SCOPE_FRAMES)),
                video.select(key_frames=True),
            )
            starts = np.r_[0, keys][np.searchsorted(keys, indices, "right")]
            periods = video.times[starts] // self.seconds
        if not len(indices) or (np.diff(indices) < 0).any() or periods[0] == periods[-1]:
            return []
        for notice in notices:  # about frames that are lost, which no piece would come across
            if isinstance(notice, DamageNotice):
                self.report(row, str(notice))
        return np.split(indices, np.flatnonzero(np.diff(periods)) + 1)

    def split_videos(self, row: dict[str, Any]) -> list[dict[str, Any]]:
        try:
            pieces = self.pieces_of(row)
        except Exception:  # it is a stream, or else the task that reads it will report it
            pieces = []
        return [row | {"frames": piece.tobytes()} for piece in pieces] or [row]

    def rows_of(self, row: dict[str, Any]) -> Iterator[dict[str, Any]]:
        options = self.options
        if row["frames"]:
            options = options | dict.fromkeys(self.within(_core.SCOPE_FRAMES))
            options["frames"] = np.frombuffer(row["frames"], np.int64)
        with self.source(_text(row["name"])) as source, read(source, **options) as reader:
            for batch in reader:
                yield {
                    "tensor": batch.numpy(),
                    "path": np.full(len(batch), row["path"], object),
                    "input": np.full(len(batch), row["input"]),
                    "index": np.array(batch.indices),
                    "time": np.array(batch.times),
                    "damaged": np.array(batch.damaged),
                }
        for problem in reader.problems.values():
            self.report(row, problem)

    def read_videos(self, pieces: pyarrow.Table) -> Iterator[dict[str, Any]]:
        for row in pieces.to_pylist():
            try:
                yield from self.rows_of(row)
            except Exception as error:
                _check_reading(self.options)  # a worker without its GPU is no bad file
                is_named = isinstance(error, OSError) and str(error).startswith(row["path"])
                self.report(
                    row,
                    f"{error}" if is_named else f"{row['label']}: {type(error).__name__}: {error}",
                )


def _shown(name: str) -> str:
    try:
        return _valid_text(_inputs.redacted(name))
    except ValueError:  # which its task will report
        return "an invalid name"


def read_videos(
    paths: Name | Iterable[Name],
    *,
    filesystem: Any = None,
    seconds_per_task: float = 60,
    failures: Failures | None = None,
    remote_args: dict[str, Any] | None = None,
    **options: Any,
) -> ray.data.Dataset:
    """Returns a row for each frame, with the columns tensor, path, input, index, time and damaged.

    The paths are in `filesystem`, which is fsspec's or Arrow's, or else are local paths or URLs. A
    video is cut at key frames into tasks of about `seconds_per_task`. They have the `options` of
    `yuvfuse.read` and Ray's `remote_args`, such as `{"num_gpus": 0.25}`. A bad file is logged and
    added to `failures`; what could be read is kept.
    """
    remote_args = remote_args or {}
    options = {"batch": 16, "threads": max(int(remote_args.get("num_cpus", 1)), 1)} | options
    _check_on_driver(options)
    if not seconds_per_task > 0:
        raise ValueError(f"seconds_per_task is {seconds_per_task}, but must be more than 0")
    if not isinstance(filesystem, pyarrow.fs.FileSystem | fsspec.AbstractFileSystem | None):
        raise TypeError(f"filesystem must be fsspec's or Arrow's, not {type(filesystem).__name__}")
    listed: Any = [paths] if _inputs.is_single(paths) else paths
    names = [os.fsdecode(path) for path in listed]
    shown = [_shown(name) for name in names]
    items = [
        {
            "input": index,
            "name": name.encode(errors="surrogatepass"),
            "path": path,
            "label": label,
            "frames": b"",
        }
        for index, (name, path, label) in enumerate(
            zip(names, shown, _inputs.labels_of(names, shown), strict=True)
        )
    ]
    task = _Task(filesystem, seconds_per_task, failures, options)
    pieces: ray.data.Dataset = ray.data.from_items(items, override_num_blocks=max(len(names), 1))
    if seconds_per_task < math.inf:
        # Only a node that may read a file is sure to have it, but splitting takes no GPU.
        placing = {name: value for name, value in remote_args.items() if name not in _FOR_DECODING}
        pieces = pieces.flat_map(task.split_videos, **placing)
        pieces = pieces.repartition(target_num_rows_per_block=1)
    return pieces.map_batches(task.read_videos, batch_size=1, batch_format="pyarrow", **remote_args)
