"""A batch of clips."""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _boxes
from ._arrays import Array, namespace_of
from ._batch import Batch


class Clips(Batch):
    """What `read_clips` gives: a Batch whose first axis is the clips, and whose second is their
    frames. `indices`, `times` and `damaged` are NumPy arrays with those two axes, and `paths` and
    `inputs` have an entry for each clip."""

    indices: NDArray[np.int64]  # type: ignore[assignment]
    times: NDArray[np.float64]  # type: ignore[assignment]
    damaged: NDArray[np.bool_]  # type: ignore[assignment]
    errors: dict[int, BaseException]
    """Why each clip that is only zeros could not be read."""

    _has_frame_axis = True  # which patches and cthw do not

    def _label(self, records: Sequence[Any], paths: Sequence[str]) -> None:
        super()._label(records, paths)
        self.inputs, self.wall_times, self.dropped = list(range(len(self))), (), ()
        shape = self.shape[:2] if self._has_frame_axis else (len(self), -1 if records else 0)
        for name, kind in ("indices", np.int64), ("times", float), ("damaged", bool):
            setattr(self, name, np.array(getattr(self, name), kind).reshape(shape))

    def __getitem__(self, which: int | slice) -> Batch:
        """Some of its clips, or the frames of one, as a view."""
        picked, length = self._pick(which), self._clip_length()
        if isinstance(picked, int):
            part = self._view(Batch, picked, range(picked * length, (picked + 1) * length))
            part._count = length if self._has_frame_axis else None
            part._label(part._records, [self.paths[picked]] * length)
            return part
        clips = self._view(Clips, picked, [i * length + n for i in picked for n in range(length)])
        clips._has_frame_axis = self._has_frame_axis
        clips._label(clips._records, [self.paths[i] for i in picked])
        clips.inputs = [self.inputs[i] for i in picked]
        clips.errors = {new: self.errors[i] for new, i in enumerate(picked) if i in self.errors}
        return clips

    def _map_back(self, mapper: _boxes.Mapper, columns: int, values: Array) -> Array:
        if len(values) != len(self):
            raise ValueError(
                f"there are {len(self)} clips, but values for {len(values)}: give them by clip"
            )
        mapped = [self[i]._map_back(mapper, columns, own) for i, own in enumerate(values)]
        return mapped if isinstance(values, list | tuple) else namespace_of(values).stack(mapped)

    def _starts(self) -> Iterator[int]:
        length = self._clip_length()
        return (start for clip in self for start in itertools.islice(clip._starts(), length))

    def _clip_length(self) -> int:
        return int(self.indices.shape[1])

    def _lend_to(self, call: object) -> Any:
        raise TypeError("a batch of clips is no source, but each of its clips is")

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {
            name: getattr(self, name) for name in ("errors", "_has_frame_axis")
        }
