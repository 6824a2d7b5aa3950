"""From videos to batches."""

import itertools
import os
import weakref
from collections import deque
from collections.abc import Iterable, Iterator
from typing import Self, Unpack

from . import _core, _inputs, _plans, _video
from ._arrays import Call, Stream
from ._batch import Batch
from ._convert import run
from ._decoders import Decoders
from ._holds import Claim, Hold
from ._inputs import Name
from ._keywords import Reading
from ._notices import Notice
from ._settings import Frozen, Values, freeze, within


class Reader(Iterator[Batch]):
    """The batches of `read`. Threads that share it get each batch once. It closes at its end,
    after `with`, or when it is dropped."""

    def __init__(self, decoders: Decoders, names: list[str], batch: int, settings: Frozen) -> None:
        weakref.finalize(self, decoders.abandon)
        self._decoders, self._settings = decoders, settings
        self._tags = within(settings, _core.SCOPE_SOURCE)
        self._paths = [_inputs.redacted(name) for name in names]
        self._labels = _inputs.labels_of(names, self._paths)
        self._frames, self._ready = (_video.Frame * batch)(), deque[Batch]()
        self._advice = {""}  # that has been given

    @property
    def problems(self) -> dict[str, str]:
        """For each input that has turned out to be damaged, or has failed beside others, why."""
        return {self._labels[i]: why for i, why in self._decoders.problems.copy().items()}

    def close(self) -> None:
        """Safe on any thread; a read that is waiting then ends."""
        if self._decoders.process == os.getpid():
            self._decoders.close()
            self._ready.clear()
            self._decoders.tell()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __next__(self) -> Batch:
        with self._decoders.turn():
            try:
                if not self._ready and (hold := self._decoders.read(self._frames)):
                    self._ready.extend(self._convert(hold))
            finally:
                self._decoders.tell()  # which may raise, so the batch is taken only afterwards
            if self._ready and not self._decoders.is_closed:
                return self._ready.popleft()
        self.close()
        raise StopIteration

    def _convert(self, hold: Hold) -> Iterator[Batch]:
        """A new batch begins wherever the size of the results changes."""
        work, parts, claim = self._decoders.work, hold.parts, Claim(hold)
        place = work.context.place
        plans = [_plans.plan(self._settings, strip.image, None, place) for strip, _ in parts]
        for advice in {plan.advice for plan in plans} - self._advice:
            self._advice.add(advice)
            self._decoders.notices.append(Notice(advice))
        for _, group in itertools.groupby(range(len(parts)), lambda i: plans[i].output):
            members = list(group)
            span = slice(members[0], members[-1] + 1)
            batch, frames = (
                run(work, parts[span], plans[span], None, len(members)),
                self._frames[span],
            )
            batch.inputs = [frame.input for frame in frames]
            batch.paths = [self._paths[index] for index in batch.inputs]
            batch.indices = [frame.index for frame in frames]
            batch.times = [frame.time for frame in frames]
            batch.damaged = [bool(frame.is_damaged) for frame in frames]
            batch._claim, batch._members, batch._tags = claim, members, self._tags
            yield batch


def read(
    paths: Name | Iterable[Name],
    *,
    batch: int = 1,
    device: object = "cpu",
    threads: int = 0,
    stream: Stream = None,
    **settings: Unpack[Reading],
) -> Reader:
    """Decodes a video, or any number of them, and gives batches of up to `batch` frames. Of several
    files, one that fails is a DamageNotice, and the others go on."""
    frozen = freeze(settings)
    values = Values(
        frozen, _core.SCOPE_CONVERSION | _core.SCOPE_INPUT | _core.SCOPE_FRAMES | _core.SCOPE_RUN
    )
    batch, names = _core.whole("batch", batch, 1, _core.MAX_JOBS), _inputs.listed(paths)
    work = Call(stream)
    work.begin(device, threads)
    decoders = Decoders(work, names, values, threads=threads, holds_frames=True)
    reader = Reader(decoders, names, batch, within(frozen, _core.SCOPE_CONVERSION))
    if len(names) == 1:
        try:
            decoders.info()
        except BaseException:
            decoders.close()  # now, since a traceback can keep the reader for long
            raise
    return reader
