"""Any frames of any videos."""

import functools
import os
from collections.abc import Sequence
from typing import Any, Literal, Self, Unpack

import numpy as np
from numpy.typing import NDArray

from . import _core, _requests, _tensor_clips, _video
from ._arrays import Array, Call, Stream
from ._batch import Batch
from ._inputs import Input, Readable
from ._keywords import Opening, Reading, Settings
from ._opened import Opened, open_all
from ._pools import pool_of
from ._probe import VideoInfo, info_of
from ._requests import Request, fixed_target, index_array
from ._settings import Frozen, Values, freeze, one_of, within

Indices = Sequence[int] | slice | Array
Decoder = Literal["auto", "software", "hardware"]
PastEnd = Literal["raise", "repeat"]
Match = Literal["shown", "nearest"]

_OPENING = _core.SCOPE_INPUT | _core.SCOPE_SOURCE


class Video:
    """What `open` gives. Threads may share it, and it goes to other processes by a fork or as a
    pickle. While idle it holds its index, and no descriptor and no decoder."""

    def __init__(self, source: Any, opening: Frozen, running: tuple[Any, int, Any]) -> None:
        self._source, self._opening, self._running = source, opening, running
        self._tags = dict(within(opening, _core.SCOPE_SOURCE))
        self._index: Opened | None = None
        self._identity: tuple[int, int] | None = None  # its length and its fingerprint
        self._input: Input | None = Input(source)
        self.path = self._input.shown
        """With *** for the secrets of a URL."""

    # ---- Opening and closing ----

    def _adopt(self, opened: Opened) -> Opened:
        identity, given = (opened.length, opened.fingerprint()), opened.input.given
        if self._identity not in (None, identity):
            raise OSError(f"{self.path}: it has been replaced since it was opened")
        if isinstance(given, str) and not os.path.isabs(given) and os.path.lexists(given):
            self._source = os.path.join(os.getcwd(), given)  # for a process in another folder
        self._identity, self._index = identity, opened
        return opened

    def _require_input(self) -> Input:
        if not (input := self._input):
            raise ValueError(f"{self.path} is closed")
        return input

    def _opened(self) -> Opened:
        """One that was pickled is opened when it is first needed."""
        opened = self._index or open_videos([self], False)[0]
        if isinstance(opened, BaseException):
            raise opened
        return opened

    def close(self) -> None:
        """Lets go of its index and its source, once the reads on other threads have ended."""
        self._index = self._input = self._source = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __reduce__(self) -> tuple[Any, ...]:
        memory, source = self._require_input().memory, self._source
        if memory is not None and not isinstance(source, bytes):
            source = memory.tobytes()
        return Video, (source, self._opening, self._running), {"_identity": self._identity}

    # ---- What it is ----

    def __repr__(self) -> str:
        state = f"of {len(self)} frames" if self._input else "(closed)"
        return f"<yuvfuse.Video {self.path} {state}>"

    def __len__(self) -> int:
        return self._identity[0] if self._identity else self._opened().length

    @functools.cached_property
    def times(self) -> NDArray[np.float64]:
        """Of each frame, in seconds. The first is 0, and they only rise."""
        return self._opened().times()

    @functools.cached_property
    def info(self) -> VideoInfo:
        return info_of(self._opened().describe(), Values(self._opening, _OPENING))

    def select(self, indices: Indices = None, **selection: Unpack[Reading]) -> NDArray[np.int64]:
        """The indices that `start`, `until`, `fps`, `evenly` and `key_frames` leave."""
        opened, indices = self._opened(), indices_among(indices, selection)
        among = None if indices is None else index_array(indices, opened.length, True)
        return np.array(opened.select(Values(freeze(selection), _core.SCOPE_FRAMES), among), "i8")

    def find(
        self,
        seconds: float | Sequence[float] | Array,
        *,
        match: Match = "shown",
        tolerance: float | None = None,
        past_end: PastEnd = "raise",
    ) -> NDArray[np.int64]:
        """The index of the frame that is on show at each time, or whose own time is nearest. One
        that is more than `tolerance` seconds from its time is an IndexError."""
        lookup = _video.Lookup(
            one_of("match", match, "shown", "nearest"),
            repeats_last(past_end),
            tolerance or 0,
            tolerance is not None,
        )
        seconds = seconds.tolist() if hasattr(seconds, "tolist") else seconds
        return self._opened().find(np.array(seconds, np.float64), lookup)

    # ---- Reading ----

    def read(
        self,
        indices: int | Indices = None,
        *,
        out: Array = None,
        stream: Stream = None,
        past_end: PastEnd = "raise",
        **settings: Unpack[Reading],
    ) -> Batch:
        """Converts the frames at `indices`, or all, which `evenly` and the like may then thin out.
        They may be in any order, repeat, and be negative. One number gives a frame with no axis."""
        opened, repeats = self._opened(), repeats_last(past_end)
        indices = indices_among(indices, settings)
        is_single = hasattr(indices, "__index__") and not getattr(indices, "ndim", 0)
        if indices is not None:
            indices = index_array([indices] if is_single else indices, opened.length, not repeats)
        work, frozen = Call(stream), freeze(self._tags | given(settings))
        view, (device, threads, decoder) = work.borrow_out(out), self._running
        layout, context = view[1] if view else None, work.begin(device, threads)
        request = Request(self.path, frozen, fixed_target(frozen, layout, context.place))
        request.aim(opened, indices, layout, context.place)
        has_axis = not is_single or len(request.indices) != 1
        pool = pool_of(context, decoder, threads)
        read = _requests.read_frames if request.target else _tensor_clips.read_frames
        return read(work, pool, request, view, has_axis, repeats)

    def at(
        self,
        seconds: float | Sequence[float] | Array,
        *,
        match: Match = "shown",
        tolerance: float | None = None,
        out: Array = None,
        stream: Stream = None,
        past_end: PastEnd = "raise",
        **settings: Unpack[Settings],
    ) -> Batch:
        """`read`, for the frames that `find` gives."""
        indices = self.find(seconds, match=match, tolerance=tolerance, past_end=past_end)
        return self.read(indices.tolist(), out=out, stream=stream, **settings)

    def __getitem__(self, indices: int | Indices) -> Batch:
        return self.read(indices)


