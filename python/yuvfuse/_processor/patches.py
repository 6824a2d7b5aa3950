"""Processors that cut each picture into a sequence of patches."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from . import sizes
from .config import Config, Pictures, sides, triple
from .pictures import BLACK, Fill, Picture
from .tensors import PIXELS, Piece, Pixels, filled, pixels
from .whole import Outputs


def pad_to_blocks(c: Config, picture: Picture) -> Picture:
    step = c.patch_size * getattr(c, "merge_size", 1)
    return picture.pad(sizes.to_multiples(picture.size, step), BLACK)


def grid_name(c: Config) -> str:
    return "video_grid_thw" if c.is_video else "image_grid_thw"


def sequence(c: Config, pieces: Sequence[Piece], *row: int) -> Outputs:
    """The patches of all the pictures in one run, and each picture's grid."""
    return {
        c.family.output: pixels(pieces, (-1, *row), c.values, c.family.layout),
        grid_name(c): np.array([piece.grid for piece in pieces]),
    }


def in_rows(c: Config, pictures: Pictures) -> Outputs:
    group, patch = c.temporal_patch_size, c.patch_size
    pieces = [Piece(each, (patch, patch), None, group) for each in pictures]
    return sequence(c, pieces, 3 * group * patch**2)


def in_blocks(c: Config, pictures: Pictures) -> Outputs:
    """The patches that the model will merge follow each other."""
    group, patch, block = c.temporal_patch_size, c.patch_size, c.patch_size * c.merge_size
    pieces = [Piece(each, (patch, patch), (block, block), group) for each in pictures]
    return sequence(c, pieces, 3 * group * patch**2)


def paddle(c: Config, pictures: Pictures) -> Outputs:
    group, patch = c.temporal_patch_size, sides(c.patch_size)
    return sequence(c, [Piece(each, patch, None, group) for each in pictures], 3 * group, *patch)


def video_llama(c: Config, pictures: Pictures) -> Outputs:
    outputs, merges = in_blocks(c, pictures), np.full(len(pictures), c.merge_size)
    if not c.is_video:
        return outputs | {"image_merge_sizes": merges}
    tokens = outputs["video_grid_thw"].prod(1).sum() // c.merge_size**2
    return outputs | {"video_merge_sizes": merges, "video_compression_mask": np.ones(tokens, bool)}


def in_chunks(outputs: Outputs, most: int | None) -> Outputs:
    """Gives a grid for each run of at most so many groups of frames."""
    chunks = [
        [(min(most or t, t - start), h, w) for start in range(0, t, most or t)]
        for t, h, w in outputs["video_grid_thw"]
    ]
    return outputs | {
        "video_grid_thw": np.concatenate(chunks),
        "num_chunks_per_video": np.array([len(each) for each in chunks]),
    }


def minimax(c: Config, videos: Pictures) -> Outputs:
    return in_chunks(in_blocks(c, videos), c.vision_segment_max_frames)


def kimi(c: Config, pictures: Pictures) -> Outputs:
    patch = sides(c.patch_size)
    outputs = sequence(c, [Piece(each, patch) for each in pictures], 3, *patch)
    return in_chunks(outputs, c.temporal_patch_size) if c.is_video else outputs


def ernie(c: Config, videos: Pictures) -> Outputs:
    """It has an even number of frames, but does not pair them."""
    patch, block = sides(c.patch_size), sides(c.patch_size * c.merge_size)
    pieces = [Piece(video, patch, block, 2) for video in videos]
    outputs = sequence(c, pieces, 3 * c.patch_size**2)
    outputs["video_grid_thw"][:, 0] *= 2
    return outputs


def with_grid_hw(c: Config, pictures: Sequence[Picture]) -> Outputs:
    pieces = [Piece(each, sides(c.patch_size)) for each in pictures]
    outputs = sequence(c, pieces, 3 * c.patch_size**2)
    outputs["image_grid_hw"] = outputs.pop("image_grid_thw")[:, 1:]
    return outputs


def nemotron(c: Config, pictures: Pictures) -> Outputs:
    return with_grid_hw(
        c, [each.resize(sizes.nemotron(c, each.size, len(pictures)), c.filter) for each in pictures]
    )


