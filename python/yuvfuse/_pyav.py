"""PyAV's frames. The numbers of their tags are those of ITU-T H.273 and FFmpeg's AVColorRange."""

from typing import Any

from . import _core
from ._images import Part, part_of_image, set_tags
from ._notices import GuessNotice, tell

_MATRICES = {
    1: "bt709",
    4: "fcc",
    5: "bt601",
    6: "bt601",
    7: "smpte240m",
    8: "ycgco",
    9: "bt2020",
    12: "derived",
}
_PRIMARIES = {
    1: "bt709",
    4: "bt470m",
    5: "bt470bg",
    6: "smpte170m",
    7: "smpte170m",
    9: "bt2020",
    11: "dci-p3",
    12: "p3",
}
_CURVES = dict.fromkeys((1, 6, 7, 11, 12, 14, 15), 1) | {13: 2, 4: 3, 17: 4, 5: 5, 8: 6}  # yf_curve
_LAST_UNTAGGED = 3  # up to here a matrix is RGB, unspecified or reserved, and says nothing of YUV


def matrix_of(frame: Any) -> str:
    if matrix := _MATRICES.get(frame.colorspace):
        return matrix
    if frame.colorspace > _LAST_UNTAGGED:
        raise ValueError(
            f"a frame has the colour matrix {int(frame.colorspace)} of H.273, which is not "
            "supported; set its colorspace to go on"
        )
    matrix = "bt709" if frame.width >= 1280 or frame.height > 576 else "bt601"
    tell(GuessNotice(f"a frame has no matrix, so {matrix} is taken"))
    return matrix


def part_of_frame(frame: Any) -> Part:
    name = frame.format.name
    format = _core.format_named(name.replace("yuvj", "yuv"))
    image, info = _core.Image(format, frame.width, frame.height), _core.describe(format)
    image.memory, image.alpha = _core.MEMORY_HOST, info.has_alpha and _core.ALPHA_OPACITY
    image.curve = _CURVES.get(frame.color_trc, 0)
    for p, plane in enumerate(frame.planes[: info.planes]):
        image.planes[p] = _core.Plane(plane.buffer_ptr, plane.line_size)
    is_yuv, is_jpeg = info.model == _core.MODEL_YUV, "yuvj" in name
    untagged_range = "limited" if is_yuv and not is_jpeg else "full"
    set_tags(
        image,
        (
            matrix_of(frame) if is_yuv else None,
            {1: "limited", 2: "full"}.get(frame.color_range, untagged_range),
            "center" if is_jpeg else "left",
            -frame.rotation % 360,
            "tff" if frame.interlaced_frame else "progressive",
            {16: "pq", 18: "hlg"}.get(frame.color_trc, "sdr"),
            _PRIMARIES.get(frame.color_primaries),
        ),
    )
    return part_of_image(image)
