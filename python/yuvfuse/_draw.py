"""Drawing on frames where they lie."""

import ctypes
import functools
import math
from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

import numpy as np

from . import _core, _labels
from ._arrays import Array, Stream, namespace_of, on_host
from ._batch import Batch
from ._convert import convert
from ._core import whole
from ._frames import images_in
from ._scene import Scene

Frames = TypeVar("Frames")

OUTLINE, FILL, PICTURE, LABEL, BLUR, PIXELATE = range(6)
MAX_CELLS = 16


def unpack_results(boxes: Any) -> tuple[Array, Any]:
    """The boxes and any labels in the dicts that transformers and torchvision give."""
    results = [boxes] if isinstance(boxes, Mapping) else boxes
    if not isinstance(results, list | tuple) or not results or not isinstance(results[0], Mapping):
        return boxes, None
    labels = [each["labels"] for each in results] if "labels" in results[0] else None
    return [each["boxes"] for each in results], labels


def joined(values: Any) -> Any:
    """Values by frame, as one sequence."""
    if not isinstance(values, list | tuple) or not any(
        isinstance(each, list | tuple) or getattr(each, "ndim", 0) for each in values
    ):
        return values
    if all(hasattr(each, "ndim") for each in values):
        return namespace_of(values[0]).concatenate(list(values))
    return [value for each in values for value in each]


def is_seen(opacity: float) -> bool:
    """The library would take an opacity of 0 for its default, 1, so such a shape is not drawn."""
    return bool(ctypes.c_float(opacity).value)


@functools.lru_cache(16)
def atlas_of_names(names: tuple[str, ...], colors: tuple[int, ...], font: Any) -> tuple[Any, ...]:
    """The atlas as bytes, which remember their hash and so are quick keys for `kept_upload`."""
    pixels, parts = _labels.atlas_of(names, colors, font)
    return pixels.tobytes(), pixels.shape, parts.tobytes()


def draw_names(scene: Scene, names: Any, classes: Any, colors: tuple[int, ...], font: Any) -> None:
    if isinstance(names, Mapping):
        names = {whole("a class", key, 0, _core.MAX_JOBS): name for key, name in names.items()}
        names = [names.get(index, "") for index in range(max(names, default=0) + 1)]
    names = tuple(map(str, names)) or ("",)
    colors = tuple(colors[index % len(colors)] for index in range(len(names)))
    pixels, shape, parts = atlas_of_names(names, colors, font)
    scene.draw(
        LABEL,
        classes=classes,
        class_count=len(names),
        colors=scene.table(np.array(colors, np.uint32).tobytes()),
        parts=scene.table(parts),
        picture=scene.picture(pixels, shape),
    )


