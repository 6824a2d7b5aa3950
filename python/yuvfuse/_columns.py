"""A detector's boxes and other values as yf_column, which the library reads where they lie."""

from typing import Any

from . import _boxes, _core
from ._arrays import Array, Call, as_numbers, compacted, namespace_of
from ._devices import gpu_at
from ._images import ScatteredError, axes_of, require_together


def flatten(values: Array, frame: Array, axes: int) -> tuple[Array, Array]:
    """Turns values by frame into a table, and the frame of each row. An item has `axes` axes."""
    if frame is not None or not (
        _boxes.is_by_frame(values, axes) or getattr(values, "ndim", 0) == axes + 2
    ):
        return as_numbers(values, "float32"), None if frame is None else as_numbers(frame, "int32")
    values = [as_numbers(rows, "float32") for rows in values]
    item = max((rows.shape for rows in values), key=len)[1:]
    values = [rows if len(rows) else rows.reshape(0, *item) for rows in values]
    xp = namespace_of(values[0])
    first = (slice(None), *[0] * axes)
    indices = [xp.full_like(rows[first], i, dtype=xp.int32) for i, rows in enumerate(values)]
    return xp.concatenate(values), xp.concatenate(indices)


def column(work: Call, name: str, array: Array, rows: int, gpu: str | None) -> Any:
    """Borrows an array of 32-bit values. It is copied only if a row's values are not adjacent."""
    address, layout = work.borrow(array)
    if gpu_at(layout[0]) != gpu or (layout[2] or (1,))[0] != rows:
        raise ValueError(f"{name} must have {rows} rows, and be on {gpu or 'the host'}")
    first, *rest = axes_of(layout) or axes_of((*layout[:2], (1,), (4,), False))
    try:
        if first.stride < require_together(rest, 4) and rows > 1:
            raise ScatteredError
    except ScatteredError:
        return column(work, name, compacted(array), rows, gpu)
    return _core.Column(address, first.stride if rows > 1 else 0)
