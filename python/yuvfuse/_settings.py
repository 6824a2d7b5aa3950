"""The keywords that say what to make of a frame."""

import functools
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypedDict

from . import _core, _words
from ._core import describe, library
from ._words import value_of, whole

Values = float | Sequence[float]


class Settings(TypedDict, total=False):
    """The keywords that every conversion takes. Any that is given overrides the preset."""

    preset: str
    width: int
    height: int
    crop: tuple[int, int, int, int]
    """x0, y0, x1 and y1, in upright pixels."""
    fit: _words.Fit
    anchor: _words.Anchor
    cover_fraction: float
    pad: Values
    """R, G and B from 0 to 255."""
    pad_value: Values
    """What padding is stored as, in place of `pad`."""
    background: str | Values
    """What a source with alpha is laid over, where the result has none: "white", "black",
    "#rrggbb", R, G and B, or "none" to drop the alpha. By default white, but "none" for arrays."""
    border: _words.Border
    filter: _words.Filter
    chroma: _words.Chroma
    dtype: _words.DType | object
    """Or that type of NumPy or PyTorch."""
    layout: _words.Order
    channels: _words.Channels
    scale: float
    """A tensor holds (v * scale - mean) / std, for v from 0 to 1, in its own channel order."""
    mean: Values
    std: Values
    format: str
    """Such as "nv12" or "bgra", in place of dtype, layout and channels."""
    out_matrix: _words.Matrix
    out_range: _words.Range
    out_siting: _words.Siting
    tonemap: _words.Tonemap


Frozen = tuple[tuple[str, Any], ...]

_PLAIN = (str, int, float)
_BACKGROUNDS = {"white": 255, "black": 0, "none": 0}
_LONG_NAMES = {"uint8": "u8", "int8": "i8", "float16": "f16", "bfloat16": "bf16", "float32": "f32"}


@dataclass(frozen=True)
class PresetInfo:
    name: str
    description: str
    points: int
    """That `align` takes for it: 5 landmarks, 4 corners, or 0."""


def presets() -> list[PresetInfo]:
    """Lists the presets."""
    found: list[PresetInfo] = []
    while preset := library.yf_preset_at(len(found)):
        found.append(
            PresetInfo(preset[0].name.decode(), preset[0].description.decode(), preset[0].points)
        )
    return found


def freeze(settings: Settings) -> Frozen:
    items = tuple(settings.items())
    for name, value in items:
        if type(value) not in _PLAIN or (name == "dtype" and value in _LONG_NAMES):
            return tuple((name, plain(name, value)) for name, value in items if value is not None)
    return items


def plain(name: str, value: Any) -> Any:
    """As strings, numbers and tuples, which can be hashed."""
    if name == "dtype":  # or NumPy's, or PyTorch's
        word = getattr(value, "__name__", str(value)).removeprefix("torch.")
        return _LONG_NAMES.get(word, word)
    if name not in Settings.__annotations__:
        return None
    value = value.tolist() if hasattr(value, "tolist") else value
    return tuple(plain(name, each) for each in value) if isinstance(value, list | tuple) else value


def three(name: str, values: Any) -> tuple[float, ...]:
    numbers = values if isinstance(values, tuple) else (values,)
    if len(numbers) not in (1, 3) or not all(isinstance(n, int | float) for n in numbers):
        raise ValueError(f"{name} is {values!r}, but must be one number or three")
    if name == "std" and not all(numbers):
        raise ValueError(f"std is {values!r}, but may not be 0")
    return (numbers * 3)[:3]


def rect(name: str, edges: Any) -> Any:
    if not isinstance(edges, tuple) or len(edges) != 4:
        raise ValueError(f"{name} is {edges!r}, but must be x0, y0, x1 and y1")
    x0, y0, x1, y1 = (whole(name, edge, -(2**24), 2**24) for edge in edges)
    return _core.Rect(x0, y0, x1 - x0, y1 - y0, 1)


