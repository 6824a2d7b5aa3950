"""Video frames to model tensors in one pass, on CUDA, HIP, OpenCL and the CPU.

>>> import yuvfuse
>>> video = yuvfuse.open("clip.mp4")  # or with device="cuda"
>>> video.read(evenly=8, preset="clip")  # whose torch() and numpy() give it with no copy
<yuvfuse.Batch (8, 3, 224, 224) of f32 on cpu>

open, read_clips      any frames of any videos
Loader                random clips for training
Processor             the inputs of a model on Hugging Face
read, cameras         files and live streams, from start to end
convert, crop, warp   frames that are in memory
draw, blur, write     boxes and labels; movies, pictures and streams
Remap                 lenses, panoramas and maps of positions
Settings, presets     what can be asked of a conversion
"""

from . import _core, _help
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
from ._keywords import DType, Preset, Settings
from ._loader import Loader
from ._notices import DamageNotice, GuessNotice, Notice, StreamNotice
from ._presets import PresetInfo, presets
from ._probe import VideoInfo, probe
from ._processor.config import UnsupportedError
from ._processor.features import Features
from ._processor.processor import Processor
from ._read_clips import read_clips
from ._reader import Reader, read
from ._remap import Remap
from ._writer import Writer, write

__version__: str = _core.library.yf_version().decode()

__all__ = [
    "Augment",
    "Batch",
    "Camera",
    "Cameras",
    "Clips",
    "DType",
    "DamageNotice",
    "Decoded",
    "DeviceInfo",
    "Features",
    "Frame",
    "GuessNotice",
    "Loader",
    "Notice",
    "Preset",
    "PresetInfo",
    "Processor",
    "Reader",
    "Remap",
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

_help.present(globals()[name] for name in __all__)
