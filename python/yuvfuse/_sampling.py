"""From samples to one batch of random clips."""

import random
from array import array
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from . import _core, _requests, _video
from ._access import Video, open_videos
from ._arrays import Call, Stream
from ._augment import Augment, Draw, below
from ._clips import Clips
from ._devices import Place
from ._epochs import Sample
from ._notices import Notice, gathering
from ._opened import Opened
from ._pools import pool_of
from ._read_clips import videos_of
from ._requests import Request, Target, fixed_target, index_array
from ._settings import freeze, without

MOST_ATTEMPTS = 50


class Loaded(NamedTuple):
    clips: Clips
    files: list[int]
    draws: list[Draw]
    failures: list[tuple[int, Exception]]
    notices: list[Notice]


class Pick:
    """A sample's file and chances. After a failure it takes others, by its own chances."""

    def __init__(self, sample: Sample) -> None:
        self.sample, self.attempt = sample, 0
        self.file, self.chance = sample.file, sample.chance(0)
        self.request: Request | None = None
        self.draw = Draw(None, False, None)

    def move_on(self, files: int, failure: BaseException) -> tuple[int, Exception]:
        if not isinstance(failure, OSError | ValueError):
            raise failure  # such as a lack of memory, for which the file is not to blame
        failed, self.request = self.file, None
        self.attempt += 1
        if self.attempt == MOST_ATTEMPTS:
            raise OSError(
                f"{MOST_ATTEMPTS} files in a row failed; the last: {failure}"
            ) from failure
        self.chance = self.sample.chance(self.attempt)
        self.file = below(files, self.chance)
        return failed, failure.with_traceback(None)


@dataclass(frozen=True)
class Sampler:
    files: Sequence[Any]
    frames: int
    stride: int
    fps: float | None
    starts_anywhere: bool
    augment: Augment | None
    settings: dict[str, Any]
    running: tuple[Any, int, Any]
    stream: Stream

    def target(self, place: Place, tags: dict[str, Any]) -> Target:
        settings = tags | self.settings
        if self.augment and self.augment.area:  # in place of a preset's cut from the middle
            settings.setdefault("fit", "stretch")
        target = fixed_target(without(freeze(settings), _core.SCOPE_INPUT), None, place)
        if not target:
            raise ValueError("a batch needs one size for all: give a width and a height")
        return target

    def indices(self, opened: Opened, chance: random.Random) -> Any:
        """A clip that is too long for its video repeats the last frame."""
        where = chance.random() if self.starts_anywhere else 0.5
        if self.fps is None:
            span = (self.frames - 1) * self.stride + 1
            first = int(where * max(opened.length - span + 1, 0))
            return range(first, first + span, self.stride)
        times, offsets = opened.times(), np.arange(self.frames) / self.fps
        starts = np.searchsorted(times, times[-1] - offsets[-1] + 1e-9, "right")
        return opened.find(times[int(where * starts)] + offsets, _video.Lookup(repeats_last=True))

    def aim(self, pick: Pick, video: Video, opened: Opened, place: Place) -> None:
        indices, target = self.indices(opened, pick.chance), self.target(place, video._tags)
        if self.augment:
            image = opened.describe().image
            _core.call(_core.library.yf_settings_describe, target.values, image)
            width, height = (image.width, image.height)[:: -1 if image.orientation % 2 else 1]
            pick.draw = self.augment.draw(width, height, pick.chance)
        job = _core.Job.from_buffer_copy(target.job)
        if box := pick.draw.crop:
            job.crop = _core.Rect(box[0], box[1], box[2] - box[0], box[3] - box[1], True)
        job.flip = pick.draw.flip
        if pick.draw.color:
            job.color = type(job.color).from_buffer_copy(array("f", pick.draw.color))
        pick.request = Request(video.path, (), target._replace(job=bytes(job)))
        pick.request.aim(opened, index_array(indices, None, False), None, place)

    def prepare(self, picks: list[Pick], place: Place) -> list[tuple[int, Exception]]:
        """Opens their files side by side, and returns those that failed."""
        videos = videos_of([self.files[pick.file] for pick in picks], [self.settings] * len(picks))
        opened: dict[Video, Opened | BaseException | None] = {each: each._index for each in videos}
        if closed := [video for video, index in opened.items() if not index]:
            opened.update(zip(closed, open_videos(closed, bool(self.augment)), strict=True))
        failures = []
        for pick, video in zip(picks, videos, strict=True):
            index = opened[video]
            if isinstance(index, Opened):
                try:
                    self.aim(pick, video, index, place)
                except (OSError, ValueError) as failure:
                    index = failure
            if isinstance(index, BaseException):
                failures.append(pick.move_on(len(self.files), index))
        return failures

    def load(self, samples: list[Sample]) -> Loaded:
        picks, failures = [Pick(sample) for sample in samples], []
        device, threads, decoder = self.running
        with gathering() as notices:
            while True:
                work = Call(self.stream)
                context = work.begin(device, threads)
                while pending := [pick for pick in picks if not pick.request]:
                    failures += self.prepare(pending, context.place)
                requests = [pick.request for pick in picks if pick.request]
                pool = pool_of(context, decoder, threads)
                clips = _requests.read_side_by_side(work, pool, requests, None, True, True)
                spoilt = np.flatnonzero(np.any(clips.damaged, axis=1)).tolist()
                if not spoilt:
                    files, draws = [pick.file for pick in picks], [pick.draw for pick in picks]
                    return Loaded(clips, files, draws, failures, notices)
                for i in spoilt:
                    failure = clips.errors.get(i) or OSError(f"{clips.paths[i]}: it is damaged")
                    failures.append(picks[i].move_on(len(self.files), failure))