def number(name: str, value: Any) -> float:
    if not isinstance(value, int | float) or not value:
        raise ValueError(f"{name} is {value!r}, but must be a number other than 0")
    return value


def choice(words: Any) -> Any:
    return functools.partial(value_of, words=words)


side = functools.partial(whole, low=1, high=_core.MAX_SIDE)

# For a setting: the struct within a job, its field, and what reads the value.
_FIELDS: dict[str, tuple[str, str, Any]] = {
    "width": ("dst", "width", side),
    "height": ("dst", "height", side),
    "out_matrix": ("dst", "matrix", choice(_words.Matrix)),
    "out_range": ("dst", "range", choice(_words.Range)),
    "out_siting": ("dst", "siting", choice(_words.Siting)),
    "crop": ("", "crop", rect),
    "fit": ("", "fit", choice(_words.Fit)),
    "anchor": ("", "anchor", choice(_words.Anchor)),
    "cover_fraction": ("", "cover_fraction", number),
    "pad": ("", "pad", three),
    "pad_value": ("", "pad", three),
    "border": ("warp", "border", choice(_words.Border)),
    "filter": ("", "filter", choice(_words.Filter)),
    "chroma": ("", "chroma", choice(_words.Chroma)),
    "scale": ("normalize", "scale", number),
    "mean": ("normalize", "mean", three),
    "std": ("normalize", "std", three),
}


def write_background(job: Any, value: Any) -> None:
    if isinstance(value, str) and re.fullmatch("#[0-9a-fA-F]{6}", value):
        value = tuple(bytes.fromhex(value[1:]))
    if isinstance(value, str) and value not in _BACKGROUNDS:
        raise ValueError(
            f"background is {value!r}, but must be 'white', 'black', 'none', '#rrggbb', one number "
            "or three"
        )
    job.background = _core.BACKGROUND_NONE if value == "none" else _core.BACKGROUND_COLOR
    job.background_color = three("background", _BACKGROUNDS.get(value, value))


def write_fields(job: Any, settings: dict[str, Any]) -> None:
    for name in settings.keys() & _FIELDS.keys():
        part, field, read = _FIELDS[name]
        setattr(getattr(job, part) if part else job, field, read(name, settings[name]))
        job.given |= _core.GIVEN.get(name, 0)
    job.pad_kind = "pad_value" in settings
    if "background" in settings:
        write_background(job, settings["background"])


def preset_format(name: object) -> int:
    if not (preset := library.yf_preset_by_name(str(name).encode())):
        raise ValueError(
            f"preset is {name!r}, but must be one of {', '.join(p.name for p in presets())}"
        )
    return int(preset[0].format)


def tensor_words(settings: dict[str, Any]) -> dict[str, Any]:
    if "preset" not in settings:
        return {"dtype": "u8", "layout": "hwc", "channels": "rgb"} | settings
    channels = describe(preset_format(settings["preset"])).name.decode()[:3]
    return {"dtype": "f32", "layout": "chw", "channels": channels} | settings


@functools.lru_cache(256)
def check(frozen: Frozen) -> int:
    """Returns the format that the settings ask for."""
    settings = dict(frozen)
    for name in settings.keys() - Settings.__annotations__.keys():
        raise TypeError(
            f"there is no setting {name!r}"
            + (": give width and height" if "size" in name or "shape" in name else "")
        )
    for one, other in [
        ("pad", "pad_value"),
        *(("format", n) for n in ("dtype", "layout", "channels")),
    ]:
        if one in settings and other in settings:
            raise ValueError(f"{one} and {other} cannot be used together")
    write_fields(_core.Job(), settings)
    words = tensor_words(settings)
    if "format" in settings:
        return _core.format_named(settings["format"])
    kinds = {"dtype": _words.DType, "layout": _words.Order, "channels": _words.Channels}
    return int(
        library.yf_tensor_format(*(value_of(n, words[n], kind) for n, kind in kinds.items()))
    )
