"""Where a result goes: into the caller's `out`, which must suit it, or into new memory."""

import math
from typing import NamedTuple

from . import _core
from ._arrays import Call, Layout, View
from ._devices import HOST, open_context
from ._images import packed_layout, with_shape
from ._memory import Block
from ._plans import Plan


class Room(NamedTuple):
    view: View
    owner: object  # which keeps the memory alive
    frames: int | None  # the length of its axis of frames, or None if it has no such axis


def new_block(work: Call, size: int) -> Block:
    context = work.context
    return Block(open_context("cpu") if context.place == HOST else context, size, work.stream)


def with_clips(layout: Layout, clips: int | None) -> Layout:
    return layout if clips is None else with_shape(*layout[:2], (clips, *layout[2]))


def room_for_frames(
    work: Call, plan: Plan, out: View | None, clips: int | None, frames: int | None
) -> Room:
    """For a picture of each frame. A number is None where the result has no axis for it."""
    count = 1 if frames is None else frames
    total = count * (clips or 1)
    if total > _core.MAX_JOBS:
        raise ValueError(f"there are {total} frames, but a call takes {_core.MAX_JOBS} at most")
    if not out:
        block = new_block(work, total * plan.step)
        layout = packed_layout(*plan.output, frames, work.context.place, plan.has_planes)
        return Room((block.address, with_clips(layout, clips)), block, frames)
    _, _, shape, strides, _ = out[1]
    if count != (1 if plan.slots is None else plan.slots) or (
        clips is not None and (shape[0] != clips or plan.slots is None)
    ):
        wanted = f"{count} frames" if clips is None else f"{clips} clips of {count} frames"
        wanted = "is one frame" if wanted == "1 frames" else f"are {wanted}"
        raise ValueError(f"out has the shape {shape}, but there {wanted}")
    if 0 in strides and total and any(n > 1 and not s for n, s in zip(shape, strides, strict=True)):
        raise ValueError("out has an axis whose stride is 0")
    return Room(out, work.held[0], plan.slots)


def room_for_tensor(work: Call, layout: Layout, out: View | None, frames: int | None) -> Room:
    """For patches, tiles and cthw, which are packed as in `layout`."""
    _, number, shape, strides, _ = layout
    if not out:
        block = new_block(work, math.prod(shape) * number[1] // 8)
        return Room((block.address, layout), block, frames)
    if out[1][1:3] != (number, shape):
        raise ValueError(f"out must have the shape {shape}, and the dtype that the settings give")
    if any(n > 1 and a != b for n, a, b in zip(shape, strides, out[1][3], strict=True)):
        raise ValueError("out must be contiguous, for patches, tiles and cthw")
    return Room(out, work.held[0], frames)
