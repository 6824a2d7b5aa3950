"""What to read, and the names under which it may be shown."""

import collections
import ctypes
import errno
import os
from collections.abc import Iterable, Sequence
from typing import Any, BinaryIO

from . import _native, _video
from ._arrays import maker_of
from ._core import library
from ._files import File
from ._quoting import shortened
from ._settings import Values, c_string

Name = str | os.PathLike[str]
Readable = Name | bytes | bytearray | memoryview | BinaryIO
"""A path, a URL, a video's bytes in any buffer, or a seekable binary file."""

_LONGEST_NAME = 4096  # which any real path is within, but a data: URL need not be


def redacted(name: str) -> str:
    """Without a URL's password and the values of its query."""
    redact, encoded = _video.load().yf_redact, c_string("a path", name)
    shown = ctypes.create_string_buffer(redact(encoded, None, 0) + 1)
    redact(encoded, shown, len(shown))
    return os.fsdecode(shown.value)


def bytes_in(thing: Any) -> memoryview | None:
    """None for what is no buffer of bytes, such as an array of paths."""
    try:
        view = memoryview(thing.numpy() if maker_of(thing) == "torch" else thing)
    except (TypeError, ValueError):
        return None
    return view if view.format.lstrip("<>=@") in ("B", "b", "c") else None


def label_of(file: object) -> str:
    names = (getattr(file, attribute, None) for attribute in ("name", "path"))
    return next((name for name in names if name and isinstance(name, str)), "<file>")


class Input:
    """A name, memory or a file object. Those two stay valid for as long as this lives."""

    __slots__ = ("file", "given", "memory", "name", "shown")

    def __init__(self, given: Any) -> None:
        self.given = given
        self.memory: memoryview | None = None
        self.file: File | None = None
        if isinstance(given, str | os.PathLike):
            self.given = self.name = os.fsdecode(given)
        elif (memory := bytes_in(given)) is not None:
            if not memory.c_contiguous:
                raise ValueError("a video's bytes must lie together")
            self.memory, self.name = memory, "<bytes>"
        elif hasattr(given, "read") and maker_of(given) != "yuvfuse":
            self.file, self.name = File(given), label_of(given)
        else:
            raise TypeError(
                f"expected a path, a URL, bytes or a binary file, not {type(given).__name__}"
            )
        self.shown = shortened(redacted(self.name), _LONGEST_NAME)

    def struct(self, values: Values) -> Any:
        """A yf_input, which points into this and into `values`."""
        made = _video.Input(os.fsencode(self.name))
        if self.memory is not None:
            made.bytes = _video.Bytes(_native.view_buffer(self.memory)[0], self.memory.nbytes)
        elif self.file:
            made.bytes = _video.Bytes(None, self.file.size, _video.READ_FILE, self.file)
        library.yf_settings_to_input(values, ctypes.byref(made))
        return made

    def blame(self, failure: BaseException) -> BaseException:
        """The file object's own exception, if that is what the library's failure stands for."""
        if self.file and self.file.failure and getattr(failure, "errno", None) == errno.EIO:
            return self.file.failure
        return failure


def is_single(given: object) -> bool:
    return (
        isinstance(given, str | os.PathLike)
        or hasattr(given, "read")
        or not isinstance(given, Iterable)
        or bytes_in(given) is not None
    )


def listed(given: Readable | Iterable[Readable]) -> list[Input]:
    return [Input(each) for each in ([given] if is_single(given) else given)]  # type: ignore[union-attr]


def labels_of(things: Sequence[object], shown: list[str]) -> list[str]:
    """The names as shown, with their place in the list wherever different things look alike."""
    keys = (thing if isinstance(thing, str) else id(thing) for thing in things)
    looks = collections.Counter(dict(zip(keys, shown, strict=True)).values())
    return [name if looks[name] == 1 else f"{name} (input {i})" for i, name in enumerate(shown)]


def inputs_of(inputs: Sequence[Input], values: Values) -> Any:
    """An array of yf_input, which point into both arguments."""
    return (_video.Input * len(inputs))(*(each.struct(values) for each in inputs))
