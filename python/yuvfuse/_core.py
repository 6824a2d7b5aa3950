"""The structs and functions of the core library's headers. Calls release the GIL."""

import ctypes
from ctypes import POINTER, Structure, c_char, c_char_p, c_double, c_float, c_size_t, c_uint8
from ctypes import c_int32 as i32
from ctypes import c_int64 as i64
from ctypes import c_void_p as address
from pathlib import Path
from typing import Any, NoReturn

FOLDER = Path(__file__).parent
MEMORY_HOST, MEMORY_DEVICE = 1, 2
MODEL_RGB, MODEL_YUV, MODEL_GRAY, MODEL_UV = range(4)
SRC_TO_DST, DST_TO_SRC = 1, 2
ITEM_BOX, ITEM_AFFINE, ITEM_PERSPECTIVE = range(3)
ALPHA_OPACITY = 1
BACKGROUND_NONE, BACKGROUND_COLOR = 1, 2
GIVEN = {"fit": 1, "anchor": 2, "border": 4, "chroma": 8, "pad": 16, "mean": 32, "out_siting": 64}
GIVEN_TONEMAP = 256
MAX_SIDE, MAX_JOBS = 32768, 65536


def struct(name: str, /, **fields: Any) -> Any:
    return type(name, (Structure,), {"_fields_": list(fields.items())})


def ints(names: str) -> dict[str, Any]:
    return dict.fromkeys(names.split(), i32)


def declare(library: ctypes.CDLL, **functions: tuple[Any, ...]) -> ctypes.CDLL:
    """Each function is given as its result, and then its parameters."""
    for name, (result, *parameters) in functions.items():
        function = getattr(library, name)
        function.restype, function.argtypes = result, parameters
    return library


Error = struct("yf_error", **ints("status job"), message=c_char * 504)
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
    **ints("alpha is_opaque curve"),
    reserved=i32 * 11,
)
Rect = struct("yf_rect", **ints("x y width height is_set"))
Warp = struct("yf_warp", matrix=c_double * 9, **ints("direction border"))
Normalization = struct("yf_normalization", scale=c_float, mean=c_float * 3, std=c_float * 3)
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
)
Point = struct("yf_point", x=c_double, y=c_double)
Box = struct("yf_box", x0=c_double, y0=c_double, x1=c_double, y1=c_double)
Transform = struct(
    "yf_transform",
    crop=Rect,
    placed=Rect,
    **ints("src_width src_height"),
    to_dst=c_double * 9,
    to_src=c_double * 9,
    reserved=i32 * 8,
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
)
Preset = struct("yf_preset", name=c_char_p, description=c_char_p, **ints("format points"))

JOB_SIZE = ctypes.sizeof(Job)
_job, _error = (POINTER(Job), c_size_t), POINTER(Error)

library = declare(
    ctypes.CDLL(str(FOLDER / "libyuvfuse.so")),
    yf_version=(c_char_p,),
    yf_format_describe=(POINTER(FormatInfo), i32),
    yf_format_by_name=(i32, c_char_p),
    yf_tensor_format=(i32, i32, i32, i32),
    yf_plane_row_bytes=(i64, i32, i32, i32),
    yf_plane_rows=(i32, i32, i32, i32),
    yf_image_size=(c_size_t, i32, i32, i32),
    yf_image_surface=(Image, i32, i32, i32, address, i64, i32),
    yf_job_complete_sized=(i32, *_job, _error),
    yf_job_advise_sized=(i32, *_job, c_char_p, c_size_t),
    yf_job_transform_sized=(i32, *_job, POINTER(Transform), _error),
    yf_job_preset_sized=(i32, *_job, c_char_p, POINTER(Point), c_size_t, _error),
    yf_preset_at=(POINTER(Preset), c_size_t),
    yf_preset_by_name=(POINTER(Preset), c_char_p),
    yf_box_to_src=(Box, POINTER(Transform), Box),
    yf_warp_from_quad=(Warp, POINTER(Point), i32, i32),
    yf_warp_from_landmarks=(Warp, POINTER(Point), POINTER(Point), c_size_t),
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


def fail(status: int, message: bytes) -> NoReturn:
    kinds = {1: ValueError, 3: MemoryError, 5: OSError}
    raise kinds.get(status, RuntimeError)(text(message))


def call(function: Any, *arguments: Any) -> Any:
    """Calls a function whose last parameter is a yf_error, and raises that."""
    error = Error()
    result = function(*arguments, error)
    if error.status:
        fail(error.status, error.message)
    return result


def describe(format: int) -> Any:
    return library.yf_format_describe(format).contents


def format_named(name: str) -> int:
    format: int = library.yf_format_by_name(str(name).encode())
    if not format:
        raise ValueError(f"format is {name!r}, which `yuvfuse formats` does not list")
    return format
