"""Choosing how many columns and rows of tiles a picture gets."""

import math
from collections.abc import Callable

import numpy as np

from .._layouts import size_by
from .pictures import Size

Grid = tuple[int, int]  # columns and rows


def grids_up_to(most: int) -> list[Grid]:
    return [(x, y) for x in range(1, most + 1) for y in range(1, most // x + 1)]


def canvas_of(grid: Grid, tile: Size) -> Size:
    return grid[0] * tile[0], grid[1] * tile[1]


def nearest_shape(size: Size, tile: Size, least: int, most: int) -> Grid:
    width, height = size_by(size, width=tile[0], height=tile[1], min_tiles=least, max_tiles=most)
    return width // tile[0], height // tile[1]


def least_scaling(
    size: Size, side: int, grids: list[Grid], number: Callable[[float], float] = float
) -> Grid:
    """The grid that enlarges least, or if all shrink, that shrinks least. Of equals it is the one
    with the fewest tiles. `number` is the precision in which they are compared."""
    with np.errstate(divide="ignore"):
        scales = {
            grid: min(
                number(np.divide(n * side, whole)) for n, whole in zip(grid, size, strict=True)
            )
            for grid in sorted(grids, key=math.prod)
        }
    enlarging = [grid for grid, scale in scales.items() if scale >= 1]
    return (
        min(enlarging, key=scales.__getitem__) if enlarging else max(scales, key=scales.__getitem__)
    )


def most_detail(size: Size, canvases: list[Size]) -> Size:
    """The canvas that keeps the most of the picture's pixels, and then wastes the fewest."""

    def merit(canvas: Size) -> tuple[int, int]:
        scale = min(canvas[0] / size[0], canvas[1] / size[1])
        kept = min(int(size[0] * scale) * int(size[1] * scale), math.prod(size))
        return kept, -math.prod(canvas)

    return max(canvases, key=merit)


def covering(size: Size, side: int, most: int) -> Grid:
    """The fewest tiles that keep nine tenths of the pixels, or else those that keep the most. As
    in transformers, it judges each grid with its columns and rows exchanged."""

    def spans(whole: int, count: int) -> list[int]:
        return [whole // count] * (count - 1) + [whole // count + whole % count]

    def kept(grid: Grid) -> float:
        parts = [sorted((w, h)) for h in spans(size[1], grid[0]) for w in spans(size[0], grid[1])]
        areas = (
            side * (short / long * side) if long > side else long * short for short, long in parts
        )
        return sum(areas) / math.prod(size)

    among = sorted(grids_up_to(most), key=math.prod)
    if enough := [grid for grid in among if kept(grid) > 0.9]:
        return min(enough, key=lambda grid: (math.prod(grid), -kept(grid)))
    return max(among, key=kept)


def largest_canvas(size: Size, side: int, most: int) -> Grid:
    """The grid in which the picture can be largest, or if none holds it, one of about its shape."""
    (width, height), shape = size, size[0] / size[1]
    by_shape: dict[float, list[Grid]] = {}
    for grid in sorted(grids_up_to(most), key=lambda grid: -math.prod(grid)):
        by_shape.setdefault(grid[0] / grid[1], []).append(grid)

    def short_side(grid: Grid) -> float:
        scale = min(grid[0] * side / width, grid[1] * side / height)
        if shape == 1:
            return scale * height
        return math.floor(scale * width / shape if shape > 1 else scale * height * shape)

    grids = [grid for alike in by_shape.values() for grid in alike]
    if holding := [(x, y) for x, y in grids if x * side >= width and y * side >= height]:
        return max(reversed(holding), key=short_side)
    if shape >= 1:
        return by_shape[max(each for each in by_shape if each <= shape)][0]
    return by_shape[min(each for each in by_shape if each > shape)][0]


def slices(size: Size, side: int, most: int) -> Grid | None:
    """About as many as the picture's area needs, in the shape that is nearest by its logarithm."""
    count = min(math.ceil(math.prod(size) / side**2), most)
    if count <= 1:
        return None
    shape = math.log(size[0] / size[1])
    near = [grid for grid in grids_up_to(most) if max(count - 1, 2) <= math.prod(grid) <= count + 1]
    near.sort(key=math.prod)
    return min(near, key=lambda grid: (abs(shape - math.log(grid[0] / grid[1])), -grid[1]))
