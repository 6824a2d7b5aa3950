"""What can be converted: arrays, frames with tags, PyAV's frames, and a reader's."""

import functools
import warnings
from collections.abc import Sequence
from typing import Any

from . import _core, _images, _words
from ._arrays import Array, Call, Layout, compacted
from ._images import ScatteredError, Strip, Three
from ._words import value_of


class Notice(UserWarning):
    """Something was guessed, or is slower than it could be, or part of a video was lost."""


class Frame:
    """An array, or a tuple with one for each plane, and what its samples mean. A leading axis
    makes it several frames. docs/python.md has the shapes."""

    __slots__ = ("_tags", "data")

    def __init__(
        self,
        data: Array | tuple[Array, ...],
        format: str = "rgb",
        *,
        width: int | None = None,
        height: int | None = None,
        matrix: _words.Matrix = None,
        range: _words.Range = None,
        siting: _words.Siting = "left",
        rotate: _words.Rotation = 0,
        fields: _words.Fields = "progressive",
        transfer: _words.Transfer = "sdr",
        primaries: _words.Primaries = None,
        peak_nits: float | None = None,
    ) -> None:
        self.data = data
        self._tags = (
            format,
            width,
            height,
            peak_nits,
            matrix,
            range,
            siting,
            rotate,
            fields,
            transfer,
            primaries,
        )


class Decoded:
    """The frames that a batch was made of. They last until the reader goes on, or is closed."""

    def __init__(self, lent: list["Part"], picked: Sequence[int], device: str, stream: int) -> None:
        """The reader empties `lent`."""
        self._lent, self._picked, self._device, self._stream = lent, picked, device, stream

    def __len__(self) -> int:
        return len(self._picked)

    def __getitem__(self, which: int | slice) -> "Decoded":
        picked = self._picked[which] if isinstance(which, slice) else [self._picked[which]]
        return Decoded(self._lent, picked, self._device, self._stream)


Source = Array | Frame | Decoded | Sequence[Any]


Part = tuple[Strip, Three]  # with the address of each plane

_LISTS = (list, tuple)
_PLAIN = Frame(None)._tags
_TAGS = {
    "matrix": _words.Matrix,
    "range": _words.Range,
    "siting": _words.Siting,
    "orientation": _words.Rotation,
    "fields": _words.Fields,
    "transfer": _words.Transfer,
    "primaries": _words.Primaries,
}


def set_tags(image: Any, tags: Sequence[object]) -> None:
    for (field, words), word in zip(_TAGS.items(), tags, strict=True):
        setattr(image, field, value_of("rotate" if field == "orientation" else field, word, words))


@functools.lru_cache(256)
def strip_in(layouts: tuple[Layout, ...], tags: tuple[Any, ...]) -> Strip:
    format, width, height, peak_nits, *colour = tags
    for name, side in (("width", width), ("height", height)):
        _words.whole(name, 1 if side is None else side, 1, _core.MAX_SIDE)
    if format in ("rgb", "bgr"):
        if len(layouts) > 1 or width or height:
            raise ValueError(f"planes, a width and a height need a format such as {format}24")
        strip = _images.pixels(layouts[0], format == "bgr", None, True)
    else:
        strip = _images.named(layouts, _core.format_named(format), width, height)
    image = _core.Image.from_buffer_copy(strip.image)
    set_tags(image, colour)
    image.peak_nits = peak_nits or 0
    return strip._replace(image=bytes(image))


def part_of_image(image: Any) -> Part:
    """Takes the addresses out of a yf_image."""
    first, second, third = (plane.data or 0 for plane in image.planes[:3])
    for plane in image.planes:
        plane.data = None
    return Strip(bytes(image), None, 1, (0, 0, 0)), (first, second, third)


def part_of_pyav(frame: Any) -> Part:
    """The numbers are those of ITU-T H.273 and of FFmpeg's AVColorRange."""
    name = frame.format.name
    image = _core.Image(
        _core.format_named(name.replace("yuvj", "yuv")),
        frame.width,
        frame.height,
        _core.MEMORY_HOST,
    )
    for p, plane in enumerate(frame.planes[:3]):
        image.planes[p] = _core.Plane(plane.buffer_ptr, plane.line_size)
    is_yuv, is_jpeg = _core.describe(image.format).model == _core.MODEL_YUV, "yuvj" in name
    matrix = {1: "bt709", 4: "fcc", 5: "bt601", 6: "bt601", 7: "smpte240m", 9: "bt2020"}.get(
        frame.colorspace
    )
    if is_yuv and not matrix:
        matrix = "bt709" if frame.width >= 1280 or frame.height > 576 else "bt601"
        warnings.warn(f"a frame has no matrix, so {matrix} is taken", Notice, stacklevel=4)
    colour_range = {1: "limited", 2: "full"}.get(
        frame.color_range, "limited" if is_yuv and not is_jpeg else "full"
    )
    transfer = {16: "pq", 18: "hlg"}.get(frame.color_trc, "sdr")
    primaries = {1: "bt709", 9: "bt2020", 12: "p3"}.get(frame.color_primaries)
    set_tags(
        image,
        (
            matrix,
            colour_range,
            "center" if is_jpeg else "left",
            -frame.rotation % 360,
            "tff" if frame.interlaced_frame else "progressive",
            transfer,
            primaries,
        ),
    )
    return part_of_image(image)


def part_of_arrays(call: Call, data: Array | tuple[Array, ...], tags: tuple[Any, ...]) -> Part:
    if not isinstance(data, _LISTS):
        address, layout = call.borrow(data)
        return strip_in((layout,), tags), (address, address, address)
    if not data:
        raise ValueError("a frame has no planes")
    addresses, layouts = zip(*map(call.borrow, data), strict=True)
    first, second, third = (addresses * 3)[:3]
    return strip_in(layouts, tags), (first, second, third)


def part_of(call: Call, source: Array | Frame) -> Part:
    if isinstance(source, Frame):
        data, tags = source.data, source._tags
    elif type(source).__module__.startswith("av."):
        return part_of_pyav(source)
    elif isinstance(source, _LISTS):
        raise TypeError("a list of frames cannot hold another; give planes as a Frame")
    else:
        data, tags = source, _PLAIN
    try:
        return part_of_arrays(call, data, tags)
    except ScatteredError:
        copy = tuple(map(compacted, data)) if isinstance(data, _LISTS) else compacted(data)
        return part_of_arrays(call, copy, tags)


def gather(call: Call, source: Source) -> tuple[list[Part], int | None]:
    """Also returns the number of frames, or None for one that has no axis for it."""
    if isinstance(source, Decoded):
        if not source._lent:
            raise ValueError("these frames are gone, since their reader has gone on or was closed")
        if not source:
            raise ValueError("no frame is picked")
        if source._device != "cpu":
            call.follow(source._device, source._stream, must_be_awaited=True)
        return [source._lent[i] for i in source._picked], len(source)
    if not isinstance(source, _LISTS):
        part = part_of(call, source)
        return [part], part[0].frames
    if not source:
        raise ValueError("the list of frames is empty")
    parts = [part_of(call, each) for each in source]
    return parts, sum(strip.length for strip, _ in parts)


def images_in(parts: list[Part]) -> list[Any]:
    """A yf_image for each frame."""
    images = []
    for strip, addresses in parts:
        for index in range(strip.length):
            images.append(image := _core.Image.from_buffer_copy(strip.image))
            for p in range(3):
                image.planes[p].data = addresses[p] + index * strip.steps[p]
    return images
