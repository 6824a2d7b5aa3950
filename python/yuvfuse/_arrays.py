"""Borrowing other libraries' arrays, in the order of their streams."""

import functools
import sys
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from . import _native
from ._core import call, fail, library
from ._devices import HOST, Context, Place, gpu_at, open_context
from ._quoting import brief

Array = Any
Stream = Any
"""A handle, or a stream of PyTorch or CuPy."""

# DLPack's code for a kind of number, and its bits.
Number = tuple[int, int]
NUMBERS = {
    "u8": (1, 8),
    "i8": (0, 8),
    "f16": (2, 16),
    "bf16": (4, 16),
    "f32": (2, 32),
    "u16": (1, 16),
    "u32": (1, 32),
    "i32": (0, 32),
}
NUMBER_NAMES = {number: name for name, number in NUMBERS.items()}

# Where an array is, its numbers, its shape, its strides in bytes, and whether it is read-only.
Layout = tuple[Place, Number, tuple[int, ...], tuple[int, ...], bool]
View = tuple[int, Layout]

LEGACY_STREAM, UNORDERED = 1, -1  # DLPack's names for stream 0, and for no stream


def handle_of(stream: Stream) -> int:
    if type(stream) is not int:
        stream = getattr(stream, "cuda_stream", getattr(stream, "ptr", stream))
    if not isinstance(stream, int) or stream < 0:
        raise TypeError(
            f"stream is {brief(stream)}, but must be a handle, or PyTorch's or CuPy's stream"
        )
    return 0 if stream == LEGACY_STREAM else stream


@functools.cache
def maker_of_class(kind: Any) -> str:
    makers = {
        "numpy": "buffer",
        "torch": "torch",
        "cupy": "cupy",
        "jax": "jax",
        "jaxlib": "jax",
        "av": "av",
        "yuvfuse": "yuvfuse",
    }
    if issubclass(kind, bytes | bytearray | memoryview):
        return "buffer"
    roots = (base.__module__.partition(".")[0] for base in kind.__mro__)
    return next((makers[root] for root in roots if root in makers), "")


def maker_of(thing: object) -> str:
    """The library that it comes from, or "" for one that we know nothing about."""
    kind: Any = type(thing)
    return maker_of_class(kind)


def is_read_only(array: Array, view: View) -> bool:
    """JAX's arrays are immutable, but DLPack does not say so of them."""
    return view[1][4] or maker_of(array) == "jax"


def as_list(things: Any) -> Sequence[Any]:
    """For an argument that may be one thing or several."""
    return things if isinstance(things, list | tuple) else [things]


def namespace_of(array: Array) -> Any:
    """The module whose functions keep an array where it is."""
    name = {"torch": "torch", "cupy": "cupy", "jax": "jax.numpy"}.get(maker_of(array))
    return sys.modules[name] if name else np


def as_numbers(values: Array, dtype: str) -> Array:
    xp = namespace_of(values)
    if isinstance(values, str | bytes):  # which NumPy would quote whole
        raise TypeError(f"expected numbers, not {brief(values)}")
    return (
        values.to(getattr(xp, dtype)) if xp.__name__ == "torch" else xp.asarray(values, dtype=dtype)
    )


def on_host(array: Array) -> Any:
    for method in ("detach", "cpu", "get"):
        array = getattr(array, method)() if hasattr(array, method) else array
    return np.asarray(array)


def compacted(array: Array) -> Array:
    xp = namespace_of(array)
    return array.contiguous() if xp.__name__ == "torch" else xp.array(array, order="C")


