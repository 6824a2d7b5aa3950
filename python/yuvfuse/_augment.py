"""Random crops, flips and colours for training."""

import math
import random
from dataclasses import dataclass
from typing import NamedTuple

Box = tuple[int, int, int, int]


class Draw(NamedTuple):
    """What is done to all the frames of one clip."""

    crop: Box | None
    """x0, y0, x1 and y1, after the flip."""
    flip: bool
    color: tuple[float, ...] | None


@dataclass(frozen=True)
class Augment:
    """The defaults are the usual ones for ImageNet, and leave the colours alone."""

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
        if self.area is not None and not 0 < self.area[0] <= self.area[1] <= 1:
            raise ValueError(f"area is {self.area}, but must be two rising fractions, over 0")
        if not 0 < self.ratio[0] <= self.ratio[1] < math.inf:
            raise ValueError(f"ratio is {self.ratio}, but must be two rising numbers, over 0")
        bounds = {"flip": 1, "grayscale": 1, "hue": 0.5}
        for name in (*bounds, "brightness", "contrast", "saturation"):
            value, most = getattr(self, name), bounds.get(name, 100)
            if not 0 <= value <= most:
                raise ValueError(f"{name} is {value}, but must be from 0 to {most}")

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

    def _color(self, chance: random.Random) -> tuple[float, ...] | None:
        return None


def below(limit: int, chance: random.Random) -> int:
    """Python promises the same numbers from one version to the next only of `random` itself."""
    return int(chance.random() * limit)