def draw(
    frames: Frames,
    boxes: Array,
    *,
    classes: Array = None,
    names: Sequence[str] | Mapping[int, str] | None = None,
    labels: Sequence[Any] | None = None,
    color: Any = None,
    thickness: int | None = None,
    fill: bool = False,
    opacity: float = 1,
    font: Any = None,
    frame: Array = None,
    count: Array = None,
    seen_in: Batch | None = None,
    stream: Stream = None,
    threads: int = 0,
) -> Frames:
    """Outlines or fills boxes on the frames themselves, and returns those. Boxes are given as for
    `crop`, or as a detector's dicts, and those on a GPU are read there.

    A box takes its colour by its class. Its label is that of its class in `names`, or its own in
    `labels`. `font` is one of Pillow's, or a size.

    >>> batch = yuvfuse.open("clip.mp4").read([0], format="nv12")
    >>> yuvfuse.draw(batch, [[10, 30, 90, 80]], classes=[1], names=["car", "face"]) is batch
    True
    """
    boxes, found = unpack_results(boxes)
    classes, labels, found = joined(classes), joined(labels), joined(found)
    if isinstance(found, list) and found and isinstance(found[0], str):
        labels = found if labels is None else labels
    elif classes is None:
        classes = found
    if thickness is not None:
        thickness = whole("thickness", thickness, 1, _core.MAX_SIDE)
    colors = _labels.PALETTE[: 1 if classes is None else None]
    colors = colors if color is None else _labels.colors_of(color)
    scene = Scene(frames, seen_in, stream, threads)
    scene.place_boxes(boxes, frame, count)
    if not scene.rows:
        return frames
    if names is not None and (classes is None or labels is not None):
        raise ValueError("names needs the classes of the boxes, and takes the place of labels")
    if classes is None and len(colors) not in (1, scene.rows):
        raise ValueError(f"there are {scene.rows} boxes, but {len(colors)} colours and no classes")
    if labels is not None and (isinstance(labels, str) or len(labels) != scene.rows):
        raise ValueError(f"there are {scene.rows} boxes, and labels needs a text for each")
    if font is None or isinstance(font, int):
        size = max(12, scene.longest // 96) if font is None else whole("font", font, 1, 1024)
        font = None if names is None and labels is None else _labels.usual_font(size)

    style: dict[str, Any] = {"color": colors[0]}
    if classes is not None:
        style = {
            "classes": scene.column("classes", classes, "int32", scene.rows),
            "class_count": len(colors),
            "colors": scene.table(np.array(colors, np.uint32).tobytes()),
        }
    elif len(colors) > 1:
        style = {"colors": scene.table(np.array(colors, np.uint32))}
    if is_seen(opacity):
        scene.draw(FILL if fill else OUTLINE, **style, thickness=thickness or 0, opacity=opacity)
    if names is not None:
        draw_names(scene, names, style["classes"], colors, font)
    elif labels is not None:
        picks = np.arange(scene.rows) if classes is None else on_host(classes).astype(np.int64)
        own = np.array(colors, np.uint32)[picks.reshape(-1).astype(np.uint32) % len(colors)]
        texts = ("" if label is None else str(label) for label in labels)
        pixels, parts = _labels.atlas_of(texts, own.tolist(), font)
        picture = scene.picture(pixels, pixels.shape)
        scene.draw(LABEL, colors=scene.table(own), parts=scene.table(parts), picture=picture)
    scene.work.end()
    return frames


def hide(shape: int, scene: Scene, boxes: Array, cells: int | None, *columns: Array) -> None:
    scene.place_boxes(unpack_results(boxes)[0], *columns)
    if scene.rows:
        scene.draw(shape, cells=0 if cells is None else whole("cells", cells, 1, MAX_CELLS))
    scene.work.end()


def blur(
    frames: Frames,
    boxes: Array,
    *,
    cells: int | None = None,
    frame: Array = None,
    count: Array = None,
    seen_in: Batch | None = None,
    stream: Stream = None,
    threads: int = 0,
) -> Frames:
    """Hides what is in the boxes, which are given as for `draw`. Of each, only the mean colours of
    a few `cells` along its longer side are kept, by default 6, and those are blended.

    >>> frame = yuvfuse.blur(yuvfuse.open("clip.mp4")[0], [[10, 30, 90, 80]], cells=4)
    """
    hide(BLUR, Scene(frames, seen_in, stream, threads), boxes, cells, frame, count)
    return frames


def pixelate(
    frames: Frames,
    boxes: Array,
    *,
    cells: int | None = None,
    frame: Array = None,
    count: Array = None,
    seen_in: Batch | None = None,
    stream: Stream = None,
    threads: int = 0,
) -> Frames:
    """As `blur`, but the cells are not blended.

    >>> frame = yuvfuse.pixelate(yuvfuse.open("clip.mp4")[0], [[10, 30, 90, 80]])
    """
    hide(PIXELATE, Scene(frames, seen_in, stream, threads), boxes, cells, frame, count)
    return frames


def overlay(
    frames: Frames,
    picture: Any,
    at: tuple[float, float] = (0, 0),
    *,
    opacity: float = 1,
    stream: Stream = None,
    threads: int = 0,
) -> Frames:
    """Lays a picture over every frame, by its alpha, with its top left corner at x, y. It may be
    any one frame that `convert` takes.

    >>> logo = np.full((8, 40, 4), 200, np.uint8)
    >>> frame = yuvfuse.overlay(yuvfuse.open("clip.mp4")[0], logo, at=(4, 4))
    """
    scene = Scene(frames, None, stream, threads)
    work = scene.work
    rgba = convert(picture, format="rgba", device=scene.context.name, stream=work.stream)
    if len(rgba) != 1:
        raise ValueError(f"picture has {len(rgba)} frames, but must be one")
    x, y = at
    scene.place_boxes(np.tile([x, y, math.inf, math.inf], (scene.frames, 1, 1)), None, None)
    if scene.rows and is_seen(opacity):
        scene.draw(PICTURE, picture=images_in(rgba._lend_to(work))[0], opacity=opacity)
    work.end()
    return frames
