"""Open devices, and the memory of results."""

import ctypes
import functools
import os
from dataclasses import dataclass

from . import _core
from ._core import call, library

# DLPack's numbers for a kind of device, and then which one.
Place = tuple[int, int]
HOST: Place = (1, 0)
_KINDS = {"cuda": 2, "hip": 10}
_NAMES = {2: "cuda", 10: "hip", 13: "cuda"}  # any other memory is the host's

SPARE_BLOCKS = 4


@dataclass(frozen=True)
class DeviceInfo:
    name: str
    usable: bool
    description: str
    """What it is, or why it cannot be used."""


def devices() -> list[DeviceInfo]:
    """Lists the devices, best first, and each missing back end with the reason."""
    found = (_core.Device * library.yf_list_devices(None, 0))()
    library.yf_list_devices(found, len(found))
    return [
        DeviceInfo(d.name.decode(), bool(d.is_usable), _core.text(d.description)) for d in found
    ]


@functools.cache
def gpu_at(place: Place) -> str | None:
    return f"{_NAMES[place[0]]}:{place[1]}" if place[0] in _NAMES else None


class Context:
    """A yf_context, which stays open until the process ends."""

    def __init__(self, handle: int) -> None:
        self.handle = handle
        self.name: str = library.yf_context_device(handle).contents.name.decode()
        kind, _, ordinal = self.name.partition(":")
        self.place = (_KINDS[kind], int(ordinal)) if kind in _KINDS else HOST
        self.spare: dict[tuple[int, int], int] = {}  # addresses, by size and stream


_contexts: dict[tuple[str, int], Context] = {}
os.register_at_fork(after_in_child=_contexts.clear)


def open_context(name: str, threads: int = 0) -> Context:
    if context := _contexts.get((name, threads)):
        return context
    if not 0 <= threads <= 1024:
        raise ValueError(f"threads is {threads}, but must be from 0 to 1024")
    options = _core.Options(name.encode(), threads=threads)
    opened = Context(call(library.yf_open, options))
    context = opened if opened.place == HOST else _contexts.setdefault((opened.name, 0), opened)
    if context is not opened:
        library.yf_close(opened.handle)
    return _contexts.setdefault((name, threads), context)


class Block:
    """Memory for a result. Once dropped, it serves the next one of its size on its stream, which
    runs after all that used it there. If another stream has used it, it is freed, which waits."""

    __slots__ = ("address", "context", "key", "meets_other_streams")

    def __init__(self, context: Context, size: int, stream: int) -> None:
        self.address = 0
        self.context, self.key, self.meets_other_streams = context, (size, stream), False
        self.address = context.spare.pop(self.key, 0) or call(
            library.yf_alloc, context.handle, max(size, 1)
        )

    def __del__(self, free: ctypes.CDLL = library) -> None:  # globals may be gone at exit
        spare, surplus = self.context.spare, self.address
        if (
            surplus
            and not self.meets_other_streams
            and spare.setdefault(self.key, surplus) == surplus
        ):
            surplus = spare.pop(next(iter(spare.copy())), 0) if len(spare) > SPARE_BLOCKS else 0
        if surplus:
            free.yf_free(self.context.handle, surplus)
