"""Colours, and the pictures of texts. Pillow is needed only for texts and for colours' names."""

import functools
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._quoting import brief

# Neighbours differ in hue, and white can be read on each.
PALETTE = (
    *(0xE0202C, 0x1060E8, 0x009040, 0xD06000, 0x9030E0, 0x008898),
    *(0xD81890, 0x788000, 0x5048C8, 0xA04828, 0x007860, 0xA02068),
)
ATLAS_WIDTH = 1024  # unless a text is wider


class Atlas(NamedTuple):
    """One RGBA picture with many texts, and the x, y, width and height of each."""

    pixels: NDArray[np.uint8]
    parts: NDArray[np.int32]


def packed_color(color: Any) -> int:
    if isinstance(color, str):
        from PIL import ImageColor

        color = ImageColor.getcolor(color, "RGB")
    values = np.asarray(color)
    if values.shape != (3,) or values.dtype.kind not in "iu" or (values >> 8).any():
        raise ValueError(
            f"a colour is {brief(color)}, but must be a name, or R, G, B from 0 to 255"
        )
    return int.from_bytes(values.astype(np.uint8).tobytes())


def colors_of(color: Any) -> tuple[int, ...]:
    """One colour or a list of them, each as 0xRRGGBB."""
    color = color.tolist() if hasattr(color, "tolist") else color
    is_list = isinstance(color, list | tuple) and any(hasattr(each, "__len__") for each in color)
    return tuple(map(packed_color, color if is_list else [color]))


def is_light(color: int) -> bool:
    return 0.299 * (color >> 16) + 0.587 * (color >> 8 & 255) + 0.114 * (color & 255) > 150


@functools.lru_cache(16)
def usual_font(size: int) -> Any:
    from PIL import ImageFont

    return ImageFont.load_default(size)


@functools.lru_cache(4096)
def coverage_of(text: str, font: Any) -> NDArray[np.uint8]:
    """A text with a margin. All texts of one line have one height, and one baseline."""
    from PIL import Image, ImageDraw

    if not text:
        return np.zeros((0, 0), np.uint8)
    measure = ImageDraw.Draw(Image.new("L", (0, 0))).textbbox
    _, _, right, bottom = map(int, measure((0, 0), text, font))
    height = int(measure((0, 0), "gy", font)[3])
    margin = 1 + height // 6
    picture = Image.new("L", (right + 2 * margin, max(bottom, height) + margin // 2))
    ImageDraw.Draw(picture).text((margin, 0), text, 255, font)
    return np.asarray(picture)


def atlas_of(texts: Iterable[str], colors: Iterable[int], font: Any) -> Atlas:
    """Each text is white, or black if it is to lie on a light colour."""
    keys = list(zip(texts, map(is_light, colors), strict=True))
    pictures = {key: coverage_of(key[0], font) for key in keys}
    width = max([ATLAS_WIDTH, *(picture.shape[1] for picture in pictures.values())])
    parts, x, y, bottom = {}, 0, 0, 1
    for key, picture in pictures.items():
        rows, columns = picture.shape
        x, y = (0, bottom) if x + columns > width else (x, y)
        parts[key] = x, y, columns, rows
        x, bottom = x + columns, max(bottom, y + rows)
    pixels = np.zeros((bottom, width, 4), np.uint8)
    for key, (x, y, columns, rows) in parts.items():
        pixels[y : y + rows, x : x + columns] = 0 if key[1] else 255
        pixels[y : y + rows, x : x + columns, 3] = pictures[key]
    return Atlas(pixels, np.array([parts[key] for key in keys], np.int32))