def given(settings: Any) -> dict[str, Any]:
    return {name: value for name, value in settings.items() if value is not None}


def repeats_last(past_end: str) -> bool:
    return past_end != "raise" and bool(one_of("past_end", past_end, "raise", "repeat"))


def indices_among(indices: Any, settings: Any) -> Any:
    """Takes `frames` out of the settings, which is another name for the indices."""
    frames = settings.pop("frames", None)
    if frames is not None and indices is not None:
        raise TypeError("indices and frames cannot be used together")
    return frames if indices is None else indices


def open_videos(videos: list[Video], describes: bool) -> list[Opened | BaseException]:
    inputs = [video._require_input() for video in videos]
    results = open_all(inputs, [Values(video._opening, _OPENING) for video in videos], describes)
    for i, (video, result) in enumerate(zip(videos, results, strict=True)):
        try:
            results[i] = video._adopt(result) if isinstance(result, Opened) else result
        except OSError as error:
            results[i] = error
    return results


def running_on(device: object, threads: int | None, decoder: str | None) -> tuple[Any, int, Any]:
    """The device is opened by the first read, so that a parent that only forks leaves it alone."""
    device = None if device is None else str(device)
    threads = _core.whole("threads", threads or 0, 0, 1024)
    if decoder:
        Values(freeze({"decoder": decoder}), _core.SCOPE_RUN)
    return device, threads, decoder


def open(
    source: Readable,
    device: object = None,
    threads: int | None = None,
    *,
    decoder: Decoder | None = None,
    **settings: Unpack[Opening],
) -> Video:
    """Opens a path, a URL, bytes, which are not copied, or a seekable binary file.

    Its frames are made on `device`, or else where a read's `out` is, or else on the CPU. A read
    decodes on at most `threads` cores, which by default are all.
    """
    video = Video(source, freeze(settings), running_on(device, threads, decoder))
    video._opened()
    return video
