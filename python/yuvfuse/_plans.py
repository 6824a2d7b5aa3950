"""From settings to the job that carries them out."""

import ctypes
import functools
from collections.abc import Callable
from typing import Any, NamedTuple

from . import _core, _images, _words
from ._arrays import NUMBER_NAMES, Layout
from ._core import JOB_SIZE, call, describe, library
from ._devices import HOST, Place
from ._notices import Notice, tell
from ._settings import Frozen, check, tensor_words, write_fields
from ._words import value_of


def strip_of_out(settings: dict[str, Any], out: Layout) -> _images.Strip:
    if "format" in settings:
        return _images.named(
            (out,),
            _core.format_named(settings["format"]),
            settings.get("width"),
            settings.get("height"),
        )
    if settings.get("dtype", NUMBER_NAMES.get(out[1])) != NUMBER_NAMES.get(out[1]):
        raise ValueError(f"dtype is {settings['dtype']!r}, but out has another")
    strip = _images.pixels(
        out, tensor_words(settings)["channels"] == "bgr", settings.get("layout"), False
    )
    is_gray = describe(_core.Image.from_buffer_copy(strip.image).format).model == _core.MODEL_GRAY
    if "channels" in settings and is_gray != (settings["channels"] == "gray"):
        raise ValueError(f"channels is {settings['channels']!r}, but out has the shape {out[2]}")
    return strip


class Plan(NamedTuple):
    job: bytes  # a yf_job without addresses
    output: tuple[int, int, int]  # its format, width and height
    slots: int | None  # of `out`, as Strip.frames
    step: int  # from one slot to the next
    transform: bytes  # a yf_transform
    advice: str  # on settings that cannot be what was meant, or empty
    has_planes: bool = False  # the layout is CHW, which a gray format does not tell


def complete(job: Any, settings: dict[str, Any], points: Any) -> None:
    """Fills in what the settings have left open."""
    if "preset" in settings:
        name = settings["preset"].encode()
        call(library.yf_job_preset_sized, job, JOB_SIZE, name, points, len(points or ()))
    tonemap = value_of("tonemap", settings.get("tonemap", "auto"), _words.Tonemap)
    is_deep_picture = _images.WORDS[describe(job.dst.format).dtype] in ((1, 16), (1, 32))
    job.tonemap = tonemap == 1 or (tonemap == 2 and not is_deep_picture)
    job.given |= _core.GIVEN_TONEMAP if tonemap != 2 else 0
    call(library.yf_job_complete_sized, job, JOB_SIZE)


def transform_of(job: Any) -> bytes:
    transform = _core.Transform()
    call(library.yf_job_transform_sized, job, JOB_SIZE, transform)
    return bytes(transform)


def advice_on(job: Any) -> str:
    line = ctypes.create_string_buffer(256)
    return _core.text(line.value) if library.yf_job_advise_sized(job, JOB_SIZE, line, 256) else ""


def advise(plans: list[Plan]) -> None:
    for each in plans:
        if each.advice:
            return tell(Notice(each.advice))


def make_plan(
    frozen: Frozen,
    src: bytes,
    out: Layout | None,
    place: Place,
    direction: int = 0,
    points: Any = None,
    warp_for_size: Callable[[int, int], Any] | None = None,
) -> Plan:
    """`place` is where a new result would lie, and `points` are for the preset. With a `direction`
    the job is a warp: that of `warp_for_size`, or else the identity."""
    settings, job = dict(frozen), _core.Job(_core.Image.from_buffer_copy(src))
    job.dst.format = check(frozen)
    if strip := strip_of_out(settings, out) if out else None:
        job.dst = _core.Image.from_buffer_copy(strip.image)
    dst, given_size = job.dst, (job.dst.width, job.dst.height)
    write_fields(job, settings)
    if direction:
        job.warp.matrix[::4], job.warp.direction = (1, 1, 1), direction
    complete(job, settings, points)
    if warp_for_size:
        found = warp_for_size(dst.width, dst.height)
        job.warp.matrix, job.warp.direction = found.matrix, found.direction
    output, advice = (dst.format, dst.width, dst.height), advice_on(job)

    if out and strip:
        if given_size != output[1:]:
            raise ValueError(
                f"out has the shape {out[2]}, but the width is {dst.width} and the height "
                f"{dst.height}"
            )
        return Plan(bytes(job), output, strip.frames, strip.steps[0], transform_of(job), advice)

    dst.planes = _images.surface(*output).planes
    dst.memory = _core.MEMORY_HOST if place == HOST else _core.MEMORY_DEVICE
    step, is_chw = library.yf_image_size(*output), tensor_words(settings)["layout"] == "chw"
    return Plan(bytes(job), output, None, step, transform_of(job), advice, is_chw)


plan = functools.lru_cache(256)(make_plan)
