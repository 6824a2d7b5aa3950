"""PyAV's frames, whose tags have FFmpeg's numbers."""

import ctypes
import gc
import itertools
import struct
import sys
from contextlib import suppress
from typing import Any

from . import _core
from ._core import call, library
from ._images import Part, part_of_image
from ._notices import GuessNotice, tell
from ._settings import word_for


def side_data_of(frame: Any) -> Any:
    """frame.side_data, around two faults of PyAV's. In older versions, that attribute makes a
    cycle which keeps the pixels alive. And the wrapper of an entry's metadata, such as the name of
    a PNG's profile, frees what the frame frees again, so its 32 bytes must never be dropped."""
    side_data = sys.modules["av.sidedata.sidedata"].SideDataContainer(frame)
    with suppress(IndexError):
        for index in itertools.count():
            for held in gc.get_referents(side_data[index]):
                if type(held).__module__ == "av.dictionary" and len(held):
                    ctypes.pythonapi.Py_IncRef(ctypes.py_object(held))
    return side_data


def tags_of(frame: Any, is_jpeg: bool) -> Any:
    """Side data comes as the bytes of FFmpeg's structs."""
    full = _core.RANGE_FULL if is_jpeg else frame.color_range
    tags = _core.Tags(frame.colorspace, frame.color_primaries, frame.color_trc, full)
    side_data = side_data_of(frame)
    if (data := side_data.get("DISPLAYMATRIX")) is not None:
        tags.display_matrix = (ctypes.c_int32 * 9).from_buffer_copy(data)
    if (data := side_data.get("CONTENT_LIGHT_LEVEL")) is not None:
        (tags.max_cll,) = struct.unpack_from("I", data)
    if (data := side_data.get("MASTERING_DISPLAY_METADATA")) is not None:
        peak, unit, _, has_peak = struct.unpack_from("4i", data, 9 * 8)  # after nine fractions
        tags.mastering_nits = peak / unit if has_peak and unit else 0
    if (data := side_data.get("ICC_PROFILE")) is not None:
        library.yf_tags_from_profile(tags, data.buffer_ptr, data.buffer_size)
    return tags


def part_of_frame(frame: Any, matrix: str | None = None) -> Part:
    """`matrix` is given in place of the frame's."""
    name = frame.format.name
    format, is_jpeg = _core.format_named(name.replace("yuvj", "yuv")), "yuvj" in name
    image, info = _core.Image(format, frame.width, frame.height), _core.describe(format)
    image.memory, image.alpha = _core.MEMORY_HOST, info.has_alpha and _core.ALPHA_OPACITY
    # PyAV hides the siting. Full-range H.264 is yuvj too, but only JPEG has just these two tags.
    image.siting = is_jpeg and (frame.colorspace, frame.color_primaries) == (5, 2)
    image.fields = frame.interlaced_frame
    for p, plane in enumerate(frame.planes[: info.planes]):
        image.planes[p] = _core.Plane(plane.buffer_ptr, plane.line_size)
    library.yf_image_tag(image, tags := tags_of(frame, is_jpeg))
    tagged = image.matrix
    call(library.yf_image_guess, image, None if matrix else tags)
    if image.matrix and not tagged and not matrix:
        tell(GuessNotice(f"a frame has no matrix, so {word_for('matrix', image.matrix)} is taken"))
    return part_of_image(image)
