"""What a writer's `like` can be, and the times that it lends to frames that have none."""

import math
import os
from collections import deque
from typing import Any

from . import _access, _video
from ._batch import Batch
from ._cameras import Camera
from ._reader import Reader

Like = Reader | _access.Video | Camera | str | os.PathLike[str] | None

_MOST_WAITING = 1 << 14  # frames that were read, and for which nothing has been written yet


class Origin:
    """Where a writer's frames come from. This base class serves a writer that has no `like`."""

    def attach(self, output: Any) -> None:
        """Names it in a yf_output, and keeps it open until `detach`."""

    def detach(self) -> None:
        pass

    def record_for(self, known: Any) -> Any:
        """A yf_frame for the next frame, whose own may be `known`. None if it is to be left out."""
        return _video.Frame.from_buffer_copy(known) if known else _video.Frame(time=math.nan)


class VideoOrigin(Origin):
    def __init__(self, video: _access.Video) -> None:
        self.opened: Any = video._opened()
        self.times, self.next = video.times, 0

    def attach(self, output: Any) -> None:
        output.video = self.opened._as_parameter_

    def detach(self) -> None:
        self.opened = None

    def record_for(self, known: Any) -> Any:
        if known:
            self.next = int(self.times.searchsorted(known.time, "right"))
        elif self.next < len(self.times):
            time, *later = self.times[self.next : self.next + 2]
            known = _video.Frame(
                index=self.next, time=time, duration=later[0] - time if later else 0
            )
            self.next += 1
        return super().record_for(known)


class ReaderOrigin(Origin):
    def __init__(self, reader: Reader) -> None:
        self.reader = reader
        # The index, input, time, duration and wall time of each frame that may yet be written.
        self.waiting = deque[tuple[Any, ...]](maxlen=_MOST_WAITING)

    def attach(self, output: Any) -> None:
        self.reader._decoders.pin()
        output.reader = self.reader._decoders.handle
        if latest := self.reader._decoders.latest:  # a writer may begin in the middle of a loop
            given = len(latest.parts) - sum(map(len, list(self.reader._ready)))
            self.hear_of(self.reader._frames[:given])
        self.reader._listeners = [*self.reader._listeners, self.hear]

    def detach(self) -> None:
        self.reader._listeners = [each for each in self.reader._listeners if each != self.hear]
        self.reader._decoders.unpin()

    def hear(self, batch: Batch) -> None:
        self.hear_of(batch._records)

    def hear_of(self, records: Any) -> None:
        self.waiting.extend((r.index, r.input, r.time, r.duration, r.wall_time) for r in records)

    def record_for(self, known: Any) -> Any:
        if known:
            while self.waiting and self.waiting[0][1:3] <= (known.input, known.time):
                self.waiting.popleft()
        elif self.waiting:
            index, input, time, duration, wall_time = self.waiting.popleft()
            known = _video.Frame(
                index=index, input=input, time=time, duration=duration, wall_time=wall_time
            )
        return super().record_for(known)


class CameraOrigin(ReaderOrigin):
    """It goes by the camera's name, since its number may go to another once it is removed."""

    def __init__(self, camera: Camera) -> None:
        super().__init__(camera._cameras)
        self.camera = camera

    def attach(self, output: Any) -> None:
        super().attach(output)
        output.input, output.has_input = self.camera._input, True

    def is_own(self, record: Any) -> bool:
        member = self.camera._cameras._by_input.get(record.input)
        return member is not None and member.name == self.camera.name

    def hear_of(self, records: Any) -> None:
        super().hear_of(filter(self.is_own, records))

    def record_for(self, known: Any) -> Any:
        if known and not self.is_own(known):
            return None
        record = super().record_for(known)
        record.input = self.camera._input
        return record


def origin_of(like: Like) -> Origin:
    if like is None:
        return Origin()
    if isinstance(like, Reader):
        return ReaderOrigin(like)
    if isinstance(like, Camera):
        return CameraOrigin(like)
    if isinstance(like, str | os.PathLike):
        like = _access.open(like)
    if isinstance(like, _access.Video):
        return VideoOrigin(like)
    raise TypeError(
        f"like is a {type(like).__name__}, but must be a reader, a video, a path or a camera"
    )
