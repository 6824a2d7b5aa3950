"""Many crops or warps of a few frames."""

import ctypes
import functools
import math
from typing import Any, Unpack

import numpy as np

from . import _boxes, _core, _plans, _settings
from ._arrays import Array, Call, Stream, View, as_numbers, compacted, namespace_of
from ._batch import Batch
from ._convert import make_batch, run
from ._core import JOB_SIZE, call, library
from ._devices import gpu_at
from ._frames import Source, gather, images_in
from ._images import ScatteredError, axes_of, part_of_image, require_together
from ._settings import Frozen, Settings, freeze


def flatten(values: Array, frame: Array, axes: int) -> tuple[Array, Array]:
    """Turns values by frame into a table, and the frame of each row. An item has `axes` axes."""
    if frame is not None or not (
        _boxes.is_by_frame(values, axes) or getattr(values, "ndim", 0) == axes + 2
    ):
        return as_numbers(values, "float32"), None if frame is None else as_numbers(frame, "int32")
    values = [as_numbers(rows, "float32") for rows in values]
    item = max((rows.shape for rows in values), key=len)[1:]
    values = [rows if len(rows) else rows.reshape(0, *item) for rows in values]
    xp = namespace_of(values[0])
    first = (slice(None), *[0] * axes)
    indices = [xp.full_like(rows[first], i, dtype=xp.int32) for i, rows in enumerate(values)]
    return xp.concatenate(values), xp.concatenate(indices)


def column(work: Call, name: str, array: Array, rows: int, gpu: str | None) -> Any:
    address, layout = work.borrow(array)
    if gpu_at(layout[0]) != gpu or (layout[2] or (1,))[0] != rows:
        raise ValueError(f"{name} must have {rows} rows, and be on {gpu or 'the host'}")
    first, *rest = axes_of(layout) or axes_of((*layout[:2], (1,), (4,), False))
    try:
        if first.stride < require_together(rest, 4) and rows > 1:
            raise ScatteredError
    except ScatteredError:
        return column(work, name, compacted(array), rows, gpu)
    return _core.Column(address, first.stride if rows > 1 else 0)


def on_host(array: Array) -> Any:
    for method in ("detach", "cpu", "get"):
        array = getattr(array, method)() if hasattr(array, method) else array
    return np.asarray(array)


def item_transform(job: Any, seen_in: bytes | None, values: Any) -> bytes:
    """What yf_convert_items does with one item; for a bad one, a map to NaN."""
    try:
        if job.warp.direction:
            job.warp.matrix = (*values.flat, 0, 0, 1)[:9]
        else:
            box = _core.Box(*values[:4])
            box = (
                library.yf_box_to_src(_core.Transform.from_buffer_copy(seen_in), box)
                if seen_in
                else box
            )
            job.crop = _settings.rect(
                "box", tuple(math.floor(e + 0.5) for e in (box.x0, box.y0, box.x1, box.y1))
            )
        return _plans.transform_of(job)
    except (ValueError, OverflowError):
        return NOWHERE


NOWHERE = bytes(_core.Transform(to_src=(math.nan,) * 9))


def item_transforms(
    job: Any, images: list[Any], seen_in: list[bytes], values: Array, frame: Array
) -> list[bytes]:
    transforms = []
    for row, index in zip(
        on_host(values), [0] * len(values) if frame is None else on_host(frame), strict=True
    ):
        if 0 <= index < len(images):
            job.src = images[index]
            transforms.append(item_transform(job, seen_in[index] if seen_in else None, row))
        else:
            transforms.append(NOWHERE)
    return transforms


def freeze_with_size(settings: Settings, out: Array) -> Frozen:
    """Items have no size of their own."""
    frozen = freeze(settings)
    given = dict(frozen).keys()
    if out is None and "preset" not in given and not given >= {"width", "height"}:
        raise ValueError("give a width and a height, a preset, or out")
    return frozen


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
    direction: int = 0,
) -> Batch:
    frozen, images = freeze_with_size(settings, out), images_in(gather(work, source)[0])
    if not images or (frame is None and len(images) > 1) or len(seen_in) not in (0, len(images)):
        raise ValueError(
            f"there are {len(images)} frames: give values by frame, or the frame of each"
            + (f", and seen_in has {len(seen_in)}" if seen_in else "")
        )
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
    blank = part_of_image(_core.Image.from_buffer_copy(images[0]))[0].image
    plan = _plans.plan(frozen, blank, out[1] if out else None, context.place, direction)
    _plans.advise([plan])
    job = _core.Job.from_buffer_copy(plan.job)
    if job.placed.is_set:
        raise ValueError(f"the preset {settings['preset']} takes whole frames, or corners by align")
    batch = make_batch(
        work,
        plan,
        out,
        rows,
        functools.partial(item_transforms, job, images, seen_in, values, frame),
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
    inverse: bool = False,
    frame: Array = None,
    count: Array = None,
    out: Array = None,
    device: object = None,
    stream: Stream = None,
    threads: int = 0,
    **settings: Unpack[Settings],
) -> Batch:
    """As `crop`, for 2x3 or 3x3 matrices that go from the source to the result, as in OpenCV."""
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
    direction = _core.DST_TO_SRC if inverse else _core.SRC_TO_DST
    return run_items(
        work, source, kind, matrices, frame, count, view, [], (device, threads), settings, direction
    )


def c_points(rows: Any) -> Any:
    return (_core.Point * len(rows))(*map(tuple, rows))


def warp_of_landmarks(found: Any, wanted: Any, *size: int) -> Any:
    return library.yf_warp_from_landmarks(found, wanted, len(found))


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
    landmarks that are brought near `to`, or else four corners, clockwise from the top left."""
    points, frame = flatten(points, frame, 2)
    sets = on_host(points).astype(float)
    sets = sets.reshape(-1, *sets.shape[-2:]) if sets.size else np.empty((0, 4, 2))
    target = None if to is None else on_host(to).astype(float)
    is_presets = to is None and any(
        p.points for p in _settings.presets() if p.name == settings.get("preset")
    )
    if sets.shape[2:] != (2,) or not (
        is_presets or sets.shape[1:] == ((4, 2) if target is None else target.shape)
    ):
        raise ValueError(
            f"points has the shape {sets.shape}, but each set must be 4 corners, or match `to`"
        )
    work, frozen = Call(stream), freeze_with_size(settings, out)
    view = work.borrow_out(out)
    images, layout = images_in(gather(work, source)[0]), view[1] if view else None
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
    parts, plans = [frames[index] for index in indices], []
    for part, own in zip(parts, map(c_points, sets), strict=True):
        if is_presets:
            plans.append(_plans.make_plan(frozen, part[0].image, layout, place, points=own))
            continue
        aim = (
            functools.partial(library.yf_warp_from_quad, own)
            if target is None
            else functools.partial(warp_of_landmarks, own, c_points(target))
        )
        plans.append(
            _plans.make_plan(frozen, part[0].image, layout, place, _core.SRC_TO_DST, None, aim)
        )
    if not plans:
        return make_batch(
            work,
            _plans.plan(frozen, frames[0][0].image, layout, place, _core.SRC_TO_DST),
            view,
            0,
            list,
        )
    _plans.advise(plans)
    return run(work, parts, plans, view, len(sets))
