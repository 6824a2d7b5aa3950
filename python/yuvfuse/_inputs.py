"""What to read, and the names under which it may be shown."""

import collections
import ctypes
import os
from collections.abc import Iterable, Sequence
from typing import Any

from . import _video
from ._core import library
from ._settings import Values, c_string

Name = str | os.PathLike[str]


def listed(paths: Name | Iterable[Name]) -> list[str]:
    is_single = isinstance(paths, str | bytes | os.PathLike)
    return [os.fsdecode(path) for path in ([paths] if is_single else paths)]  # type: ignore[arg-type, union-attr]


def redacted(name: str) -> str:
    """Without a URL's password and the values of its query."""
    redact, encoded = _video.load().yf_redact, c_string("a path", name)
    shown = ctypes.create_string_buffer(redact(encoded, None, 0) + 1)
    redact(encoded, shown, len(shown))
    return os.fsdecode(shown.value)


def labels_of(names: list[str], shown: list[str]) -> list[str]:
    """The names as shown, with their place in the list wherever different ones look alike."""
    looks = collections.Counter(dict(zip(names, shown, strict=True)).values())
    return [name if looks[name] == 1 else f"{name} (input {i})" for i, name in enumerate(shown)]


def inputs_named(names: Sequence[Name], values: Values) -> Any:
    """An array of yf_input, which point into `values`."""
    inputs = [_video.Input(c_string("a path", name)) for name in names]
    for each in inputs:
        library.yf_settings_to_input(values, ctypes.byref(each))
    return (_video.Input * len(inputs))(*inputs)
