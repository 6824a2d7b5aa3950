"""What the shape and strides of an array say about the images in it."""

import functools
import math
from typing import Any, NamedTuple

from . import _core
from ._arrays import NUMBER_NAMES, NUMBERS, Layout, Number
from ._core import call, describe, library, whole
from ._devices import Place, memory_at
from ._settings import Frozen, Values

ByPlane = tuple[int, ...]  # four values
WORDS = list(NUMBERS.values())  # by yf_dtype


class Strip(NamedTuple):
    """Images that differ only in their addresses."""

    image: bytes  # a yf_image, whose planes have offsets but no addresses
    frames: int | None  # None if there is one, and no axis for it
    length: int  # the same, with 1 for None
    steps: ByPlane  # from one to the next


Part = tuple[Strip, ByPlane]  # with the addresses


class ScatteredError(ValueError):
    """The samples of a row do not lie together."""


class Axis(NamedTuple):
    size: int
    stride: int


def axes_of(layout: Layout) -> list[Axis]:
    return [Axis(*axis) for axis in zip(layout[2], layout[3], strict=True)]


def require_together(axes: list[Axis], word: int) -> int:
    """Refuses axes that leave gaps between their words. Returns the bytes that they span."""
    for size, stride in reversed(axes):
        if size > 1 and stride != word:
            raise ScatteredError(f"an axis has a stride of {stride} bytes, but {word} is needed")
        word *= size
    return word


def pitch_of(rows: Axis, row_bytes: int) -> int:
    if rows.size > 1 and abs(rows.stride) < row_bytes:
        raise ScatteredError(f"rows of {row_bytes} bytes are {rows.stride} bytes apart")
    return rows.stride if rows.size > 1 else 0


def new_image(format: int, width: int, height: int) -> Any:
    return _core.Image(
        format, whole("width", width, 1, _core.MAX_SIDE), whole("height", height, 1, _core.MAX_SIDE)
    )


def upright_size(image: Any) -> tuple[int, int]:
    """The width and the height of a yf_image, once it is turned."""
    return (image.height, image.width) if image.orientation % 2 else (image.width, image.height)


def strip_of(image: Any, place: Place, frames: list[Axis]) -> Strip:
    """`frames` is the leading axis of each array, if they have one."""
    image.memory = memory_at(place)
    return Strip(
        bytes(image),
        frames[0].size if frames else None,
        frames[0].size if frames else 1,
        tuple(axis.stride for axis in frames * 4)[:4] or (0, 0, 0, 0),
    )


def part_of_image(image: Any) -> Part:
    """Takes the addresses out of a yf_image."""
    addresses = tuple(plane.data or 0 for plane in image.planes)
    for plane in image.planes:
        plane.data = None
    return Strip(bytes(image), None, 1, (0, 0, 0, 0)), addresses


@functools.lru_cache(256)
def described_strip(strip: Strip, tags: Frozen) -> tuple[Strip, int]:
    image, values = _core.Image.from_buffer_copy(strip.image), Values(tags, _core.SCOPE_SOURCE)
    call(library.yf_settings_describe, values, image)
    plane = int(values.get("plane") or 0)
    return strip._replace(image=bytes(image), steps=from_plane(strip.steps, plane)), plane


def described(part: Part, tags: Frozen) -> Part:
    """With the settings of a source in place of its own tags."""
    if not tags:
        return part
    strip, plane = described_strip(part[0], tags)
    return strip, from_plane(part[1], plane) if plane else part[1]


def from_plane(values: ByPlane, plane: int) -> ByPlane:
    return values[plane:] + values[:plane]


def check_words(layout: Layout, format: int) -> int:
    """Refuses an array whose type is not the format's, and returns the bytes of a word. Deep words
    may be signed, since not every library has unsigned ones."""
    info, number = describe(format), layout[1]
    wanted = WORDS[info.dtype]
    if number != wanted and (wanted[0] != 1 or wanted[1] == 8 or number != (0, wanted[1])):
        raise TypeError(f"{info.name.decode()} needs an array of {NUMBER_NAMES[wanted]}")
    return int(wanted[1]) // 8


# ---- RGB and gray, whose format follows from the array ----


def find_channels(shape: tuple[int, ...], order: str | None) -> str:
    is_last, is_first = shape[-1] in (1, 3, 4), shape[-3] in (1, 3)
    if order:
        is_last, is_first = is_last and order == "hwc", is_first and order == "chw"
    if is_last == is_first:
        raise ValueError(
            f"the shape {shape} does not tell where the channels are: name a format or a layout"
        )
    return "hwc" if is_last else "chw"


