"""The pictures and videos of a call, as frames that a job can read."""

import dataclasses
import math
import os
from collections import ChainMap
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from .. import _core
from .._access import Video, open_videos
from .._arrays import Call
from .._frames import Frame, gather
from .._images import Strip, described_strip, upright_size
from .._layouts import Shot, shots_in
from .._opened import Opened
from .._pillow import is_picture
from .._pools import Running
from .._settings import Frozen, freeze
from .config import Config
from .pictures import Size
from .sampling import VideoMetadata


class Coded(NamedTuple):
    """A frame that has yet to be decoded."""

    opened: Opened
    tags: Frozen
    number: int


Source = list[Shot | tuple[bytes, Coded]]  # its frames


def is_list(value: Any) -> bool:
    return isinstance(value, list | tuple)


def is_file(value: Any) -> bool:
    if isinstance(value, str | os.PathLike | bytes | bytearray | memoryview | Video):
        return True
    return hasattr(value, "read")


def rank_of(value: Any) -> int:
    """3 for a picture, and one more for each axis in front of that."""
    if hasattr(value, "_lend_to"):
        return 3 + (value._count is not None)
    if isinstance(value, Frame):
        return 3 + (gather(Call(), value, ())[1] is not None)
    return len(getattr(value, "shape", ())) or 3 * is_picture(value)


def size_of(image: bytes) -> Size:
    return upright_size(_core.Image.from_buffer_copy(image))


def samples_in(images: Any) -> list[list[Any]] | None:
    """The inner lists, or None if the images are not nested. An item may hold several pictures."""
    if is_list(images) and images and all(map(is_list, images)):
        return list(images)
    if is_list(images) and images and all(rank_of(each) == 4 for each in images):
        return [[each] for each in images]
    return None


def video_items(videos: Any, depth: int = 0) -> list[Any]:
    """A video is a file, an array, or a list of frames. Files are frames only within two lists."""
    if not is_list(videos):
        return list(videos) if rank_of(videos) == 5 else [videos]
    first = videos[0] if videos else []
    if not is_list(first) and (depth == 2 if is_file(first) else rank_of(first) < 4):
        return [videos]
    return [video for each in videos for video in video_items(each, depth + 1)]


class Files:
    """Those among some items, opened side by side."""

    def __init__(self, items: Sequence[Any]) -> None:
        leaves = (each for item in items for each in (item if is_list(item) else [item]))
        self.videos = {
            id(each): each if isinstance(each, Video) else Video(each, (), Running())
            for each in leaves
            if is_file(each)
        }
        for result in open_videos([*self.videos.values()], describes=True):
            if isinstance(result, BaseException):
                raise result

    def frames(self, item: Any, indices: Sequence[int]) -> Source:
        video = self.videos[id(item)]
        opened, tags = video._opened(), freeze(video._tags)
        image = bytes(opened.describe().image)
        if tags:
            image = described_strip(Strip(image, None, 1, (0, 0, 0, 0)), tags)[0].image
        return [(image, Coded(opened, tags, index)) for index in indices]

    def pictures(self, work: Call, item: Any) -> Source:
        """Of a file, the first frame."""
        return self.frames(item, [0]) if is_file(item) else [*shots_in(gather(work, item, ())[0])]


def given_metadata(given: Any, count: int) -> list[VideoMetadata | None]:
    if given is None:
        return [None] * count
    listed = [
        one
        for each in (given if is_list(given) else [given])
        for one in (each if is_list(each) else [each])
    ]
    if len(listed) != count:
        raise ValueError(f"there are {count} videos, but video_metadata has {len(listed)}")
    names = [field.name for field in dataclasses.fields(VideoMetadata)]
    fields = [each if isinstance(each, Mapping) else vars(each) for each in listed]
    return [
        VideoMetadata(**{name: each[name] for name in names if name in each}) for each in fields
    ]


def sampled(c: Config, video: VideoMetadata, length: int, samples: bool) -> list[int]:
    assert c.family.sample
    if not samples:
        return list(range(length))
    video.frames_indices = indices = [int(index) for index in c.family.sample(c, video)]
    if max(indices) >= length:
        raise ValueError(f"frame {max(indices)} is to be sampled, but there are only {length}")
    return indices


def metadata_of(video: Video) -> VideoMetadata:
    """A constant rate is kept exact, since whole numbers of frames are counted from it."""
    info, length = video.info, len(video)
    rate = info.fps
    if info.duration and not (rate and math.isclose(length / rate, info.duration, abs_tol=1e-3)):
        rate = length / Fraction(info.duration).limit_denominator(1_000_000)
    fps, duration = (float(rate), float(length / rate)) if rate else (None, None)
    return VideoMetadata(
        length, fps, info.width, info.height, duration, "yuvfuse", [*range(length)]
    )


def read_video(
    c: Config, work: Call, files: Files, item: Any, given: VideoMetadata | None
) -> tuple[Source, VideoMetadata]:
    """A call that gives a rate or a count for a file wants it sampled, unless it says otherwise."""
    if is_file(item):
        opened, call = files.videos[id(item)], ChainMap[str, Any](*map(dict, c.layers[1:]))
        video = metadata_of(opened)
        length = video.total_num_frames
        is_asked = (
            bool(call.get("fps") or call.get("num_frames")) and "do_sample_frames" not in call
        )
        return files.frames(item, sampled(c, video, length, c.do_sample_frames or is_asked)), video
    frames = [
        shot for each in (item if is_list(item) else [item]) for shot in files.pictures(work, each)
    ]
    if not frames:
        raise ValueError("a video has no frames")
    length, (width, height) = len(frames), size_of(frames[0][0])
    video = given or VideoMetadata(length, None, width, height, frames_indices=[*range(length)])
    return [frames[i] for i in sampled(c, video, length, c.do_sample_frames)], video


class Inputs(NamedTuple):
    sources: list[Source]
    files: list[Video]
    nesting: tuple[int, ...] | None = None
    metadata: Sequence[VideoMetadata] = ()


def read_images(work: Call, images: Any) -> Inputs:
    nested = samples_in(images)
    samples = nested or [images if is_list(images) else [images]]
    files = Files(samples)
    shots = [[shot for item in sample for shot in files.pictures(work, item)] for sample in samples]
    nesting = tuple(map(len, shots)) if nested else None
    return Inputs(
        [[shot] for sample in shots for shot in sample], [*files.videos.values()], nesting
    )


def read_videos(c: Config, work: Call, videos: Any, metadata: Any) -> Inputs:
    items = video_items(videos)
    files, given = Files(items), given_metadata(metadata, len(items))
    read = [read_video(c, work, files, *pair) for pair in zip(items, given, strict=True)]
    return Inputs(
        [each[0] for each in read], [*files.videos.values()], None, [each[1] for each in read]
    )
