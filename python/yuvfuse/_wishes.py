"""Decoding any frames of any videos straight into their places, in one call of the library."""

import ctypes
from typing import Any, NamedTuple

from . import _core, _video
from ._arrays import Call
from ._opened import Observer, Opened
from ._progress import Report
from ._settings import Values


class Wish(NamedTuple):
    """Frames of a video, and the job that each of them is to go through: a yf_clip."""

    opened: Opened | None  # without one, the results are zeros
    indices: Any  # an array of ctypes
    job: bytes  # whose dst has offsets from `address`
    values: Values | None  # which are resolved into the job for each frame
    address: int
    stride: int = 0  # from one frame's result to the next


def index_list(*indices: int) -> Any:
    return (ctypes.c_int64 * len(indices))(*indices)


def decode(
    work: Call,
    pool: int,
    wishes: list[Wish],
    repeats_last: bool = False,
    goes_on: bool = False,
    report: Report | None = None,
) -> list[tuple[list[Any], BaseException | None]]:
    """Each frame is decoded once, however many wish for it. Returns the yf_frame of each wish's
    frames, and its failure. That is raised instead, unless the call `goes_on`."""
    clips, jobs = (_video.Clip * len(wishes))(), (_core.Job * len(wishes))()
    errors = (_core.Error * (len(wishes) + 1))()
    records = [(_video.Frame * len(wish.indices))() for wish in wishes]
    for i, wish in enumerate(wishes):
        jobs[i] = _core.Job.from_buffer_copy(wish.job)
        for plane in jobs[i].dst.planes:
            plane.data = wish.address
        clips[i] = _video.Clip(
            wish.opened and wish.opened._as_parameter_,
            ctypes.addressof(wish.indices),
            len(wish.indices),
            ctypes.addressof(jobs[i]),
            wish.values and wish.values._as_parameter_,
            ctypes.addressof(records[i]),
            ctypes.addressof(errors[i]) if goes_on else None,
            wish.stride,
            repeats_last,
        )
    observer, error = Observer(report), errors[-1]
    with work.context.beside_capture():
        _video.load().yf_read_clips_sized(
            pool, clips, len(clips), _core.JOB_SIZE, observer, work.stream, error
        )
    observer.finish()
    if error.status:
        raise failure_of(wishes[error.job].opened if error.job >= 0 else None, error)
    return [
        (own[:], failure_of(wish.opened, error) if error.status else None)
        for wish, own, error in zip(wishes, records, errors, strict=False)
    ]


def failure_of(opened: Opened | None, error: Any) -> BaseException:
    failure = _core.exception_for(error)
    return opened.input.blame(failure) if opened else failure
