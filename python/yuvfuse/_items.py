"""Many crops or warps of a few frames."""

import ctypes
import functools
import math
from typing import Any, Unpack

import numpy as np

from . import _boxes, _core, _plans
from ._arrays import Array, Call, Stream, View, as_numbers, on_host
from ._batch import Batch
from ._columns import column, flatten
from ._convert import make_batch, run
from ._core import JOB_SIZE, call, library
from ._devices import gpu_at
from ._frames import Source, gather, images_in
from ._images import described, part_of_image
from ._keywords import Settings
from ._settings import freeze, within

NOWHERE = bytes(_core.Transform(to_src=(math.nan,) * 9))
NO_CROP = bytes(_core.Rect(-1, -1, 1, 1, 1))  # what yf_job_for_item makes of a bad item


def item_transforms(job: Any, items: Any, values: Array, frame: Array) -> list[bytes]:
    """What yf_convert_items has done with each item; for a bad one, a map to NaN."""
    work, own, transforms = Call(), _core.Job(), []
    items.memory, items.count = _core.MEMORY_HOST, _core.Column()
    items.values = column(work, "the values", on_host(values), len(values), None)
    if frame is not None:
        items.frame = column(work, "frame", on_host(frame), len(values), None)
    for index in range(len(values)):
        call(library.yf_job_for_item_sized, job, JOB_SIZE, items, ctypes.sizeof(items), index, own)
        transforms.append(NOWHERE if bytes(own.crop) == NO_CROP else _plans.transform_of(own))
    return transforms


def run_items(
    work: Call,
    source: Source,
    kind: int,
    values: Array,
    frame: Array,
    count: Array,
    out: View | None,
    seen_in: list[bytes],
    where: tuple[object, int],
    settings: Settings,
) -> Batch:
    frozen = freeze(settings)
    parts, tags = gather(work, source, frozen)[0], within(frozen, _core.SCOPE_SOURCE)
    images = images_in([described(part, tags) for part in parts])
    if not images or (frame is None and len(images) > 1) or len(seen_in) not in (0, len(images)):
        raise ValueError(
            f"there are {len(images)} frames: give values by frame, or the frame of each"
            + (f", and seen_in has {len(seen_in)}" if seen_in else "")
        )
    if _boxes.has_maps(seen_in):
        values, seen_in = _boxes.table_to_source(seen_in, values, frame), []
    gpu, rows = gpu_at(work.borrow(values)[1][0]), len(values)
    items = _core.Items(
        (_core.Image * len(images))(*images),
        frame_count=len(images),
        capacity=rows,
        kind=kind,
        memory=_core.MEMORY_DEVICE if gpu else _core.MEMORY_HOST,
        values=column(work, "the values", values, rows, gpu),
    )
    if frame is not None:
        items.frame = column(work, "frame", frame, rows, gpu)
    if count is not None:
        items.count = column(work, "count", as_numbers(count, "int32"), 1, gpu)
    if seen_in:
        items.box_transforms = (_core.Transform * len(images)).from_buffer_copy(b"".join(seen_in))
    context = work.begin(*where)
    plan = _plans.plan(frozen, parts[0][0].image, out[1] if out else None, context.place, kind)
    _plans.advise([plan])
    job = _core.Job.from_buffer_copy(plan.job)
    if job.placed.is_set:
        raise ValueError(f"the preset {settings['preset']} takes whole frames, or corners by align")
    batch = make_batch(
        work,
        plan,
        out,
        rows,
        functools.partial(item_transforms, job, items, values, frame),
    )
    for plane in job.dst.planes:
        plane.data = batch._address
    items.dst_stride = plan.step
    if rows:
        call(
            library.yf_convert_items_sized,
            context.handle,
            job,
            JOB_SIZE,
            items,
            ctypes.sizeof(items),
            work.stream,
        )
    work.end()
    return batch


