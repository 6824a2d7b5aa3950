"""The result of a conversion."""

import functools
import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _boxes, _native
from ._arrays import NUMBER_NAMES, UNORDERED, Array, Call, Stream, View, handle_of
from ._core import call, library
from ._devices import HOST, Place, gpu_at, open_context
from ._frames import Decoded
from ._holds import Claim
from ._images import with_shape
from ._memory import Block
from ._settings import Frozen

_BY_FRAME = ("paths", "inputs", "indices", "times", "damaged")


class Batch:
    """A tensor, which PyTorch, CuPy, JAX and NumPy take by `from_dlpack` with no copy. Its memory
    lasts for as long as it or any such view does."""

    stream: int
    """The handle of the stream in whose order it is ready."""

    # Only `read` sets these, which have an entry for each frame.
    paths: Sequence[str] = ()
    """With *** for the secrets of a URL."""
    inputs: Sequence[int] = ()
    """Places in the list of paths."""
    indices: Sequence[int] = ()
    times: Sequence[float] = ()
    """In seconds since a video's first frame."""
    damaged: Sequence[bool] = ()
    """Whether a frame, or one that it is predicted from, could not be wholly decoded."""

    _claim: Claim | None = None
    _members: Sequence[int] = ()  # which of the claim's frames are this batch's
    _tags: Frozen = ()  # the settings that describe them

    def __init__(
        self,
        view: View,
        owner: object,
        work: Call,
        frames: int | None,
        transforms: Callable[[], list[bytes]],
    ) -> None:
        self._address, self._layout = view
        self._owner, self._streams, self._count, self._find_transforms = (
            owner,
            work.streams,
            frames,
            transforms,
        )
        self.stream = work.stream

    @property
    def shape(self) -> tuple[int, ...]:
        return self._layout[2]

    @property
    def dtype(self) -> str:
        return NUMBER_NAMES.get(self._layout[1], "u16")

    @property
    def device(self) -> str:
        return gpu_at(self._layout[0]) or "cpu"

    @property
    def frames(self) -> Decoded | None:
        """The decoded frames of a batch from `read`, as a source for `crop` and the like. Until
        they are taken from here, they may have to make room for those of later batches."""
        return Decoded(self._claim.take(), self._members, self._tags) if self._claim else None

    def __repr__(self) -> str:
        return f"<yuvfuse.Batch {self.shape} of {self.dtype} on {self.device}>"

    def __len__(self) -> int:
        return 1 if self._count is None else self._count

    def __getitem__(self, which: int | slice) -> "Batch":
        """Some of its frames, as a view."""
        picked = range(len(self))[which]
        if self._count is None:
            return self
        place, number, shape, strides, _ = self._layout
        part = Batch.__new__(Batch)
        if isinstance(picked, int):
            picked, part._count = range(picked, picked + 1), None
            part._layout = place, number, shape[1:], strides[1:], False
        else:
            part._count = len(picked)
            part._layout = (
                place,
                number,
                (len(picked), *shape[1:]),
                (strides[0] * picked.step, *strides[1:]),
                False,
            )
        part._address = self._address + picked.start * strides[0]
        part._owner, part._streams, part.stream = self._owner, self._streams, self.stream
        part._find_transforms = lambda: [self._transforms[i] for i in picked]
        part._claim, part._tags = self._claim, self._tags
        for name in (*_BY_FRAME, "_members"):
            if values := getattr(self, name):
                setattr(part, name, [values[i] for i in picked])
        return part

    # ---- Positions ----

    @functools.cached_property
    def _transforms(self) -> list[bytes]:
        return self._find_transforms()

    def to_source(self, boxes: Array) -> Array:
        """Maps rows of x0, y0, x1, y1 to the upright source, and cuts them to it. They are one
        array, with the frames first if those differ, or a list with an array for each frame."""
        return _boxes.map_back(_boxes.map_boxes, 4, self._transforms, boxes)

    def points_to_source(self, points: Array) -> Array:
        """The same for rows of x, y, which are not cut."""
        return _boxes.map_back(_boxes.map_points, 2, self._transforms, points)

    # ---- Other libraries ----

    def __dlpack_device__(self) -> Place:
        return self._layout[0]

    def __dlpack__(
        self,
        *,
        stream: Stream = None,
        max_version: tuple[int, int] | None = None,
        dl_device: Place | None = None,
        copy: bool | None = None,
    ) -> object:
        if copy or dl_device not in (None, self._layout[0]):
            if copy is False or tuple(dl_device or self._layout[0]) != HOST:
                raise BufferError(
                    f"the batch is on {self.device}, and can be copied only to the host"
                )
            return self._on_host().__dlpack__(max_version=max_version)
        if self.device != "cpu":
            theirs = stream if stream == UNORDERED else handle_of(stream or 0)
            if theirs not in (self.stream, UNORDERED):
                call(library.yf_follow, open_context(self.device).handle, theirs, self.stream)
            if isinstance(self._owner, Block):
                self._owner.lend(theirs)
        is_versioned = max_version is not None and max_version[0] >= 1
        return _native.make_capsule(self._owner, self._address, self._layout, is_versioned)

    def _bytes(self) -> NDArray[Any]:
        """A packed copy, as words."""
        _, number, shape, strides, _ = self._layout
        ends = [(size - 1) * stride for size, stride in zip(shape, strides, strict=True)]
        before = -sum(min(end, 0) for end in ends)
        span = np.empty(sum(map(abs, ends)) + number[1] // 8 if math.prod(shape) else 0, np.uint8)
        call(
            library.yf_copy,
            open_context(self.device).handle,
            span.ctypes.data,
            self._address - before,
            span.size,
            self.stream,
        )
        word = f"u{number[1] // 8}"
        return np.ascontiguousarray(
            np.ndarray(shape, word, span, before, strides) if span.size else np.empty(shape, word)
        )

    def __getstate__(self) -> dict[str, Any]:
        """A pickled batch is on the host."""
        kept = {name: getattr(self, name) for name in (*_BY_FRAME, "_count", "_transforms")}
        return kept | {
            "_owner": self._bytes(),
            "_layout": with_shape(HOST, self._layout[1], self.shape),
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _address=state["_owner"].ctypes.data, stream=0, _streams=[])

    def _on_host(self) -> "Batch":
        copy = Batch.__new__(Batch)
        copy.__setstate__(self.__getstate__())
        return copy

    def numpy(self) -> NDArray[Any]:
        """Waits and copies if it is on a GPU, and is otherwise a view."""
        return np.asarray(self if self.device == "cpu" else self._on_host())

    @property
    def __array_interface__(self) -> dict[str, Any]:
        if self.device != "cpu":
            raise TypeError(f"the batch is on {self.device}: call its numpy() for a copy")
        if self.dtype == "bf16":
            raise TypeError("NumPy has no bf16")
        _, (kind, bits), shape, strides, _ = self._layout
        return {
            "version": 3,
            "shape": shape,
            "strides": strides,
            "typestr": f"<{'iuf'[kind]}{bits // 8}",
            "data": (self._address, False),
        }
