"""The structs and functions of the core library's headers. Calls release the GIL."""

import ctypes
import itertools
from collections.abc import Callable
from ctypes import POINTER, Structure, c_char, c_char_p, c_double, c_float, c_size_t, c_uint8
from ctypes import c_int32 as i32
from ctypes import c_int64 as i64
from ctypes import c_void_p as address
from pathlib import Path
from typing import Any, NoReturn

from ._quoting import brief
from ._system import LIBRARY_SUFFIX, PYTHON_ERRNO

FOLDER = Path(__file__).parent
MEMORY_HOST, MEMORY_DEVICE = 1, 2
MODEL_RGB, MODEL_YUV, MODEL_GRAY, MODEL_UV = range(4)
ITEM_BOX, ITEM_AFFINE, ITEM_PERSPECTIVE = range(3)
ALPHA_OPACITY, RANGE_FULL = 1, 2
CAUSE_UNKNOWN_SETTING, CAUSE_NO_SUCH_FRAME = 1, 4
SCOPE_JOB, SCOPE_SOURCE, SCOPE_INPUT, SCOPE_FRAMES, SCOPE_OUTPUT, SCOPE_RUN = 1, 2, 4, 8, 16, 32
SCOPE_CONVERSION = SCOPE_JOB | SCOPE_SOURCE
TYPE_SWITCH, TYPE_TEXT, TYPE_SIZE, TYPE_RECT, TYPE_FRAMES = 0, 2, 9, 10, 11
MAX_SIDE, MAX_JOBS = 32768, 65536


def struct(name: str, /, **fields: Any) -> Any:
    return type(name, (Structure,), {"_fields_": list(fields.items())})


def ints(names: str) -> dict[str, Any]:
    return dict.fromkeys(names.split(), i32)


def texts(names: str) -> dict[str, Any]:
    return dict.fromkeys(names.split(), c_char_p)


def declare(library: ctypes.CDLL, **functions: tuple[Any, ...]) -> ctypes.CDLL:
    """Each function is given as its result, and then its parameters."""
    for name, (result, *parameters) in functions.items():
        function = getattr(library, name)
        function.restype, function.argtypes = result, parameters
    return library


