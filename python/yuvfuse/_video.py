"""The structs and functions of video.h, whose library needs FFmpeg."""

import ctypes
import functools
from ctypes import (
    CFUNCTYPE,
    POINTER,
    c_char,
    c_char_p,
    c_double,
    c_size_t,
    c_uint16,
    c_uint32,
    py_object,
)
from ctypes import c_int32 as i32
from ctypes import c_int64 as i64
from ctypes import c_void_p as address

from . import _native
from ._core import FOLDER, Error, Image, Transform, declare, ints, struct
from ._system import LIBRARY_SUFFIX

NOTICE_GUESSED, NOTICE_SOFTWARE, NOTICE_SWSCALE, NOTICE_DAMAGED, NOTICE_FAILED = 0, 1, 2, 4, 5
NOTICE_DROPPED, NOTICE_DISCONNECTED, NOTICE_RECONNECTED = 7, 8, 9
NOTIFY, IS_CANCELLED, PROGRESS, READ_FILE = _native.callbacks()

Notify = CFUNCTYPE(None, address, i32, i32, c_char_p)
Selection = struct(
    "yf_selection",
    start=i64,
    stop=i64,
    step=i64,
    **ints("has_start has_stop"),
    indices=address,
    index_count=i64,
    rest=c_char * 80,
)
Bytes = struct("yf_bytes", data=address, size=i64, read=address, user=py_object)
Input = struct(  # yf_settings_to_input fills all but its name and its bytes
    "yf_input",
    name=c_char_p,
    ffmpeg_options=address,
    timeout=c_double,
    raw=c_char * 64,
    overrides=c_char * 64,
    select=Selection,
    **ints("track has_track"),
    bytes=Bytes,
    rest=c_char * 24,
)
Info = struct(
    "yf_video_info",
    image=Image,
    guessed=c_uint32,
    **ints("rate_num rate_den is_exact"),
    frames=i64,
    duration=c_double,
    **dict.fromkeys(
        ("container", "codec", "pixel_format", "matrix", "transfer", "primaries"), c_char * 32
    ),
    **ints("track tracks has_mastering"),
    mastering_primaries=c_uint16 * 2 * 3,
    mastering_white=c_uint16 * 2,
    mastering_min_luminance=c_uint32,
    mastering_max_luminance=c_uint32,
    max_cll=c_uint16,
    max_fall=c_uint16,
    is_live=i32,
    reserved=i32 * 5,
)
ReaderOptions = struct(
    "yf_reader_options",
    notify=Notify,
    user=address,
    patience=c_double,
    **ints("decoder threads order open_files counts_frames keeps_sound holds_frames"),
    is_unordered=i32,
    pool=address,
    keeps_all=i32,
    reserved=i32 * 5,
    gpu_memory=i64,
)
Frame = struct(
    "yf_frame",
    src=Image,
    dst=Image,
    transform=Transform,
    index=i64,
    time=c_double,
    duration=c_double,
    origin=c_double,
    **ints("input is_damaged"),
    wall_time=c_double,
    **ints("has_sender_time dropped"),
    camera=c_char_p,
    reserved=i32 * 8,
)
PoolOptions = struct(
    "yf_decoder_pool_options", **ints("decoder threads"), gpu_memory=i64, reserved=i32 * 12
)
Observer = struct(
    "yf_observer",
    notify=address,
    is_cancelled=address,
    user=py_object,
    progress=address,
    reserved=i32 * 8,
)
Lookup = struct(
    "yf_lookup",
    **ints("match repeats_last"),
    tolerance=c_double,
    has_tolerance=i32,
    reserved=i32 * 11,
)
Clip = struct(
    "yf_clip",
    video=address,
    indices=address,
    count=c_size_t,
    job=address,
    settings=address,
    frames=address,
    error=address,
    dst_stride=i64,
    repeats_last=i32,
    reserved=i32 * 11,
)


def missing(why: object) -> str:
    return (
        f"reading video needs FFmpeg's libraries ({why}). Install them with their headers, as by "
        "`apt install libavformat-dev libswscale-dev`, and then install yuvfuse from its source, "
        "with pip's --force-reinstall --no-cache-dir"
    )


@functools.cache
def load() -> ctypes.CDLL:
    path = FOLDER / f"libyuvfuse-video{LIBRARY_SUFFIX}"
    error, observer = POINTER(Error), POINTER(Observer)
    try:
        library = ctypes.CDLL(str(path))
    except OSError as why:
        raise ImportError(missing(why if path.exists() else "it was built without them")) from None
    library.yf_silence_ffmpeg()
    return declare(
        library,
        yf_redact=(c_size_t, c_char_p, c_char_p, c_size_t),
        yf_reader_open=(address, address, POINTER(Input), c_size_t, POINTER(ReaderOptions), error),
        yf_reader_info=(i32, address, c_size_t, POINTER(Info), error),
        yf_read_sources=(i32, address, POINTER(Frame), c_size_t, POINTER(c_size_t), address, error),
        yf_reader_wait=(i32, address, c_size_t, c_double),
        yf_reader_hold=(address, address, error),
        yf_hold_release=(None, address),
        yf_reader_cancel=(None, address),
        yf_reader_close=(None, address),
        yf_decoder_pool_open=(address, address, POINTER(PoolOptions), error),
        yf_decoder_pool_close=(None, address),
        yf_video_open_all=(None, POINTER(Input), c_size_t, i32, observer, address, error),
        yf_video_close=(None, address),
        yf_video_length=(i64, address),
        yf_video_times=(None, address, address),
        yf_video_fingerprint=(ctypes.c_uint64, address),
        yf_video_describe=(i32, address, POINTER(Info), error),
        yf_video_select=(
            i32,
            address,
            POINTER(Selection),
            address,
            c_size_t,
            POINTER(c_size_t),
            error,
        ),
        yf_video_find=(i32, address, address, c_size_t, POINTER(Lookup), address, error),
        yf_read_clips_sized=(
            i32,
            address,
            POINTER(Clip),
            c_size_t,
            c_size_t,
            observer,
            address,
            error,
        ),
    )
