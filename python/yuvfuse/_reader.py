"""From videos to batches."""

import itertools
import math
import weakref
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import Any, Self, Unpack

from . import _core, _inputs, _video
from ._arrays import Call, Stream
from ._batch import Batch
from ._convert import run, run_tensor
from ._decoders import Decoders
from ._holds import Claim, Hold
from ._inputs import Readable
from ._keywords import Reading
from ._layouts import mixes_frames, needs_tensor, plan_of
from ._notices import Notice
from ._pools import running_on
from ._progress import Progress, Tally, report_for
from ._quoting import shortened
from ._remap import borrow_map
from ._settings import Frozen, Values, freeze, within

LONGEST_CLIP = 256  # frames that `evenly` puts in one batch unasked, all of which are held decoded


class Reader(Iterator[Batch]):
    """The batches of `read`. Threads that share it get each batch once. It closes at its end,
    after `with`, or when it is dropped."""

    _keeps_inputs_apart = False  # so that no batch has frames of two
    _tally: Tally | None = None

    def __init__(self, decoders: Decoders, batch: int, settings: Frozen) -> None:
        weakref.finalize(self, decoders.abandon)
        self._decoders, self._settings = decoders, settings
        self._paths = [each.shown for each in decoders.inputs]
        self._labels = _inputs.labels_of([each.given for each in decoders.inputs], self._paths)
        self._listeners: list[Callable[[Batch], None]] = []  # which hear of each batch
        self._frames, self._ready = (_video.Frame * batch)(), deque[Batch]()
        self._advice = {""}  # that has been given

    def __repr__(self) -> str:
        inputs = (
            shortened(self._paths[0]) if len(self._paths) == 1 else f"{len(self._paths)} inputs"
        )
        state = "(closed)" if self._decoders.is_closed else f"in batches of {len(self._frames)}"
        return f"<yuvfuse.Reader of {inputs} {state}>"

    @property
    def problems(self) -> dict[str, str]:
        """For each input that has turned out to be damaged, or has failed beside others, why."""
        return {self._labels[i]: why for i, why in self._decoders.problems.copy().items()}

    def close(self) -> None:
        """Safe on any thread; a read that is waiting then ends."""
        if not self._decoders.is_inherited:
            self._decoders.close()
            self._ready.clear()
            self._end_progress(is_complete=False)
            self._decoders.tell()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __next__(self) -> Batch:
        return self._next(math.inf)

    def _next(self, deadline: float) -> Batch:
        with self._decoders.turn(), self._decoders.work.context.beside_capture():
            try:
                if not self._ready and (hold := self._decoders.read(self._frames, deadline)):
                    self._ready.extend(self._convert(hold))
            finally:
                self._decoders.tell()  # which may raise, so the batch is taken only afterwards
            if self._ready and not self._decoders.is_closed:
                batch = self._ready.popleft()
                for listener in self._listeners:
                    listener(batch)
                if self._tally:
                    self._tally.add(batch.inputs)
                return batch
        try:
            self._end_progress(is_complete=not self._decoders.is_closed)
        finally:
            self.close()
        raise StopIteration

    def _end_progress(self, is_complete: bool) -> None:
        tally, self._tally = self._tally, None
        if tally:
            tally.end(is_complete)

    def _settings_of(self, frame: Any) -> Frozen:
        return self._settings

    def _path_of(self, frame: Any) -> str:
        return str(self._paths[frame.input])

    def _require_one_clip(self, frames: list[Any], settings: list[Frozen]) -> None:
        if len(set(settings)) > 1 or (
            mixes_frames(settings[0])
            and any(a.input != b.input or a.index > b.index for a, b in itertools.pairwise(frames))
        ):
            raise ValueError(
                "the settings make one tensor of a clip, but a batch has frames of several inputs, "
                "or out of order: use read_clips"
            )

    def _convert(self, hold: Hold) -> Iterator[Batch]:
        """A new batch begins wherever the size of the results changes."""
        work, parts, claim = self._decoders.work, hold.parts, Claim(hold)
        frames, place = self._frames[: len(parts)], work.context.place
        settings = [self._settings_of(frame) for frame in frames]
        plans = [
            plan_of(own, strip.image, place)
            for own, (strip, _) in zip(settings, parts, strict=True)
        ]
        for advice in {plan.advice for plan in plans} - self._advice:
            self._advice.add(advice)
            self._decoders.notices.append(Notice(advice))
        keys = [
            (plan.output, self._keeps_inputs_apart and frame.input)
            for plan, frame in zip(plans, frames, strict=True)
        ]
        for _, group in itertools.groupby(range(len(parts)), keys.__getitem__):
            members = list(group)
            span = slice(members[0], members[-1] + 1)
            if needs_tensor(settings[members[0]]):
                self._require_one_clip(frames[span], settings[span])
                batch = run_tensor(work, parts[span], settings[members[0]], None, len(members))
            else:
                batch = run(work, parts[span], plans[span], None, len(members))
            records = [_video.Frame.from_buffer_copy(frame) for frame in frames[span]]
            batch._label(records, [self._path_of(record) for record in records])
            batch.names = [_core.text(record.camera) for record in records if record.camera] or ()
            for record in records:
                record.camera = None  # which lasts only until the next read
            batch._claim, batch._members, batch._settings = claim, members, settings[span]
            yield batch


