"""From clips of open videos to one batch."""

import ctypes
import functools
import operator
from collections.abc import Callable
from typing import Any, NamedTuple

from . import _core, _plans, _video
from ._arrays import Call, Layout, View
from ._batch import Batch
from ._clips import Clips
from ._convert import new_block
from ._devices import Place
from ._images import packed_layout, with_shape
from ._layouts import needs_tensor
from ._opened import Observer, Opened
from ._settings import Frozen, Values, within

SCOPES = _core.SCOPE_CONVERSION | _core.SCOPE_FRAMES

# Two sources with nothing in common. Settings that give one result for both give it for any.
_UNLIKE = [
    bytes(_core.Image(_core.format_named(format), width, height, matrix=1, range=1, **tags))
    for format, width, height, tags in (
        ("nv12", 16384, 2048, {}),
        ("yuv444p16le", 64, 256, {"aspect_num": 1, "aspect_den": 3}),
    )
]


class Target(NamedTuple):
    """What some settings make of a video's frames."""

    values: Values
    plan: _plans.Plan
    job: bytes  # a yf_job with only the shape of its dst, since the settings decide the rest


@functools.lru_cache(256)
def target_for(frozen: Frozen, out: Layout | None, place: Place, *sources: bytes) -> Target | None:
    """None if the sources give different results."""
    values, strip = _plans.prepare(frozen, out, SCOPES)
    plan, *others = (_plans.resolve(values, strip, source, place) for source in sources)
    if any(other.output != plan.output for other in others):
        return None
    dst = _core.Job.from_buffer_copy(plan.job).dst
    bare = _core.Image(dst.format, dst.width, dst.height, dst.memory, dst.planes)
    return Target(values, plan, bytes(_core.Job(dst=bare)))


def fixed_target(frozen: Frozen, out: Layout | None, place: Place) -> Target | None:
    """For settings that fix the format and the size, so that no video need be described."""
    if needs_tensor(frozen):
        return None
    try:
        return target_for(frozen, out, place, *_UNLIKE)
    except ValueError:
        _plans.prepare(frozen, out, SCOPES)  # which raises what is wrong whatever the source
        return None


def index_array(indices: Any, length: int | None, cuts_slices: bool) -> Any:
    """An array of ctypes, or None where that takes the video's length and there is none."""
    if isinstance(indices, slice):
        start, stop, step = indices.start or 0, indices.stop, indices.step
        if not cuts_slices and stop is not None and min(start, stop, step or 0) >= 0:
            length = max(start, stop)
        if length is None:
            return None
        indices = range(length)[indices]
    indices = indices.tolist() if hasattr(indices, "tolist") else indices
    if not hasattr(indices, "__len__") or isinstance(indices, str | bytes):
        raise TypeError(f"indices is {indices!r}, but must be a list, a range or a slice")
    if len(indices) > _core.MAX_JOBS:
        raise ValueError(
            f"there are {len(indices)} frames, but a call takes {_core.MAX_JOBS} at most"
        )
    numbers = [*map(operator.index, indices)]
    if numbers and type(next(iter(indices))) is bool:
        raise TypeError("indices must be whole numbers, and not a mask")
    if numbers and (farthest := max(max(numbers), -min(numbers))) >> 63:
        raise IndexError(f"no video has {farthest} frames")
    return (ctypes.c_int64 * len(numbers))(*numbers)


class Request:
    """One clip on its way to being read."""

    __slots__ = ("failure", "frozen", "indices", "opened", "path", "target")

    def __init__(self, path: str, frozen: Frozen, target: Target | None) -> None:
        self.path, self.frozen, self.target = path, frozen, target
        self.opened: Opened | None = None
        self.indices: Any = None
        self.failure: BaseException | None = None

    def aim(self, opened: Opened, indices: Any, out: Layout | None, place: Place) -> None:
        """Learns what takes the video to know. `indices` is None for all."""
        self.opened = opened
        if not self.target:
            source = bytes(opened.describe().image)
            if not needs_tensor(self.frozen):
                self.target = target_for(self.frozen, out, place, source)
        if indices is None or within(self.frozen, _core.SCOPE_FRAMES):
            values = self.target.values if self.target else Values(self.frozen, SCOPES)
            indices = opened.select(values, indices)
        self.indices = indices


def agreed(values: list[Any], complaint: str) -> Any:
    for value in values:
        if value != values[0]:
            raise ValueError(complaint.format(values[0], value))
    return values[0]


def common_count(counts: list[int]) -> int:
    return int(agreed(counts, "one clip has {} frames and another {}, but all must have as many"))


