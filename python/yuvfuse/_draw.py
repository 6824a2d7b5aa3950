"""Drawing on frames where they lie."""

import ctypes
import functools
import math
from collections.abc import Mapping, Sequence
from ctypes import POINTER, c_size_t, c_void_p
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from . import _core, _labels
from ._arrays import Array, Stream, as_numbers, namespace_of
from ._batch import Batch
from ._convert import convert
from ._core import call, ints, library, whole
from ._devices import HOST, Context, gpu_at
from ._frames import images_in
from ._in_place import Change
from ._items import column, flatten, on_host
from ._memory import Block

Frames = TypeVar("Frames")

OUTLINE, FILL, PICTURE, LABEL, BLUR, PIXELATE = range(6)
MAX_CELLS = 16

Drawing = _core.struct(
    "yf_drawing",
    frames=POINTER(_core.Image),
    box_transforms=POINTER(_core.Transform),
    **ints("frame_count capacity"),
    **dict.fromkeys(("boxes", "frame", "count", "classes", "colors", "parts"), _core.Column),
    **ints("memory class_count shape"),
    color=ctypes.c_uint32,
    opacity=ctypes.c_float,
    **ints("thickness cells"),
    normalize=_core.Normalization,
    picture=_core.Image,
)
_core.declare(
    library,
    yf_draw_sized=(
        ctypes.c_int32,
        c_void_p,
        POINTER(Drawing),
        c_size_t,
        c_void_p,
        POINTER(_core.Error),
    ),
)


def upload(context: Context, values: NDArray[Any], stream: int) -> Block:
    """Sizes are rounded up, so that the next call is likely to find the block spare."""
    block = Block(context, 1 << values.nbytes.bit_length(), stream)
    call(library.yf_copy, context.handle, block.address, values.ctypes.data, values.nbytes, stream)
    return block


@functools.lru_cache(64)
def kept_upload(context: Context, data: bytes) -> Block:
    """For what many calls share, on any stream."""
    block = upload(context, np.frombuffer(data, np.uint8), 0)
    block.meets_other_streams = True
    return block


@functools.lru_cache(16)
def atlas_of_names(names: tuple[str, ...], colors: tuple[int, ...], font: Any) -> tuple[Any, ...]:
    """As bytes, which keep their hash."""
    pixels, parts = _labels.atlas_of(names, colors, font)
    return pixels.tobytes(), pixels.shape, parts.tobytes()


@functools.lru_cache(256)
def between(seen: bytes, drawn: bytes | None) -> bytes:
    """A transform whose `to_src` leads from one conversion of a source to another of it."""
    if drawn is None:
        return seen
    back, forth = map(_core.Transform.from_buffer_copy, (seen, drawn))
    both = np.reshape(forth.to_dst, (3, 3)) @ np.reshape(back.to_src, (3, 3))
    return bytes(_core.Transform(to_src=tuple(both.flat)))


