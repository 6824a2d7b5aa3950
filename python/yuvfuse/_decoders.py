"""Inputs that are being decoded."""

import ctypes
import os
import re
import threading
import warnings
from typing import Any

from . import _core, _video
from ._arrays import Call
from ._core import call
from ._frames import Notice, Part

Name = str | os.PathLike[str]


def c_string(value: Name) -> bytes:
    if b"\0" in (encoded := os.fsencode(value)):
        raise ValueError(f"{value!r} has a null character")
    return encoded


def escaped(value: object) -> str:
    return re.sub(r"[\s\\',=]", r"\\\g<0>", str(value))


def input_named(name: Name, ffmpeg_options: dict[str, object] | None, timeout: float | None) -> Any:
    options = ",".join(f"{key}={escaped(value)}" for key, value in (ffmpeg_options or {}).items())
    return _video.Input(c_string(name), c_string(options) or None, timeout or 0)


class Decoders:
    """A yf_reader. It is apart from Reader so that it can be closed once that is gone."""

    def __init__(self, work: Call, inputs: list[Any], decoder: int, threads: int) -> None:
        self.library, self.work, self.process = _video.load(), work, os.getpid()
        self.lock, self.lent = threading.Lock(), list[Part]()
        self.problems: dict[int, str] = {}
        notices = self.notices = list[tuple[int, int, bytes]]()
        self.notify = _video.Notify(lambda user, *notice: notices.append(notice))
        options = _video.ReaderOptions(self.notify, decoder=decoder, threads=threads)
        self.handle = call(
            self.library.yf_reader_open,
            work.context.handle,
            (_video.Input * len(inputs))(*inputs),
            len(inputs),
            options,
        )

    def recall(self) -> None:
        self.lent.clear()

    def wait(self, frames: int) -> None:
        """In short steps, since Python handles a signal only between calls."""
        while not self.library.yf_reader_wait(self.handle, frames, 0.05):
            pass

    def info(self) -> Any:
        """Of the first input."""
        self.wait(0)
        info = _video.Info()
        call(self.library.yf_reader_info, self.handle, 0, info)
        return info

    def read(self, frames: Any) -> int:
        if self.process != os.getpid():
            raise RuntimeError("a reader cannot go to a forked process: call read() there")
        count = ctypes.c_size_t()
        try:
            with self.lock:
                self.recall()
                if self.handle:
                    self.wait(len(frames))
                    call(
                        self.library.yf_read_sources,
                        self.handle,
                        frames,
                        len(frames),
                        count,
                        self.work.stream,
                    )
        finally:
            while self.notices:
                kind, index, message = self.notices.pop(0)
                if kind in (_video.NOTICE_DAMAGED, _video.NOTICE_FAILED):
                    self.problems[index] = _core.text(message)
                warnings.warn(_core.text(message), Notice, stacklevel=3)
        return count.value

    def close(self) -> None:
        if self.process == os.getpid():
            self.library.yf_reader_cancel(self.handle)
            with self.lock:
                self.recall()
                self.library.yf_reader_close(self.handle)
                self.handle = None
