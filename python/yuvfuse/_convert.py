"""Converting whole frames."""

import math
from collections.abc import Callable
from typing import Any, Unpack

from . import _core, _native
from ._arrays import Array, Call, Layout, Stream, View
from ._batch import Batch
from ._devices import HOST, open_context
from ._frames import Decoded, Source, gather
from ._images import Part, from_plane, packed_layout
from ._keywords import Settings
from ._layouts import alike, arrange, needs_tensor, shots_in
from ._memory import Block
from ._plans import Plan, advise, plan
from ._settings import Frozen, freeze


def new_block(work: Call, size: int) -> Block:
    context = work.context
    return Block(open_context("cpu") if context.place == HOST else context, size, work.stream)


def make_batch(
    work: Call,
    first: Plan,
    out: View | None,
    frames: int | None,
    transforms: Callable[[], list[bytes]],
    jobs: Callable[[], list[bytes]] | None = None,
) -> Batch:
    """Its memory is `out`, or is new. Nothing has been written yet."""
    count = 1 if frames is None else frames
    if count > _core.MAX_JOBS:
        raise ValueError(f"there are {count} frames, but a call takes {_core.MAX_JOBS} at most")
    jobs = jobs or (lambda: [first.job] * count)
    if out:
        if count != (1 if first.slots is None else first.slots):
            raise ValueError(f"out has the shape {out[1][2]}, but there are {count} results")
        return Batch(out, work.held[0], work, first.slots, transforms, jobs)
    block = new_block(work, count * first.step)
    layout = packed_layout(*first.output, frames, work.context.place, first.has_planes)
    return Batch((block.address, layout), block, work, frames, transforms, jobs)


def by_frame(parts: list[Part], plans: list[Plan]) -> list[Plan]:
    return [
        each for (strip, _), each in zip(parts, plans, strict=True) for _ in range(strip.length)
    ]


def run(
    work: Call, parts: list[Part], plans: list[Plan], out: View | None, frames: int | None
) -> Batch:
    batch = make_batch(
        work,
        plans[0],
        out,
        frames,
        lambda: [each.transform for each in by_frame(parts, plans)],
        lambda: [each.job for each in by_frame(parts, plans)],
    )
    tasks, done = [], 0
    for index, (strip, addresses) in enumerate(parts):
        job, output, _, step, _, _, _, plane = plans[index]
        steps = strip.steps
        if plane:
            addresses, steps = from_plane(addresses, plane), from_plane(steps, plane)
        if output != plans[0].output:
            raise ValueError(
                "the frames give results of different sizes: give a width and a height"
            )
        tasks.append((job, strip.length, addresses, steps, batch._address + done * step, step))
        done += strip.length
    if failure := _native.convert(work.context.handle, tasks, done, work.stream):
        _core.fail(*failure)
    work.end()
    return batch


def room_for(work: Call, layout: Layout, out: View | None) -> tuple[View, object]:
    """Returns the memory of a packed tensor, and its owner."""
    _, number, shape, strides, _ = layout
    if not out:
        block = new_block(work, math.prod(shape) * number[1] // 8)
        return (block.address, layout), block
    if out[1][1:3] != (number, shape):
        raise ValueError(f"out must have the shape {shape}, and the dtype that the settings give")
    if any(n > 1 and a != b for n, a, b in zip(shape, strides, out[1][3], strict=True)):
        raise ValueError("out must be contiguous, for patches, tiles and cthw")
    return out, work.held[0]


def run_tensor(
    work: Call, parts: list[Part], frozen: Frozen, out: View | None, frames: int | None
) -> Batch:
    """For settings that make one tensor of all the frames."""
    place, shots = work.context.place, shots_in(parts)
    own = {strip.image: arrange(frozen, strip.image, len(shots), place) for strip, _ in parts}
    first = alike(list(own.values()))
    view, owner = room_for(work, first.layout(place, frames is not None), out)
    tasks: list[Any] = [
        (own[image].parts[p][1], 1, addresses, (0, 0, 0, 0), view[0] + i * stride, 0)
        for p, (served, _, stride) in enumerate(first.parts)
        for i, (image, addresses) in enumerate(shots[frame] for frame in served)
    ]
    if failure := _native.convert(work.context.handle, tasks, len(tasks), work.stream):
        _core.fail(*failure)
    work.end()
    count = frames if first.tensor.has_frame_axis else None
    batch = Batch(view, owner, work, count, lambda: [own[i].transform for i, _ in shots], list)
    batch.grid = tuple(first.tensor.grid)
    return batch


def convert(
    source: Source,
    *,
    out: Array = None,
    device: object = None,
    stream: Stream = None,
    threads: int = 0,
    **settings: Unpack[Settings],
) -> Batch:
    """Converts a frame, an array of frames or a list of them, in one pass.

    `out` is an array to fill, which also gives the size and the type. The work runs where the
    arrays are, unless `device` names a GPU for frames on the host.
    """
    work, frozen = Call(stream), freeze(settings)
    view = work.borrow_out(out)
    parts, frames = gather(work, source, frozen)
    place = work.begin(device, threads).place
    if needs_tensor(frozen):
        batch = run_tensor(work, parts, frozen, view, frames)
    else:
        plans = [plan(frozen, strip.image, view[1] if view else None, place) for strip, _ in parts]
        advise(plans)
        batch = run(work, parts, plans, view, frames)
    if isinstance(source, Decoded):
        batch._label(source._records, source._paths)
    elif isinstance(source, Batch) and source._records:
        batch._label(source._records, source.paths)
    return batch
