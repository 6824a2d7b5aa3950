"""What settings make of a video's frames, where each frame gives a picture of its own. An
Arrangement is the counterpart for settings that make one tensor of them all."""

from typing import Any, NamedTuple

from . import _core, _plans
from ._arrays import Call, Layout, View
from ._devices import Place
from ._layouts import needs_tensor
from ._remap import cached_by_settings
from ._room import Room, room_for_frames
from ._settings import Frozen, Values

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
    values: Values
    plan: _plans.Plan
    job: bytes  # a yf_job with only the shape of its dst, since the settings decide the rest

    @property
    def form(self) -> object:
        """Equal for results that can be stacked."""
        return self.plan.output, self.plan.has_planes

    @property
    def advice(self) -> str:
        return self.plan.advice

    @property
    def grid(self) -> None:
        return None

    def room(self, work: Call, out: View | None, clips: int | None, frames: int | None) -> Room:
        return room_for_frames(work, self.plan, out, clips, frames)

    def parts_for(self, frames: int) -> list[tuple[range, bytes, int]]:
        """The frames that each job serves, that job, and the stride of its dst."""
        return [(range(frames), self.job, self.plan.step)]

    def job_of(self, frame: int, record: Any) -> bytes:
        """The settings were resolved for each frame, so only its record has the result's tags."""
        job = _core.Job.from_buffer_copy(self.plan.job)
        planes = type(job.dst.planes).from_buffer_copy(job.dst.planes)
        if record.dst.format:
            job.dst = record.dst
            job.dst.planes = planes
        return bytes(job)


@cached_by_settings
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
