"""Any frames of any videos."""

import functools
import os
from collections.abc import Iterator, Sequence
from typing import Any, Literal, Self, Unpack

import numpy as np
from numpy.typing import NDArray

from . import _core, _video
from ._arrays import Array, Call, Stream, as_numbers
from ._batch import Batch
from ._inputs import Input, Readable
from ._keywords import Opening, Selecting, Selection, Settings
from ._opened import Opened, open_all
from ._pools import Running, running_on
from ._probe import VideoInfo, info_of
from ._progress import Progress
from ._quoting import shortened
from ._remap import borrow_map
from ._requests import Decoding, Request, agreed, index_array
from ._settings import Frozen, Values, freeze, given, one_of, within
from ._targets import fixed_target

Indices = Sequence[int] | slice | Array
Decoder = Literal["auto", "software", "hardware"]
PastEnd = Literal["raise", "repeat"]
Match = Literal["shown", "nearest"]

_OPENING = _core.SCOPE_INPUT | _core.SCOPE_SOURCE


class Video:
    """What `open` gives: any frames of one video, by their indices or their times.

    >>> video = yuvfuse.open("clip.mp4")
    >>> len(video), video.info.width, video[-1].times
    (20, 160, [1.9])

    Threads may share it, and it goes to other processes by a fork or as a pickle. While idle it
    holds its index, and no descriptor and no decoder.
    """

    def __init__(self, source: Any, opening: Frozen, running: Running) -> None:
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
        """Its index, which a video that came from a pickle makes only now."""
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
        return f"<yuvfuse.Video {shortened(self.path)} {state}>"

    def __len__(self) -> int:
        return self._identity[0] if self._identity else self._opened().length

    @functools.cached_property
    def times(self) -> NDArray[np.float64]:
        """Of each frame, in seconds. The first is 0, and they only rise."""
        return self._opened().times()

    @functools.cached_property
    def info(self) -> VideoInfo:
        """Its size, rate, codec and colour, as a VideoInfo."""
        return info_of(self._opened().describe(), Values(self._opening, _OPENING))

    def select(self, indices: Indices = None, **selection: Unpack[Selection]) -> NDArray[np.int64]:
        """The indices that `start`, `until`, `fps`, `evenly` and `key_frames` leave.

        >>> yuvfuse.open("clip.mp4").select(start=0.5, fps=2).tolist()
        [5, 10, 15]
        """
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
        return self._opened().find(as_numbers(seconds, "float64"), lookup)

    # ---- Reading ----

    def read(
        self,
        indices: int | Indices = None,
        *,
        out: Array = None,
        stream: Stream = None,
        past_end: PastEnd = "raise",
        progress: Progress = False,
        **settings: Unpack[Selecting],
    ) -> Batch:
        """Decodes and converts some frames, and returns them as one Batch.

        >>> yuvfuse.open("clip.mp4").read([0, 4, -1], size="64x48", dtype="f16", layout="chw")
        <yuvfuse.Batch (3, 3, 48, 64) of f16 on cpu>

        Args:
            indices: A list, a range, an array or a slice: in any order, with repeats, negative
                from the end. One number gives a frame with no axis for it, and None gives all.
                `evenly` and the like then thin them out.
            out: An array to fill, which also gives the size, the type and the device.
            stream: The GPU's stream to work on. Default: that of `out`, else the default one.
            past_end: "repeat" gives the last frame for one that is missing, and no IndexError.
            progress: True shows a bar. A function gets the frames done, and their total.
        """
        opened, repeats = self._opened(), repeats_last(past_end)
        indices = indices_among(indices, settings)
        is_single = hasattr(indices, "__index__") and not getattr(indices, "ndim", 0)
        if indices is not None:
            indices = index_array([indices] if is_single else indices, opened.length, not repeats)
        work, frozen = Call(stream), freeze(self._tags | given(settings))
        view, running = work.borrow_out(out), self._running
        borrow_map(work, frozen)
        layout, context = view[1] if view else None, work.begin(running.device, running.threads)
        request = Request(self.path, frozen, fixed_target(frozen, layout, context.place))
        request.aim(opened, indices, layout, context.place)
        has_axis = not is_single or len(request.indices) != 1
        decoding = Decoding(work, running.pool(context), repeats, progress=progress)
        return decoding.read_frames(request, view, has_axis)

    def at(
        self,
        seconds: float | Sequence[float] | Array,
        *,
        match: Match = "shown",
        tolerance: float | None = None,
        out: Array = None,
        stream: Stream = None,
        past_end: PastEnd = "raise",
        progress: Progress = False,
        **settings: Unpack[Settings],
    ) -> Batch:
        """Reads the frames that are on show at some times. It is `read`, for what `find` gives.

        >>> yuvfuse.open("clip.mp4").at([0.5, 1.25], preset="imagenet").indices
        [5, 12]
        """
        indices = self.find(seconds, match=match, tolerance=tolerance, past_end=past_end)
        return self.read(indices.tolist(), out=out, stream=stream, progress=progress, **settings)

    def __getitem__(self, indices: int | Indices) -> Batch:
        return self.read(indices)

    def __iter__(self) -> Iterator[Batch]:
        return map(self.read, range(len(self)))


