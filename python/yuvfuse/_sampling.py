"""From samples to one batch of random clips."""

import errno
import random
from array import array
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from . import _core, _video
from ._access import Video, open_videos, videos_of
from ._arrays import Call, Stream
from ._augment import Augment, Draw, below
from ._clips import Clips
from ._devices import Place
from ._epochs import Sample
from ._images import upright_size
from ._layouts import needs_tensor
from ._notices import Notice, gathering
from ._opened import Opened
from ._pools import Running
from ._requests import Decoding, Request, index_array
from ._settings import Frozen, Values, freeze, without
from ._targets import Target, fixed_target

MOST_ATTEMPTS = 50
SHORTAGES = errno.EMFILE, errno.ENFILE, errno.ENOMEM


class Loaded(NamedTuple):
    clips: Clips
    files: list[int]
    draws: list[Draw]
    failures: list[tuple[int, Exception]]
    notices: list[Notice]


class Pick:
    """A sample's file and its random numbers. After a failure it draws another file, from numbers
    that depend only on the sample and on the attempt."""

    def __init__(self, sample: Sample) -> None:
        self.sample, self.attempt = sample, 0
        self.file, self.chance = sample.file, sample.chance(0)
        self.request: Request | None = None
        self.draw = Draw(None, False, None)

    def move_on(self, files: int, failure: BaseException) -> tuple[int, Exception]:
        is_shortage = isinstance(failure, OSError) and failure.errno in SHORTAGES
        if is_shortage or not isinstance(failure, OSError | ValueError):
            raise failure  # such as a lack of descriptors, for which the file is not to blame
        failed, self.request = self.file, None
        self.attempt += 1
        if self.attempt == MOST_ATTEMPTS:
            kind = OSError if isinstance(failure, OSError) else ValueError  # a setting is to blame
            raise kind(f"{MOST_ATTEMPTS} files in a row failed; the last: {failure}") from failure
        self.chance = self.sample.chance(self.attempt)
        self.file = below(files, self.chance)
        return failed, failure.with_traceback(None)


def with_draw(target: Target, draw: Draw) -> Target:
    """Puts a clip's crop, flip and colour into the job. Giving them as settings would mean planning
    a new target for each clip, which takes far longer."""
    job = _core.Job.from_buffer_copy(target.job)
    if box := draw.crop:
        job.crop = _core.Rect(box[0], box[1], box[2] - box[0], box[3] - box[1], True)
    job.flip = draw.flip
    if draw.color:
        job.color = type(job.color).from_buffer_copy(array("f", draw.color))
    return target._replace(job=bytes(job))


@dataclass(frozen=True)
class Sampler:
    files: Sequence[Any]
    frames: int
    stride: int
    fps: float | None
    starts_anywhere: bool
    augment: Augment | None
    settings: dict[str, Any]
    running: Running
    stream: Stream

    def frozen(self, own: dict[str, Any]) -> Frozen:
        settings = own | self.settings
        if self.augment and self.augment.area:  # in place of a preset's cut from the middle
            settings.setdefault("fit", "stretch")
        return without(freeze(settings), _core.SCOPE_INPUT)

    def target(self, place: Place, tags: dict[str, Any]) -> Target | None:
        """None if each clip is one tensor, as patches are."""
        frozen = self.frozen(tags)
        target = fixed_target(frozen, None, place)
        if not target and not needs_tensor(frozen):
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
        width = 0
        if self.augment:
            image = opened.describe().image
            values = target.values if target else Values(self.frozen(video._tags))
            _core.call(_core.library.yf_settings_describe, values, image)
            width, height = upright_size(image)
            if remap := self.settings.get("remap"):  # whose picture is what is cropped
                width, height = remap.size
                if self.augment.flip and not target:
                    raise ValueError("patches cannot be both remapped and flipped at random")
            pick.draw = self.augment.draw(width, height, pick.chance)
        if target:
            request = Request(video.path, (), with_draw(target, pick.draw))
        else:
            frozen = self.frozen(video._tags | pick.draw._as_settings(width))
            request = Request(video.path, frozen, None)
        request.aim(opened, index_array(indices, None, False), None, place)
        pick.request = request

    def prepare(self, picks: list[Pick], place: Place) -> list[tuple[int, Exception]]:
        """Opens their files side by side, and returns those that failed."""
        videos = videos_of([self.files[pick.file] for pick in picks], [self.settings] * len(picks))
        opened, failures = open_videos(videos, describes=bool(self.augment)), []
        for pick, video, index in zip(picks, videos, opened, strict=True):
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
        with gathering() as notices:
            while True:
                work = Call(self.stream)
                context = work.begin(self.running.device, self.running.threads)
                while pending := [pick for pick in picks if not pick.request]:
                    failures += self.prepare(pending, context.place)
                requests = [pick.request for pick in picks if pick.request]
                decoding = Decoding(work, self.running.pool(context), True, goes_on=True)
                clips = decoding.read_side_by_side(requests, None)
                spoilt = np.flatnonzero(np.any(clips.damaged, axis=1)).tolist()
                if not spoilt:
                    files, draws = [pick.file for pick in picks], [pick.draw for pick in picks]
                    return Loaded(clips, files, draws, failures, notices)
                for i in spoilt:
                    failure = clips.errors.get(i) or OSError(f"{clips.paths[i]}: it is damaged")
                    failures.append(picks[i].move_on(len(self.files), failure))
