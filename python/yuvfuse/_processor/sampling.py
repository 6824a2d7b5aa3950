"""Which frames of a video each model takes."""

import dataclasses
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from .._quoting import brief
from .config import Config, UnsupportedError

Indices = Any  # numbers in a list or an array, which are then truncated


@dataclasses.dataclass
class VideoMetadata:
    """A video, and the frames that were taken of it, under the names that transformers uses."""

    total_num_frames: int
    fps: float | None = None
    width: int | None = None
    height: int | None = None
    duration: float | None = None
    video_backend: str | None = None
    frames_indices: Sequence[int] | None = None

    @property
    def timestamps(self) -> list[float]:
        """Of the frames that were taken, in seconds, as the model was taught to count them."""
        return [index / rate_of(self) for index in self.frames_indices or ()]


def rate_of(video: VideoMetadata) -> float:
    if not video.fps:
        raise ValueError("the frames' rate is not known: give video_metadata with an fps")
    return video.fps


def duration_of(video: VideoMetadata) -> float:
    return video.duration or video.total_num_frames / rate_of(video)


def count_or_rate(c: Config) -> tuple[int | None, float | None]:
    """At most one of the two, which is the one that was given last."""
    for layer in (*reversed(c.layers), c.family.keys):
        count, rate = layer.get("num_frames"), layer.get("fps")
        if count and rate:
            raise ValueError("num_frames and fps cannot be used together")
        if count or rate:
            return count, rate
    return None, None


def require(count: float, video: VideoMetadata) -> int:
    if not 1 <= count <= video.total_num_frames:
        raise ValueError(f"{count} frames are wanted of a video that has {video.total_num_frames}")
    return video.total_num_frames


def strides(video: VideoMetadata, count: float, start: float = 0) -> Indices:
    """Equal steps, in PyTorch's single precision. Its arange can add one more, past the end."""
    total = require(count, video)
    steps = (start + np.arange(math.ceil(count)) * (total / count)).astype(np.float32)
    return steps[steps < total]


def spread(first: int, last: int, count: int) -> Indices:
    return np.linspace(first, last, count, dtype=int)


def uniform(c: Config, video: VideoMetadata) -> Indices:
    count, rate = count_or_rate(c)
    total = video.total_num_frames
    count = max(int(total / rate_of(video) * rate), 1) if rate else count or total
    return np.arange(count) * require(count, video) // count


def ends_too(c: Config, video: VideoMetadata) -> Indices:
    count, last = count_or_rate(c)[0], video.total_num_frames - 1
    return [i * last / max(count - 1, 1) for i in range(count)] if count else uniform(c, video)


def qwen2(c: Config, video: VideoMetadata) -> Indices:
    (count, rate), total, group = count_or_rate(c), video.total_num_frames, c.temporal_patch_size
    if not rate:
        return strides(video, round(count / group) * group if count else total)
    wanted = min(max(total / rate_of(video) * rate, c.min_frames), c.max_frames, total)
    return strides(video, max(math.floor(wanted / group) * group, 1))


def qwen3(c: Config, video: VideoMetadata) -> Indices:
    (count, rate), total = count_or_rate(c), video.total_num_frames
    if rate:
        count = min(max(int(total / (video.fps or 24) * rate), c.min_frames), c.max_frames, total)
    return np.linspace(0, total - 1, count or total).round()


def ernie(c: Config, video: VideoMetadata) -> Indices:
    (count, rate), total = count_or_rate(c), video.total_num_frames
    wanted = total / rate_of(video) * rate if rate else total
    return strides(video, count or min(max(wanted, c.min_frames), c.max_frames, total))


def internvl(c: Config, video: VideoMetadata) -> Indices:
    (count, rate), total = count_or_rate(c), video.total_num_frames
    count = int(total / rate_of(video) * rate) if rate else count or total
    shift = require(count, video) / count / 2 if c.initial_shift is True else c.initial_shift
    return strides(video, count, shift or 0)


def embedding_gemma(c: Config, video: VideoMetadata) -> Indices:
    indices: Any = np.arange(video.total_num_frames)
    if video.fps and video.duration:
        steps = np.arange(max(int(video.duration * c.fps), 1)) * (video.fps / c.fps)
        indices = np.minimum(steps, indices[-1])
    if c.overflow_strategy not in ("uniform", "truncate"):
        raise UnsupportedError(
            f"overflow_strategy is {brief(c.overflow_strategy)}, which is not known"
        )
    if len(indices) > c.max_frames and c.overflow_strategy == "uniform":
        return indices[spread(0, len(indices) - 1, c.max_frames)]
    return indices[: c.max_frames]


