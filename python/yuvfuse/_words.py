"""The words that options take, in the order of the C library's values."""

from typing import Any, Literal, get_args

Anchor = Literal["center", "topleft"]
Border = Literal["constant", "replicate"]
Channels = Literal["rgb", "bgr", "gray"]
Chroma = Literal["interpolate", "repeat"]
Decoder = Literal["auto", "software", "hardware"]
DType = Literal["u8", "i8", "f16", "bf16", "f32"]
Fields = Literal["progressive", "tff", "bff"]
Filter = Literal[None, "nearest", "linear", "cubic", "area", "linear-aa", "cubic-aa", "lanczos-aa"]
Fit = Literal[
    "stretch",
    "letterbox",
    "cover",
    "shrink",
    "yolox",
    "scrfd",
    "sam",
    "torchvision",
    "transformers",
]
Matrix = Literal[None, "bt601", "bt709", "bt2020", "smpte240m", "fcc", "ycgco", "derived"]
Order = Literal["hwc", "chw"]
Primaries = Literal[None, "bt709", "bt2020", "p3", "dci-p3", "bt470bg", "smpte170m", "bt470m"]
Range = Literal[None, "limited", "full"]
Rotation = Literal[0, 90, 180, 270]
Siting = Literal["left", "center", "topleft"]
Tonemap = Literal["off", "on", "auto"]
Transfer = Literal["sdr", "pq", "hlg"]


def value_of(name: str, word: object, words: Any) -> int:
    choices = get_args(words)
    if word not in choices:
        listed = ", ".join(repr(choice) for choice in choices if choice is not None)
        raise ValueError(f"{name} is {word!r}, but must be one of {listed}")
    return choices.index(word)


def whole(name: str, value: Any, low: int, high: int) -> int:
    if not hasattr(value, "__index__"):
        raise TypeError(f"{name} is {value!r}, but must be a whole number")
    if not low <= value <= high:
        raise ValueError(f"{name} is {value}, but must be from {low} to {high}")
    return int(value)
