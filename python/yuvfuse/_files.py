"""Reading a binary file object at any position, on any thread."""

import copy
import io
import os
import sys
import threading
from typing import Any

from ._system import after_fork, pread

# Objects may share a position that we cannot see, as windows on one archive do, so they take turns
# by the first lock. Those that are known to share nothing are spread over the others.
_locks: list[Any] = []


def _make_locks() -> None:
    _locks[:] = (threading.RLock() for _ in range(252))


_make_locks()
after_fork(_make_locks)


def _is_instance(thing: object, module: str, name: str) -> bool:
    """Without importing the module, since its classes have no instances until then."""
    return isinstance(thing, getattr(sys.modules.get(module), name, ()))


class File:
    """All the bytes of a seekable binary file, wherever its position is."""

    def __init__(self, file: Any) -> None:
        if isinstance(file, io.TextIOBase):
            raise TypeError("the file is open for text, but must be opened with 'rb'")
        if not hasattr(file, "seek") or not getattr(file, "seekable", lambda: True)():
            raise ValueError("the file cannot seek: give its bytes, or the name of a pipe")
        self.failure: BaseException | None = None  # the last that `read_at` has raised
        self._process, self._start = os.getpid(), 0
        size = None
        while _is_instance(file, "tarfile", "ExFileObject") and file.raw.map == [
            (True, 0, file.raw.size, file.raw.offset)
        ]:  # a member with no holes is a span of its archive
            size = file.raw.size if size is None else size
            file, self._start = file.raw.fileobj, self._start + file.raw.offset
        self._file = file
        # A file of the system can be read with no use of its position, which a fork shares.
        raw = file.raw if type(file) in (io.BufferedReader, io.BufferedRandom) else file
        self._is_plain = type(raw) is io.FileIO
        shares_nothing = (
            type(file) is io.BytesIO
            or _is_instance(file, "fsspec.spec", "AbstractBufferedFile")
            or _is_instance(file, "pyarrow.lib", "NativeFile")
        )
        self._lock_number = 1 + id(file) % (len(_locks) - 1) if shares_nothing else 0
        self.size: int = self._measure() if size is None else size

    def _measure(self) -> int:
        with _locks[self._lock_number]:
            position = self._file.tell()
            self._file.seek(0, os.SEEK_END)
            size: int = self._file.tell()
            self._file.seek(position)
        return size

    def _reopen(self) -> None:
        """For the child of a fork, which must not share a position or a socket with its parent."""
        try:
            self._file, self._process = copy.deepcopy(self._file), os.getpid()
        except TypeError as error:
            raise RuntimeError(
                f"a {type(self._file).__name__} cannot go to a forked process: open it there"
            ) from error

    def read_at(self, size: int, position: int) -> Any:
        if self._is_plain and pread:
            return pread(self._file.fileno(), size, self._start + position)
        with _locks[self._lock_number]:
            if self._process != os.getpid():
                self._reopen()
            self._file.seek(self._start + position)
            return self._file.read(size)
