"""The size that a picture is resized to. The rules that the library has as settings are taken from
it. The others keep transformers' order of arithmetic, since a tie must fall as it does there."""

import math
from collections.abc import Callable
from typing import Any

from .._layouts import size_by
from .._quoting import brief
from .config import Config, Step, UnsupportedError, sides
from .pictures import Picture, Size

Rule = Callable[[Config, Picture], Size]


def resize(rule: Rule) -> Step:
    return lambda c, picture: picture.resize(rule(c, picture), c.filter) if c.do_resize else picture


def edge(c: Config, name: str) -> int:
    if name not in (c.size or ()):
        raise UnsupportedError(f"{c.name} needs a size with {name}, not {c.size}")
    return int(c.size[name])


def scaled(size: Size, scale: float, rounding: Callable[[float], int] = int) -> Size:
    return rounding(size[0] * scale), rounding(size[1] * scale)


def to_multiples(
    size: tuple[Any, Any], step: int, rounding: Callable[[float], int] = math.ceil
) -> Size:
    return rounding(size[0] / step) * step, rounding(size[1] / step) * step


def at_least(size: Size, least: int) -> Size:
    return max(size[0], least), max(size[1], least)


def half_up(value: float) -> int:
    return int(value + 0.5)


def inside(size: Size, canvas: Size, rounding: Callable[[float], int]) -> Size:
    """One side fills the canvas exactly."""
    across, down = canvas[0] / size[0], canvas[1] / size[1]
    if across < down:
        return canvas[0], min(rounding(size[1] * across), canvas[1])
    return min(rounding(size[0] * down), canvas[0]), canvas[1]


def with_long_side(size: Size, side: int) -> Size:
    shape = size[0] / size[1]
    return (side, int(side / shape)) if shape >= 1 else (int(side * shape), side)


# ---- By the sides ----


def standard(c: Config, picture: Picture) -> Size:
    size = c.size or {}
    if "shortest_edge" in size:
        longest = size.get("longest_edge")
        return size_by(picture.size, shortest_side=size["shortest_edge"], longest_side=longest)
    if "max_height" in size:
        scale = min(size["max_width"] / picture.width, size["max_height"] / picture.height)
        return scaled(picture.size, scale)
    return sides(size)


def rounded_up(c: Config, picture: Picture) -> Size:
    return to_multiples(standard(c, picture), c.size_divisor or 1)


def fixed(c: Config, picture: Picture) -> Size:
    return sides(c.size)


def short_or_fixed(c: Config, picture: Picture) -> Size:
    """It ignores a longest edge."""
    side = c.size.get("shortest_edge")
    return size_by(picture.size, shortest_side=side) if side else sides(c.size)


def textnet(c: Config, picture: Picture) -> Size:
    return to_multiples(short_or_fixed(c, picture), c.size_divisor)


def rounded_down(c: Config, picture: Picture) -> Size:
    return to_multiples(picture.size, c.size_divisor, math.floor)


def yolos(c: Config, picture: Picture) -> Size:
    size = standard(c, picture)
    return to_multiples(size, 16, math.floor) if "shortest_edge" in c.size else size


def vilt(c: Config, picture: Picture) -> Size:
    short = edge(c, "shortest_edge")
    long, scale = int(1333 / 800 * short), short / min(picture.size)
    width, height = (short if side == min(picture.size) else side * scale for side in picture.size)
    scale = min(long / max(width, height), 1)
    size = half_up(width * scale), half_up(height * scale)
    return to_multiples(size, c.size_divisor, math.floor)


def levit(c: Config, picture: Picture) -> Size:
    if "shortest_edge" not in c.size:
        return sides(c.size)
    return size_by(picture.size, shortest_side=int(256 / 224 * c.size["shortest_edge"]))


def poolformer(c: Config, picture: Picture) -> Size:
    width, height = sides(c.size.get("shortest_edge") or c.size)
    size = int(width / c.crop_pct), int(height / c.crop_pct)
    return size_by(picture.size, shortest_side=size[0]) if width == height else size


