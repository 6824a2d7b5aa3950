"""The C library's maps, and the transforms that lead through them."""

import ctypes
import functools
import weakref
from typing import Any

import numpy as np

from . import _core
from ._arrays import NUMBERS, Array, Call, as_numbers, compacted, maker_of, on_host
from ._core import call, library
from ._devices import gpu_at, memory_at

_FLOATS, _PAIRS, _FIXED = range(3)

_by_address: "weakref.WeakValueDictionary[int, Map]" = weakref.WeakValueDictionary()


class Map:
    """A yf_map, with all that it needs to stay valid. `recipe` makes it anew, for pickling."""

    def __init__(self, address: int, owner: object, recipe: tuple[Any, ...]) -> None:
        self.address, self._owner, self._recipe = address, owner, recipe
        self.on_gpu: tuple[Array, ...] = ()  # its arrays, if they are there
        self.gpu: str | None = None
        self.described = library.yf_map_describe(address).contents
        _by_address[address] = self

    def __reduce__(self) -> tuple[Any, ...]:
        return self._recipe

    def on_host(self) -> "Map":
        """The map itself, or a copy of what its arrays on a GPU hold now."""
        if not self.gpu:
            return self
        function, (first, second, *rest) = self._recipe
        copy: Map = function(on_host(first), None if second is None else on_host(second), *rest)
        return copy

    def entries(self) -> tuple[Any, Any]:
        """Copies of x and y."""
        held = self.on_host()
        arrays = held.described
        step, shape = 8 if arrays.type == _PAIRS else 4, (arrays.height, arrays.width)

        def copy(plane: Any, offset: int) -> Any:
            first = np.ctypeslib.as_array((ctypes.c_float * 1).from_address(plane.data + offset))
            return np.lib.stride_tricks.as_strided(first, shape, (plane.pitch, step)).copy()

        x, y = arrays.planes
        return copy(x, 0), copy(x, 4) if arrays.type == _PAIRS else copy(y, 0)


@functools.lru_cache(4)
def map_of_lens(text: bytes) -> Map:
    settings = call(library.yf_settings_new, _core.SCOPE_CONVERSION, 0)
    try:
        call(library.yf_settings_set, settings, b"remap", text)
    except BaseException:
        library.yf_settings_free(settings)
        raise
    made = Map(library.yf_settings_map(settings), None, (map_of_lens, (text,)))
    weakref.finalize(made, library.yf_settings_free, settings).atexit = False
    return made


def _as_rows(array: Array, dtype: str, copies: bool) -> tuple[Array, Any, Any, object]:
    """Returns an array whose rows have no gaps, its layout and plane, and what holds those."""
    work = Call()
    if maker_of(type(array)) in ("", "buffer") or not gpu_at(work.borrow(array)[1][0]):
        array = np.array(on_host(array), dtype) if copies else np.asarray(on_host(array), dtype)
    elif work.borrow(array)[1][1] != NUMBERS["f32"]:
        array = as_numbers(array, "float32")
    address, layout = work.borrow(array)
    size, shape, strides = layout[1][1] // 8, layout[2], layout[3]
    if len(shape) < 2 or not all(shape):
        raise ValueError(f"a map has the shape {shape}, but needs rows and columns")
    row = int(np.prod(shape[1:])) * size
    packed = (row // shape[1], size)
    has_gaps = any(
        n > 1 and a != b for n, a, b in zip(shape[1:], strides[1:], packed, strict=False)
    )
    if has_gaps or (shape[0] > 1 and abs(strides[0]) < row) or (address | strides[0]) % size:
        return _as_rows(compacted(array), dtype, False)
    return array, layout, _core.Plane(address, strides[0] if shape[0] > 1 else 0), work.held


def map_of_arrays(
    first: Array, second: Array, src_size: tuple[int, int], wraps: bool, copies: bool = False
) -> Map:
    """The two are as cv2.remap takes them, and `second` may be None."""
    if second is not None and not np.prod(np.shape(second)):  # as cv2 gives one that is not used
        second = None
    has_pairs = len(np.shape(first)) == 3
    is_fixed = has_pairs and str(getattr(first, "dtype", "")) == "int16"
    shapes = [tuple(np.shape(each)) for each in (first, second) if each is not None]
    if (
        shapes[0][2:] != ((2,) if has_pairs else ())
        or (not is_fixed and has_pairs == (second is not None))
        or shapes[-1][:2] != shapes[0][:2]
        or (second is not None and len(shapes[1]) != 2)
    ):
        raise ValueError(
            f"remap has the shape {' and '.join(map(str, shapes))}, but must be x and y as two "
            "arrays of (height, width), or as one of (height, width, 2)"
        )
    dtypes = ("int16", "uint16") if is_fixed else ("float32", "float32")
    given = [each for each in (first, second) if each is not None]
    arrays, layouts, planes, held = zip(*map(_as_rows, given, dtypes, [copies] * 2), strict=True)
    if len(gpus := {gpu_at(layout[0]) for layout in layouts}) > 1:
        raise ValueError("the two arrays of remap must be on one device")
    described = _core.MapArrays(
        planes,
        *shapes[0][1::-1],
        _FIXED if is_fixed else _PAIRS if has_pairs else _FLOATS,
        memory_at(layouts[0][0]),
        *src_size,
        wraps,
    )
    recipe = map_of_arrays, (*(*arrays, None)[:2], src_size, wraps)
    made = Map(call(library.yf_map_new, described), held, recipe)
    weakref.finalize(made, library.yf_map_free, made.address).atexit = False
    made.gpu = gpus.pop()
    made.on_gpu = arrays if made.gpu else ()
    return made


class Mapped(bytes):
    """A yf_transform that has a map, and keeps it alive."""

    map: Map

    def __reduce__(self) -> tuple[Any, ...]:
        return through, (bytes(self), self.map.on_host())


def through(transform: bytes, map: Map) -> Mapped:
    own = _core.Transform.from_buffer_copy(transform)
    own.map = map.address
    mapped = Mapped(own)
    mapped.map = map
    return mapped


def kept(transform: Any) -> bytes:
    """The bytes of a yf_transform, whose map must still be alive if it has one."""
    return (
        through(bytes(transform), _by_address[transform.map]) if transform.map else bytes(transform)
    )


def rows_to_source(transform: Mapped, rows: Any) -> Any:
    """Maps a NumPy array of points or of boxes, by the length of its last axis."""
    on_the_host = through(transform, transform.map.on_host())
    own = _core.Transform.from_buffer_copy(on_the_host)
    function, kind = (
        (library.yf_box_to_src, _core.Box)
        if rows.shape[-1] == 4
        else (library.yf_point_to_src, _core.Point)
    )
    mapped = [bytes(function(own, kind(*row))) for row in rows.reshape(-1, rows.shape[-1]).tolist()]
    return np.frombuffer(b"".join(mapped), "f8").reshape(rows.shape).astype(rows.dtype)
