"""Random crops, flips and colours for training."""

import ctypes
import math
import random
import sys
from dataclasses import dataclass
from typing import Any, NamedTuple

from ._core import library
from ._quoting import brief

Box = tuple[int, int, int, int]
Color = tuple[float, ...]
"""A 3x4 matrix on R, G, B and 1, by rows."""

BRIGHTNESS, CONTRAST, SATURATION, HUE = range(4)  # yf_adjustment


def chain(steps: list[tuple[int, float]]) -> Color:
    matrix = (ctypes.c_float * 12)()
    for adjustment, amount in steps:
        library.yf_color_adjust(matrix, adjustment, ctypes.c_double(amount))
    return tuple(matrix)


def color_matrix(
    *,
    brightness: float = 1,
    contrast: float = 1,
    saturation: float = 1,
    hue: float = 0,
    grayscale: bool = False,
) -> Color:
    """The setting `color` for these steps, in this order. The first three are factors, and `hue` is
    in turns.

    >>> darker = yuvfuse.open("clip.mp4").read(0, color=yuvfuse.color_matrix(brightness=0.5))
    """
    steps = [(BRIGHTNESS, brightness), (CONTRAST, contrast), (SATURATION, saturation), (HUE, hue)]
    return chain(steps + [(SATURATION, 0)] * grayscale)


class Draw(NamedTuple):
    """What is done to all the frames of one clip."""

    crop: Box | None
    """x0, y0, x1 and y1, in the upright frame."""
    flip: bool
    """Whether that crop is mirrored."""
    color: Color | None

    def _as_settings(self, width: int) -> dict[str, Any]:
        """The setting `flip` comes before the crop, in a frame of this width."""
        box = self.crop
        if box and self.flip:
            box = width - box[2], box[1], width - box[0], box[3]
        drawn = {"crop": box, "flip": self.flip and "horizontal", "color": self.color}
        return {name: value for name, value in drawn.items() if value}


@dataclass(frozen=True)
class Augment:
    """The random crop, flip and colours that a Loader draws for each clip. The defaults are the
    usual ones for ImageNet, and leave the colours alone.

    >>> augment = yuvfuse.Augment(area=(0.3, 1), brightness=0.4, saturation=0.4)

    `area` and `ratio` are the `scale` and `ratio` of torchvision's RandomResizedCrop, and `flip`
    and `grayscale` are chances. The other four are as in its ColorJitter.
    """

    area: tuple[float, float] | None = (0.08, 1.0)
    """The least and the most of the frame that a crop takes. None crops nothing."""
    ratio: tuple[float, float] = (3 / 4, 4 / 3)
    """The bounds of a crop's width over its height."""
    flip: float = 0.5
    """The chance of a left-right mirror."""
    brightness: float = 0
    """This and the next two are how far the factor may be from 1."""
    contrast: float = 0
    saturation: float = 0
    hue: float = 0
    """The most that it is turned either way, up to half a turn."""
    grayscale: float = 0
    """The chance that no colour is left."""

    def __post_init__(self) -> None:
        if self.area is not None and not is_span(self.area, 1):
            raise ValueError(
                f"area is {brief(self.area)}, but must be two rising fractions, over 0"
            )
        if not is_span(self.ratio, sys.float_info.max):
            raise ValueError(
                f"ratio is {brief(self.ratio)}, but must be two rising numbers, over 0"
            )
        for name in "flip", "brightness", "contrast", "saturation", "hue", "grayscale":
            value, most = getattr(self, name), 0.5 if name == "hue" else 1
            if not 0 <= value <= most:
                raise ValueError(f"{name} is {brief(value)}, but must be from 0 to {most}")

    def draw(self, width: int, height: int, chance: random.Random) -> Draw:
        """For an upright frame of this size."""
        crop = self._crop(width, height, chance)
        return Draw(crop, chance.random() < self.flip, self._color(chance))

    def _drawn(self) -> dict[str, bool]:
        """Which settings it takes the place of."""
        jitter = self.brightness, self.contrast, self.saturation, self.hue, self.grayscale
        return {"crop": bool(self.area), "flip": bool(self.flip), "color": any(jitter)}

    def _crop(self, width: int, height: int, chance: random.Random) -> Box | None:
        """By torchvision's rule: ten tries, and then the middle, at the nearest ratio."""
        if self.area is None:
            return None
        narrowest, widest = self.ratio
        for _ in range(10):
            area = width * height * chance.uniform(*self.area)
            ratio = narrowest * (widest / narrowest) ** chance.random()
            across, down = round(math.sqrt(area * ratio)), round(math.sqrt(area / ratio))
            if 0 < across <= width and 0 < down <= height:
                x, y = below(width - across + 1, chance), below(height - down + 1, chance)
                return x, y, x + across, y + down
        across = max(min(width, round(height * widest)), 1)
        down = max(min(height, round(width / narrowest)), 1)
        x, y = (width - across) // 2, (height - down) // 2
        return x, y, x + across, y + down

    def _color(self, chance: random.Random) -> Color | None:
        """The steps come in a random order, as in torchvision."""
        spans = {BRIGHTNESS: self.brightness, CONTRAST: self.contrast, SATURATION: self.saturation}
        steps = [(what, chance.uniform(1 - by, 1 + by)) for what, by in spans.items() if by]
        if self.hue:
            steps.append((HUE, chance.uniform(-self.hue, self.hue)))
        steps.sort(key=lambda _: chance.random())
        if chance.random() < self.grayscale:
            steps.append((SATURATION, 0))
        return chain(steps) if steps else None


def is_span(bounds: tuple[float, float], most: float) -> bool:
    return len(bounds) == 2 and 0 < bounds[0] <= bounds[1] <= most


def below(limit: int, chance: random.Random) -> int:
    """Python promises the same numbers from one version to the next only of `random` itself."""
    return int(chance.random() * limit)
