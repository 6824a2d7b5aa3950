"""Mapping a model's boxes and points back to the frames, in the arrays' own library, so that those
on a GPU stay there."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from . import _core
from ._arrays import Array, as_numbers, namespace_of, on_host
from ._maps import Mapped, rows_to_source

Mapper = Callable[[Any, Any, Array], list[Array]]


def place(transform: Any, x: Array, y: Array) -> tuple[Array, Array]:
    a, b, c, d, e, f, g, h, i = transform.to_src
    if not (b or d or g or h):
        return x * (a / i) + c / i, y * (e / i) + f / i
    w = x * g + y * h + i
    return (x * a + y * b + c) / w, (x * d + y * e + f) / w


def map_points(xp: Any, transform: Any, points: Array) -> list[Array]:
    return list(place(transform, points[..., 0], points[..., 1]))


def map_boxes(xp: Any, transform: Any, boxes: Array) -> list[Array]:
    """As yf_box_to_src. Two corners are enough unless there is a warp."""
    corners = [(0, 1), (2, 3)] if transform.crop.is_set else [(0, 1), (2, 3), (0, 3), (2, 1)]
    xs, ys = zip(*(place(transform, boxes[..., x], boxes[..., y]) for x, y in corners), strict=True)
    return [
        xp.clip(functools.reduce(extreme, values), 0, side)
        for extreme in (xp.minimum, xp.maximum)
        for values, side in ((xs, transform.src_width), (ys, transform.src_height))
    ]


def map_rows(mapper: Mapper, columns: int, transform: bytes, rows: Array) -> Array:
    """Further columns, such as a score, stay as they are."""
    xp = namespace_of(rows)
    if "float64" not in str(getattr(rows, "dtype", "float64")):
        rows = as_numbers(rows, "float32")
    elif not hasattr(rows, "dtype"):
        rows = as_numbers(rows or np.empty((0, columns)), "float64")
    if not rows.ndim or rows.shape[-1] < columns:
        raise ValueError(f"the shape is {tuple(rows.shape)}, but a row needs {columns} values")
    if isinstance(transform, Mapped):  # which only the C library can follow, on the host
        found = rows_to_source(transform, on_host(rows[..., :columns]))
        mapped = rows.new_tensor(found) if xp.__name__ == "torch" else xp.asarray(found)
    else:
        mapped = xp.stack(mapper(xp, _core.Transform.from_buffer_copy(transform), rows), -1)
    return (
        mapped if rows.shape[-1] == columns else xp.concatenate([mapped, rows[..., columns:]], -1)
    )


def is_by_frame(values: Array, axes: int = 1) -> bool:
    """Whether it is a list with the items of each frame, where an item has `axes` axes."""
    return isinstance(values, list | tuple) and any(
        (each.ndim if hasattr(each, "ndim") else np.ndim(each)) > axes for each in values
    )


def map_back(mapper: Mapper, columns: int, transforms: Sequence[bytes], values: Array) -> Array:
    if not is_by_frame(values) and len(set(transforms)) == 1:
        return map_rows(mapper, columns, transforms[0], values)
    if len(values) != len(transforms):
        raise ValueError(
            f"there are {len(transforms)} frames, but values for {len(values)}: give them by frame"
        )
    mapped = [map_rows(mapper, columns, *pair) for pair in zip(transforms, values, strict=True)]
    return (
        mapped if is_by_frame(values) else namespace_of(values).stack(mapped) if mapped else values
    )


def has_maps(transforms: Sequence[bytes]) -> bool:
    return any(isinstance(transform, Mapped) for transform in transforms)


def table_to_source(transforms: Sequence[bytes], boxes: Array, frame: Array) -> Array:
    """Maps a table of boxes on the host, for kernels, which cannot follow a map. Without the
    `frame` of each, the frames have equal shares."""
    rows = on_host(boxes)[:, :4].astype("float32")
    frames = (
        np.arange(len(rows)) * len(transforms) // max(len(rows), 1)
        if frame is None
        else on_host(frame)
    )
    if frames.shape != (len(rows),):
        raise ValueError(f"frame has the shape {frames.shape}, but needs {len(rows)} values")
    for index, transform in enumerate(transforms):
        rows[frames == index] = map_rows(map_boxes, 4, transform, rows[frames == index])
    xp = namespace_of(boxes)
    return boxes.new_tensor(rows) if xp.__name__ == "torch" else xp.asarray(rows)
