"""From clips of open videos to one batch."""

import functools
import operator
from typing import Any, NamedTuple, TypeVar

from . import _core
from ._arrays import Call, Layout, View
from ._batch import Batch
from ._clips import Clips
from ._devices import Place
from ._layouts import Arrangement, arrange, needs_tensor
from ._maps import kept
from ._opened import Opened
from ._plans import advise
from ._progress import Progress, Report, reported
from ._quoting import brief
from ._settings import Frozen, Values, within
from ._targets import SCOPES, Target, target_for
from ._wishes import Wish, decode, index_list

Kind = TypeVar("Kind", bound=Batch)


def index_array(indices: Any, length: int | None, cuts_slices: bool) -> Any:
    """A user's indices as an array of ctypes, or None for a slice that needs a `length` that is not
    known. Without `cuts_slices`, a slice may reach past the end of the video."""
    if isinstance(indices, slice):
        start, stop, step = indices.start or 0, indices.stop, indices.step
        if not cuts_slices and stop is not None and min(start, stop, step or 0) >= 0:
            length = max(start, stop)
        if length is None:
            return None
        indices = range(length)[indices]
    indices = indices.tolist() if hasattr(indices, "tolist") else indices
    if not hasattr(indices, "__len__") or isinstance(indices, str | bytes):
        raise TypeError(f"indices is {brief(indices)}, but must be a list, a range or a slice")
    if len(indices) > _core.MAX_JOBS:
        raise ValueError(
            f"there are {len(indices)} frames, but a call takes {_core.MAX_JOBS} at most"
        )
    try:
        numbers = [*map(operator.index, indices)]
    except TypeError:
        raise TypeError(f"indices is {brief(indices)}, but must be whole numbers") from None
    if numbers and type(next(iter(indices))) is bool:
        raise TypeError("indices must be whole numbers, and not a mask")
    if numbers and (farthest := max(max(numbers), -min(numbers))) >> 63:
        raise IndexError(f"no video has {brief(farthest)} frames")
    return index_list(*numbers)


class Request:
    """One clip on its way to being read."""

    __slots__ = ("failure", "frozen", "indices", "opened", "path", "target")

    def __init__(self, path: str, frozen: Frozen, target: Target | None) -> None:
        self.path, self.frozen = path, frozen
        self.target: Target | Arrangement | None = target
        self.opened: Opened | None = None
        self.indices: Any = None
        self.failure: BaseException | None = None

    def aim(self, opened: Opened, indices: Any, out: Layout | None, place: Place) -> None:
        """Settles what depends on the video: the target, unless the settings fix it, and the frames
        that a selection leaves. `indices` is None for all of them."""
        self.opened = opened
        source = b"" if self.target else bytes(opened.describe().image)
        if not self.target and not needs_tensor(self.frozen):
            self.target = target_for(self.frozen, out, place, source)
        if indices is None or within(self.frozen, _core.SCOPE_FRAMES):
            values = self.target and self.target.values
            indices = opened.select(values or Values(self.frozen, SCOPES), indices)
        self.indices = indices
        if not self.target:  # a tensor's shape depends on the number of its frames
            self.target = arrange(self.frozen, source, len(indices), place)

    def wishes(self, address: int) -> list[tuple[range, Wish]]:
        """Each comes with the places of its frames in the clip."""
        assert self.target
        opened, wishes = None if self.failure else self.opened, []
        for served, job, stride in self.target.parts_for(len(self.indices)):
            is_whole = len(served) == len(self.indices)
            indices = self.indices if is_whole else index_list(*(self.indices[i] for i in served))
            wishes.append((served, Wish(opened, indices, job, self.target.values, address, stride)))
        return wishes


def agreed(values: list[Any], complaint: str) -> Any:
    for value in values:
        if value != values[0]:
            raise ValueError(complaint.format(values[0], value))
    return values[0]


class Decoding(NamedTuple):
    """How the requests of one call are carried out."""

    work: Call
    pool: int
    repeats_last: bool
    goes_on: bool = False  # a request that fails gets zeros and its `failure`, and is not raised
    progress: Progress = False

    def read_frames(self, request: Request, out: View | None, has_axis: bool) -> Batch:
        batch = self._read(Batch, [request], out, len(request.indices) if has_axis else None)
        batch._label(batch._records, [request.path] * len(request.indices))
        return batch

    def read_side_by_side(self, requests: list[Request], out: View | None) -> Clips:
        """The shape comes from the requests that know it, and those that have failed take that."""
        targets = [request.target for request in requests if request.target]
        counts = [len(request.indices) for request in requests if request.indices is not None]
        if not targets or not counts:
            raise next(request.failure for request in requests if request.failure)
        count = agreed(counts, "one clip has {} frames and another {}, but all must have as many")
        agreed(
            [target.form for target in targets],
            "the clips give results of different sizes or types: give a width and a height",
        )
        for request in requests:
            if request.failure:
                request.target, request.indices = targets[0], index_list(*range(count))
        clips = self._read(Clips, requests, out, count)
        clips._label(clips._records, [request.path for request in requests])
        clips.errors = {i: each.failure for i, each in enumerate(requests) if each.failure}
        return clips

    def _read(
        self, kind: type[Kind], requests: list[Request], out: View | None, frames: int | None
    ) -> Kind:
        targets: list[Any] = [request.target for request in requests]
        count, clips = len(requests[0].indices), len(requests) if kind is Clips else None
        room = targets[0].room(self.work, out, clips, frames)
        advise(targets)
        address, (_, _, _, strides, _) = room.view
        starts = [address + i * strides[0] for i in range(len(requests))]
        fill = functools.partial(self._fill, requests, starts, count)
        records = reported(fill, self.progress, len(requests) * count)
        self.work.end()
        batch = kind(  # whose functions must not refer to the requests, which keep videos open
            room.view,
            room.owner,
            self.work,
            clips or room.frames,
            lambda: [kept(record.transform) for record in records],
            lambda: [targets[i // count].job_of(i % count, each) for i, each in enumerate(records)],
            targets[0].grid,
        )
        batch._records = records
        if isinstance(batch, Clips):
            batch._has_frame_axis = room.frames is not None
        return batch

    def _fill(
        self, requests: list[Request], starts: list[int], count: int, report: Report | None
    ) -> list[Any]:
        """Writes the clips at `starts`, and returns their yf_frame, clip after clip."""
        wishes = [
            (number, served, wish)
            for number, (request, start) in enumerate(zip(requests, starts, strict=True))
            for served, wish in request.wishes(start)
        ]
        only = [wish for _, _, wish in wishes]
        results = decode(self.work, self.pool, only, self.repeats_last, self.goes_on, report)
        for (number, _, _), (_, failure) in zip(wishes, results, strict=True):
            requests[number].failure = requests[number].failure or failure
        records: list[Any] = [None] * (len(requests) * count)
        # A frame may be in several parts of a tensor, and the first of those has its picture.
        for (number, served, wish), (own, failure) in zip(wishes[::-1], results[::-1], strict=True):
            if requests[number].failure and not failure:  # another part of this clip has failed
                [(own, _)] = decode(self.work, self.pool, [wish._replace(opened=None)], False, True)
            for place, record in zip(served, own, strict=True):
                record.input, records[number * count + place] = number, record
        return records