class Scene:
    """The frames and the boxes of a call, at which it may draw several shapes."""

    def __init__(self, frames: Any, seen_in: Batch | None, stream: Stream, threads: int) -> None:
        self.work, self.rows, self.threads = Change(stream), 0, threads
        images, made_by, normalizations = [], list[bytes | None](), set()
        for source in frames if isinstance(frames, list | tuple) else [frames]:
            own = images_in(self.work.borrow_frames(source))
            jobs = source._jobs if isinstance(source, Batch) else []
            if isinstance(source, Batch) and own and not jobs:
                raise ValueError("the batch is cut into patches: draw on its frames first")
            images += own
            made_by += source._transforms if jobs and seen_in is not None else [None] * len(own)
            normalizations |= {
                bytes(_core.Job.from_buffer_copy(job).normalize)
                for job in set(jobs) or [bytes(_core.JOB_SIZE)]
            }
        if len(normalizations) > 1:
            raise ValueError("the frames are normalised in different ways: draw on them apart")
        self.context = self.work.begin(None, threads)
        self.frames = len(images)
        self.fields: dict[str, Any] = {
            "frames": (_core.Image * len(images))(*images),
            "frame_count": len(images),
        }
        if normalizations:
            self.fields["normalize"] = _core.Normalization.from_buffer_copy(normalizations.pop())
        if seen_in is not None:
            if len(seen_in._transforms) != len(images):
                raise ValueError(f"there are {len(images)} frames, but seen_in has {len(seen_in)}")
            maps = b"".join(map(between, seen_in._transforms, made_by))
            self.fields["box_transforms"] = (_core.Transform * len(images)).from_buffer_copy(maps)
        self.longest = max((max(image.width, image.height) for image in images), default=0)
        self.gpu: str | None = None  # that has the boxes

    def place_boxes(self, boxes: Array, frame: Array, count: Array) -> None:
        frames, given, is_flat = self.frames, len(boxes), frame is not None
        if not is_flat and getattr(boxes, "ndim", 0) == 3:  # equal shares need no frames
            boxes = as_numbers(boxes, "float32").reshape(given * boxes.shape[1], boxes.shape[2])
        else:
            boxes, frame = flatten(boxes, frame, 1)
            given = frames if is_flat else 1 if frame is None else given
        if not math.prod(boxes.shape):
            return
        boxes = boxes[None] if boxes.ndim == 1 else boxes
        if boxes.ndim != 2 or boxes.shape[1] < 4:
            raise ValueError(
                f"boxes has the shape {tuple(boxes.shape)}, but needs rows of 4 values"
            )
        if given != frames:
            raise ValueError(
                f"there are {frames} frames, but boxes for {given}: give them by frame, or the "
                "frame of each"
            )
        self.rows = len(boxes)
        if self.context.place != HOST:
            self.gpu = gpu_at(self.work.borrow(boxes)[1][0])
        for name, values, dtype, rows in (
            ("boxes", boxes, "float32", self.rows),
            ("frame", frame, "int32", self.rows),
            ("count", count, "int32", frames if frame is None else 1),
        ):
            if values is not None:
                self.fields[name] = self.column(name, values, dtype, rows)

    def column(self, name: str, values: Array, dtype: str, rows: int) -> Any:
        """Brings the values to where the boxes are."""
        values = as_numbers(values if self.gpu else on_host(values), dtype)
        if name != "boxes" and math.prod(values.shape) != rows:
            raise ValueError(f"{name} has the shape {tuple(values.shape)}, but needs {rows} values")
        values = values if name == "boxes" else values.reshape(rows)
        if self.gpu and not gpu_at(self.work.borrow(values)[1][0]):
            return _core.Column(self.address_of(on_host(values), self.gpu))
        return column(self.work, name, values, rows, self.gpu)

    def address_of(self, values: NDArray[Any] | bytes, gpu: str | None) -> int:
        """Bytes are what later calls will need again, so a GPU keeps its copy of them."""
        if gpu and isinstance(values, bytes):
            block = kept_upload(self.context, values)
        else:
            array = np.frombuffer(values, np.uint8) if isinstance(values, bytes) else values
            self.work.held.append(array := np.ascontiguousarray(array))
            if not gpu:
                return array.ctypes.data
            block = upload(self.context, array, self.work.stream)
        self.work.held.append(block)
        return block.address

    def table(self, values: NDArray[Any] | bytes) -> Any:
        return _core.Column(self.address_of(values, self.gpu))

    def picture(self, pixels: NDArray[Any] | bytes, shape: tuple[int, ...]) -> Any:
        image = _core.Image(_core.format_named("rgba"), shape[1], shape[0])
        image.planes[0].data = self.address_of(pixels, gpu_at(self.context.place))
        return image

    def draw(self, shape: int, **fields: Any) -> None:
        memory = _core.MEMORY_DEVICE if self.gpu else _core.MEMORY_HOST
        drawing = Drawing(**self.fields, **fields, capacity=self.rows, memory=memory, shape=shape)
        work = self.work
        work.begin(self.context.name, self.threads)  # to follow the streams of the boxes too
        size = ctypes.sizeof(drawing)
        call(library.yf_draw_sized, self.context.handle, drawing, size, work.stream)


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
    """To the library, an opacity of 0 is its default."""
    return bool(ctypes.c_float(opacity).value)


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
