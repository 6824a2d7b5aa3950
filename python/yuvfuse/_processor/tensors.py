"""Tensors that are only described: which pictures they hold, and where each value lies."""

import math
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from .._settings import Frozen
from .pictures import Picture, Size

# A layout names the axes, slowest first. Frames go in groups, and a frame is cut into blocks, which
# are cut into patches. An axis that is not named has one place.
#
#   g     which group          Y X   which block
#   t     which of its frames  V U   which of its patches
#   c     which channel        y x   which of that one's pixels
#
# The pieces of a tensor follow each other within the axes that stand before a "|".
PLANES = "g Y X V U t c y x"
PIXELS = "g Y X V U t y x c"
TUBES = "g Y X V U c t y x"


class Piece(NamedTuple):
    picture: Picture
    patch: Size | None = None  # all of a block
    block: Size | None = None  # all of the picture
    group: int = 1  # the last frame is repeated to fill the last group

    @property
    def sides(self) -> dict[str, int]:
        width, height = self.picture.size
        block = self.block or (width, height)
        patch = self.patch or block
        for whole, part in ((width, height), block), (block, patch):
            if whole[0] % part[0] or whole[1] % part[1]:
                raise ValueError("{}x{} cannot be cut into parts of {}x{}".format(*whole, *part))
        return {
            "g": math.ceil(len(self.picture.frames) / self.group),
            "t": self.group,
            "c": 3,
            "X": width // block[0],
            "Y": height // block[1],
            "U": block[0] // patch[0],
            "V": block[1] // patch[1],
            "x": patch[0],
            "y": patch[1],
        }

    @property
    def grid(self) -> tuple[int, int, int]:
        """Its groups, and the rows and columns of its patches."""
        sides = self.sides
        return sides["g"], sides["Y"] * sides["V"], sides["X"] * sides["U"]

    @property
    def patches(self) -> int:
        return math.prod(self.grid)


Zeros = int  # so many values


class Pixels(NamedTuple):
    pieces: tuple[Piece | Zeros, ...]
    shape: tuple[int, ...]
    values: Frozen  # the settings that turn colours into numbers
    layout: str

    def places(self) -> list[tuple[Piece | Zeros, int, dict[str, int]]]:
        """Each piece with its start, and the stride of each of its axes, counted in values."""
        outer, _, inner = (part.split() for part in self.layout.rpartition("|"))
        places, start = list[tuple[Piece | Zeros, int, dict[str, int]]](), 0
        for piece in self.pieces:
            strides, count = dict.fromkeys("gtcYXVUyx", 0), 1
            if isinstance(piece, Piece):
                sides, stride = piece.sides, math.prod(self.shape)
                for axis in outer:
                    strides[axis] = stride = stride // sides[axis]
                for axis in reversed(inner):
                    strides[axis], count = count, count * sides[axis]
            places.append((piece, start, strides))
            start += count if isinstance(piece, Piece) else piece
        return places


def count_of(piece: Piece | Zeros) -> int:
    return math.prod(piece.sides.values()) if isinstance(piece, Piece) else piece


def pixels(
    pieces: Iterable[Picture | Piece | Zeros],
    shape: Sequence[int],
    values: Frozen,
    layout: str = PLANES,
) -> Pixels:
    """A side of -1 is as long as the pieces need."""
    kept = tuple(Piece(each) if isinstance(each, Picture) else each for each in pieces if each)
    count = sum(map(count_of, kept))
    shape = tuple(count // -math.prod(shape) if side < 0 else side for side in shape)
    if count != math.prod(shape):
        raise ValueError(f"the pictures have {count} values, which do not make the shape {shape}")
    return Pixels(kept, shape, values, layout)


def filled(rows: Iterable[Sequence[Piece | Zeros]], length: int = 0) -> list[Piece | Zeros]:
    """The rows one after another, each followed by zeros up to `length` or to the longest."""
    counted = [(row, sum(map(count_of, row))) for row in rows]
    longest = max(count for _, count in counted)
    if 0 < length < longest:
        raise ValueError(f"a picture has {longest} values, but the tensor has room for {length}")
    return [each for row, count in counted for each in (*row, (length or longest) - count)]


class Mask(NamedTuple):
    """Ones in some regions, and zeros elsewhere. It is as large as the pixels, and so is made on
    their device."""

    shape: tuple[int, ...]
    regions: tuple[Any, ...]  # as they would be written between brackets
    dtype: str = "int64"


def mask_of(pictures: dict[Any, Picture], batch: Sequence[int], dtype: str = "int64") -> Mask:
    """For padded pictures of one size, which are given by their places in the batch."""
    width, height = next(iter(pictures.values())).size
    regions = (
        (*place, ..., slice(picture.shown[1]), slice(picture.shown[0]))
        for place, picture in pictures.items()
    )
    return Mask((*batch, height, width), tuple(regions), dtype)