def vjepa2(c: Config, picture: Picture) -> Size:
    return size_by(picture.size, shortest_side=int(sides(c.crop_size)[1] * 256 / 224))


def dpt(c: Config, picture: Picture) -> Size:
    """To keep the shape, it takes whichever of the two scales changes the picture less."""
    across, down = (new / old for new, old in zip(sides(c.size), picture.size, strict=True))
    if c.keep_aspect_ratio:
        across = down = across if abs(1 - across) < abs(1 - down) else down
    size = across * picture.width, down * picture.height
    return to_multiples(size, c.ensure_multiple_of, round)


def sam(c: Config, picture: Picture) -> Size:
    return size_by(picture.size, longest_side=edge(c, "longest_edge"))


def long_side(size: Size, side: int, least: int = 0) -> Size:
    return at_least(scaled(size, side / max(size), round), least)


def janus(c: Config, picture: Picture) -> Size:
    return long_side(picture.size, max(sides(c.size)), c.min_size)


def slanext(c: Config, picture: Picture) -> Size:
    return long_side(picture.size, max(sides(c.size)))


def tvp(c: Config, picture: Picture) -> Size:
    if "longest_edge" not in c.size:
        return standard(c, picture)
    long = c.size["longest_edge"]
    short = int(long * (min(picture.size) / max(picture.size)))
    return (short, long) if picture.height >= picture.width else (long, short)


def fuyu(c: Config, picture: Picture) -> Size:
    width, height = sides(c.size)
    return scaled(picture.size, min(width / picture.width, height / picture.height, 1))


def pixtral(c: Config, picture: Picture) -> Size:
    most, patch = sides(c.size.get("longest_edge") or c.size), sides(c.patch_size)
    ratio = max(picture.width / most[0], picture.height / most[1], 1)
    width, height = (
        math.ceil(math.floor(side / ratio) / step) * step
        for side, step in zip(picture.size, patch, strict=True)
    )
    return width, height


def idefics2(c: Config, picture: Picture) -> Size:
    if "height" in c.size:
        return sides(c.size)
    long = edge(c, "longest_edge")
    size = with_long_side(picture.size, long) if max(picture.size) > long else picture.size
    return at_least(size, edge(c, "shortest_edge"))


def even_short_side(size: Size, long: int) -> Size:
    width, height = with_long_side(size, long)
    even = (width, height + height % 2) if size[0] >= size[1] else (width + width % 2, height)
    return at_least(even, 1)


def smolvlm(c: Config, picture: Picture) -> Size:
    if "height" in c.size:
        return sides(c.size)
    return even_short_side(picture.size, min(edge(c, "longest_edge"), 4096))


def lcnet(c: Config, picture: Picture) -> Size:
    size = scaled(picture.size, c.resize_short / min(picture.size), round)
    return to_multiples(size, c.size_divisor)


def text_detector(c: Config, picture: Picture) -> Size:
    by_long, by_short = c.limit_side_len / max(picture.size), c.limit_side_len / min(picture.size)
    scales = {"max": min(by_long, 1), "min": max(by_short, 1), "resize_long": by_long}
    if c.limit_type not in scales:
        raise UnsupportedError(f"{c.name} is not supported with limit_type={brief(c.limit_type)}")
    size = scaled(picture.size, scales[c.limit_type])
    size = scaled(size, min(c.max_side_limit / max(size), 1))
    return at_least(to_multiples(size, 32, round), 32)


# ---- By a budget of pixels or of patches ----


def block_side(c: Config) -> int:
    return int(c.patch_size * c.merge_size * getattr(c, "patch_expand_factor", 1))


def budget(c: Config, size: Size, most: int = 0) -> Size:
    least, most = edge(c, "shortest_edge"), most or edge(c, "longest_edge")
    return size_by(size, min_pixels=least, max_pixels=most, multiple=block_side(c))


