"""Processors that cut a picture into tiles, mostly with the whole of it as one more."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from .._layouts import size_by
from . import grids, sizes
from .config import Config, Pictures, mean_colour, sides
from .grids import Grid, canvas_of, grids_up_to
from .patches import naflex
from .pictures import BLACK, Picture, Size
from .tensors import PIXELS, Mask, Piece, Pixels, filled, pixels
from .whole import Outputs, heights_and_widths, source_sizes, stack


def stretched(c: Config, picture: Picture, grid: Grid, tile: Size) -> Piece:
    return Piece(picture.resize(canvas_of(grid, tile), c.filter), tile)


def with_thumbnail(c: Config, picture: Picture, tiles: Piece) -> list[Piece]:
    assert tiles.patch
    return [tiles] if tiles.patches == 1 else [tiles, stretched(c, picture, (1, 1), tiles.patch)]


def tensor(c: Config, pieces: Sequence[Piece | int], tile: Size, *batch: int) -> Pixels:
    return pixels(pieces, (*batch, -1, 3, tile[1], tile[0]), c.values)


def count(pieces: Sequence[Piece]) -> int:
    return sum(piece.patches for piece in pieces)


def joined(rows: Sequence[Sequence[Any]]) -> list[Any]:
    return [each for row in rows for each in row]


# ---- The picture is stretched over its grid ----


def by_shape(c: Config, picture: Picture) -> Grid:
    if not c.crop_to_patches or c.max_patches == 1:
        return 1, 1
    if getattr(c, "use_covering_area_grid", False):
        return grids.covering(picture.size, sides(c.size)[1], c.max_patches)
    return grids.nearest_shape(picture.size, sides(c.size), c.min_patches, c.max_patches)


def counted(c: Config, pictures: Pictures, chosen: list[Grid]) -> Outputs:
    rows = [
        with_thumbnail(c, picture, stretched(c, picture, grid, sides(c.size)))
        for picture, grid in zip(pictures, chosen, strict=True)
    ]
    return {
        "pixel_values": tensor(c, joined(rows), sides(c.size)),
        "num_patches": np.array([count(row) for row in rows]),
    }


def internvl(c: Config, pictures: Pictures) -> Outputs:
    return counted(c, pictures, [by_shape(c, picture) for picture in pictures])


def cohere(c: Config, pictures: Pictures) -> Outputs:
    side, among = sides(c.size)[1], grids_up_to(c.max_patches if c.crop_to_patches else 1)
    return counted(c, pictures, [grids.least_scaling(each.size, side, among) for each in pictures])


def ovis(c: Config, pictures: Pictures) -> Outputs:
    tile = sides(c.size)
    tiles = [stretched(c, picture, by_shape(c, picture), tile) for picture in pictures]
    rows = [with_thumbnail(c, *pair)[::-1] for pair in zip(pictures, tiles, strict=True)]
    return {
        "pixel_values": tensor(c, joined(rows), tile),
        "grids": np.array([piece.grid[1:] for piece in tiles]),
    }


def docling(c: Config, pictures: Pictures) -> Outputs:
    tile = sides(c.size)
    among = [
        g for g in grids_up_to(c.max_patches) if max(g) <= 16 and math.prod(g) >= c.min_patches
    ]
    tiles = []
    for picture in pictures:
        grid = by_shape(c, picture)
        if c.crop_to_patches and grid not in among:
            raise ValueError(f"{c.name} is supported only for pictures of at most 16 tiles a side")
        tiles.append(stretched(c, picture, grid, tile))
    rows = [with_thumbnail(c, *pair) for pair in zip(pictures, tiles, strict=True)]
    samples = [joined(sample) for sample in pictures.samples(rows)]
    counts = np.array([[count(sample)] for sample in samples])
    return {
        "pixel_values": tensor(c, filled(samples), tile, len(samples)),
        "pixel_attention_mask": np.arange(counts.max()) < counts,
        "rows": pictures.samples([piece.grid[1] for piece in tiles]),
        "cols": pictures.samples([piece.grid[2] for piece in tiles]),
    }


def perception(c: Config, pictures: Pictures) -> Outputs:
    tile, rows = sides(c.tile_size), []
    for picture in pictures:
        rows.append([stretched(c, picture, (1, 1), tile)])
        if c.vision_input_type == "thumb+tile":
            is_tiled = c.max_num_tiles > 1
            grid = (
                grids.largest_canvas(picture.size, tile[0], c.max_num_tiles) if is_tiled else (1, 1)
            )
            rows[-1].append(stretched(c, picture, grid, tile))
    if len({count(row) for row in rows}) > 1:
        return {"pixel_values": [tensor(c, row, tile) for row in rows]}
    return {"pixel_values": tensor(c, joined(rows), tile, len(rows))}


def local_tiles(c: Config, pictures: Pictures, side: int) -> tuple[Outputs, list[Grid | None]]:
    """A padded page of each picture, and apart from those the tiles of the large ones."""
    tile, fill = sides(c.tile_size), ("pad", tuple(c.background_color))
    pages = [p.resize(sizes.long_side(p.size, side), c.filter).square(fill) for p in pictures]
    chosen = [
        grids.nearest_shape(picture.size, tile, c.min_patches, c.max_patches)
        if c.crop_to_patches and max(picture.size) > c.tile_size
        else None
        for picture in pictures
    ]
    outputs: Outputs = {
        "pixel_values": stack(c, pages),
        "num_local_patches": [math.prod(grid or [0]) for grid in chosen],
    }
    if tiles := [stretched(c, p, g, tile) for p, g in zip(pictures, chosen, strict=True) if g]:
        outputs["pixel_values_local"] = tensor(c, tiles, tile)
    return outputs, chosen


def deepseek(c: Config, pictures: Pictures) -> Outputs:
    outputs, _ = local_tiles(c, pictures, sides(c.size)[1] if c.crop_to_patches else c.tile_size)
    return outputs | {"num_local_patches": np.array(outputs["num_local_patches"])}


def unlimited(c: Config, pictures: Pictures) -> Outputs:
    side = max(sides(c.size))
    outputs, chosen = local_tiles(c, pictures, side)
    if not c.crop_to_patches and side <= c.maximum_pad_value:
        outputs["pixel_values"] = stack(c, [p.resize((side, side), c.filter) for p in pictures])
    return outputs | {"patches_grid": [list(grid or (1, 1)) for grid in chosen]}


def idefics3(c: Config, pictures: Pictures) -> Outputs:
    """The picture is resized to its longest side, and that again to whole tiles."""
    side = c.max_image_size["longest_edge"]

    def fitted(size: Size, long: int) -> Size:
        size = sizes.even_short_side(size, long)
        return sizes.at_least(sizes.with_long_side(size, 4096), 1) if max(size) > 4096 else size

    def canvas_for(size: Size) -> Size:
        return sizes.to_multiples(sizes.with_long_side(size, max(size) + -max(size) % side), side)

    def tiles_of(picture: Picture) -> list[Piece]:
        if c.do_resize:
            long, most = sizes.edge(c, "longest_edge"), getattr(c, "max_image_tiles", math.inf)
            while c.do_image_splitting and long > side:
                if math.prod(canvas_for(fitted(picture.size, long))) <= most * side**2:
                    break
                long -= side
            picture = picture.resize(fitted(picture.size, long), c.filter)
        canvas = canvas_for(picture.size) if c.do_image_splitting else (side, side)
        picture = picture.resize(canvas, c.filter)
        return with_thumbnail(c, picture, Piece(picture, (side, side)))

    rows = [tiles_of(picture) for picture in pictures]
    samples = [joined(sample) for sample in pictures.samples(rows)]
    values = tensor(c, filled(samples), (side, side), len(samples))
    outputs: Outputs = {"pixel_values": values}
    if c.do_pad:
        regions = tuple((i, slice(count(sample))) for i, sample in enumerate(samples))
        outputs["pixel_attention_mask"] = Mask((*values.shape[:2], side, side), regions)
    for name, axis in (("rows", 1), ("cols", 2)) if c.return_row_col_info else ():
        outputs[name] = pictures.samples([row[0].grid[axis] if row[1:] else 0 for row in rows])
    return outputs


def cut(picture: Picture, tile: Size, step: Size | None = None) -> list[Picture]:
    across, down = step or tile
    return [
        picture.window(x, y, tile)
        for y in range(0, picture.height - tile[1] + 1, down)
        for x in range(0, picture.width - tile[0] + 1, across)
    ]


def lfm2(c: Config, pictures: Pictures) -> Outputs:
    """A large picture has tiles before the whole of it, and each is a sequence of patches."""
    patch, tile = c.encoder_patch_size, sides(c.tile_size)
    block = patch * c.downsample_factor
    least, most = c.min_image_tokens * block**2, c.max_image_tokens * block**2
    splits = c.do_image_splitting and c.max_tiles > 1
    parts, chosen, wholes = [], [], []
    for picture in pictures:
        size = size_by(picture.size, min_pixels=least, max_pixels=most, multiple=block)
        area = math.prod(sizes.at_least(sizes.to_multiples(picture.size, block, round), patch))
        grid, is_large = (1, 1), splits and area > most * c.max_pixels_tolerance
        if is_large:
            grid = grids.nearest_shape(picture.size, tile, c.min_tiles, c.max_tiles)
            parts += cut(stretched(c, picture, grid, tile).picture, tile)
        if not is_large or (c.use_thumbnail and grid != (1, 1)):
            parts.append(picture.resize(size, c.filter))
        chosen.append(grid)
        wholes.append(size)
    length = max(most // patch**2, (c.tile_size // patch) ** 2 * c.do_image_splitting)
    outputs = naflex(c, parts, patch, length)
    if c.return_row_col_info:
        outputs["image_cols"], outputs["image_rows"] = np.array(chosen).T
        outputs["image_sizes"] = heights_and_widths(wholes)
    return outputs


def step3(c: Config, pictures: Pictures) -> Outputs:
    """Square windows of the picture are each resized to a tile."""
    side, tile = sides(c.size)[1], sides(c.patch_size)
    wholes, tiles, ends = [], [], []
    for picture in pictures:
        if min(picture.size) < 32 and max(picture.size) > 4 * min(picture.size):
            picture = picture.pad((max(picture.size),) * 2, BLACK)
        size = sizes.scaled(picture.size, min(c.max_image_size / max(picture.size), 1))
        wholes.append(picture.resize(size, c.filter).resize((side, side), c.filter))
        short, shape = min(size), max(size) / min(size)
        window = min(short, tile[0]) if shape > 4 else tile[0]
        window = window if max(size) > side else short if shape > 1.5 else 0
        columns, rows = (
            max(each // window + (each % window > 0.2 * window), 1) if window else 0
            for each in size
        )
        if window:
            part = min(window, size[0]), min(window, size[1])
            canvas = picture.resize(canvas_of((columns, rows), part), c.filter)
            tiles += [each.resize(tile, c.filter) for each in cut(canvas, part)]
        ends.append(
            [x == columns - 1 and y < rows - 1 for y in range(rows) for x in range(columns)]
        )
    counts = [len(row) for row in ends]
    outputs: Outputs = {"pixel_values": stack(c, wholes), "num_local_patches": np.array(counts)}
    if tiles:
        outputs["pixel_values_local"] = stack(c, tiles)
        outputs["patch_newline_masks"] = [row + [False] * (max(counts) - len(row)) for row in ends]
    return outputs


def minicpm(c: Config, pictures: Pictures) -> Outputs:
    """The whole picture and then its slices, with all their patches side by side in one strip."""
    side, patch = c.scale_resolution, c.patch_size
    step = patch * (2 if c.downsample_mode == "4x" else 4)

    def fitted(width: float, height: float, enlarges: bool) -> Size:
        if enlarges or width * height > side**2:
            shape = width / height
            height = int(side / math.sqrt(shape))
            width = int(height * shape)
        return sizes.at_least(sizes.to_multiples((width, height), step, round), step)

    pieces, targets, chosen = [], [], []
    for frame in (frame for picture in pictures for frame in picture.each_frame()):
        grid = grids.slices(frame.size, side, c.max_slice_nums) if c.slice_mode else None
        enlarges = not grid and getattr(c, "small_image_upsize", "always") == "always"
        size = fitted(*frame.size, enlarges)
        pieces.append(Piece(frame.resize(size, c.filter), (patch, patch)))
        targets.append(size)
        if grid:
            tile = fitted(
                max(round(frame.width / grid[0]), 1), max(round(frame.height / grid[1]), 1), True
            )
            pieces.append(Piece(stretched(c, frame, grid, tile).picture, (patch, patch), tile))
            targets += [tile] * math.prod(grid)
        chosen.append(grid or (0, 0))
    strip = pixels(pieces, (1, 3, patch, -1), c.values, "c y | Y X V U x")
    target_sizes, rows = (
        heights_and_widths(targets, "i4") // patch,
        heights_and_widths(chosen, "i4"),
    )
    counts = rows.prod(1, "i4") + 1
    if not c.is_video:
        return {
            "pixel_values": strip,
            "target_sizes": target_sizes,
            "grids": rows.tolist(),
            "num_patches_per_image": counts.tolist(),
        }
    return {
        "pixel_values_videos": strip,
        "target_sizes_videos": target_sizes,
        "grids_videos": rows,
        "num_patches_per_frame": counts,
        "num_frames_per_video": [len(picture.frames) for picture in pictures],
    }


def pooling(indices: Any, pool: Sequence[int]) -> tuple[Any, list[int]]:
    """A row of indices for each window of a centred grid of windows, and that grid's sides."""
    spare = [-side % step for side, step in zip(indices.shape, pool, strict=True)]
    indices = np.pad(indices, [(n // 2, (n + 1) // 2) for n in spare], constant_values=-1)
    rows, columns = indices.shape[0] // pool[0], indices.shape[1] // pool[1]
    windows = indices.reshape(rows, pool[0], columns, pool[1]).swapaxes(1, 2)
    return windows.reshape(rows * columns, -1), [rows, columns]


def molmo(c: Config, pictures: Pictures) -> Outputs:
    """The whole picture, and tiles that overlap. The indices leave out each tile's margins."""
    tile, patch, (before, after) = sides(c.size), c.patch_size, c.overlap_margins
    n, margins = tile[0] // patch, (before + after) * patch
    step = n * patch - margins
    rows, tokens, shapes = [], [], []
    for picture in pictures:
        among = sorted(grids_up_to(c.max_crops), key=lambda grid: grid[1])
        inner = picture.width - margins, picture.height - margins
        across, down = grids.least_scaling(inner, step, among, np.float32)  # type: ignore[arg-type]
        canvas = picture.resize((across * step + margins, down * step + margins), c.filter)
        rows.append([picture.resize(tile, c.filter), *cut(canvas, tile, (step, step))])
        indices = np.arange(n * n, (across * down + 1) * n * n, dtype="i4").reshape(
            down, across, n, n
        )
        indices[1:, :, :before] = indices[:, 1:, :, :before] = -1
        indices[:-1, :, n - after :] = indices[:, :-1, :, n - after :] = -1
        indices = indices.swapaxes(1, 2)
        fine = pooling(indices[indices >= 0].reshape(-1, canvas.width // patch), c.pooling_size)
        coarse = pooling(np.arange(n * n, dtype="i4").reshape(n, n), c.pooling_size)
        tokens += [coarse[0], fine[0]]
        shapes.append(coarse[1] + fine[1])
    pieces = [Piece(each, (patch, patch)) for each in joined(rows)]
    return {
        "pixel_values": pixels(pieces, (-1, n * n, 3 * patch**2), c.values, PIXELS),
        "image_token_pooling": np.concatenate(tokens),
        "image_grids": np.array(shapes),
        "image_num_crops": np.array([len(row) for row in rows]),
    }


def molmo_video(c: Config, videos: Pictures) -> Outputs:
    patch, n = c.patch_size, sides(c.size)[0] // c.patch_size
    windows, shape = pooling(np.arange(n * n).reshape(n, n), c.pooling_size)
    frames = [frame for video in videos for frame in video.frames]
    pieces = [Piece(video, (patch, patch)) for video in videos]
    return {
        "pixel_values_videos": pixels(pieces, (-1, n * n, 3 * patch**2), c.values, PIXELS),
        "video_token_pooling": np.concatenate(
            [windows + (windows >= 0) * i * n * n for i in frames]
        ),
        "video_grids": np.array([[len(video.frames), *shape] for video in videos]),
    }


# ---- The picture keeps its shape, and is padded to its grid ----


def anyres(c: Config, pictures: Pictures, alone: Sequence[bool] = ()) -> Outputs:
    """Only a picture that is alone in its sample gets tiles."""
    tile = sides(c.size.get("shortest_edge") or c.size)
    side = sides(c.crop_size)[1] if c.crop_size else tile[1]
    canvases = [(width, height) for height, width in c.image_grid_pinpoints]
    shown = sides(c.crop_size) if c.do_center_crop else tile
    rows = []
    for picture, is_tiled in zip(pictures, alone or [True] * len(pictures), strict=True):
        whole = picture if is_tiled else picture.square(mean_colour(c.image_mean))
        rows.append([Piece(whole.resize(tile, c.filter).centre(shown))])
        canvas = grids.most_detail(picture.size, canvases)
        page = picture.resize(sizes.inside(picture.size, canvas, math.ceil), c.filter).centre(
            canvas
        )
        if (
            is_tiled
            and (side, side) == tile == shown
            and not (canvas[0] % side or canvas[1] % side)
        ):
            rows[-1].append(Piece(page, tile))
        elif is_tiled:
            for y in range(0, page.height, side):
                for x in range(0, page.width, side):
                    part = page.window(
                        x, y, (min(side, page.width - x), min(side, page.height - y))
                    )
                    rows[-1].append(Piece(sizes.resize(sizes.standard)(c, part).centre(shown)))
    return {
        "pixel_values": tensor(c, filled(rows), shown, len(rows)),
        "image_sizes": source_sizes(pictures),
    }


def onevision(c: Config, pictures: Pictures) -> Outputs:
    counts = [count for count in pictures.nesting or [1] * len(pictures) if count]
    alone = [count == 1 for count in counts for _ in range(count)]
    return anyres(c, pictures, alone) | {"batch_num_images": np.array(counts)}


def on_canvas(c: Config, picture: Picture, most: int) -> Piece:
    """It is enlarged only to fill one tile."""
    tile = sides(c.size)
    canvas = canvas_of(grids.least_scaling(picture.size, tile[1], grids_up_to(most)), tile)
    width, height = (min(max(a, tile[1]), b) for a, b in zip(picture.size, canvas, strict=True))
    size = sizes.at_least(sizes.inside(picture.size, (width, height), math.floor), 1)
    return Piece(picture.resize(size, c.filter).pad(canvas, BLACK), tile)


def llama4(c: Config, pictures: Pictures) -> Outputs:
    tiles = [on_canvas(c, picture, c.max_patches) for picture in pictures]
    rows = [with_thumbnail(c, *pair) for pair in zip(pictures, tiles, strict=True)]
    return {
        "pixel_values": tensor(c, joined(rows), sides(c.size)),
        "aspect_ratios": np.array([piece.grid[1:] for piece in tiles]),
    }


def mllama(c: Config, pictures: Pictures) -> Outputs:
    most, tile = c.max_image_tiles, sides(c.size)
    samples = pictures.samples([on_canvas(c, picture, most) for picture in pictures])
    batch = len(samples), max(map(len, samples))
    ids, mask = np.zeros(batch, np.int64), np.zeros((*batch, most), np.int64)
    mask[..., 0] = 1
    for i, sample in enumerate(samples):
        for j, piece in enumerate(sample):
            ids[i, j] = grids_up_to(most).index(piece.grid[1:]) + 1
            mask[i, j, : piece.patches] = 1
    room = most * 3 * math.prod(tile)
    pieces = filled(filled(([piece] for piece in row), room) if row else [] for row in samples)
    return {
        "pixel_values": tensor(c, pieces, tile, *batch),
        "aspect_ratio_ids": ids,
        "aspect_ratio_mask": mask,
        "num_tiles": [[piece.patches for piece in sample] for sample in samples],
    }


def phi4(c: Config, pictures: Pictures) -> Outputs:
    """The thumbnail is made of the padded page, and without antialiasing."""
    tile, patch = sides(c.size), c.patch_size
    n, rows, masks, tokens = tile[0] // patch, [], [], []
    for picture in pictures:
        grid = math.ceil(picture.width / tile[0]), math.ceil(picture.height / tile[1])
        if math.prod(grid) > c.dynamic_hd:
            grid = grids.nearest_shape(picture.size, tile, 1, c.dynamic_hd)
        canvas = canvas_of(grid, tile)
        size = sizes.inside(picture.size, canvas, int)
        page = picture.resize(size, "linear-aa").pad(canvas, ("pad", 255))
        rows.append([Piece(page.resize(tile, c.filter)), Piece(page, tile)])
        mask = np.zeros((n * grid[1], n * grid[0]), np.float32)
        mask[
            : n * grid[1] - (canvas[1] - size[1]) // patch,
            : n * grid[0] - (canvas[0] - size[0]) // patch,
        ] = 1
        masks.append(mask.reshape(grid[1], n, grid[0], n).swapaxes(1, 2))
        halved = masks[-1][..., ::2, ::2]
        tokens.append(256 + 1 + int(halved.sum()) + int(halved[:, 0, :, 0].sum()) + 16)
    values = tensor(c, filled(rows), tile, len(rows))
    attention = np.ones((*values.shape[:2], n, n), np.float32)
    for own, row, mask in zip(attention, rows, masks, strict=True):
        own[1 : count(row)] = mask.reshape(-1, n, n)
    return {
        "image_pixel_values": values,
        "image_sizes": heights_and_widths(row[1].picture.size for row in rows),
        "image_attention_mask": attention,
        "num_img_tokens": np.array(tokens),
    }
