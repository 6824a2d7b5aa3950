"""A video's index."""

import ctypes
import threading
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core, _video
from ._core import library
from ._inputs import Input
from ._notices import notice_of, tell
from ._progress import Report
from ._settings import Values


class Heard(list[Any]):
    """The `user` of a yf_observer, which gathers its notices and exceptions."""

    report: Report | None


class Observer:
    """A yf_observer for one call, through which a signal interrupts it."""

    __slots__ = ("_as_parameter_", "heard")

    def __init__(self, report: Report | None = None) -> None:
        self.heard = Heard()
        self.heard.report = report
        handles_signals = threading.get_ident() == threading.main_thread().ident
        self._as_parameter_ = ctypes.pointer(
            _video.Observer(
                _video.NOTIFY,
                _video.IS_CANCELLED if handles_signals else None,
                self.heard,
                _video.PROGRESS if report else None,
            )
        )

    def finish(self) -> None:
        """Raises what has interrupted the call, or else gives its notices."""
        for each in self.heard:
            if isinstance(each, BaseException):
                raise each
        for kind, message in self.heard:
            tell(notice_of(kind, message))


class Opened:
    """A yf_video, which ctypes passes as such. It closes when it is dropped, so a call that is
    using it is not harmed by a `close` on another thread."""

    __slots__ = ("_as_parameter_", "input", "length", "library")

    def __init__(self, handle: int, input: Input) -> None:
        self.library, self._as_parameter_, self.input = _video.load(), handle, input
        self.length: int = self.library.yf_video_length(handle)

    def __del__(self) -> None:
        self.library.yf_video_close(self._as_parameter_)

    def _call(self, function: Any, *arguments: Any) -> None:
        error = _core.Error()
        if function(self, *arguments, error):
            raise self.input.blame(_core.exception_for(error))

    def fingerprint(self) -> int:
        return int(self.library.yf_video_fingerprint(self))

    def times(self) -> NDArray[np.float64]:
        times = np.empty(self.length)
        self.library.yf_video_times(self, times.ctypes.data)
        times.flags.writeable = False
        return times

    def describe(self) -> Any:
        info = _video.Info()
        self._call(self.library.yf_video_describe, info)
        return info

    def select(self, values: Values, among: Any = None) -> Any:
        """Indices come and go as arrays of ctypes."""
        input, count = _video.Input(), ctypes.c_size_t()
        library.yf_settings_to_input(values, ctypes.byref(input))
        if among is not None:
            if not among:
                return among
            input.select.indices, input.select.index_count = ctypes.addressof(among), len(among)
        self._call(self.library.yf_video_select, input.select, None, 0, count)
        indices = (ctypes.c_int64 * count.value)()
        self._call(self.library.yf_video_select, input.select, indices, len(indices), count)
        return indices

    def find(self, seconds: NDArray[np.float64], lookup: Any) -> NDArray[np.int64]:
        indices = np.empty(seconds.shape, np.int64)
        self._call(
            self.library.yf_video_find,
            seconds.ctypes.data,
            seconds.size,
            lookup,
            indices.ctypes.data,
        )
        return indices


def open_all(
    inputs: Sequence[Input], values: Sequence[Values], describes: bool
) -> list[Opened | BaseException]:
    """Opens them side by side. One that fails has its exception in its place."""
    count, observer = len(inputs), Observer()
    structs = (_video.Input * count)(*map(Input.struct, inputs, values))
    handles, errors = (ctypes.c_void_p * count)(), (_core.Error * count)()
    _video.load().yf_video_open_all(structs, count, describes, observer, handles, errors)
    results = [
        Opened(handle, input) if handle else input.blame(_core.exception_for(error))
        for handle, input, error in zip(handles, inputs, errors, strict=True)
    ]
    observer.finish()
    return results