def smolvlm(c: Config, video: VideoMetadata) -> Indices:
    """It leaves out the first and the last second of a long video."""
    if not c.fps or not c.num_frames:
        raise ValueError(f"{c.name} needs both fps and num_frames to sample")
    total, rate, duration = video.total_num_frames, rate_of(video), duration_of(video)
    first, last = int(rate), min(int(total - rate), total - 1)
    if duration - 2 <= c.num_frames * c.fps or first >= last:
        first, last = 0, total - 1
    return np.unique(spread(first, last, max(min(round(c.fps * duration), c.num_frames), 1)))


def minicpm(c: Config, video: VideoMetadata) -> Indices:
    rate, duration, most = rate_of(video), duration_of(video), c.max_num_frames
    times: Any = range(math.ceil(duration))
    if duration > most:
        times = [round(i * 0.1, 1) for i in spread(0, int(duration / 0.1) - 1, most).tolist()]
    return [min(time * rate, video.total_num_frames - 1) for time in times]


def molmo2(c: Config, video: VideoMetadata) -> Indices:
    total, rate = video.total_num_frames, video.fps or c.fps or c.max_fps
    if count_or_rate(c)[1]:
        count = max(min(int((video.duration or total / rate) * c.fps), total), 1)
        return np.arange(count) * total // count
    if total / rate > (c.num_frames - 1) / c.max_fps:
        return spread(0, total - 1, min(c.num_frames, total))
    return np.unique(np.append(np.arange(0, total - 1, rate / c.max_fps), total - 1).round())


def molmo3(c: Config, video: VideoMetadata) -> Indices:
    total, rate = video.total_num_frames, video.fps or c.fps or c.max_fps
    duration, count = video.duration or total / rate, c.num_frames
    if count_or_rate(c)[1]:
        count = int(duration * c.fps)
    elif rate > c.max_fps:
        count = min(count, int(duration * c.max_fps))
    return strides(video, max(min(count, total), 1))


def muse(c: Config, video: VideoMetadata) -> Indices:
    """PyTorch's linspace, which goes from both ends to the middle, in single precision."""
    total, group = video.total_num_frames, c.temporal_patch_size
    count = min(int(total * c.fps / (video.fps or 24)), c.num_frames, total)
    count = min(max(count // group * group, group), total)
    step, i = float(np.float32((total - 1) / max(count - 1, 1))), np.arange(count)
    places = np.where(i < count // 2, step * i, total - 1 - step * (count - 1 - i))
    return places.astype(np.float32)


# ---- GLM's, which take no frame twice but to make an even number ----


def paired(indices: Indices) -> Indices:
    unique = list(dict.fromkeys(map(int, indices)))
    return unique + unique[-1:] * (len(unique) % 2)


def glm4(c: Config, video: VideoMetadata) -> Indices:
    last, rate, duration = video.total_num_frames - 1, rate_of(video), duration_of(video)
    places: Any = [i * rate / c.fps for i in range(max(int(duration * c.fps), 1))]
    if duration > c.max_duration:
        count = int(c.max_duration * c.fps)
        places = range(last + 1) if count > last else np.linspace(0, duration, count) * rate
    return paired(min(math.ceil(place), last) for place in places)


def paced(video: VideoMetadata, fps: float, count: int, until: float) -> Indices:
    """The first frame of each interval, if that gives `count`, and else so many evenly."""
    total, interval, due = video.total_num_frames, 1 / rate_of(video), 0.0
    taken: list[int] = []
    for index in range(total):
        if index * interval >= due:
            due += 1 / fps
            taken.append(index)
            if due >= until:
                break
    if total < count or len(taken) > count > 0:
        return paired(spread(0, total - 1, count))
    return paired(spread(0, taken[-1], count) if len(taken) < count else taken[: max(count, 1)])


def glm46(c: Config, video: VideoMetadata) -> Indices:
    duration = duration_of(video)
    fps = (3 if duration <= 30 else 1 if duration <= 300 else 0.5) * c.temporal_patch_size
    return paced(video, fps, min(int(min(duration, 2400) * fps), 640), int(duration))


def glm5(c: Config, video: VideoMetadata) -> Indices:
    duration = duration_of(video)
    counted = min(duration, c.max_duration) if c.max_duration > 0 else duration
    return paced(video, c.fps, min(int(counted * c.fps), c.max_frames), int(duration))


def glmga(c: Config, video: VideoMetadata) -> Indices:
    duration = duration_of(video)
    return paced(video, c.fps, min(int(duration * c.fps), c.max_frames), duration - 1 / c.fps)
