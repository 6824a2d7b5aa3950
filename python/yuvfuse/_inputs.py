"""What to read, and the names under which it may be shown."""

import collections
import ctypes
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from . import _video, _words
from ._words import value_of, whole

Name = str | os.PathLike[str]

MOST_INDEX = 2**62

# ---- Names ----


def listed(paths: Name | Iterable[Name]) -> list[str]:
    is_single = isinstance(paths, str | bytes | os.PathLike)
    return [os.fsdecode(path) for path in ([paths] if is_single else paths)]  # type: ignore[arg-type, union-attr]


def c_string(what: str, value: Name) -> bytes:
    """The value may hold a secret, so no error has it, as a UnicodeEncodeError would."""
    try:
        encoded = os.fsencode(value)
    except UnicodeEncodeError:
        encoded = None
    if encoded is None or b"\0" in encoded:
        raise ValueError(f"{what} has a null character, or one that cannot be encoded")
    return encoded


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


# ---- The parts of a yf_input ----


def escaped(value: object) -> str:
    return re.sub(r"[\s\\',=]", r"\\\g<0>", str(value))


def above_zero(name: str, value: float | None) -> float:
    if value is not None and not value > 0:
        raise ValueError(f"{name} is {value}, but must be above 0")
    return value or 0


def picked(frames: slice | Sequence[int] | None) -> Any:
    if isinstance(frames, slice):
        start, stop, step = (
            whole("frames", v or 0, -MOST_INDEX, MOST_INDEX)
            for v in (frames.start, frames.stop, frames.step)
        )
        if frames.step == 0:
            raise ValueError("frames has a step of 0")
        return _video.Selection(
            start, stop, step, frames.start is not None, frames.stop is not None
        )
    if frames is None:
        return _video.Selection()
    if not isinstance(frames, Iterable):
        raise TypeError(f"frames is {frames!r}, but must be a slice or a list of indices")
    indices = [whole("frames", index, -MOST_INDEX, MOST_INDEX) for index in frames]
    if not indices:
        return picked(slice(0))
    return _video.Selection(
        indices=(ctypes.c_int64 * len(indices))(*indices), index_count=len(indices)
    )


def selection(
    frames: slice | Sequence[int] | None,
    start: float,
    until: float | None,
    fps: float | None,
    evenly: int | None,
) -> Any:
    if not start >= 0:
        raise ValueError(f"start is {start}, but must be 0 or more")
    select = picked(frames)
    setattr(select, "from", start)
    select.until, select.rate = above_zero("until", until), above_zero("fps", fps)
    select.evenly = 0 if evenly is None else whole("evenly", evenly, 1, 2**31)
    return select


def overrides(
    matrix: _words.Matrix,
    range: _words.Range,
    siting: _words.Siting | None,
    rotate: _words.Rotation | None,
) -> Any:
    return _video.Overrides(
        value_of("matrix", matrix, _words.Matrix),
        value_of("range", range, _words.Range),
        value_of("siting", siting or "left", _words.Siting),
        value_of("rotate", rotate or 0, _words.Rotation),
        siting is not None,
        rotate is not None,
    )


def inputs_named(
    names: Sequence[Name],
    track: int | None,
    ffmpeg_options: Mapping[str, object] | None,
    timeout: float | None,
    **fields: Any,
) -> Any:
    """An array of yf_input, which also get these `fields`."""
    if not isinstance(ffmpeg_options, Mapping | None):
        raise TypeError(f"ffmpeg_options must be a dict, not {type(ffmpeg_options).__name__}")
    options = ",".join(f"{key}={escaped(value)}" for key, value in (ffmpeg_options or {}).items())
    fields |= {
        "ffmpeg_options": c_string("ffmpeg_options", options) or None,
        "timeout": above_zero("timeout", timeout),
        "track": 0 if track is None else whole("track", track, 0, 2**31 - 1),
        "has_track": track is not None,
    }
    inputs = [_video.Input(c_string("a path", name), **fields) for name in names]
    return (_video.Input * len(inputs))(*inputs)