def qwen2(c: Config, picture: Picture) -> Size:
    if not getattr(c, "cap_pixels_per_frame", False):
        return budget(c, picture.size)
    total = int(c.max_video_tokens * block_side(c) ** 2 * 0.9)
    most = min(edge(c, "longest_edge"), total * c.temporal_patch_size // len(picture.frames))
    return budget(c, picture.size, max(most, int(edge(c, "shortest_edge") * 1.05)))


def qwen3(c: Config, picture: Picture) -> Size:
    least, most, frames = edge(c, "shortest_edge"), edge(c, "longest_edge"), len(picture.frames)
    if getattr(c, "cap_pixels_per_frame", False):
        cap = min(c.max_video_tokens * block_side(c) ** 2, most // frames)
        most = max(cap, int(least * 1.05)) * frames
    return size_by(
        picture.size,
        math.ceil(frames / c.temporal_patch_size) * c.temporal_patch_size,
        min_pixels=least,
        max_pixels=most,
        budget="clip",
        multiple=block_side(c),
    )


def video_llama(c: Config, picture: Picture) -> Size:
    return budget(c, picture.size, edge(c, "longest_edge") // len(picture.frames))


def emu3(c: Config, picture: Picture) -> Size:
    least, most = edge(c, "min_pixels"), edge(c, "max_pixels")
    return size_by(picture.size, min_pixels=least, max_pixels=most, multiple=c.spatial_factor)


def minimax(c: Config, picture: Picture) -> Size:
    least, most = c.min_pixels, c.max_pixels
    return size_by(picture.size, min_pixels=least, max_pixels=most, multiple=block_side(c))


def paddle(c: Config, picture: Picture) -> Size:
    """A picture that is thinner than a block is first enlarged."""
    short, side = min(picture.size), block_side(c)
    width, height = (round(each * max(side, short) / short) for each in picture.size)
    return budget(c, (width, height))


def glm_image(c: Config, picture: Picture) -> Size:
    step = block_side(c)
    if min(picture.size) < step or max(picture.size) > 4 * min(picture.size):
        raise ValueError(f"{c.name} takes sides from {step} on, and in a ratio of at most 4")
    short, long = (round(math.sqrt(edge(c, name))) for name in ("shortest_edge", "longest_edge"))
    scale = max(short / min(picture.size), 1)
    scale = long / max(picture.size) if max(picture.size) * scale > long else scale
    halved = picture.width // 2 * scale, picture.height // 2 * scale
    size = at_least(to_multiples(halved, step, round), step)
    excess = max(max(size) / long, 1)
    return at_least(to_multiples((size[0] / excess, size[1] / excess), step, math.floor), step)


def glm5(c: Config, picture: Picture) -> Picture:
    """A step, since the picture keeps its shape and is padded to whole blocks."""
    if not c.do_resize:
        return picture
    step, group, (width, height) = block_side(c), c.temporal_patch_size, picture.size
    frames = len(picture.frames) if c.is_video else group
    least, most = (n * group * step**2 for n in (c.min_image_tokens, c.max_image_tokens))
    counted = max(group, round(frames / group) * group)
    canvas = to_multiples(picture.size, step)
    if counted * math.prod(canvas) < least:
        scale = math.sqrt(least / (frames * width * height))
        canvas = to_multiples(scaled(picture.size, scale, math.ceil), step)
    if counted * math.prod(canvas) > most:
        tried = (to_multiples((max(width * h // height, 1), h), step) for h in range(height, 0, -1))
        canvas = next((size for size in tried if counted * math.prod(size) <= most), (step, step))
    scale = min(canvas[0] / width, canvas[1] / height)
    scale = min(scale, 1) if frames * width * height >= least else scale
    size = at_least(scaled(picture.size, scale), 1)
    return picture.resize(size, c.filter).pad(canvas, ("pad", 0))


def hunyuan_video(c: Config, picture: Picture) -> Size:
    """The most rows of blocks for which the budget, with one more token a row, keeps the shape."""
    step, (width, height) = block_side(c), picture.size
    tokens = edge(c, "longest_edge") // step**2
    for rows in range(max(height // step, 1), 0, -1):
        columns = min(
            max(width // step, 1),
            max(math.ceil(width * (rows + 1) / height) - 1, 1),
            tokens // (len(picture.frames) * rows) - 1,
            c.max_image_size["longest_edge"] // (step**2 * rows),
        )
        if columns >= (1 if rows == 1 else max(width * rows // height, 1)):
            return columns * step, rows * step
    return step, step


def kimi(c: Config, picture: Picture) -> Size:
    patches = math.prod(max(side // c.patch_size, 1) for side in picture.size)
    by_side = edge(c, "max_height") * c.patch_size / max(picture.size)
    return at_least(scaled(picture.size, min(1, math.sqrt(c.max_patches / patches), by_side)), 1)


def muse(c: Config, picture: Picture) -> Size:
    """Of the whole numbers of blocks around the ideal ones, those that keep the shape best."""
    step, most = block_side(c), c.max_video_frame_tokens if c.is_video else c.max_image_tokens
    columns, rows = picture.width / step, picture.height / step
    if rows * columns > most:
        shape = columns / rows
        rows = (most / shape) ** 0.5
        columns = rows * shape
    ends = math.floor, math.ceil
    near = {(down(rows), across(columns)) for down in ends for across in ends}
    rows, columns = min(
        (grid for grid in near if 1 <= math.prod(grid) <= most),
        key=lambda grid: abs(grid[0] / grid[1] - picture.height / picture.width),
        default=(max(round(rows), 1), max(round(columns), 1)),
    )
    return columns * step, rows * step


def gemma4(c: Config, picture: Picture) -> Size:
    step = c.patch_size * c.pooling_kernel_size
    scale = math.sqrt(c.max_soft_tokens * step**2 / math.prod(picture.size))
    size = to_multiples((scale * picture.width, scale * picture.height), step, math.floor)
    if all(size):
        return size
    long = min(max(picture.size) // min(picture.size), c.max_soft_tokens) * step
    return (long, step) if size[0] else (step, long)


def siglip2(c: Config, picture: Picture) -> Size:
    return size_by(picture.size, patch=c.patch_size, max_patches=c.max_num_patches)


def nemotron(c: Config, size: Size, count: int) -> Size:
    """The budget depends on how many pictures the call has."""
    merge, least = round(1 / c.downsample_ratio), c.min_num_patches
    most = max((c.max_model_len - 4) * merge**2, least * count)
    most = max(min(most, c.max_num_patches or most), least)
    grid = round(size[0] / c.patch_size + 0.5), round(size[1] / c.patch_size + 0.5)
    grid = scaled(grid, min(math.sqrt(most / math.prod(grid)), 1))
    if most > least > math.prod(grid) > 0:
        grid = scaled(grid, math.sqrt(least / math.prod(grid)), math.ceil)

    def merged(side: int, other: int) -> int:
        up = side + -side % merge
        return int(up if up * other <= most else max(side - side % merge, merge))

    rows = merged(grid[1], grid[0])
    return merged(grid[0], rows) * c.patch_size, rows * c.patch_size


def nemotron_video(c: Config, picture: Picture) -> Size:
    merge, most = round(1 / c.downsample_ratio), c.video_target_num_patches
    shape = picture.width / picture.height
    grid = at_least((round(math.sqrt(most * shape)), round(math.sqrt(most / shape))), 1)
    fits = math.prod(to_multiples(grid, merge)) <= most
    grid = at_least(to_multiples(grid, merge, math.ceil if fits else math.floor), merge)
    return scaled(grid, c.patch_size)


def inkling(c: Config, picture: Picture) -> Size:
    long = max(picture.size)
    most = max(c.rescale_image_max_upscaled_long_edge, long)
    return scaled(picture.size, min(long * (c.rescale_image_frac or 1), most) / long, half_up)


def neomme(c: Config, picture: Picture) -> Size:
    scale = min((c.max_side or math.inf) / max(picture.size), 1)
    return at_least(scaled(picture.size, scale, round), 1)
