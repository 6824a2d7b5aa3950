"""Processors that keep each picture whole: their steps, and what they make of a batch."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from .._layouts import size_by
from .._quoting import brief
from . import sizes
from .config import Config, Pictures, UnsupportedError, mean_colour, sides, triple
from .pictures import BLACK, ZEROS, Picture
from .tensors import Mask, Piece, Pixels, filled, mask_of, pixels

Outputs = dict[str, Any]
Collect = Callable[[Config, Pictures], Outputs]

# ---- Steps ----


def center_crop(c: Config, picture: Picture) -> Picture:
    if not c.do_center_crop:
        return picture
    return picture.centre(sides((c.crop_size or {}).get("shortest_edge") or c.crop_size))


def center_crop_by_numpy(c: Config, picture: Picture) -> Picture:
    """Where it pads, the odd pixel is at the left or the top."""
    if not c.do_center_crop:
        return picture
    width, height = size = sides(c.crop_size)
    return picture.window((picture.width - width) // 2, (picture.height - height) // 2, size)


def convnext(c: Config, picture: Picture) -> Picture:
    if not c.do_resize:
        return picture
    side = sizes.edge(c, "shortest_edge")
    if side >= 384:
        return picture.resize((side, side), c.filter)
    size = size_by(picture.size, shortest_side=int(side / c.crop_pct))
    return picture.resize(size, c.filter).centre((side, side))


def timm(c: Config, picture: Picture) -> Picture:
    """timm's own transform for evaluation, which centres as torchvision does."""
    model, (_, height, width) = c.pretrained_cfg, c.pretrained_cfg["input_size"]
    filter = {"bilinear": "linear-aa", "bicubic": "cubic-aa"}.get(model["interpolation"])
    mode, portion = model.get("crop_mode") or "center", model.get("crop_pct") or 0.875
    if not filter or mode not in ("squash", "center" if width == height else ""):
        raise UnsupportedError(
            f"{c.name} is not supported with interpolation={brief(model['interpolation'])} and "
            f"crop_mode={brief(mode)} at {width}x{height}"
        )
    size = math.floor(width / portion), math.floor(height / portion)
    size = size if mode == "squash" else size_by(picture.size, shortest_side=size[0])
    x, y = round((size[0] - width) / 2), round((size[1] - height) / 2)
    return picture.resize(size, filter).window(x, y, (width, height))