def pixel_format(number: Number, channels: int, is_planar: bool, is_bgr: bool) -> int:
    name = NUMBER_NAMES.get(number)
    colours = "gray" if channels == 1 else "bgr" if is_bgr else "rgb"
    if channels == 4:
        whole_name = {"u8": f"{colours}a", "u16": f"{colours}a64le"}.get(name or "", "")
    elif name == "u16":
        whole_name = "gray16le" if channels == 1 else "" if is_planar else f"{colours}48le"
    elif number in WORDS[:5]:
        return int(
            library.yf_tensor_format(WORDS.index(number), is_planar, 2 if channels == 1 else is_bgr)
        )
    else:
        whole_name = ""
    if not (format := library.yf_format_by_name(whole_name.encode())):
        raise TypeError(
            f"no format has {channels} channels of this type; u8, i8, f16, bf16 and f32 have 1 or 3"
        )
    return int(format)


def pixels(layout: Layout, is_bgr: bool, order: str | None, may_reverse: bool) -> Strip:
    axes, word = axes_of(layout), layout[1][1] // 8
    if not 2 <= len(axes) <= 4:
        raise ValueError(
            f"the shape {layout[2]} is no picture's: name a format, a width and a height"
        )
    channels = Axis(1, word)
    if len(axes) > 2:
        channels = axes.pop(-1 if find_channels(layout[2], order) == "hwc" else -3)
    *frames, rows, columns = axes
    is_reversed = may_reverse and channels == (3, -word)
    is_planar = channels.size == 3 and abs(channels.stride) != word
    format = pixel_format(layout[1], channels.size, is_planar, is_bgr != is_reversed)
    row = (
        [columns]
        if is_planar
        else [columns, Axis(channels.size, word if is_reversed else channels.stride)]
    )
    pitch = pitch_of(rows, require_together(row, word))
    image = new_image(format, columns.size, rows.size)
    for p in range(3 if is_planar else 1):
        image.planes[p] = _core.Plane(
            None, pitch, -2 * word if is_reversed else p * channels.stride
        )
    return strip_of(image, layout[0], frames)


# ---- A named format ----


def too_small(layout: Layout, image: Any, part: str) -> ValueError:
    return ValueError(
        f"the shape {layout[2]} cannot hold {part}{describe(image.format).name.decode()} "
        f"of width {image.width} and height {image.height}"
    )


def surface(format: int, width: int, height: int, pitch: int = 0, rows: int = 0) -> Any:
    origin = 1 << 48  # any but NULL
    image = new_image(format, width, height)
    placed = library.yf_image_surface(format, width, height, origin, pitch, rows)
    for p in range(describe(format).planes):
        plane = placed.planes[p]
        image.planes[p] = _core.Plane(
            None, plane.pitch, (plane.data or origin) + plane.offset - origin
        )
    return image


