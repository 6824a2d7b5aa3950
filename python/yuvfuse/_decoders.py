"""Inputs that are being decoded."""

import _thread
import ctypes
import math
import threading
import time
import warnings
from collections.abc import Sequence
from typing import Any

from . import _core, _native, _video
from ._arrays import Call
from ._core import call, library
from ._holds import Hold
from ._images import part_of_image
from ._inputs import Input, inputs_of
from ._notices import Notice, notice_of
from ._settings import Values
from ._turns import TakesTurns

_PROBLEMS = (
    _video.NOTICE_DAMAGED,
    _video.NOTICE_FAILED,
    _video.NOTICE_DROPPED,
    _video.NOTICE_DISCONNECTED,
)
_FRAME_OVERHEAD = 4096  # about the bytes that describe a frame, here and in FFmpeg


class Decoders(TakesTurns):
    """A yf_reader. It is apart from Reader so that it can be closed once that is gone."""

    def __init__(self, work: Call, inputs: Sequence[Input], values: Values, **options: int) -> None:
        """`options` are fields of yf_reader_options."""
        super().__init__("a reader", "read() or cameras()")
        self.library, self.work, self.is_closed = _video.load(), work, False
        self.latest: Hold | None = None
        self.inputs, self.pins, self.pin_lock = inputs, 0, threading.RLock()
        self.problems = problems = dict[int, str]()
        notices = self.notices  # the callback must not refer to self, which would make a cycle

        def note(user: object, kind: int, index: int, message: bytes) -> None:
            notices.append(notice := notice_of(kind, message))
            if kind in _PROBLEMS:
                problems[index] = str(notice)

        self.options = _video.ReaderOptions(_video.Notify(note), **options)
        library.yf_settings_to_reader(values, ctypes.byref(self.options))
        with work.context.beside_capture():
            self.handle = self.open(values)

    def open(self, values: Values) -> Any:
        structs, context = inputs_of(self.inputs, values), self.work.context.handle
        return call(self.library.yf_reader_open, context, structs, len(structs), self.options)

    def after_turn(self) -> None:
        if self.is_closed:  # by a call that came during the turn
            self.close()

    def wait(self, frames: int, deadline: float = math.inf) -> bool:
        """In short steps, since Python handles a signal only between calls. False once closed.
        `deadline` is a time.monotonic()."""
        while not self.is_closed and not self.library.yf_reader_wait(self.handle, frames, 0.05):
            self.tell()
            if time.monotonic() > deadline:
                raise TimeoutError("no frame came in time")
        return not self.is_closed

    def call(self, function: Any, *arguments: Any) -> None:
        """Raises a lone input's failure as its file object has."""
        error = _core.Error()
        if function(self.handle, *arguments, error):
            failure = _core.exception_for(error)
            raise self.inputs[0].blame(failure) if len(self.inputs) == 1 else failure

    def info(self) -> Any:
        """Of the first input."""
        self.wait(0)
        info = _video.Info()
        self.call(self.library.yf_reader_info, 0, info)
        return info

    def length_of(self, input: int) -> int:
        """About how many frames an input that has begun gives in all, or 0 if that is unknown."""
        self.library.yf_reader_info(self.handle, input, info := _video.Info(), None)
        return int(info.frames)

    def let_go_of_latest(self) -> None:
        if self.latest:
            self.latest.is_latest, self.latest = False, None

    def read(self, frames: Any, deadline: float = math.inf) -> Hold | None:
        """Fills the start of `frames` and returns their hold, or None at the end. The caller must
        have the turn."""
        self.let_go_of_latest()
        count, stream = ctypes.c_size_t(), self.work.stream
        if self.wait(len(frames), deadline):
            self.call(self.library.yf_read_sources, frames, len(frames), count, stream)
        if images := [frame.src for frame in frames[: count.value]]:
            parts = [part_of_image(image) for image in images]
            size = sum(library.yf_image_size(i.format, i.width, i.height) for i in images)
            handle = call(self.library.yf_reader_hold, self.handle)
            self.latest = Hold(handle, self.work, parts, size + len(images) * _FRAME_OVERHEAD)
        return self.latest

    def close(self) -> None:
        """If this thread is in the middle of a turn, as a signal's handler may be, the reader is
        closed when that turn ends."""
        if self.is_inherited:
            return
        self.is_closed = True
        with self.lock, self.work.context.beside_capture():
            if self.is_busy:
                return
            self.let_go_of_latest()
            with self.pin_lock:
                if self.pins:
                    self.library.yf_reader_cancel(self.handle)
                    return
                handle, self.handle = self.handle, None
            self.library.yf_reader_close(handle)
            self.inputs = ()

    def pin(self) -> None:
        """Keeps the yf_reader, for a writer that takes its sound. Until `unpin`, closing only ends
        its inputs."""
        with self.pin_lock:
            if not self.handle:
                raise ValueError("the reader is closed")
            self.pins += 1

    def unpin(self) -> None:
        with self.pin_lock:
            self.pins -= 1
        if self.is_closed:
            self.close()

    def abandon(self) -> None:
        """Closes it for a finalizer, whose exceptions nobody could catch."""
        if _native.is_reading_a_file():
            # The garbage collector has called, perhaps on a thread that closing has to wait for.
            _thread.start_new_thread(self.abandon, ())
            return
        self.close()
        while self.notices and not self.is_inherited:
            try:
                self.tell()
            except Notice as notice:
                warnings.showwarning(notice, type(notice), "yuvfuse", 0)
