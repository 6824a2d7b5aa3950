"""How long decoded frames live."""

import os
import threading
import weakref
from collections import OrderedDict
from typing import Any

from . import _video
from ._arrays import Call
from ._core import library
from ._images import Part
from ._system import after_fork

BUDGET = 256 << 20  # bytes of frames that are kept in case a batch is asked for them


class Hold:
    """A yf_hold: the frames of one read, which are valid for as long as this lives."""

    def __init__(self, handle: int, work: Call, parts: list[Part], size: int) -> None:
        self.handle, self.work, self.parts, self.size = handle, work, parts, size
        self.release, self.process = _video.load().yf_hold_release, os.getpid()
        self.is_latest = True  # until its reader reads on, or closes
        self.is_used_late = False

    def note_use(self) -> None:
        """Work that reads the frames has just been queued, and the read's stream follows it. The
        reader waits only for what was queued before it went on."""
        if not self.is_latest:
            self.is_used_late = True

    # The defaults are there because globals may be gone at exit.
    def __del__(self, core: Any = library, getpid: Any = os.getpid) -> None:
        if self.process == getpid():
            with self.work.context.beside_capture():
                if self.is_used_late:
                    core.yf_wait(self.work.context.handle, self.work.stream, None)
                self.release(self.handle)


class Reserve:
    """The holds of all batches that are alive, as far as the budget goes. The newest is free."""

    def __init__(self) -> None:
        self.holds, self.size = OrderedDict[object, Hold](), 0
        self.make_lock()
        after_fork(self.make_lock)

    def make_lock(self) -> None:
        self.lock = threading.RLock()  # the garbage collector may call `drop` from within `keep`

    # Releasing a hold can wait for a GPU, so these two keep it until they have left the lock.

    def keep(self, key: object, hold: Hold) -> None:
        oldest = []
        with self.lock:
            while self.size > BUDGET and self.holds:
                oldest.append(self.holds.popitem(last=False)[1])
                self.size -= oldest[-1].size
            self.holds[key] = hold
            self.size += hold.size

    def drop(self, key: object) -> None:
        with self.lock:
            if hold := self.holds.pop(key, None):
                self.size -= hold.size


class Claim:
    """What the batches of one read know of its frames. It keeps them in the reserve."""

    reserve = Reserve()

    def __init__(self, hold: Hold) -> None:
        self._hold = weakref.ref(hold)
        self.reserve.keep(self._hold, hold)

    def take(self) -> Hold:
        if hold := self._hold():
            return hold
        raise ValueError(
            f"this batch's frames are gone, since those of later batches take over {BUDGET >> 20} "
            "MiB: to keep them, keep `batch.frames` as soon as the batch is read"
        )

    def __del__(self) -> None:
        self.reserve.drop(self._hold)