def make_room(
    work: Call, plan: _plans.Plan, out: View | None, clips: int | None, frames: int | None
) -> tuple[View, object]:
    """Returns the batch's memory, and its owner. A number is None where there is no axis for it."""
    count = 1 if frames is None else frames
    total = count * (clips or 1)
    if total > _core.MAX_JOBS:
        raise ValueError(f"there are {total} frames, but a call takes {_core.MAX_JOBS} at most")
    if not out:
        block = new_block(work, total * plan.step)
        layout = packed_layout(*plan.output, frames, work.context.place, plan.has_planes)
        layout = layout if clips is None else with_shape(*layout[:2], (clips, *layout[2]))
        return (block.address, layout), block
    _, _, shape, strides, _ = out[1]
    if count != (1 if plan.slots is None else plan.slots) or (
        clips is not None and (shape[0] != clips or plan.slots is None)
    ):
        wanted = f"{count} frames" if clips is None else f"{clips} clips of {count} frames"
        raise ValueError(f"out has the shape {shape}, but there are {wanted}")
    if any(size > 1 and not stride for size, stride in zip(shape, strides, strict=True)):
        raise ValueError("out has an axis whose stride is 0")
    return out, work.held[0]


def job_of(target: Target, record: Any) -> bytes:
    """The settings were resolved for each frame, so only its record has the result's tags."""
    job = _core.Job.from_buffer_copy(target.plan.job)
    planes = type(job.dst.planes).from_buffer_copy(job.dst.planes)
    if record.dst.format:
        job.dst = record.dst
        job.dst.planes = planes
    return bytes(job)


def decode(
    work: Call,
    pool: int,
    requests: list[Request],
    starts: list[int],
    count: int,
    repeats_last: bool,
    goes_on: bool,
) -> Any:
    """Fills the slots from each of `starts` on, and returns their yf_frame, clip after clip. With
    `goes_on`, a request that fails gets its `failure`, and nothing is raised for it."""
    clips, jobs = (_video.Clip * len(requests))(), (_core.Job * len(requests))()
    records = (_video.Frame * (len(requests) * count))()
    errors = (_core.Error * (len(requests) + 1))()
    for i, (request, start) in enumerate(zip(requests, starts, strict=True)):
        assert request.target
        jobs[i] = _core.Job.from_buffer_copy(request.target.job)
        for plane in jobs[i].dst.planes:
            plane.data = start
        clips[i] = _video.Clip(
            request.opened._as_parameter_ if request.opened and not request.failure else None,
            ctypes.addressof(request.indices),
            count,
            ctypes.addressof(jobs[i]),
            request.target.values._as_parameter_,
            ctypes.addressof(records) + i * count * ctypes.sizeof(_video.Frame),
            ctypes.addressof(errors[i]) if goes_on else None,
            request.target.plan.step,
            repeats_last,
        )
    observer, error = Observer(), errors[-1]
    with work.context.beside_capture():
        _video.load().yf_read_clips_sized(
            pool, clips, len(clips), _core.JOB_SIZE, observer, work.stream, error
        )
    observer.finish()
    if error.status:
        failure = _core.exception_for(error)
        opened = requests[error.job].opened if error.job >= 0 else None
        raise opened.input.blame(failure) if opened else failure
    for request, error in zip(requests, errors, strict=False) if goes_on else ():
        if error.status and request.opened and not request.failure:
            request.failure = request.opened.input.blame(_core.exception_for(error))
    work.end()
    return records


def finders(
    requests: list[Request], records: Any, count: int
) -> tuple[Callable[[], list[bytes]], Callable[[], list[bytes]]]:
    """For a batch's transforms and jobs. They do not keep the videos open."""
    targets: list[Any] = [request.target for request in requests]
    return (
        lambda: [bytes(record.transform) for record in records],
        lambda: [job_of(targets[i // count], record) for i, record in enumerate(records)],
    )


def read_frames(
    work: Call, pool: int, request: Request, out: View | None, has_axis: bool, repeats_last: bool
) -> Batch:
    assert request.target
    plan, count = request.target.plan, len(request.indices)
    frames = plan.slots if out else count if has_axis else None
    view, owner = make_room(work, plan, out, None, count if has_axis else None)
    _plans.advise([plan])
    records = decode(work, pool, [request], [view[0]], count, repeats_last, False)
    batch = Batch(view, owner, work, frames, *finders([request], records, count))
    batch._label(records[:], [request.path] * count)
    return batch


def read_side_by_side(
    work: Call,
    pool: int,
    requests: list[Request],
    out: View | None,
    repeats_last: bool,
    goes_on: bool,
) -> Clips:
    """The shape comes from the requests that know it, and those that have failed take that."""
    targets = [request.target for request in requests if request.target]
    counts = [len(request.indices) for request in requests if request.indices is not None]
    if not targets or not counts:
        raise next(request.failure for request in requests if request.failure)
    count = common_count(counts)
    agreed(
        [(target.plan.output, target.plan.has_planes) for target in targets],
        "the clips give results of different sizes or types: give a width and a height",
    )
    for request in requests:
        if request.failure:
            request.target, request.indices = targets[0], (ctypes.c_int64 * count)()
    view, owner = make_room(work, targets[0].plan, out, len(requests), count)
    _plans.advise([target.plan for target in targets])
    starts = [view[0] + i * view[1][3][0] for i in range(len(requests))]
    records = decode(work, pool, requests, starts, count, repeats_last, goes_on)
    clips = Clips(view, owner, work, len(requests), *finders(requests, records, count))
    clips._label(records[:], [request.path for request in requests])
    clips.errors = {i: each.failure for i, each in enumerate(requests) if each.failure}
    return clips
