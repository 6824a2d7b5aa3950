"""Named cameras, read as one stream of batches."""

import collections
import ctypes
import functools
import math
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from ctypes import POINTER, c_char_p, c_double, c_int32, c_int64, c_void_p
from dataclasses import dataclass
from typing import Any, Literal, Unpack

from . import _core, _video
from ._arrays import Call, Stream
from ._batch import Batch
from ._core import Error, call, declare, ints, struct
from ._decoders import Decoders
from ._inputs import Input, Readable
from ._keywords import Reading, Settings
from ._pools import running_on
from ._quoting import brief
from ._reader import Reader
from ._remap import borrow_map
from ._settings import Frozen, Values, c_string, freeze, within

MAX_CAMERAS = 1024

State = Literal["connecting", "running", "reconnecting", "ended", "failed"]

Status = struct(
    "yf_input_status",
    **ints("state is_hardware"),
    **dict.fromkeys(("returned", "decoded", "damaged"), c_int64),
    error=Error,
    lost=c_int64,
    **ints("may_have_lost_more connection"),
    dropped=c_int64,
    reconnections=c_int64,
    rate=c_double,
    lag=c_double,
    has_only_keys=c_int32,
    reserved=c_int32 * 3,
)

_CONNECTIONS: tuple[State, ...] = ("connecting", "running", "reconnecting")
_ENDED, _FAILED = 1, 2
_OWN_SCOPES = _core.SCOPE_CONVERSION | _core.SCOPE_INPUT | _core.SCOPE_FRAMES


@functools.cache
def load() -> ctypes.CDLL:
    camera, error = (c_void_p, c_char_p), POINTER(Error)
    return declare(
        _video.load(),
        yf_cameras_open=(c_void_p, c_void_p, POINTER(_video.ReaderOptions), error),
        yf_cameras_add=(c_int32, *camera, POINTER(_video.Input), error),
        yf_cameras_remove=(c_int32, *camera, error),
        yf_cameras_status=(Status, *camera),
        yf_cameras_set_key_frames=(c_int32, *camera, c_int32, error),
    )


@dataclass
class Member:
    name: str
    key: bytes
    source: Input
    settings: Frozen
    last_status: Any = None  # once it is removed, or the set is closed


class CameraDecoders(Decoders):
    """A read holds `lock` while it waits, so the calls that manage cameras take `control`."""

    def open(self, values: Values) -> Any:
        self.control, self.members = threading.RLock(), dict[str, tuple[Member, int]]()
        return call(load().yf_cameras_open, self.work.context.handle, self.options)

    @contextmanager
    def managing(self) -> Iterator[Any]:
        """Gives the handle, and keeps it open."""
        self.refuse_a_fork()
        with self.control:
            if self.is_closed:
                raise ValueError("the cameras are closed")
            yield self.handle

    def status(self, member: Member) -> Any:
        with self.control:
            return member.last_status or load().yf_cameras_status(self.handle, member.key)

    def keep_status(self, member: Member) -> None:
        member.last_status = last = self.status(member)
        last.state, last.rate = last.state or _ENDED, 0

    def close(self) -> None:
        if not self.is_inherited:
            with self.control:
                for member, _ in self.members.values():
                    self.keep_status(member)
                self.is_closed = True
            super().close()


class Camera:
    """One of `Cameras`. Its figures stay as they were once it is removed, or the set is closed."""

    def __init__(self, owner: "Cameras", member: Member, number: int) -> None:
        self._cameras, self._member, self._input = owner, member, number

    @property
    def _status(self) -> Any:
        return self._cameras._decoders.status(self._member)

    @property
    def name(self) -> str:
        return self._member.name

    @property
    def path(self) -> str:
        """With *** for the secrets of a URL."""
        return self._member.source.shown

    @property
    def state(self) -> State:
        """It is "connecting" until its first frame, and "reconnecting" while it is down."""
        status = self._status
        if status.state:
            return "failed" if status.state == _FAILED else "ended"
        return _CONNECTIONS[int(status.connection)]

    @property
    def error(self) -> str | None:
        """Why it is reconnecting, or has failed."""
        return _core.text(self._status.error.message) or None

    @property
    def rate(self) -> float:
        """The frames that have lately arrived in a second."""
        return float(self._status.rate)

    @property
    def lag(self) -> float:
        """The seconds from its last frame's arrival to the read that gave it."""
        return float(self._status.lag)

    @property
    def frames(self) -> int:
        """How many have been read."""
        return int(self._status.returned)

    @property
    def dropped(self) -> int:
        """How many were passed over because reads fell behind."""
        return int(self._status.dropped)

    @property
    def damaged(self) -> int:
        """How many were lost on the way, or flagged."""
        return int(self._status.damaged)

    @property
    def reconnections(self) -> int:
        return int(self._status.reconnections)

    @property
    def key_frames(self) -> bool:
        """Set this to have only its key frames decoded, which costs little."""
        return bool(self._status.has_only_keys)

    @key_frames.setter
    def key_frames(self, only: bool) -> None:
        with self._managing() as handle:
            call(load().yf_cameras_set_key_frames, handle, self._member.key, bool(only))

    def update(self, **settings: Unpack[Settings]) -> None:
        """Changes what is made of its frames, such as their `crop`. None takes a setting away."""
        with self._managing():
            changed = freeze(dict(self._member.settings) | settings)
            Values(changed)
            self._member.settings = changed

    @contextmanager
    def _managing(self) -> Iterator[Any]:
        with self._cameras._decoders.managing() as handle:
            if self._member.last_status:
                raise ValueError(f"camera {brief(self.name)} has been removed")
            yield handle

    def __repr__(self) -> str:
        return (
            f"<yuvfuse.Camera {brief(self.name)}: {self.state}, {self.rate:.1f} frames a second, "
            f"lag {self.lag:.3f} s, {self.dropped} dropped, {self.reconnections} reconnections>"
        )