Error = struct("yf_error", **ints("status job"), message=c_char * 496, **ints("cause system_error"))
Component = struct("yf_component", plane=c_uint8, offset=c_uint8, step=c_uint8, shift=c_uint8)
FormatInfo = struct(
    "yf_format_info",
    name=c_char_p,
    **ints("model dtype depth planes chroma_shift_x chroma_shift_y has_alpha"),
    component=Component * 4,
)
Plane = struct("yf_plane", data=address, pitch=i64, offset=i64)
Image = struct(
    "yf_image",
    **ints("format width height memory"),
    planes=Plane * 4,
    **ints("matrix range siting fields aspect_num aspect_den orientation transfer primaries"),
    peak_nits=c_float,
    **ints("alpha is_opaque curve field"),
    reserved=i32 * 10,
)
Rect = struct("yf_rect", **ints("x y width height is_set"))
Warp = struct("yf_warp", matrix=c_double * 9, **ints("direction border"))
Normalization = struct("yf_normalization", scale=c_float, mean=c_float * 3, std=c_float * 3)
Cut = struct("yf_cut", **ints("size reserved"), stride=i64)
Patches = struct("yf_patches", x=Cut * 2, y=Cut * 2, **ints("copies reserved"), copy_stride=i64)
Job = struct(
    "yf_job",
    src=Image,
    dst=Image,
    crop=Rect,
    **ints("fit anchor"),
    placed=Rect,
    warp=Warp,
    **ints("filter chroma"),
    pad=c_float * 3,
    pad_kind=i32,
    normalize=Normalization,
    denormalize=Normalization,
    **ints("tonemap visible_width visible_height"),
    cover_fraction=c_float,
    given=ctypes.c_uint64,
    background=i32,
    background_color=c_float * 3,
    color=c_float * 4 * 3,
    patches=Patches,
    **ints("flip deinterlace tone_curve"),
    white_nits=c_float,
    remap=address,
)
Transform = struct(
    "yf_transform",
    crop=Rect,
    placed=Rect,
    **ints("src_width src_height"),
    to_dst=c_double * 9,
    to_src=c_double * 9,
    map=address,
    reserved=i32 * 6,
)
Point = struct("yf_point", x=c_double, y=c_double)
Box = struct("yf_box", x0=c_double, y0=c_double, x1=c_double, y1=c_double)
MapArrays = struct(
    "yf_map_arrays",
    planes=Plane * 2,
    **ints("width height type memory src_width src_height wraps"),
    reserved=i32 * 9,
)
Options = struct(
    "yf_options",
    device=c_char_p,
    native_context=address,
    native_queue=address,
    parallel_for=address,
    pool=address,
    threads=i32,
    reserved=i32 * 21,
)
Device = struct(
    "yf_device",
    name=c_char * 32,
    description=c_char * 256,
    **ints("is_usable memory"),
    native_context=address,
    native_queue=address,
    uuid=c_uint8 * 16,
    luid=c_uint8 * 8,
    reserved=i32 * 12,
)
Column = struct("yf_column", data=address, stride=i64, offset=i64)
Items = struct(
    "yf_items",
    frames=POINTER(Image),
    box_transforms=POINTER(Transform),
    **ints("frame_count capacity"),
    dst_stride=i64,
    **ints("kind memory"),
    values=Column,
    frame=Column,
    fit=Column,
    count=Column,
    flip=Column,
    color=Column,
)
Preset = struct(
    "yf_preset",
    **texts("name description"),
    **ints("format points"),
    settings=POINTER(c_char_p),
    makes_tensor=i32,
)
Setting = struct(
    "yf_setting",
    **texts("name option section"),
    **ints("scope type"),
    **texts("form fallback help"),
)
Tensor = struct(
    "yf_tensor",
    **ints("dtype rank"),
    shape=i64 * 5,
    size=c_size_t,
    **ints("has_frame_axis width height"),
    grid=i32 * 3,
    parts=i32,
    reserved=i32 * 9,
)
TensorPart = struct("yf_tensor_part", **ints("first step count reserved"), dst_stride=i64)
Tags = struct(
    "yf_tags",
    **ints("matrix primaries transfer range"),
    display_matrix=POINTER(i32),
    max_cll=c_double,
    mastering_nits=c_double,
    reserved=i32 * 8,
)

JOB_SIZE = ctypes.sizeof(Job)
_job, _error = (POINTER(Job), c_size_t), POINTER(Error)

