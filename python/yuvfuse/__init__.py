"""Video frames to model tensors in one pass, on CUDA, HIP, OpenCL and the CPU."""

from . import _core
from ._access import Video, open
from ._augment import Augment, color_matrix
from ._batch import Batch
from ._cameras import Camera, Cameras, cameras
from ._clips import Clips
from ._convert import convert
from ._devices import DeviceInfo, devices
from ._draw import blur, draw, overlay, pixelate
from ._frames import Decoded, Frame
from ._items import align, crop, warp
from ._keywords import Settings
from ._loader import Loader
from ._notices import DamageNotice, GuessNotice, Notice, StreamNotice
from ._probe import VideoInfo, probe
from ._processor.config import UnsupportedError
from ._processor.features import Features
from ._processor.processor import Processor
from ._read_clips import read_clips
from ._reader import Reader, read
from ._settings import PresetInfo, presets
from ._writer import Writer, write

__version__: str = _core.library.yf_version().decode()

__all__ = [
    "Augment",
    "Batch",
    "Camera",
    "Cameras",
    "Clips",
    "DamageNotice",
    "Decoded",
    "DeviceInfo",
    "Features",
    "Frame",
    "GuessNotice",
    "Loader",
    "Notice",
    "PresetInfo",
    "Processor",
    "Reader",
    "Settings",
    "StreamNotice",
    "UnsupportedError",
    "Video",
    "VideoInfo",
    "Writer",
    "align",
    "blur",
    "cameras",
    "color_matrix",
    "convert",
    "crop",
    "devices",
    "draw",
    "open",
    "overlay",
    "pixelate",
    "presets",
    "probe",
    "read",
    "read_clips",
    "warp",
    "write",
]
