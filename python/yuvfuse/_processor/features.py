"""What a processor returns."""

import importlib
from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from .. import _boxes, _core
from .._arrays import Array
from .._batch import Batch
from .._quoting import outline
from .pictures import Picture
from .program import Tensor
from .sampling import VideoMetadata
from .tensors import Mask


def exported(output: Any, tensors: list[Batch], kind: str | None) -> Any:
    """`kind` is return_tensors. Nothing that is returned is shared with a later call."""
    torch = importlib.import_module("torch") if kind == "pt" else None
    if isinstance(output, Tensor):
        batch = tensors[output.number]
        if torch:
            return torch.from_dlpack(batch)
        return batch.numpy() if kind or (batch.device == "cpu" and batch.dtype != "bf16") else batch
    if isinstance(output, Mask):
        device = tensors[0].device.replace("hip", "cuda")
        if torch:
            mask = torch.zeros(output.shape, dtype=getattr(torch, output.dtype), device=device)
        else:
            mask = np.zeros(output.shape, output.dtype)
        for region in output.regions:
            mask[region] = 1
        return mask
    if isinstance(output, np.ndarray):
        return torch.from_numpy(output.copy()) if torch else output.copy()
    return (
        [exported(each, tensors, kind) for each in output] if isinstance(output, list) else output
    )


def transform_of(picture: Picture) -> bytes:
    across, down, x, y = picture.to_source()
    transform = _core.Transform(_core.Rect(is_set=1), _core.Rect(), *picture.source_size)
    transform.to_src[:] = across, 0, x, 0, down, y, 0, 0, 1
    return bytes(transform)


class Features(dict[str, Any]):
    """A model's inputs under the names that transformers gives them, which are attributes too."""

    video_metadata: Sequence[VideoMetadata] = ()
    """For each video, its rate and its length, and the indices and timestamps of its frames."""

    _pictures: Sequence[Picture] = ()

    def __repr__(self) -> str:
        entries = (f"\n  {name}: {outline(value)}" for name, value in self.items())
        return f"<yuvfuse.Features{''.join(entries)}>"

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(name)
        return self[name]

    def to(self, *where: Any, **how: Any) -> Self:
        """Moves PyTorch's tensors, and casts those that are floats."""
        torch = importlib.import_module("torch")
        device = torch.empty(0).to(*where, **how).device
        is_moved = "device" in how or any(not isinstance(each, torch.dtype) for each in where)
        for name, value in self.items():
            if torch.is_tensor(value) and value.is_floating_point():
                self[name] = value.to(*where, **how)
            elif torch.is_tensor(value) and is_moved:
                self[name] = value.to(device)
        return self

    def to_source(self, boxes: Array) -> Array:
        """Maps rows of x0, y0, x1, y1 from the resized pictures to their upright sources, as a
        Batch does. The images come before the videos, and a picture in tiles counts as a whole."""
        return _boxes.map_back(_boxes.map_boxes, 4, [*map(transform_of, self._pictures)], boxes)

    def points_to_source(self, points: Array) -> Array:
        """The same for rows of x, y."""
        return _boxes.map_back(_boxes.map_points, 2, [*map(transform_of, self._pictures)], points)
