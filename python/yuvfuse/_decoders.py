"""Inputs that are being decoded."""

import ctypes
import os
import threading
import warnings
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from . import _core, _video
from ._arrays import Call
from ._core import call, library
from ._holds import Hold
from ._images import part_of_image
from ._inputs import Name, inputs_named
from ._notices import DamageNotice, GuessNotice, Notice, tell
from ._settings import Values

_NOTICES = {
    _video.NOTICE_GUESSED: GuessNotice,
    _video.NOTICE_DAMAGED: DamageNotice,
    _video.NOTICE_FAILED: DamageNotice,
}
_FRAME_OVERHEAD = 4096  # about the bytes that describe a frame, here and in FFmpeg


class Decoders:
    """A yf_reader. It is apart from Reader so that it can be closed once that is gone."""

    def __init__(self, work: Call, names: Sequence[Name], values: Values, **options: int) -> None:
        """`options` are fields of yf_reader_options."""
        self.library, self.work, self.process = _video.load(), work, os.getpid()
        self.lock, self.is_busy, self.is_closed = threading.RLock(), False, False
        self.latest: Hold | None = None
        notices, problems = self.notices, self.problems = deque[Notice](), dict[int, str]()

        def note(user: object, kind: int, index: int, message: bytes) -> None:
            notices.append(notice := _NOTICES.get(kind, Notice)(_core.text(message)))
            if isinstance(notice, DamageNotice):
                problems[index] = str(notice)

        self.options = _video.ReaderOptions(_video.Notify(note), **options)
        library.yf_settings_to_reader(values, ctypes.byref(self.options))
        inputs = inputs_named(names, values)
        with work.context.beside_capture():
            self.handle = call(
                self.library.yf_reader_open, work.context.handle, inputs, len(inputs), self.options
            )

    @contextmanager
    def turn(self) -> Iterator[None]:
        """Gives the reader to this thread alone."""
        if self.process != os.getpid():
            raise RuntimeError("a reader cannot go to a forked process: call read() there")
        with self.lock, self.work.context.beside_capture():
            if self.is_busy:
                raise RuntimeError("a reader cannot be read from within its own read")
            try:
                self.is_busy = True
                yield
            finally:
                self.is_busy = False
                if self.is_closed:
                    self.close()

    def wait(self, frames: int) -> bool:
        """In short steps, since Python handles a signal only between calls. False once closed."""
        while not self.is_closed and not self.library.yf_reader_wait(self.handle, frames, 0.05):
            pass
        return not self.is_closed

    def info(self) -> Any:
        """Of the first input."""
        self.wait(0)
        info = _video.Info()
        call(self.library.yf_reader_info, self.handle, 0, info)
        return info

    def let_go_of_latest(self) -> None:
        if self.latest:
            self.latest.is_latest, self.latest = False, None

    def read(self, frames: Any) -> Hold | None:
        """Needs a turn. Fills the start of `frames`, or returns None at the end."""
        self.let_go_of_latest()
        count, stream = ctypes.c_size_t(), self.work.stream
        if self.wait(len(frames)):
            call(self.library.yf_read_sources, self.handle, frames, len(frames), count, stream)
        if images := [frame.src for frame in frames[: count.value]]:
            parts = [part_of_image(image) for image in images]
            size = sum(library.yf_image_size(i.format, i.width, i.height) for i in images)
            handle = call(self.library.yf_reader_hold, self.handle)
            self.latest = Hold(handle, self.work, parts, size + len(images) * _FRAME_OVERHEAD)
        return self.latest

    def tell(self) -> None:
        """If a filter makes one notice an exception, the others wait for the next call."""
        with self.lock:
            while self.notices:
                tell(self.notices.popleft())

    def close(self) -> None:
        """Within a turn of this very thread, as in a signal handler, it leaves the work to that."""
        if self.process != os.getpid():
            return
        self.is_closed = True
        with self.lock, self.work.context.beside_capture():
            if not self.is_busy:
                self.let_go_of_latest()
                handle, self.handle = self.handle, None
                self.library.yf_reader_close(handle)

    def abandon(self) -> None:
        """Closes it for a finalizer, whose exceptions nobody could catch."""
        self.close()
        while self.notices and self.process == os.getpid():
            try:
                self.tell()
            except Notice as notice:
                warnings.showwarning(notice, type(notice), "yuvfuse", 0)