def crop(
    source: Source,
    boxes: Array,
    *,
    frame: Array = None,
    count: Array = None,
    seen_in: Batch | None = None,
    out: Array = None,
    device: object = None,
    stream: Stream = None,
    threads: int = 0,
    **settings: Unpack[Settings],
) -> Batch:
    """Converts a crop for each row of x0, y0, x1, y1; further columns are ignored. Boxes on a GPU
    are read there, with no wait. A bad box, or one beyond `count`, gives padding.

    With several frames, give the boxes by frame, or the `frame` of each. Boxes that a model found
    in a batch need that as `seen_in`.

    >>> picture = np.zeros((720, 1280, 3), np.uint8)
    >>> yuvfuse.crop(picture, [[10, 20, 110, 220], [600, 0, 900, 300]], preset="imagenet")
    <yuvfuse.Batch (2, 3, 224, 224) of f32 on cpu>
    """
    boxes, frame = flatten(boxes, frame, 1)
    boxes = boxes.reshape(0, 4) if not len(boxes) else boxes[None] if boxes.ndim == 1 else boxes
    if boxes.ndim != 2 or boxes.shape[1] < 4:
        raise ValueError(f"boxes has the shape {tuple(boxes.shape)}, but needs rows of 4 values")
    work = Call(stream)
    view = work.borrow_out(out)
    transforms = [] if seen_in is None else seen_in._transforms
    return run_items(
        work,
        source,
        _core.ITEM_BOX,
        boxes,
        frame,
        count,
        view,
        transforms,
        (device, threads),
        settings,
    )


def warp(
    source: Source,
    matrices: Array,
    *,
    frame: Array = None,
    count: Array = None,
    out: Array = None,
    device: object = None,
    stream: Stream = None,
    threads: int = 0,
    **settings: Unpack[Settings],
) -> Batch:
    """As `crop`, for 2x3 or 3x3 matrices that go from the source to the result, as in OpenCV.

    >>> yuvfuse.warp(np.zeros((720, 1280, 3), np.uint8), [[[1, 0.2, 0], [0, 1, 0]]], size="200x100")
    <yuvfuse.Batch (1, 100, 200, 3) of u8 on cpu>
    """
    matrices, frame = flatten(matrices, frame, 2)
    matrices = matrices[None] if matrices.ndim == 2 else matrices
    kind = {(2, 3): _core.ITEM_AFFINE, (3, 3): _core.ITEM_PERSPECTIVE}.get(
        tuple(matrices.shape[1:])
    )
    if not kind:
        raise ValueError(
            f"matrices has the shape {tuple(matrices.shape)}, but each must be 2x3 or 3x3"
        )
    work = Call(stream)
    view = work.borrow_out(out)
    return run_items(
        work, source, kind, matrices, frame, count, view, [], (device, threads), settings
    )


def align(
    source: Source,
    points: Array,
    *,
    to: Array = None,
    frame: Array = None,
    out: Array = None,
    device: object = None,
    stream: Stream = None,
    threads: int = 0,
    **settings: Unpack[Settings],
) -> Batch:
    """As `crop`, for sets of x, y, which are read on the host. They are what the preset takes, or
    landmarks that are brought near `to`, or else four corners, clockwise from the top left.

    >>> face = [[60, 40], [95, 44], [75, 60], [60, 80], [88, 82]]
    >>> yuvfuse.align(np.zeros((720, 1280, 3), np.uint8), [face], preset="arcface")
    <yuvfuse.Batch (1, 3, 112, 112) of f32 on cpu>
    """
    points, frame = flatten(points, frame, 2)
    sets = on_host(points)
    sets = sets.reshape(-1, *sets.shape[-2:]) if sets.size else np.empty((0, 4, 2))
    if sets.shape[2:] != (2,):
        raise ValueError(f"points has the shape {sets.shape}, but each set must be rows of x, y")
    work, frozen = Call(stream), freeze(settings)
    view = work.borrow_out(out)
    images, layout = images_in(gather(work, source, frozen)[0]), view[1] if view else None
    indices = np.zeros(len(sets), int) if frame is None else on_host(frame)
    if (
        (frame is None and len(images) > 1)
        or indices.shape != (len(sets),)
        or not all(0 <= i < len(images) for i in indices)
    ):
        raise ValueError(
            f"there are {len(images)} frames: give points by frame, or the frame of each set"
        )
    place = work.begin(device, threads).place
    frames = [part_of_image(image) for image in images]
    if not len(sets):
        plan = _plans.plan(frozen, frames[0][0].image, layout, place, _core.ITEM_AFFINE)
        return make_batch(work, plan, view, 0, list)
    name = "warp_quad" if to is None and sets.shape[1] == 4 else "landmarks"
    first = {name: sets[0], "landmarks_to": None if to is None else on_host(to)}
    values, strip = _plans.prepare(frozen + freeze(first), layout)
    parts, plans = [frames[index] for index in indices], []
    for part, own in zip(parts, sets.reshape(len(sets), -1).tolist(), strict=True):
        values.set(name, ",".join(map(repr, own)))
        plans.append(_plans.resolve(values, strip, part[0].image, place))
    _plans.advise(plans)
    return run(work, parts, plans, view, len(sets))
