"""Settings that make one tensor of a clip: patches, tiles, and channels before frames."""

import ctypes
import functools
from collections.abc import Sequence
from typing import Any, NamedTuple

from . import _core, _video
from ._arrays import Call, Layout
from ._core import JOB_SIZE, call, library
from ._devices import HOST, Place
from ._images import WORDS, Part, with_shape
from ._notices import Notice, tell
from ._opened import Observer, Opened
from ._plans import Plan, plan, transform_of
from ._settings import Frozen, Values, freeze, within

Shot = tuple[bytes, tuple[int, ...]]  # a frame: its yf_image, and the addresses of its planes


class Arrangement(NamedTuple):
    tensor: Any  # a yf_tensor
    parts: list[tuple[range, bytes, int]]  # frames, their yf_job, and the stride of its dst
    transform: bytes
    advice: str  # as in a Plan

    def layout(self, place: Place, has_axis: bool = True) -> Layout:
        shape = tuple(self.tensor.shape[: self.tensor.rank])
        is_dropped = self.tensor.has_frame_axis and not has_axis
        return with_shape(place, WORDS[self.tensor.dtype], shape[is_dropped:])


@functools.lru_cache(256)
def needs_tensor(frozen: Frozen) -> bool:
    return bool(library.yf_settings_need_tensor(Values(within(frozen, _core.SCOPE_CONVERSION))))


def mixes_frames(frozen: Frozen) -> bool:
    """Whether such a tensor is more than the results of its frames, one after another."""
    values = Values(frozen)
    is_cut = values.get("patch") or values.get("max_tiles")
    return not is_cut or int(values.get("patch_frames") or 1) > 1 or values.get("budget") == "clip"


def memory_at(place: Place) -> int:
    return _core.MEMORY_HOST if place == HOST else _core.MEMORY_DEVICE


@functools.lru_cache(256)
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
    job, line = _core.Job.from_buffer_copy(parts[0][1]), ctypes.create_string_buffer(256)
    if not library.yf_settings_idle_sized(values, job, JOB_SIZE, line, len(line)):
        library.yf_job_advise_sized(job, JOB_SIZE, line, len(line))
    return Arrangement(tensor, parts, transform_of(job), _core.text(line.value))


def plan_of(frozen: Frozen, src: bytes, place: Place) -> Plan:
    """Of a tensor's frame, it tells only the size that the frame comes to."""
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


def alike(arrangements: Sequence[Arrangement]) -> Arrangement:
    """Returns the first, and gives its advice."""
    if any(bytes(each.tensor) != bytes(arrangements[0].tensor) for each in arrangements):
        raise ValueError("the frames give results of different sizes: give a width and a height")
    if arrangements[0].advice:
        tell(Notice(arrangements[0].advice))
    return arrangements[0]


class Wish(NamedTuple):
    """Frames of a video, and the job that each of them is to go through."""

    opened: Opened
    tags: Frozen
    indices: Sequence[int]
    job: bytes  # whose dst has offsets from `address`
    address: int
    stride: int = 0


@functools.lru_cache(64)
def values_of(tags: Frozen) -> Values:
    return Values(tags, _core.SCOPE_SOURCE)


def decode(work: Call, pool: int, wishes: Sequence[Wish], repeats_last: bool = False) -> list[Any]:
    """Each frame is decoded once, however many wish for it. Returns the yf_frame of each wish's
    frames."""
    clips, results, kept = (_video.Clip * len(wishes))(), list[Any](), []
    for i, wish in enumerate(wishes):
        job, count = _core.Job.from_buffer_copy(wish.job), len(wish.indices)
        for plane in job.dst.planes:
            plane.data = wish.address
        indices, values = (ctypes.c_int64 * count)(*wish.indices), values_of(wish.tags)
        results.append((_video.Frame * count)())
        kept.append((job, indices, values))
        clips[i] = _video.Clip(
            wish.opened._as_parameter_,
            ctypes.addressof(indices),
            count,
            ctypes.addressof(job),
            values._as_parameter_ if wish.tags else None,
            ctypes.addressof(results[i]),
            None,
            wish.stride,
            repeats_last,
        )
    observer, error = Observer(), _core.Error()
    with work.context.beside_capture():
        _video.load().yf_read_clips_sized(
            pool, clips, len(clips), JOB_SIZE, observer, work.stream, error
        )
    observer.finish()
    if error.status:
        failure = _core.exception_for(error)
        raise wishes[error.job].opened.input.blame(failure) if error.job >= 0 else failure
    return results
