"""Reading clips whose settings make one tensor of each."""

import math
from typing import Any

import numpy as np

from . import _core, _video
from ._arrays import Call, View
from ._batch import Batch
from ._clips import Clips
from ._convert import room_for
from ._images import with_shape
from ._layouts import Arrangement, Wish, alike, arrange, decode
from ._requests import Request, common_count
from ._settings import within


def arrangement_of(work: Call, request: Request) -> Arrangement:
    assert request.opened
    source = bytes(request.opened.describe().image)
    return arrange(request.frozen, source, len(request.indices), work.context.place)


def fill(
    work: Call, pool: int, clips: list[tuple[Request, Arrangement, int]], repeats_last: bool
) -> list[list[Any]]:
    """Each clip comes with the address of its tensor. Returns the yf_frame of each one's frames."""
    wishes, places = [], []
    for number, (request, arrangement, start) in enumerate(clips):
        assert request.opened
        tags = within(request.frozen, _core.SCOPE_SOURCE)
        for served, job, stride in arrangement.parts:
            indices = [request.indices[i] for i in served]
            wishes.append(Wish(request.opened, tags, indices, job, start, stride))
            places.append((number, served))
    records = [dict[int, Any]() for _ in clips]
    for (number, served), frames in zip(
        places, decode(work, pool, wishes, repeats_last), strict=True
    ):
        records[number] = dict(zip(served, frames, strict=True)) | records[number]
    return [[own[i] for i in sorted(own)] for own in records]


def transforms_in(records: list[Any]) -> Any:
    return lambda: [bytes(record.transform) for record in records]


def read_frames(
    work: Call, pool: int, request: Request, out: View | None, has_axis: bool, repeats_last: bool
) -> Batch:
    arrangement = alike([arrangement_of(work, request)])
    view, owner = room_for(work, arrangement.layout(work.context.place, has_axis), out)
    [records] = fill(work, pool, [(request, arrangement, view[0])], repeats_last)
    work.end()
    count = len(records) if has_axis and arrangement.tensor.has_frame_axis else None
    batch = Batch(view, owner, work, count, transforms_in(records), list)
    for record in records:
        record.input = 0
    batch._label(records, [request.path] * len(records))
    batch.grid = tuple(arrangement.tensor.grid)
    return batch


def read_side_by_side(
    work: Call,
    pool: int,
    requests: list[Request],
    out: View | None,
    repeats_last: bool,
    goes_on: bool,
) -> Clips:
    """Where a failure must not end the call, the clips are then read again, one by one."""
    sound = {i: arrangement_of(work, each) for i, each in enumerate(requests) if not each.failure}
    if not sound:
        raise next(request.failure for request in requests if request.failure)
    counts = [len(requests[i].indices) for i in sound]
    count = common_count(counts)
    first = alike(list(sound.values()))
    place, number, shape, _, _ = first.layout(work.context.place)
    view, owner = room_for(work, with_shape(place, number, (len(requests), *shape)), out)
    clips = {i: (requests[i], each, view[0] + i * first.tensor.size) for i, each in sound.items()}
    try:
        read = dict(zip(clips, fill(work, pool, list(clips.values()), repeats_last), strict=True))
    except (OSError, IndexError):
        if not goes_on:
            raise
        read = {}
        for i, clip in clips.items():
            try:
                [read[i]] = fill(work, pool, [clip], repeats_last)
            except (OSError, IndexError) as error:
                requests[i].failure = error
    records = []
    for i in range(len(requests)):
        if i not in read:
            zeros = np.zeros(math.prod(shape) * number[1] // 8, np.uint8)
            where = view[0] + i * zeros.size, zeros.ctypes.data, zeros.size
            _core.call(_core.library.yf_copy, work.context.handle, *where, work.stream)
        for record in read.get(i) or [_video.Frame(index=-1, is_damaged=1) for _ in range(count)]:
            record.input = i
            records.append(record)
    work.end()
    batch = Clips(view, owner, work, len(requests), transforms_in(records), list)
    batch._has_frame_axis, batch.grid = bool(first.tensor.has_frame_axis), tuple(first.tensor.grid)
    batch._label(records, [request.path for request in requests])
    batch.errors = {i: each.failure for i, each in enumerate(requests) if each.failure}
    return batch
