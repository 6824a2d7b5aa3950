"""Devices, and their contexts."""

import ctypes
import functools
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass

from . import _core
from ._core import call, library
from ._system import CUDA_DRIVER, after_fork

# DLPack's numbers for a kind of device, and then which one.
Place = tuple[int, int]
HOST: Place = (1, 0)
_KINDS = {"cuda": 2, "hip": 10}
_GPUS = {2: "cuda", 10: "hip", 13: "cuda"}  # the last is managed memory
_HOSTS = (1, 3, 11)  # plain memory, and what CUDA or HIP has pinned
_OTHERS = {
    4: "OpenCL",
    7: "Vulkan",
    8: "Metal",
    9: "VPI",
    12: "ExtDev",
    14: "oneAPI",
    15: "WebGPU",
    16: "Hexagon",
    17: "MAIA",
    18: "Trainium",
}


@dataclass(frozen=True)
class DeviceInfo:
    """A device, by the `name` that `device=` takes. `description` says what it is, or why it is
    not `usable`.
    """

    name: str
    usable: bool
    description: str


def devices() -> list[DeviceInfo]:
    """Lists the devices, best first, and each missing back end with the reason.

    >>> "cpu" in [device.name for device in yuvfuse.devices() if device.usable]
    True
    """
    found = (_core.Device * library.yf_list_devices(None, 0))()
    library.yf_list_devices(found, len(found))
    return [
        DeviceInfo(d.name.decode(), bool(d.is_usable), _core.text(d.description)) for d in found
    ]


@functools.cache
def gpu_at(place: Place) -> str | None:
    """None for the host. Memory that is neither the host's nor a GPU's of ours is refused."""
    kind, ordinal = map(int, place)
    if kind not in _HOSTS and kind not in _GPUS:
        raise ValueError(
            f"an array has DLPack's device type {kind} ({_OTHERS.get(kind, 'unknown')}), but only "
            "the memory of the host, CUDA and HIP can be used: copy it to one of those"
        )
    return f"{_GPUS[kind]}:{ordinal}" if kind in _GPUS else None


def memory_at(place: Place) -> int:
    """A yf_memory."""
    return _core.MEMORY_DEVICE if gpu_at(place) else _core.MEMORY_HOST


class RelaxedCapture:
    """While any thread captures a CUDA graph, an allocation, a free or a wait breaks the capture,
    even if it has nothing to do with it. Within this, the thread is exempt from that rule."""

    def __init__(self, exchange: Callable[[object], int]) -> None:
        self.exchange, self.mode = exchange, (ctypes.c_int * 1)(2)  # the driver's "relaxed"

    def __enter__(self) -> None:
        self.exchange(self.mode)

    def __exit__(self, *exception: object) -> None:
        self.exchange(self.mode)


class Context:
    """A yf_context, which stays open until the process ends."""

    def __init__(self, handle: int) -> None:
        self.handle = handle
        self.name: str = library.yf_context_device(handle).contents.name.decode()
        kind, _, ordinal = self.name.partition(":")
        self.place = (_KINDS[kind], int(ordinal)) if kind in _KINDS else HOST
        self.spare: dict[tuple[int, int, int], set[int]] = {}  # see Block
        self.pools: dict[object, int] = {}  # see Running.pool
        self.beside_capture: Callable[[], AbstractContextManager[None]] = nullcontext
        driver = ctypes.CDLL(CUDA_DRIVER) if kind == "cuda" else None
        if exchange := getattr(driver, "cuThreadExchangeStreamCaptureMode", None):
            self.beside_capture = functools.partial(RelaxedCapture, exchange)


_contexts: dict[tuple[str, int], Context] = {}
after_fork(_contexts.clear)


def open_context(name: str, threads: int = 0) -> Context:
    if context := _contexts.get((name, threads)):
        return context
    options = _core.Options(name.encode(), threads=_core.whole("threads", threads, 0, 1024))
    opened = Context(call(library.yf_open, options))
    context = opened if opened.place == HOST else _contexts.setdefault((opened.name, 0), opened)
    if context is not opened:
        library.yf_close(opened.handle)
    return _contexts.setdefault((name, threads), context)