def packed(layout: Layout, format: int, width: int, height: int) -> Strip:
    """The last axis holds whole frames."""
    *frames, samples = axes_of(layout)
    image, size = surface(format, width, height), library.yf_image_size(format, width, height)
    held = require_together([samples], layout[1][1] // 8)
    if held % size or not held:
        raise ValueError(f"the array has {held} bytes, but a frame takes {size}")
    return strip_of(image, layout[0], frames or ([Axis(held // size, size)] if held > size else []))


def stacked(layout: Layout, format: int, width: int | None, height: int | None) -> Strip:
    """Planes lie below one another, as in OpenCV and in a decoder's surface."""
    info, word = describe(format), check_words(layout, format)
    *frames, rows, columns = axes_of(layout)
    coded = rows.size * 2 // (2 + (4 >> info.chroma_shift_x + info.chroma_shift_y))
    width, height = width or columns.size, height or coded
    row_bytes = require_together([columns], word)
    image = surface(format, width, height, pitch_of(rows, row_bytes), max(coded, height))
    luma, last = image.planes[0], image.planes[info.planes - 1]
    if last.pitch != luma.pitch:  # rows of chroma are not rows of the array
        require_together([rows, columns], word)
    needed = library.yf_plane_row_bytes(format, last.pitch == luma.pitch, width)
    end = abs(last.offset + last.pitch * library.yf_plane_rows(format, 1, height))
    if (
        len(frames) > 1
        or height > coded
        or needed > row_bytes
        or end > abs(rows.stride) * rows.size
    ):
        raise too_small(layout, image, "")
    return strip_of(image, layout[0], frames)


def separate(
    layouts: tuple[Layout, ...], format: int, width: int | None, height: int | None
) -> Strip:
    """An array for each plane, whose rows may be split into pixels and their samples."""
    info, shape = describe(format), layouts[0][2]
    if len(layouts) != info.planes or len({layout[0] for layout in layouts}) > 1:
        raise ValueError(f"{info.name.decode()} needs {info.planes} planes, all on one device")
    samples = library.yf_plane_row_bytes(format, 0, 2) // 2 // check_words(layouts[0], format)
    has_samples = samples > 1 or (len(shape) > 2 and shape[-1] == 1)
    leading = len(shape) - 2 - has_samples
    if leading not in (0, 1) or (has_samples and shape[-1] != samples):
        raise ValueError(f"the shape {shape} cannot hold a plane of {info.name.decode()}")
    image = new_image(format, width or shape[leading + 1], height or shape[leading])
    for p, layout in enumerate(layouts):
        rows, *row = axes_of(layout)[leading:] or [Axis(0, 0)]
        row_bytes = require_together(row, check_words(layout, format))
        if (
            layout[2][:leading] != shape[:leading]
            or rows.size < library.yf_plane_rows(format, p, image.height)
            or row_bytes < library.yf_plane_row_bytes(format, p, image.width)
        ):
            raise too_small(layout, image, f"plane {p} of ")
        image.planes[p].pitch = pitch_of(rows, row_bytes)
    return strip_of(image, layouts[0][0], [axes_of(layout)[0] for layout in layouts if leading])


def planar_rgb(layout: Layout, format: int, width: int | None, height: int | None) -> Strip:
    red, green, _, _ = describe(format).component
    if green.plane != 1:
        raise ValueError(f"{describe(format).name.decode()} needs an array for each plane")
    check_words(layout, format)
    *leading, rows, columns = layout[2]
    if len(leading) < 1 or (width or 1) > columns or (height or 1) > rows:
        raise too_small(layout, new_image(format, width or columns, height or rows), "")
    visible = (*leading, height or rows, width or columns)
    return pixels(
        (layout[0], layout[1], visible, layout[3], layout[4]), red.plane == 2, "chw", False
    )


def named(layouts: tuple[Layout, ...], format: int, width: int | None, height: int | None) -> Strip:
    info, (_, (_, bits), shape, _, _) = describe(format), layouts[0]
    if len(layouts) > 1:
        return separate(layouts, format, width, height)
    if width and height and len(shape) in (1, 2):
        are_frames = shape[-1] * bits == 8 * library.yf_image_size(format, width, height)
        if len(shape) == 1 or (are_frames and (info.planes > 1 or shape[0] != height)):
            return packed(layouts[0], format, width, height)
    if len(shape) < 2:
        raise ValueError("an array of one axis needs a width and a height")
    if info.planes == 1:
        return separate(layouts, format, width, height)
    return (planar_rgb if info.model == _core.MODEL_RGB else stacked)(
        layouts[0], format, width, height
    )


# ---- Results ----


@functools.lru_cache(256)
def packed_layout(
    format: int, width: int, height: int, frames: int | None, place: Place, has_planes: bool
) -> Layout:
    """The array that `pixels` or `named` would take for such frames."""
    info, size = describe(format), library.yf_image_size(format, width, height)
    number = WORDS[info.dtype]
    words = size * 8 // number[1]
    shape: tuple[int, ...]
    if has_planes and info.model == _core.MODEL_GRAY:
        shape = (1, height, width)
    elif info.planes == 1 and words % (width * height) == 0:
        shape = (height, width, words // (width * height))
    elif info.model == _core.MODEL_RGB:
        shape = (3, height, width)
    else:
        is_even = (
            width >> info.chroma_shift_x << info.chroma_shift_x == width
            and height % (1 + info.chroma_shift_y) == 0
        )
        shape = (words // width, width) if is_even else (words,)
    return with_shape(place, number, shape if frames is None else (frames, *shape))


def with_shape(place: Place, number: Number, shape: tuple[int, ...]) -> Layout:
    strides = tuple(math.prod(shape[i + 1 :]) * number[1] // 8 for i in range(len(shape)))
    return place, number, shape, strides, False