library = declare(
    ctypes.CDLL(str(FOLDER / f"libyuvfuse{LIBRARY_SUFFIX}")),
    yf_version=(c_char_p,),
    yf_format_describe=(POINTER(FormatInfo), i32),
    yf_format_by_name=(i32, c_char_p),
    yf_tensor_format=(i32, i32, i32, i32),
    yf_plane_row_bytes=(i64, i32, i32, i32),
    yf_plane_rows=(i32, i32, i32, i32),
    yf_image_size=(c_size_t, i32, i32, i32),
    yf_image_surface=(Image, i32, i32, i32, address, i64, i32),
    yf_image_tag=(None, POINTER(Image), POINTER(Tags)),
    yf_image_guess=(i32, POINTER(Image), POINTER(Tags), _error),
    yf_tags_from_profile=(None, POINTER(Tags), address, c_size_t),
    yf_setting_at=(POINTER(Setting), c_size_t),
    yf_setting_word=(c_char_p, POINTER(Setting), c_size_t),
    yf_word_for=(c_char_p, c_char_p, i32),
    yf_suggest=(c_char_p, c_char_p, POINTER(c_char_p), c_size_t),
    yf_settings_new=(address, i32, i32, _error),
    yf_settings_free=(None, address),
    yf_settings_set=(i32, address, c_char_p, c_char_p, _error),
    yf_settings_set_map=(i32, address, address, _error),
    yf_settings_map=(address, address),
    yf_settings_get=(c_char_p, address, c_char_p),
    yf_settings_check=(i32, address, _error),
    yf_settings_describe=(i32, address, POINTER(Image), _error),
    yf_settings_for_items=(i32, address, i32, POINTER(Job), _error),
    yf_settings_resolve_sized=(i32, address, *_job, address, address, _error),
    yf_settings_idle_sized=(i32, address, *_job, c_char_p, c_size_t),
    yf_settings_need_tensor=(i32, address),
    yf_settings_tensor=(i32, address, POINTER(Image), c_size_t, POINTER(Tensor), _error),
    yf_settings_tensor_part_sized=(
        *(i32, address, POINTER(Image), c_size_t, i32),
        *(POINTER(TensorPart), *_job, _error),
    ),
    yf_settings_to_input=(None, address, address),
    yf_settings_to_reader=(None, address, address),
    yf_job_for_item_sized=(i32, *_job, POINTER(Items), c_size_t, i32, POINTER(Job), _error),
    yf_job_advise_sized=(i32, *_job, c_char_p, c_size_t),
    yf_job_transform_sized=(i32, *_job, POINTER(Transform), _error),
    yf_point_to_src=(Point, POINTER(Transform), Point),
    yf_box_to_src=(Box, POINTER(Transform), Box),
    yf_map_new=(address, POINTER(MapArrays), _error),
    yf_map_free=(None, address),
    yf_map_describe=(POINTER(MapArrays), address),
    yf_preset_at=(POINTER(Preset), c_size_t),
    yf_list_devices=(c_size_t, POINTER(Device), c_size_t),
    yf_open=(address, POINTER(Options), _error),
    yf_close=(None, address),
    yf_context_device=(POINTER(Device), address),
    yf_alloc=(address, address, c_size_t, _error),
    yf_free=(None, address, address),
    yf_copy=(i32, address, address, address, c_size_t, address, _error),
    yf_wait=(i32, address, address, _error),
    yf_follow=(i32, address, address, address, _error),
    yf_convert_items_sized=(i32, address, *_job, POINTER(Items), c_size_t, address, _error),
)


def text(message: bytes) -> str:
    return message.decode(errors="replace")


class NoSuchFrameError(IndexError, ValueError):
    """An index or a time lies outside a video."""


def exception_for(error: Any) -> Exception:
    """From a yf_error."""
    if error.system_error:  # which picks the class, such as FileNotFoundError
        number = PYTHON_ERRNO.get(error.system_error, error.system_error)
        failure = type(OSError(number, ""))(text(error.message))
        failure.errno = number
        return failure
    causes = {CAUSE_UNKNOWN_SETTING: TypeError, CAUSE_NO_SUCH_FRAME: NoSuchFrameError}
    kinds = {1: causes.get(error.cause, ValueError), 3: MemoryError, 5: OSError}
    return kinds.get(error.status, RuntimeError)(text(error.message))


def fail(status: int, message: bytes) -> NoReturn:
    raise exception_for(Error(status, message=message))


def call(function: Any, *arguments: Any) -> Any:
    """Calls a function whose last parameter is a yf_error, and raises that."""
    error = Error()
    result = function(*arguments, error)
    if error.status:
        raise exception_for(error)
    return result


def rows(row_at: Callable[[int], Any]) -> list[Any]:
    """All that a function gives for 0, 1 and so on, until NULL."""
    return list(itertools.takewhile(bool, map(row_at, itertools.count())))


def whole(name: str, value: Any, low: int, high: int) -> int:
    if not hasattr(value, "__index__"):
        raise TypeError(f"{name} is {brief(value)}, but must be a whole number")
    if not low <= value <= high:
        raise ValueError(f"{name} is {brief(int(value))}, but must be from {low} to {high}")
    return int(value)


def describe(format: int) -> Any:
    return library.yf_format_describe(format).contents


def format_named(name: str) -> int:
    format: int = library.yf_format_by_name(str(name).encode())
    if not format:
        raise ValueError(f"format is {brief(name)}, which `yuvfuse formats` does not list")
    return format