def donut(c: Config, picture: Picture) -> Picture:
    page = sides(c.size)
    if c.do_resize:
        picture = picture.resize(size_by(picture.size, shortest_side=min(page)), c.filter)
    width, height = min(picture.width, page[0]), min(picture.height, page[1])
    if c.do_thumbnail and (width, height) != picture.size:
        if picture.height > picture.width:
            width = int(picture.width * height / picture.height)
        elif picture.width > picture.height:
            height = int(picture.height * width / picture.width)
        picture = picture.resize((width, height), c.filter)
    if not c.do_pad:
        return picture
    return picture.window(
        -((page[0] - picture.width) // 2), -((page[1] - picture.height) // 2), page
    )


def perceiver(c: Config, picture: Picture) -> Picture:
    if not c.do_center_crop:
        return picture
    (width, height), whole, short = sides(c.size), sides(c.crop_size), min(picture.size)
    return picture.centre((int(width / whole[0] * short), int(height / whole[1] * short)))


def sapiens(c: Config, picture: Picture) -> Picture:
    if not c.do_resize:
        return picture
    size = sides(c.size)
    scale = min(size[0] / picture.width, size[1] / picture.height)
    fitted = sizes.scaled(picture.size, scale) if c.do_pad else size
    return picture.resize(fitted, c.filter).centre(size)


def pad_to_square(c: Config, picture: Picture) -> Picture:
    return picture.square(mean_colour(c.image_mean)) if c.do_pad else picture


def pad_to_multiples(c: Config, picture: Picture) -> Picture:
    if not c.do_pad or not c.size_divisor:
        return picture
    return picture.centre(sizes.to_multiples(picture.size, c.size_divisor), ZEROS)


def pad_to_edges(c: Config, picture: Picture) -> Picture:
    if not c.do_pad:
        return picture
    height = sizes.edge(c, "shortest_edge")
    width = c.size.get("longest_edge", height)
    return picture.pad((max(width, picture.width), max(height, picture.height)), BLACK)


def to_vision_size(c: Config, picture: Picture) -> Picture:
    if not c.do_resize:
        return picture
    return picture.resize(sides(c.max_image_size["longest_edge"]), c.filter)


# ---- Values ----


def to_bgr(c: Config, values: dict[str, Any]) -> None:
    """The channels change places after they have been normalised."""
    if getattr(c, "do_flip_channel_order", True):
        values |= {name: triple(values[name])[::-1] for name in ("mean", "std") if name in values}
        values["channels"] = "bgr"


def from_bgr(c: Config, values: dict[str, Any]) -> None:
    values["channels"] = "bgr"


def to_gray(c: Config, values: dict[str, Any]) -> None:
    if c.do_grayscale:
        values["color"] = (0.2989, 0.587, 0.114, 0) * 3


def less_one(c: Config, values: dict[str, Any]) -> None:
    if c.do_rescale and getattr(c, "offset", getattr(c, "rescale_offset", True)):
        values["mean"] = [each + 1 for each in triple(values.get("mean", 0))]


def efficientnet(c: Config, values: dict[str, Any]) -> None:
    less_one(c, values)
    if c.include_top:
        values["std"] = np.multiply(triple(values.get("std", 1)), c.image_std)


def by_timm(c: Config, values: dict[str, Any]) -> None:
    values |= {"mean": c.pretrained_cfg["mean"], "std": c.pretrained_cfg["std"]}


def by_norm(c: Config, values: dict[str, Any]) -> None:
    if c.norm_mean is None or c.norm_std is None:
        raise UnsupportedError(f"{c.name} needs norm_mean and norm_std")
    values |= {"mean": c.norm_mean, "std": c.norm_std}


def as_bf16(c: Config, values: dict[str, Any]) -> None:
    if c.do_rescale and c.do_normalize:
        values["dtype"] = "bf16"


# ---- Batches ----


def shape_of(c: Config, picture: Picture) -> tuple[int, ...]:
    return (*[len(picture.frames)] * c.is_video, 3, picture.height, picture.width)


def stack(c: Config, pictures: Sequence[Picture], *batch: int) -> Pixels | list[Pixels]:
    """Pictures of different shapes stay a list."""
    shapes = [shape_of(c, picture) for picture in pictures]
    if len(set(shapes)) > 1:
        return [pixels([picture], shape_of(c, picture), c.values) for picture in pictures]
    return pixels(pictures, (*(batch or [-1]), *shapes[0]), c.values)


def padded(c: Config, pictures: Sequence[Picture]) -> list[Picture]:
    if not c.do_pad:
        return list(pictures)
    largest = max(each.width for each in pictures), max(each.height for each in pictures)
    return [picture.pad(sides(c.pad_size) if c.pad_size else largest) for picture in pictures]


def heights_and_widths(sizes: Any, dtype: Any = np.int64) -> Any:
    return np.array([size[::-1] for size in sizes], dtype)


def source_sizes(pictures: Sequence[Picture], dtype: Any = np.int64) -> Any:
    return heights_and_widths((picture.source_size for picture in pictures), dtype)


def stacked(c: Config, pictures: Pictures) -> Outputs:
    return {c.family.output: stack(c, pictures)}


def batched(c: Config, pictures: Pictures) -> Outputs:
    return {c.family.output: stack(c, padded(c, pictures))}


def masked(c: Config, pictures: Pictures) -> Outputs:
    outputs = batched(c, pictures)
    if c.do_pad:
        width, height = padded(c, pictures)[0].size
        regions = [(i, slice(each.height), slice(each.width)) for i, each in enumerate(pictures)]
        outputs["pixel_mask"] = Mask((len(pictures), height, width), tuple(regions))
    return outputs


def oneformer(c: Config, pictures: Pictures) -> Outputs:
    tasks = [f"the task is {task}" for task in c.task_inputs]
    return masked(c, pictures) | {"task_inputs": tasks}


def with_sizes(c: Config, pictures: Pictures) -> Outputs:
    resized = heights_and_widths(picture.size for picture in pictures)
    return batched(c, pictures) | {"image_sizes": resized}


def sam2(c: Config, pictures: Pictures) -> Outputs:
    return batched(c, pictures) | {"original_sizes": source_sizes(pictures)}


def sam(c: Config, pictures: Pictures) -> Outputs:
    resized = heights_and_widths(picture.size for picture in pictures)
    return sam2(c, pictures) | {"reshaped_input_sizes": resized}


def eomt(c: Config, pictures: Pictures) -> Outputs:
    """Splitting gives squares that overlap along the longer side."""
    if not c.do_split_image:
        return stacked(c, pictures) | {"patch_offsets": []}
    side, squares, offsets = sizes.edge(c, "shortest_edge"), [], []
    for number, picture in enumerate(pictures):
        count = math.ceil(max(picture.size) / side)
        overlap = (count * side - max(picture.size)) / max(count - 1, 1)
        for start in (int(i * (side - overlap)) for i in range(count)):
            x, y = (0, start) if picture.height > picture.width else (start, 0)
            squares.append(
                picture.window(x, y, (min(side, picture.width), min(side, picture.height)))
            )
            offsets.append(np.array([number, start, start + side]))
    squares = [pad_to_edges(c, square) for square in squares]
    return {"pixel_values": stack(c, squares), "patch_offsets": offsets}


def pairs(c: Config, pictures: Pictures) -> Outputs:
    if any(len(sample) != 2 for sample in pictures.samples()):
        raise ValueError(f"{c.name} takes a pair of pictures, or a list of pairs")
    return {"pixel_values": stack(c, pictures, -1, 2)}


def clips(c: Config, pictures: Pictures) -> Outputs:
    """Of the image processors that take each inner list as the frames of a video."""
    samples = pictures.samples(padded(c, pictures))
    if len({len(sample) for sample in samples}) > 1:
        return {"pixel_values": [stack(c, sample) for sample in samples]}
    return {"pixel_values": stack(c, padded(c, pictures), len(samples), -1)}


def by_sample(c: Config, samples: list[list[Picture]]) -> Outputs:
    """Each sample's pictures, with zeros for those that it lacks, and a mask."""
    rest = iter(padded(c, [picture for sample in samples for picture in sample]))
    samples = [[next(rest) for _ in sample] for sample in samples]
    places = {(i, j): each for i, sample in enumerate(samples) for j, each in enumerate(sample)}
    batch = len(samples), max(map(len, samples))
    pieces = filled([Piece(picture) for picture in sample] for sample in samples)
    shape = (*batch, *shape_of(c, next(iter(places.values()))))
    return {
        "pixel_values": pixels(pieces, shape, c.values),
        "pixel_attention_mask": mask_of(places, batch),
    }


def idefics2(c: Config, pictures: Pictures) -> Outputs:
    def parts(picture: Picture) -> list[Picture]:
        (width, height), x, y = picture.size, picture.width // 2, picture.height // 2
        quarters = [
            picture.window(left, top, (across, down))
            for top, down in ((0, y), (y, height - y))
            for left, across in ((0, x), (x, width - x))
        ]
        return [*quarters, picture] if c.do_image_splitting else [picture]

    resize = sizes.resize(sizes.idefics2)
    return by_sample(
        c, [[resize(c, part) for each in row for part in parts(each)] for row in pictures.samples()]
    )


def gemma3(c: Config, pictures: Pictures) -> Outputs:
    """With pan and scan, a long picture is followed by its parts."""

    def parts(picture: Picture) -> list[Picture]:
        long, short = max(picture.size), min(picture.size)
        if not c.do_pan_and_scan or long / short < c.pan_and_scan_min_ratio_to_activate:
            return []
        least = c.pan_and_scan_min_crop_size
        count = min(
            max(min(long // least, sizes.half_up(long / short)), 2), c.pan_and_scan_max_num_crops
        )
        side = math.ceil(long / count)
        if min(side, short) < least:
            return []
        spans = [(start, min(side, long - start)) for start in range(0, side * count, side)]
        if picture.width >= picture.height:
            return [picture.window(start, 0, (span, short)) for start, span in spans]
        return [picture.window(0, start, (short, span)) for start, span in spans]

    limits = c.pan_and_scan_min_crop_size, c.pan_and_scan_max_num_crops
    if c.do_pan_and_scan and None in (*limits, c.pan_and_scan_min_ratio_to_activate):
        raise ValueError("do_pan_and_scan needs all three keys that begin with pan_and_scan")
    resize, crops = sizes.resize(sizes.standard), [[each, *parts(each)] for each in pictures]
    return {
        "pixel_values": stack(c, [resize(c, crop) for row in crops for crop in row]),
        "num_crops": np.array([len(row) - 1 for row in crops]),
    }


def fuyu(c: Config, pictures: Pictures) -> Outputs:
    if max(pictures.nesting or [1]) > 1:
        raise UnsupportedError(f"{c.name} is supported only with one picture in each sample")
    fill = ("pad", c.padding_value)
    pages = [each.pad(sides(c.size), fill) if c.do_pad else each for each in pictures]
    return {
        "images": stack(c, pages, -1, 1),
        "image_unpadded_heights": np.array([[each.height] for each in pictures]),
        "image_unpadded_widths": np.array([[each.width] for each in pictures]),
        "image_scale_factors": np.array([[p.height / p.source_size[1]] for p in pictures], "f4"),
        "image_sizes": source_sizes(pictures),
    }


def hybrid(c: Config, pictures: Pictures) -> Outputs:
    """The small picture is made from the large one."""
    high = c.but(
        {
            key: getattr(c, f"high_res_{key}")
            for key in ("size", "resample", "image_mean", "image_std")
        }
    )
    resize = sizes.resize(sizes.janus)
    large = [pad_to_square(high, resize(high, picture)) for picture in pictures]
    small = [resize(c, picture) for picture in large]
    return {"pixel_values": stack(c, small), "high_res_pixel_values": stack(high, large)}


def aria(c: Config, pictures: Pictures) -> Outputs:
    side, squares = c.max_image_size, {}
    for i, picture in enumerate(pictures):
        short = max(int(min(picture.size) * (side / max(picture.size))), c.min_image_size)
        size = (side, short) if picture.width >= picture.height else (short, side)
        squares[i,] = picture.resize(size, c.filter).pad((side, side), BLACK)
    return {
        "pixel_values": stack(c, list(squares.values())),
        "pixel_mask": mask_of(squares, [len(squares)], "bool"),
        "num_crops": np.array(1),
    }


def text_detector(c: Config, pictures: Pictures) -> Outputs:
    return stacked(c, pictures) | {"target_sizes": source_sizes(pictures, np.float32)}


def text_lines(c: Config, pictures: Pictures) -> Outputs:
    """All lines get the width that the widest of them needs."""
    widest, (width, height) = max(pictures, key=lambda each: each.width), sides(c.size)
    shape = widest.width / widest.height
    width = int(height * max(shape, width / height))
    width = (
        c.max_image_width if width > c.max_image_width else min(width, math.ceil(height * shape))
    )
    lines = [picture.resize((width, height), c.filter) for picture in pictures]
    return {"pixel_values": stack(c, padded(c, lines) if width < sides(c.pad_size)[0] else lines)}


def longest_clip(c: Config, videos: Pictures) -> Pixels:
    shape = len(videos), -1, 3, videos[0].height, videos[0].width
    if len({video.size for video in videos}) > 1:
        raise ValueError(f"{c.name} needs videos that come to one size")
    return pixels(filled([Piece(video)] for video in videos), shape, c.values)


def padded_clips(c: Config, videos: Pictures) -> Outputs:
    lengths = np.array([len(video.frames) for video in videos])
    outputs: Outputs = {"pixel_values_videos": longest_clip(c, videos)}
    if len(set(lengths)) > 1:
        outputs["padding_mask_videos"] = np.arange(lengths.max()) < lengths[:, None]
    return outputs


def smolvlm(c: Config, videos: Pictures) -> Outputs:
    if not c.do_pad:
        return stacked(c, videos)
    values = longest_clip(c, videos)
    mask = Mask((*values.shape[:2], *values.shape[3:]), (...,))
    return {"pixel_values": values, "pixel_attention_mask": mask}
