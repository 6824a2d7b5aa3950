"""Settings that make one tensor of a clip: patches, tiles, and channels before frames."""

import functools
from collections.abc import Sequence
from typing import Any, NamedTuple

from . import _core
from ._arrays import Call, View
from ._core import JOB_SIZE, call, library
from ._devices import Place, memory_at
from ._images import WORDS, Part, with_shape
from ._plans import Plan, advice_on, plan, transform_of
from ._remap import cached_by_settings
from ._room import Room, room_for_tensor, with_clips
from ._settings import Frozen, Values, freeze, within

Shot = tuple[bytes, tuple[int, ...]]  # a frame: its yf_image, and the addresses of its planes


class Arrangement(NamedTuple):
    """What such settings make of a clip. A read uses it as it does a Target."""

    tensor: Any  # a yf_tensor
    parts: list[tuple[range, bytes, int]]  # frames, their yf_job, and the stride of its dst
    values: Values | None  # the settings that describe the source, if there are any
    transform: bytes
    advice: str  # as in a Plan

    @property
    def form(self) -> object:
        return bytes(self.tensor)

    @property
    def grid(self) -> tuple[int, ...]:
        return tuple(self.tensor.grid)

    def room(self, work: Call, out: View | None, clips: int | None, frames: int | None) -> Room:
        shape = tuple(self.tensor.shape[: self.tensor.rank])
        if not self.tensor.has_frame_axis:
            frames = None
        elif frames is None:
            shape = shape[1:]
        layout = with_shape(work.context.place, WORDS[self.tensor.dtype], shape)
        return room_for_tensor(work, with_clips(layout, clips), out, frames)

    def parts_for(self, frames: int) -> list[tuple[range, bytes, int]]:
        return self.parts

    def job_of(self, frame: int, record: Any = None) -> bytes:
        """The job that makes a frame's picture. Its offsets count from the start of the tensor, or
        of the frame if the tensor has an axis for those."""
        served, job, stride = next(part for part in self.parts if frame in part[0])
        return job if self.tensor.has_frame_axis else moved(job, served.index(frame) * stride)


def moved(job: bytes, offset: int) -> bytes:
    """With its dst so many bytes further on."""
    copy = _core.Job.from_buffer_copy(job)
    for plane in copy.dst.planes[: _core.describe(copy.dst.format).planes]:
        plane.offset += offset
    return bytes(copy)


@functools.lru_cache(64)
def values_of(tags: Frozen) -> Values | None:
    return Values(tags, _core.SCOPE_SOURCE) if tags else None


@cached_by_settings
def needs_tensor(frozen: Frozen) -> bool:
    return bool(library.yf_settings_need_tensor(Values(within(frozen, _core.SCOPE_CONVERSION))))


def mixes_frames(frozen: Frozen) -> bool:
    """Whether such a tensor is more than the results of its frames, one after another."""
    values = Values(frozen)
    is_cut = values.get("patch") or values.get("max_tiles")
    return not is_cut or int(values.get("patch_frames") or 1) > 1 or values.get("budget") == "clip"


@cached_by_settings
def arrange(frozen: Frozen, src: bytes, frames: int, place: Place) -> Arrangement:
    values = Values(frozen, _core.SCOPE_CONVERSION | _core.SCOPE_FRAMES)
    image, tensor, parts = _core.Image.from_buffer_copy(src), _core.Tensor(), []
    call(library.yf_settings_tensor, values, image, frames, tensor)
    for index in range(tensor.parts):
        part, job = _core.TensorPart(), _core.Job()
        call(
            library.yf_settings_tensor_part_sized, values, image, frames, index, part, job, JOB_SIZE
        )
        job.dst.memory = memory_at(place)
        served = range(part.first, part.first + part.count * part.step, part.step)
        parts.append((served, bytes(job), part.dst_stride))
    job, tags = _core.Job.from_buffer_copy(parts[0][1]), within(frozen, _core.SCOPE_SOURCE)
    return Arrangement(tensor, parts, values_of(tags), transform_of(job), advice_on(values, job))


def plan_of(frozen: Frozen, src: bytes, place: Place) -> Plan:
    """A frame's plan. For settings that make one tensor, only its `output` is filled in, which is
    enough to tell which frames can share a batch."""
    if not needs_tensor(frozen):
        return plan(frozen, src, None, place)
    tensor = arrange(frozen, src, 1, place).tensor
    return Plan(b"", (tensor.dtype, tensor.width, tensor.height), None, 0, b"", "", False, 0)


@functools.lru_cache(1024)
def size_by(size: tuple[int, int], frames: int = 1, **rule: Any) -> tuple[int, int]:
    """What a rule of the settings makes of a width and a height."""
    image, tensor = _core.Image(_core.format_named("rgb24"), *size), _core.Tensor()
    values = Values(freeze(rule | {"layout": "cthw"}))
    call(library.yf_settings_tensor, values, image, frames, tensor)
    return tensor.width, tensor.height


def shots_in(parts: Sequence[Part]) -> list[Shot]:
    return [
        (image, (a + i * across, b + i * second, c + i * third, d + i * fourth))
        for (image, _, length, (across, second, third, fourth)), (a, b, c, d) in parts
        for i in range(length)
    ]
