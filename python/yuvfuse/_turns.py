"""What readers and writers share: one thread at a time in the library, and notices that wait."""

import os
import threading
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

from ._notices import Notice, tell


class TakesTurns:
    """The owner of a handle that only one thread may use at a time, in only this process."""

    def __init__(self, noun: str, opener: str) -> None:
        """Both are for messages: what users call it, and the function that gives them one."""
        self.noun, self.opener, self.process = noun, opener, os.getpid()
        self.lock, self.is_busy = threading.RLock(), False
        self.notices = deque[Notice]()  # which the library has given, and the user has yet to get

    @property
    def is_inherited(self) -> bool:
        """Whether this is the child of a fork, in which the library's threads are gone."""
        return self.process != os.getpid()

    def refuse_a_fork(self) -> None:
        if self.is_inherited:
            raise RuntimeError(
                f"{self.noun} cannot go to a forked process: call {self.opener} there"
            )

    @contextmanager
    def turn(self) -> Iterator[None]:
        """Gives the handle to this thread alone. A signal's handler can come here within a turn."""
        self.refuse_a_fork()
        with self.lock:
            if self.is_busy:
                raise RuntimeError(f"{self.noun} cannot be used from within its own call")
            try:
                self.is_busy = True
                yield
            finally:
                self.is_busy = False
                self.after_turn()

    def after_turn(self) -> None:
        raise NotImplementedError

    def tell(self) -> None:
        """If a filter makes one notice an exception, the others wait for the next call."""
        with self.lock:
            while self.notices:
                tell(self.notices.popleft())
