"""What a video is."""

from contextlib import closing
from dataclasses import dataclass
from fractions import Fraction
from typing import get_args

from . import _words
from ._arrays import Call
from ._core import describe
from ._decoders import Decoders
from ._inputs import Name, inputs_named

_GUESSES = ("matrix", "range", "siting", "transfer", "primaries", "aspect", "rotate", "fields")


@dataclass(frozen=True)
class VideoInfo:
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
    matrix: _words.Matrix
    range: _words.Range
    siting: _words.Siting
    transfer: _words.Transfer
    primaries: _words.Primaries
    fields: _words.Fields
    guessed: tuple[str, ...]
    """The names of what the file does not say."""
    track: int
    """Which of the file's video tracks this is, from 0."""
    tracks: int
    alpha: bool


def probe(
    path: Name,
    *,
    track: int | None = None,
    ffmpeg_options: dict[str, object] | None = None,
    timeout: float | None = None,
) -> VideoInfo:
    """Describes a video, by its first frame and a pass over its packets."""
    work = Call(None)
    work.begin("cpu", 1)
    inputs = inputs_named([path], track, ffmpeg_options, timeout)
    # By a reader, since yf_probe cannot be interrupted.
    with closing(Decoders(work, inputs, threads=1, counts_frames=True)) as decoders:
        info = decoders.info()
    image = info.image
    way = -1 if image.orientation % 2 else 1
    width, height = (image.width, image.height)[::way]
    return VideoInfo(
        width,
        height,
        image.orientation % 4 * 90,
        Fraction(image.aspect_num or 1, image.aspect_den or 1) ** way,
        info.frames or None,
        Fraction(info.rate_num, info.rate_den) if info.rate_num else None,
        info.duration or None,
        info.container.decode(),
        info.codec.decode(),
        info.pixel_format.decode(),
        get_args(_words.Matrix)[image.matrix],
        get_args(_words.Range)[image.range],
        get_args(_words.Siting)[image.siting],
        get_args(_words.Transfer)[image.transfer],
        get_args(_words.Primaries)[image.primaries],
        get_args(_words.Fields)[image.fields],
        tuple(name for bit, name in enumerate(_GUESSES) if info.guessed >> bit & 1),
        info.track,
        info.tracks,
        bool(describe(image.format).has_alpha),
    )