class Call:
    """The arrays of one call. It runs on the stream that was given, or else on the current one of
    the first GPU array's library."""

    __slots__ = (
        "context",
        "gpu",
        "held",
        "is_given",
        "lenders",
        "listeners",
        "must_wait",
        "stream",
        "streams",
    )

    def __init__(self, stream: Stream = None) -> None:
        self.is_given = stream is not None
        self.stream: int = handle_of(stream) if self.is_given else UNORDERED
        self.streams = [stream]  # alive, for the sake of their handles
        self.held: list[object] = []
        self.lenders: dict[int, bool] = {}  # other streams, and whether each must wait for us
        self.listeners: list[Callable[[], None]] = []  # called once the work is queued
        self.gpu: str | None = None
        self.must_wait = False

    def follow(self, gpu: str, stream: Stream, must_be_awaited: bool = False) -> None:
        """Notes memory that is ready in the order of `stream`."""
        if self.gpu not in (None, gpu):
            raise ValueError(f"one array is on {self.gpu}, and another on {gpu}")
        self.gpu, theirs = gpu, handle_of(stream)
        self.streams.append(stream)
        if self.stream == UNORDERED:
            self.stream = theirs
        elif theirs != self.stream:
            self.lenders[theirs] = (
                must_be_awaited or not self.is_given or self.lenders.get(theirs, False)
            )

    def borrow(self, array: Array) -> View:
        maker = maker_of(array)
        if maker == "buffer":
            self.held.append(buffer := memoryview(array))
            return _native.view_buffer(buffer)
        if maker == "torch":
            torch = sys.modules["torch"]
            view = self._open(torch.utils.dlpack.to_dlpack(array))
            if gpu := gpu_at(view[1][0]):
                # As Triton does it: torch.cuda.current_stream takes several microseconds.
                self.follow(gpu, torch._C._cuda_getCurrentRawStream(view[1][0][1]))
            return view
        if not hasattr(array, "__dlpack__"):
            if hasattr(array, "__array_interface__"):
                return self.borrow(np.asarray(array))
            raise TypeError(f"expected an array, not {type(array).__name__}")
        place = tuple(array.__dlpack_device__())
        gpu = gpu_at(place)
        if not gpu:
            return self._open_on(None, array.__dlpack__())
        if maker == "cupy":
            self.follow(gpu, sys.modules["cupy"].cuda.get_current_stream(place[1]))
            return self._open_on(gpu, array.__dlpack__(stream=UNORDERED))
        self.follow(
            gpu,
            array.stream
            if maker == "yuvfuse" and self.stream == UNORDERED
            else max(self.stream, 0),
        )
        # Nothing else keeps an unknown library from reusing the memory while we read it.
        self.must_wait |= maker != "yuvfuse" and not self.is_given
        stream = self.stream or (LEGACY_STREAM if gpu.startswith("cuda") else 0)
        return self._open_on(gpu, array.__dlpack__(stream=stream))

    def borrow_out(self, array: Array) -> View | None:
        """Must be called before any other array is borrowed, so that the call runs on the stream
        of its result."""
        view = None if array is None else self.borrow(array)
        if view and is_read_only(array, view):
            raise ValueError("out is read-only")
        return view

    def _open(self, capsule: object) -> View:
        self.held.append(capsule)
        return _native.view_capsule(capsule)

    def _open_on(self, gpu: str | None, capsule: object) -> View:
        """Opens a capsule whose array has claimed to be on `gpu`, or with None on the host."""
        view = self._open(capsule)
        if (found := gpu_at(view[1][0])) != gpu:
            raise ValueError(
                f"an array says that it is on {gpu or 'the host'}, but its DLPack capsule is on "
                f"{found or 'the host'}"
            )
        return view

    def begin(self, device: object, threads: int) -> Context:
        """Opens the device, and makes our stream wait for those of the arrays. Call it once all
        arrays are borrowed, and before any work is queued."""
        self.context = open_context(self.gpu or "cpu" if device is None else str(device), threads)
        if self.gpu and self.context.name != self.gpu:
            raise ValueError(f"an array is on {self.gpu}, but device is {brief(device)}")
        if self.stream == UNORDERED or self.context.place == HOST:
            self.stream = 0
        for lender in self.lenders:
            call(library.yf_follow, self.context.handle, self.stream, lender)
        return self.context

    def convert(self, tasks: list[Any], jobs: int) -> None:
        """Queues tasks of _native, which come to so many jobs."""
        if failure := _native.convert(self.context.handle, tasks, jobs, self.stream):
            fail(*failure)

    def end(self) -> None:
        """Once the work is queued, keeps the arrays' owners from reusing them before it is done."""
        for lender, must_wait in self.lenders.items():
            if must_wait:
                call(library.yf_follow, self.context.handle, lender, self.stream)
        for listener in self.listeners:
            listener()
        if self.must_wait:
            call(library.yf_wait, self.context.handle, self.stream)