def repeats_last(past_end: str) -> bool:
    return past_end != "raise" and bool(one_of("past_end", past_end, "raise", "repeat"))


def indices_among(indices: Any, settings: Any) -> Any:
    """Takes `frames` out of the settings, which is another name for the indices."""
    frames = settings.pop("frames", None)
    if frames is not None and indices is not None:
        raise TypeError("indices and frames cannot be used together")
    return frames if indices is None else indices


def open_videos(videos: Sequence[Video], describes: bool) -> list[Opened | BaseException]:
    """Gives each video's index, or else its failure. Those that are not open yet are opened side by
    side, and only once however often they are listed."""
    results: dict[Video, Any] = {video: video._index for video in videos}
    if closed := [video for video, index in results.items() if not index]:
        inputs = [video._require_input() for video in closed]
        values = [Values(video._opening, _OPENING) for video in closed]
        for video, result in zip(closed, open_all(inputs, values, describes), strict=True):
            try:
                results[video] = video._adopt(result) if isinstance(result, Opened) else result
            except OSError as error:
                results[video] = error
    return [results[video] for video in videos]


def videos_of(sources: Sequence[Any], settings: Sequence[dict[str, Any]]) -> list[Video]:
    """Sources become videos that are yet to be opened, one for all the clips that can share it."""
    videos, made = [], dict[object, Video]()
    for source, own in zip(sources, settings, strict=True):
        opening = within(freeze(own), _OPENING)
        if not isinstance(source, Video):
            key = source if isinstance(source, str) else id(source), repr(opening)
            if key not in made:
                made[key] = Video(source, opening, Running())
            source = made[key]
        elif late := within(opening, _core.SCOPE_INPUT):
            raise TypeError(f"{late[0][0]} cannot be given for a video that is open")
        videos.append(source)
    return videos


def running_of(videos: Sequence[Video], *own: Any) -> Running:
    """Takes a call's arguments in the order of Running. The videos fill in those that are None."""
    choices = []
    for i, name in enumerate(Running._fields):
        theirs = [video._running[i] for video in videos if video._running[i]]
        complaint = f"one video's {name} is {{!r}} and another's {{!r}}: give {name}"
        choices.append(agreed(theirs, complaint) if own[i] is None and theirs else own[i])
    return running_on(*choices)


def open(
    source: Readable,
    device: object = None,
    threads: int | None = None,
    *,
    decoder: Decoder | None = None,
    gpu_memory: int | None = None,
    **settings: Unpack[Opening],
) -> Video:
    """Opens a video for reading any of its frames, and returns a Video.

    >>> with yuvfuse.open("clip.mp4") as video:
    ...     video.read(evenly=16, preset="imagenet")
    <yuvfuse.Batch (16, 3, 224, 224) of f32 on cpu>

    Args:
        source: A path, a URL, bytes, which are not copied, or a seekable binary file.
        device: Where its frames are decoded and made, such as "cuda" or "cuda:1". Default: where a
            read's `out` is, or else the CPU.
        threads: The most cores that a read decodes on. Default: all.
        decoder: "software" or "hardware". Default: NVDEC where it can, and else software.
        gpu_memory: The bytes of the GPU's memory that NVDEC's decoders may keep.
    """
    video = Video(source, freeze(settings), running_on(device, threads, decoder, gpu_memory))
    video._opened()
    return video
