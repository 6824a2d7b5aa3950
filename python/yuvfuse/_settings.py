"""From keywords to the C library's settings, which take every value as text."""

import ctypes
import os
import re
import weakref
from collections.abc import Iterable, Mapping
from typing import Any

from . import _core
from ._core import call, library
from ._quoting import brief
from ._remap import as_remap

Frozen = tuple[tuple[str, Any], ...]

TABLE = {row[0].name.decode(): row[0] for row in _core.rows(library.yf_setting_at)}

# What functions take beside the settings, and which of them take the settings of each scope.
_ARGUMENTS = "batch", "device", "on_error", "ordered", "out", "past_end", "progress", "stream"
_TAKERS = {
    _core.SCOPE_JOB: "video.read, yuvfuse.read and the other conversions",
    _core.SCOPE_SOURCE: "yuvfuse.open, yuvfuse.Frame and the conversions",
    _core.SCOPE_INPUT: "yuvfuse.open and yuvfuse.read",
    _core.SCOPE_FRAMES: "video.read and yuvfuse.read",
    _core.SCOPE_OUTPUT: "yuvfuse.write",
    _core.SCOPE_RUN: "yuvfuse.open and yuvfuse.read",
}

_PLAIN = (str, int, float)
_LONG_NAMES = {"uint8": "u8", "int8": "i8", "float16": "f16", "bfloat16": "bf16", "float32": "f32"}


def c_string(what: str, value: str | os.PathLike[str]) -> bytes:
    """The value may hold a secret, so no error has it, as a UnicodeEncodeError would."""
    try:
        encoded = os.fsencode(value)
    except UnicodeEncodeError:
        encoded = None
    if encoded is None or b"\0" in encoded:
        raise ValueError(f"{what} has a null character, or one that cannot be encoded")
    return encoded


def rectangle(name: str, edges: Any) -> tuple[int, ...]:
    """A box in Python is its two corners, as models give it."""
    is_whole = isinstance(edges, tuple) and all(hasattr(e, "__index__") for e in edges)
    if not is_whole or len(edges) != 4 or edges[0] >= edges[2] or edges[1] >= edges[3]:
        raise ValueError(
            f"{name} is {brief(edges)}, but must be x0, y0, x1 and y1, around whole pixels"
        )
    return edges[0], edges[1], edges[2] - edges[0], edges[3] - edges[1]


def escaped(value: object) -> str:
    return re.sub(r"[\s\\',=]", r"\\\g<0>", str(value))


def numbers(value: Any) -> str:
    if isinstance(value, float):
        return repr(float(value)).removesuffix(".0")
    if isinstance(value, Iterable) and not isinstance(value, str):
        return ",".join(numbers(plain(each)) for each in value)
    return str(int(value) if isinstance(value, int) else value)


def text_of(name: str, value: Any) -> str | None:
    kind = TABLE[name].type
    if name.endswith("dtype"):  # or NumPy's, or PyTorch's
        word = getattr(value, "__name__", str(value)).removeprefix("torch.")
        return _LONG_NAMES.get(word, word)
    if kind == _core.TYPE_SWITCH and not isinstance(value, str):
        return "true" if value else "false"
    if kind == _core.TYPE_RECT:
        return numbers(rectangle(name, value))
    if kind == _core.TYPE_TEXT and isinstance(value, Mapping):
        return ",".join(f"{key}={escaped(each)}" for key, each in value.items()) or None
    if isinstance(value, slice):
        bounds = (value.start, value.stop, value.step)
        return ":".join("" if bound is None else numbers(bound) for bound in bounds)
    return numbers(value) or (":0" if kind == _core.TYPE_FRAMES else "")


def plain(value: Any) -> Any:
    if type(value) in _PLAIN or isinstance(value, type):
        return value
    value = value.tolist() if hasattr(value, "tolist") else value
    return tuple(map(plain, value)) if isinstance(value, list | tuple) else value


def given(settings: Any) -> dict[str, Any]:
    """Without those that are None, so that they can be laid over others."""
    return {name: value for name, value in settings.items() if value is not None}


def freeze(settings: Mapping[str, Any]) -> Frozen:
    """With numbers and tuples in place of arrays and lists, so that it can be a cache's key."""
    items = tuple(settings.items())
    for _, value in items:
        if type(value) not in _PLAIN:
            break
    else:
        if "remap" not in settings:
            return items
    return tuple(
        (name, as_remap(value) if name == "remap" else plain(value))
        for name, value in items
        if value is not None
    )


def refuse_keyword(name: str, scopes: int) -> TypeError:
    if name in TABLE:
        is_rate = name == "fps" and scopes & _core.SCOPE_OUTPUT
        advice = (
            "did you mean 'out_rate'?" if is_rate else f"it is for {_TAKERS[TABLE[name].scope]}"
        )
        return TypeError(f"{name} does not apply here; {advice}")
    if name in _ARGUMENTS:
        return TypeError(f"{name} does not apply here")
    known = [*_ARGUMENTS, *(known for known, row in TABLE.items() if row.scope & scopes)]
    words = (ctypes.c_char_p * len(known))(*(word.encode() for word in known))
    meant = library.yf_suggest(name.encode(errors="replace"), words, len(words))
    advice = f"; did you mean {meant.decode()!r}?" if meant else ""
    return TypeError(f"there is no setting {brief(name)}{advice}")


class Values:
    """A yf_settings, which ctypes passes as such."""

    def __init__(self, frozen: Frozen, scopes: int = _core.SCOPE_CONVERSION) -> None:
        self._as_parameter_ = handle = call(library.yf_settings_new, scopes, 0)
        weakref.finalize(self, library.yf_settings_free, handle)
        for name, value in frozen:
            if name not in TABLE or not TABLE[name].scope & scopes:
                raise refuse_keyword(name, scopes)
            self.set(name, value)
        call(library.yf_settings_check, self)

    def set(self, name: str, value: Any) -> None:
        if name == "remap":
            self._map = value._map  # which the settings point to
            call(library.yf_settings_set_map, self, self._map.address)
            return
        text = None if value is None else text_of(name, value)
        call(
            library.yf_settings_set,
            self,
            name.encode(),
            text if text is None else c_string(name, text),
        )

    def get(self, name: str) -> str | None:
        """What was given, or else the preset's."""
        value = library.yf_settings_get(self, name.encode())
        return value.decode() if value else None


def within(frozen: Frozen, scopes: int) -> Frozen:
    return tuple(item for item in frozen if item[0] in TABLE and TABLE[item[0]].scope & scopes)


def without(frozen: Frozen, scopes: int) -> Frozen:
    return tuple(
        item for item in frozen if item[0] not in TABLE or not TABLE[item[0]].scope & scopes
    )


def one_of(name: str, value: object, *words: str) -> int:
    """The place of an argument among the words that it may be."""
    if value not in words:
        raise ValueError(f"{name} is {brief(value)}, but must be {' or '.join(map(repr, words))}")
    return words.index(value)


def word_for(name: str, value: int) -> Any:
    word = library.yf_word_for(name.encode(), value)
    return word and word.decode()
