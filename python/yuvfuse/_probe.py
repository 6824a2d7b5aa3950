"""What a video is."""

from contextlib import closing
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Unpack

from . import _core
from ._arrays import Call
from ._decoders import Decoders
from ._images import upright_size
from ._inputs import Input, Readable
from ._keywords import Opening
from ._settings import Values, freeze, word_for

_TAGS = ("matrix", "range", "siting", "transfer", "primaries", "fields")
_GUESSES = ("matrix", "range", "siting", "transfer", "primaries", "aspect", "rotate", "fields")


@dataclass(frozen=True)
class VideoInfo:
    """What a video is. The size is that of the upright picture, `frames` and `fps` are true or else
    None, and `guessed` names what the file does not say.
    """

    width: int
    """Of the upright picture."""
    height: int
    rotate: int
    """Clockwise, from the stored picture."""
    aspect: Fraction
    """The shape of an upright pixel."""
    frames: int | None
    """None where they cannot be counted beforehand, as in a pipe."""
    fps: Fraction | None
    duration: float | None
    container: str
    codec: str
    format: str
    matrix: str | None
    range: str | None
    siting: str
    transfer: str
    primaries: str | None
    fields: str
    guessed: tuple[str, ...]
    """The names of what the file does not say."""
    track: int
    """Which of the file's video tracks this is, from 0."""
    tracks: int
    alpha: bool


def info_of(info: Any, values: Values) -> VideoInfo:
    """From a yf_video_info, and the settings that describe its source."""
    _core.call(_core.library.yf_settings_describe, values, image := info.image)
    way = -1 if image.orientation % 2 else 1
    return VideoInfo(
        *upright_size(image),
        image.orientation % 4 * 90,
        Fraction(image.aspect_num or 1, image.aspect_den or 1) ** way,
        info.frames or None,
        Fraction(info.rate_num, info.rate_den) if info.rate_num else None,
        info.duration or None,
        info.container.decode(),
        info.codec.decode(),
        info.pixel_format.decode(),
        guessed=tuple(name for bit, name in enumerate(_GUESSES) if info.guessed >> bit & 1),
        track=info.track,
        tracks=info.tracks,
        alpha=bool(_core.describe(image.format).has_alpha),
        **{name: word_for(name, getattr(image, name)) for name in _TAGS},
    )


def probe(path: Readable, **settings: Unpack[Opening]) -> VideoInfo:
    """Describes anything that `read` takes, as a VideoInfo.

    >>> info = yuvfuse.probe("clip.mp4")
    >>> info.width, info.height, info.frames, info.fps
    (160, 90, 20, Fraction(10, 1))
    """
    work, values = Call(None), Values(freeze(settings), _core.SCOPE_INPUT | _core.SCOPE_SOURCE)
    work.begin("cpu", 1)
    # By a reader, since yf_probe cannot be interrupted.
    with closing(Decoders(work, [Input(path)], values, threads=1, counts_frames=True)) as decoders:
        return info_of(decoders.info(), values)
