"""Pillow's pictures, whose mode says what their samples mean."""

import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._notices import GuessNotice, tell

_FORMATS = {"L": "gray", "RGB": "rgb24", "RGBA": "rgba"}


def is_picture(source: object) -> bool:
    module = sys.modules.get("PIL.Image")
    return module is not None and isinstance(source, module.Image)


def deep_gray(picture: Any) -> tuple[NDArray[Any], str]:
    """Pillow's own conversions would clip these 16 bits to 8."""
    gray = np.asarray(picture).astype(np.uint16)
    if "transparency" not in picture.info:
        return gray, "gray16le"
    alpha = np.where(gray == picture.info["transparency"], 0, 65535).astype(np.uint16)
    return np.stack([gray, gray, gray, alpha], -1), "rgba64le"


def wide_gray(picture: Any) -> tuple[NDArray[Any], str]:
    """The modes I and F have no range of their own. Pillow shows 255 as white."""
    values = np.asarray(picture)
    low, high = values.min(initial=0), values.max(initial=0)
    if picture.mode == "I" and (low < 0 or high > 255):
        raise ValueError(
            f"a picture of mode I has values from {low} to {high}, but white is 255: if they have "
            "16 bits, give picture.convert('I;16')"
        )
    if picture.mode == "F" and (0 < high <= 1 or high > 255):
        advice = "for 1 to be white, give np.asarray(picture)"
        tell(GuessNotice(f"a picture of mode F is taken to have 255 for white; {advice}"))
    return values.astype(np.float32) / 255, "grayf32le"


def pixels_of(picture: Any) -> tuple[NDArray[Any], str]:
    """An array and its format. The pixels are not turned by their EXIF tag, as Pillow's are not."""
    mode = picture.mode
    if mode.startswith("I;16") or (mode == "I" and picture.format in ("PNG", "PPM")):
        return deep_gray(picture)
    if mode in ("I", "F"):
        return wide_gray(picture)
    if mode == "La":  # which Pillow converts to nothing else
        picture = picture.convert("LA")
    has_alpha = mode in ("LA", "La", "PA", "RGBA", "RGBa")
    has_key = mode in ("1", "L", "RGB") and "transparency" in picture.info
    if mode == "P":
        picture.load()
        has_key = "transparency" in picture.info or picture.palette.mode.endswith("A")
    wanted = "RGBA" if has_alpha or has_key else "L" if mode in ("1", "L") else "RGB"
    return np.asarray(picture if mode == wanted else picture.convert(wanted)), _FORMATS[wanted]