def tubelets(c: Config, videos: Pictures) -> Outputs:
    group, (width, height) = c.temporal_patch_size, videos[0].size
    pieces = [Piece(video, group=group) for video in videos]
    if len({(piece.grid, piece.picture.size) for piece in pieces}) > 1:
        raise ValueError(f"{c.name} needs videos that come to one size and length")
    return {
        "pixel_values_videos": pixels(
            pieces, (len(videos), -1, 3 * group, height, width), c.values
        ),
        "num_frames": np.array([len(video.frames) for video in videos]),
    }


def below_black(c: Config) -> Fill:
    """What a code of -1 would be stored as."""
    values = dict(c.values)
    stored = (-values["scale"] / 255 - np.array(triple(values.get("mean", 0)))) / values.get(
        "std", 1
    )
    return "pad_value", tuple(stored.tolist())


def inkling(c: Config, pictures: Pictures) -> Outputs:
    """Each row ends in a patch with some padding, even if that is all it has."""
    side = sides(c.size)[0]
    canvases = [sizes.to_multiples((each.width + 1, each.height), side) for each in pictures]
    pieces = [
        Piece(picture.pad(canvas, below_black(c)), (side, side), None, 2)
        for picture, canvas in zip(pictures, canvases, strict=True)
    ]
    return {
        "pixel_values": pixels(pieces, (-1, 2, side, side, 3), c.values, PIXELS),
        "num_patches": np.array([piece.patches for piece in pieces]),
    }


def inkling2(c: Config, pictures: Pictures) -> Outputs:
    width, height = patch = sides(c.size)
    canvases = [(p.width + -p.width % width, p.height + -p.height % height) for p in pictures]
    pieces = [
        Piece(picture.pad(canvas, below_black(c)), patch)
        for picture, canvas in zip(pictures, canvases, strict=True)
    ]
    return sequence(c, pieces, height, width, 3)


# ---- Sequences of one length, which end in zeros ----


def to_length(c: Config, pieces: Sequence[Piece], length: int) -> Pixels:
    row = 3 * math.prod(pieces[0].patch or ())
    rows = filled(([piece] for piece in pieces), length * row)
    return pixels(rows, (len(pieces), length, row), c.values, PIXELS)


def naflex(c: Config, pictures: Sequence[Picture], patch: int, length: int) -> Outputs:
    pieces = [Piece(picture, (patch, patch)) for picture in pictures]
    counts = np.array([[piece.patches] for piece in pieces])
    return {
        "pixel_values": to_length(c, pieces, length),
        "pixel_attention_mask": (np.arange(length) < counts).astype(np.int32),
        "spatial_shapes": np.array([piece.grid[1:] for piece in pieces]),
    }


def siglip2(c: Config, pictures: Pictures) -> Outputs:
    return naflex(c, pictures, c.patch_size, c.max_num_patches)


def gemma4(c: Config, pictures: Pictures, is_pooled: bool = False) -> Outputs:
    """With `is_pooled`, the patches of a token are one larger patch."""
    pool = 1 if is_pooled else c.pooling_kernel_size
    patch = sides(c.patch_size * c.pooling_kernel_size // pool)
    pieces = [Piece(frame, patch) for each in pictures for frame in each.each_frame()]
    length = c.max_soft_tokens * pool**2
    outputs: dict[str, Any] = {c.family.output: to_length(c, pieces, length)}
    positions = np.full((len(pieces), length, 2), -1)
    for row, piece in zip(positions, pieces, strict=True):
        row[: piece.patches] = np.indices(piece.grid[1:])[::-1].reshape(2, -1).T
    kind = "video" if c.is_video else "image"
    tokens = [math.prod(Piece(each, patch).grid[1:]) // pool**2 for each in pictures]
    outputs |= {f"{kind}_position_ids": positions, f"num_soft_tokens_per_{kind}": np.array(tokens)}
    if c.is_video:
        outputs["num_frames_per_video"] = np.array([len(each.frames) for each in pictures])
    return outputs


def gemma4_unified(c: Config, pictures: Pictures) -> Outputs:
    return gemma4(c, pictures, is_pooled=True)