def read(
    paths: Readable | Iterable[Readable],
    *,
    batch: int | None = None,
    device: object = "cpu",
    threads: int = 0,
    stream: Stream = None,
    ordered: bool = True,
    progress: Progress = False,
    **settings: Unpack[Reading],
) -> Reader:
    """Reads videos or streams from start to end, and returns an iterator of batches. For some
    frames of one file, `open` is handier.

    >>> for batch in yuvfuse.read("clip.mp4", preset="yolo", batch=16):
    ...     print(batch.shape, batch.times[0])
    (16, 3, 640, 640) 0.0
    (4, 3, 640, 640) 1.6

    Args:
        paths: A path, a URL, bytes or a binary file, or any number of those. Of several, one that
            fails is a DamageNotice, and the others go on.
        batch: The most frames in a batch. Default: 1; with `evenly`, all of an input, up to 256.
        device: Where frames are decoded and made, such as "cuda".
        threads: The most cores to use. Default: all.
        stream: The GPU's stream to work on.
        ordered: If False, a file's parts are decoded side by side, and come as they finish.
        progress: True shows a bar. A function gets the frames done, and an estimate of their total,
            which is 0 if there is none.
    """
    gives_clips, report = batch is None and settings.get("evenly") is not None, report_for(progress)
    if gives_clips and settings.get("open_files") is None:
        settings["open_files"] = 1
    frozen = freeze(settings)
    values = Values(
        frozen, _core.SCOPE_CONVERSION | _core.SCOPE_INPUT | _core.SCOPE_FRAMES | _core.SCOPE_RUN
    )
    if batch is None:
        batch = min(int(values.get("evenly") or 1), LONGEST_CLIP)
    batch, inputs = _core.whole("batch", batch, 1, _core.MAX_JOBS), _inputs.listed(paths)
    borrow_map(work := Call(stream), frozen)
    running = running_on(device, threads, settings.get("decoder"), settings.get("gpu_memory"))
    pool = running.pool(work.begin(device, running.threads))
    decoders = Decoders(
        work,
        inputs,
        values,
        pool=pool,
        holds_frames=True,
        keeps_sound=True,
        is_unordered=not ordered,
    )
    reader = Reader(decoders, batch, within(frozen, _core.SCOPE_CONVERSION))
    reader._keeps_inputs_apart = gives_clips and settings["open_files"] == 1
    reader._tally = Tally(report, len(inputs), decoders.length_of) if report else None
    if len(inputs) == 1:
        try:
            decoders.info()
        except BaseException:
            decoders.close()  # now, since a traceback can keep the reader for long
            raise
    return reader