class Cameras(Reader):
    """The batches of `cameras`, and each `Camera` by its name. Any thread may add, remove or look
    at cameras, also while another waits for a batch."""

    _decoders: CameraDecoders

    def __init__(self, decoders: CameraDecoders, batch: int, settings: Frozen) -> None:
        super().__init__(decoders, batch, settings)
        self._adding = threading.RLock()  # since a first frame may come before `add` has returned
        self._by_input: dict[int, Member] = {}

    def add(self, name: str, source: Readable, **settings: Unpack[Reading]) -> Camera:
        """Starts a camera, and returns at once. Its settings go before those of the set."""
        if not isinstance(name, str):
            raise TypeError(f"a camera's name is {brief(name)}, but must be a string")
        own = freeze(dict(self._settings) | settings)
        values = Values(own, _OWN_SCOPES)
        key, conversion = c_string("a camera's name", name), within(own, _core.SCOPE_CONVERSION)
        member = Member(name, key, Input(source), conversion)
        with self._decoders.managing() as handle, self._adding:
            number = call(load().yf_cameras_add, handle, key, member.source.struct(values))
            self._decoders.members[name], self._by_input[number] = (member, number), member
            self._decoders.problems.pop(number, None)
        return Camera(self, member, number)

    def remove(self, name: str) -> None:
        """Disconnects a camera."""
        with self._decoders.managing() as handle:
            member = self[name]._member
            self._decoders.keep_status(member)
            del self._decoders.members[name]
            call(load().yf_cameras_remove, handle, member.key)

    def read(self, timeout: float | None = None) -> Batch | None:
        """The next batch, or None at the end. After `timeout` seconds it raises TimeoutError."""
        try:
            return self._next(math.inf if timeout is None else time.monotonic() + timeout)
        except StopIteration:
            return None

    @property
    def names(self) -> list[str]:
        return list(self._decoders.members)

    @property
    def problems(self) -> dict[str, str]:
        """For each camera that has been lost or damaged, or has dropped frames, the last notice."""
        said, members = self._decoders.problems.copy(), self._decoders.members.copy()
        return {name: said[number] for name, (_, number) in members.items() if number in said}

    def __getitem__(self, name: str) -> Camera:
        if not (found := self._decoders.members.get(name)):
            raise KeyError(f"there is no camera {brief(name)}")
        return Camera(self, *found)

    def __repr__(self) -> str:
        members = self._decoders.members.copy()
        states = collections.Counter(Camera(self, *each).state for each in members.values())
        counts = ", ".join(f"{count} {state}" for state, count in states.items())
        return f"<yuvfuse.Cameras: {'closed' if self._decoders.is_closed else counts or 'none'}>"

    def __contains__(self, name: object) -> bool:
        return name in self._decoders.members

    def _member_of(self, frame: Any) -> Member:
        with self._adding:
            return self._by_input[frame.input]

    def _settings_of(self, frame: Any) -> Frozen:
        return self._member_of(frame).settings

    def _path_of(self, frame: Any) -> str:
        return self._member_of(frame).source.shown


def cameras(
    sources: Mapping[str, Readable | Sequence[Any]] | None = None,
    *,
    batch: int = MAX_CAMERAS,
    device: object = "cpu",
    threads: int = 0,
    stream: Stream = None,
    **settings: Unpack[Reading],
) -> Cameras:
    """Reads live cameras, and gives batches with the newest frame of up to `batch` of them. A
    camera that is lost or down is tried again for ever, and the others go on.

    `sources` maps names to URLs, or to pairs of a URL and that camera's own settings.

    >>> with yuvfuse.cameras({"door": "rtsp://door.local/main"}, preset="yolo") as cameras:
    ...     next(cameras).names
    ['door']
    """
    if not isinstance(sources, Mapping | None):
        raise TypeError(f"expected a dict from names to URLs, not {type(sources).__name__}")
    frozen = freeze(settings)
    values = Values(frozen, _OWN_SCOPES | _core.SCOPE_RUN)
    batch, work = _core.whole("batch", batch, 1, MAX_CAMERAS), Call(stream)
    borrow_map(work, frozen)
    running = running_on(device, threads, settings.get("decoder"), settings.get("gpu_memory"))
    pool = running.pool(work.begin(device, running.threads))
    decoders = CameraDecoders(work, [], values, pool=pool, holds_frames=True, keeps_sound=True)
    opened = Cameras(decoders, batch, within(frozen, _OWN_SCOPES))
    try:
        for name, given in (sources or {}).items():
            pair: Any = given if isinstance(given, tuple | list) else (given, {})
            source, own = pair
            opened.add(name, source, **own)
    except BaseException:
        decoders.close()  # now, since a traceback can keep the set for long
        raise
    return opened
