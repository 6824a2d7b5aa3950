"""From videos to batches."""

import ctypes
import itertools
import os
import weakref
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Self, Unpack

from . import _core, _plans, _settings, _video, _words
from ._arrays import Call, Stream
from ._batch import Batch
from ._convert import run
from ._decoders import Decoders, Name, input_named
from ._frames import Decoded, part_of_image
from ._settings import Frozen, Settings
from ._words import value_of, whole

MOST_INDEX = 2**62


class Reader(Iterator[Batch]):
    """The batches of `read`. It closes at its end, after `with`, or when it is dropped."""

    def __init__(self, decoders: Decoders, paths: list[str], batch: int, settings: Frozen) -> None:
        self._decoders, self._paths, self._settings = decoders, paths, settings
        self._frames, self._ready = (_video.Frame * batch)(), list[Batch]()
        self._close = weakref.finalize(self, decoders.close)

    @property
    def problems(self) -> dict[str, str]:
        """For each input that has turned out to be damaged, or has failed beside others, why."""
        return {self._paths[index]: why for index, why in self._decoders.problems.items()}

    def close(self) -> None:
        """Safe on any thread; a read that is waiting then ends."""
        self._close()
        self._ready.clear()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __next__(self) -> Batch:
        if not self._ready:
            count = self._decoders.read(self._frames)
            with self._decoders.lock:
                self._ready = self._convert(self._frames[:count]) if self._decoders.handle else []
        if not self._ready:
            self.close()
            raise StopIteration
        return self._ready.pop(0)

    def _convert(self, frames: list[Any]) -> list[Batch]:
        """A new batch begins wherever the size of the results changes."""
        work, batches = self._decoders.work, []
        place = work.context.place
        parts = self._decoders.lent = [part_of_image(frame.src) for frame in frames]
        plans = [_plans.plan(self._settings, strip.image, None, place) for strip, _ in parts]
        for _, group in itertools.groupby(range(len(frames)), lambda i: plans[i].output):
            members = list(group)
            span = slice(members[0], members[-1] + 1)
            batch = run(work, parts[span], plans[span], None, len(members))
            batch.paths = [self._paths[frame.input] for frame in frames[span]]
            batch.indices = [frame.index for frame in frames[span]]
            batch.times = [frame.time for frame in frames[span]]
            batch.frames = Decoded(parts, members, work.context.name, work.stream)
            batches.append(batch)
        return batches


def selection(frames: slice | Sequence[int] | None) -> Any:
    if isinstance(frames, slice):
        start, stop, step = (
            whole("frames", v or 0, -MOST_INDEX, MOST_INDEX)
            for v in (frames.start, frames.stop, frames.step)
        )
        if frames.step == 0:
            raise ValueError("frames has a step of 0")
        return _video.Selection(
            start, stop, step, frames.start is not None, frames.stop is not None
        )
    if frames is None:
        return _video.Selection()
    if not isinstance(frames, Iterable):
        raise TypeError(f"frames is {frames!r}, but must be a slice or a list of indices")
    indices = [whole("frames", index, -MOST_INDEX, MOST_INDEX) for index in frames]
    if not indices:
        return selection(slice(0))
    return _video.Selection(
        indices=(ctypes.c_int64 * len(indices))(*indices), index_count=len(indices)
    )


def read(
    paths: Name | Iterable[Name],
    *,
    batch: int = 1,
    device: object = "cpu",
    frames: slice | Sequence[int] | None = None,
    start: float = 0,
    until: float | None = None,
    fps: float | None = None,
    evenly: int | None = None,
    matrix: _words.Matrix = None,
    range: _words.Range = None,
    siting: _words.Siting | None = None,
    rotate: _words.Rotation | None = None,
    decoder: _words.Decoder = "auto",
    threads: int = 0,
    stream: Stream = None,
    ffmpeg_options: dict[str, object] | None = None,
    timeout: float | None = None,
    **settings: Unpack[Settings],
) -> Reader:
    """Decodes a video, or several side by side, and gives batches of up to `batch` frames.

    `frames` picks by index, `start` and `until` narrow that in seconds, and `fps` or `evenly` thins
    the rest. `matrix`, `range`, `siting` and `rotate` replace the file's tags. One input of several
    that fails is a Notice, and the others go on.
    """
    frozen = _settings.freeze(settings)
    _settings.check(frozen)
    batch = whole("batch", batch, 1, _core.MAX_JOBS)
    for name, value in (("until", until), ("fps", fps), ("timeout", timeout)):
        if value is not None and not value > 0:
            raise ValueError(f"{name} is {value}, but must be above 0")
    if not start >= 0:
        raise ValueError(f"start is {start}, but must be 0 or more")
    select = selection(frames)
    setattr(select, "from", start)
    select.until, select.rate = until or 0, fps or 0
    select.evenly = 0 if evenly is None else whole("evenly", evenly, 1, 2**31)
    overrides = _video.Overrides(
        value_of("matrix", matrix, _words.Matrix),
        value_of("range", range, _words.Range),
        value_of("siting", siting or "left", _words.Siting),
        value_of("rotate", rotate or 0, _words.Rotation),
        siting is not None,
        rotate is not None,
    )
    names = [
        os.fsdecode(p) for p in ([paths] if isinstance(paths, str | bytes | os.PathLike) else paths)
    ]
    inputs = [input_named(name, ffmpeg_options, timeout) for name in names]
    for each in inputs:
        each.select, each.overrides = select, overrides
    work = Call(stream)
    work.begin(device, threads)
    decoders = Decoders(work, inputs, value_of("decoder", decoder, _words.Decoder), threads)
    reader = Reader(decoders, names, batch, frozen)
    if len(names) == 1:
        decoders.info()
    return reader
