"""From described outputs to jobs, which are kept for the next call with inputs of those shapes."""

import functools
import math
from typing import Any, NamedTuple

from .. import _core
from .._arrays import NUMBER_NAMES, Call, Layout
from .._batch import Batch
from .._devices import Place, memory_at
from .._images import WORDS, surface, with_shape
from .._layouts import moved, values_of
from .._memory import Block
from .._plans import plan
from .._pools import Running
from .._quoting import brief
from .._room import new_block
from .._settings import Frozen, freeze
from .._wishes import Wish, decode, index_list
from .config import Config, Pictures
from .pictures import Picture, Rect
from .sources import Coded, Source, size_of
from .tensors import Piece, Pixels, pixels

Images = tuple[tuple[bytes, ...], ...]  # the yf_image of each frame of each source


class Task(NamedTuple):
    job: bytes
    source: int  # or from -1 downwards, a tensor that an earlier stage has made
    frame: int  # of the source; in a tensor, where it starts in bytes
    tensor: int
    offset: int


class Tensor(NamedTuple):
    """Stands in the outputs for the tensor with this number."""

    number: int


def corners(rect: Rect | None) -> Rect | None:
    return rect and (rect[0], rect[1], rect[0] + rect[2], rect[1] + rect[3])


def is_float(image: bytes) -> bool:
    dtype = _core.describe(_core.Image.from_buffer_copy(image).format).dtype
    return "f" in NUMBER_NAMES[WORDS[dtype]]


class Program:
    def __init__(
        self, c: Config, images: Images, nesting: tuple[int, ...] | None, dtype: Any, place: Place
    ) -> None:
        if dtype is not None and dtype not in ("f16", "bf16", "f32"):
            raise ValueError(f"dtype is {brief(dtype)}, but must be f16, bf16 or f32")
        self._images, self._place = images, place
        # As FFmpeg converts video for transformers, and as Pillow converts a JPEG.
        self._usual = {"background": "white", "chroma": "repeat" if c.is_video else "interpolate"}
        self._bases: dict[Picture, tuple[int, int]] = {}  # each one's tensor, and its stage
        self._has_floats = any(is_float(frames[0]) for frames in images)
        self.layouts: list[Layout] = []
        self.stages: list[list[Task]] = []
        self._pieces: list[list[tuple[bytes, int]]] = []  # of each tensor: a job and its offset
        self._most_detailed: dict[int, Picture] = {}  # of each source

        pictures = Pictures()
        pictures.nesting = nesting
        for number, frames in enumerate(images):
            if len(sizes := {size_of(image) for image in set(frames)}) > 1:
                raise ValueError(f"the frames of video {number} differ in size")
            picture = Picture.of(number, sizes.pop(), len(frames))
            pictures.append(functools.reduce(lambda p, step: step(c, p), c.family.steps, picture))
        self.outputs = {
            name: self._compile(output, dtype)
            for name, output in c.family.collect(c, pictures).items()
        }
        self.pictures = [self._most_detailed[number] for number in range(len(images))]

    def _compile(self, output: Any, dtype: Any) -> Any:
        if isinstance(output, list):
            return [self._compile(each, dtype) for each in output]
        if not isinstance(output, Pixels):
            return output
        for picture in (piece.picture for piece in output.pieces if isinstance(piece, Piece)):
            best = self._most_detailed.setdefault(picture.source, picture)
            if math.prod(picture.to_source()[:2]) < math.prod(best.to_source()[:2]):
                self._most_detailed[picture.source] = picture
        values = {"dtype": "f32"} | dict(output.values)
        if dtype is not None:
            values["dtype"] = dtype
        elif values["dtype"] == "u8" and self._has_floats:
            values["dtype"] = "f32"
        return Tensor(self._add(output._replace(values=freeze(values)))[0])

    def _base(self, picture: Picture) -> tuple[int, int]:
        """It has 8 bits, as it has in transformers, unless the sources are floats."""
        if picture not in self._bases:
            values = ("dtype", "f32" if self._has_floats else "u8"), ("scale", 255)
            self._bases[picture] = self._add(pixels([picture], [-1], values))
        return self._bases[picture]

    def _frames(self, picture: Picture) -> tuple[list[tuple[bytes, int, int]], int]:
        """The image, source and frame that each of its frames is made from, and the stage."""
        if not picture.base:
            return [(self._images[picture.source][i], picture.source, i) for i in picture.frames], 0
        tensor, stage = self._base(picture.base)
        format = _core.format_named("rgb_chw_f32" if self._has_floats else "rgb_chw_u8")
        image = surface(format, *picture.base.size)
        image.memory = memory_at(self._place)
        size, first = (
            _core.library.yf_image_size(format, *picture.base.size),
            picture.base.frames[0],
        )
        return [(bytes(image), ~tensor, (i - first) * size) for i in picture.frames], stage + 1

    def _job(self, image: bytes, settings: dict[str, Any]) -> Any:
        settings = self._usual | settings | {"input_scale": 255 if is_float(image) else None}
        if not _core.Image.from_buffer_copy(image).transfer:  # transformers ignores wide primaries
            settings["tonemap"] = "off"
        return _core.Job.from_buffer_copy(plan(freeze(settings), image, None, self._place).job)

    def _add(self, tensor: Pixels) -> tuple[int, int]:
        """Returns its number, and the last stage that writes it."""
        tasks: list[tuple[int, bytes, int, int, int]] = []
        pieces = []
        for piece, start, strides in tensor.places():
            if isinstance(piece, Piece):
                tasks += (own := [*self._piece_tasks(piece, start, strides, tensor.values)])
                pieces += own
            else:
                tasks += self._zero_tasks(start, piece, tensor.values)
        dtype = _core.describe(_core.Job.from_buffer_copy(tasks[0][1]).dst.format).dtype
        number, last = WORDS[dtype], max(task[0] for task in tasks)
        self.stages += [[] for _ in range(len(self.stages), last + 1)]
        for stage, job, source, frame, start in tasks:
            self.stages[stage].append(
                Task(job, source, frame, len(self.layouts), start * number[1] // 8)
            )
        self._pieces.append([(job, start * number[1] // 8) for _, job, _, _, start in pieces])
        self.layouts.append(with_shape(self._place, number, tensor.shape))
        return len(self.layouts) - 1, last

    def _piece_job(
        self, piece: Piece, strides: dict[str, int], values: Frozen, image: bytes, copies: int
    ) -> bytes:
        picture, sides = piece.picture, piece.sides
        is_whole = picture.placed == (0, 0, *picture.size)
        job = self._job(
            image,
            {
                "width": picture.width,
                "height": picture.height,
                "crop": corners(picture.crop),
                "place": None if is_whole else corners(picture.placed),
                "filter": picture.filter,
                "layout": "hwc" if strides["c"] == 1 else "chw",
                **dict([picture.fill] if picture.fill else ()),
                **dict(values),
            },
        )
        info = _core.describe(job.dst.format)
        word = WORDS[info.dtype][1] // 8
        for p in range(info.planes):
            job.dst.planes[p] = _core.Plane(None, strides["y"] * word, p * strides["c"] * word)
        if piece.patch or copies > 1:
            for cuts, (pixel, patch, block) in (job.patches.x, "xUX"), (job.patches.y, "yVY"):
                cuts[0] = _core.Cut(sides[pixel], 0, strides[patch] * word)
                cuts[1] = _core.Cut(sides[pixel] * sides[patch], 0, strides[block] * word)
            job.patches.copies = copies
            job.patches.copy_stride = strides["t"] * word * (copies > 1)
        return bytes(job)

    def _piece_tasks(
        self, piece: Piece, start: int, strides: dict[str, int], values: Frozen
    ) -> Any:
        frames, stage = self._frames(piece.picture)
        job_for = functools.cache(functools.partial(self._piece_job, piece, strides, values))
        for i, (image, source, frame) in enumerate(frames):
            group, place = divmod(i, piece.group)
            job = job_for(image, piece.group - place if i == len(frames) - 1 else 1)
            yield stage, job, source, frame, start + group * strides["g"] + place * strides["t"]

    def _zero_tasks(self, start: int, count: int, values: Frozen) -> Any:
        """A crop outside a frame gives only padding."""
        settings = {"dtype": dict(values)["dtype"], "channels": "gray", "pad_value": 0}
        while count:
            width = min(count, 4096)
            height = min(count // width, _core.MAX_SIDE)
            sides = {"width": width, "height": height, "crop": (-1, -1, 0, 0)}
            yield 0, bytes(self._job(self._images[0][0], settings | sides)), 0, 0, start
            start, count = start + width * height, count - width * height

    def run(self, work: Call, running: Running, sources: list[Source]) -> list[Batch]:
        """Returns the tensors."""
        blocks = [new_block(work, shape[0] * steps[0]) for _, _, shape, steps, _ in self.layouts]
        starts = [block.address for block in blocks]
        for stage in self.stages:
            tasks, wishes = list[Any](), []
            for job, source, frame, tensor, offset in stage:
                where = sources[source][frame][1] if source >= 0 else (starts[~source] + frame,) * 4
                dst = starts[tensor] + offset
                if type(where) is Coded:
                    indices, values = index_list(where.number), values_of(where.tags)
                    wishes.append(Wish(where.opened, indices, job, values, dst))
                else:
                    tasks.append((job, 1, where, (0, 0, 0, 0), dst, 0))
            if wishes:
                decode(work, running.pool(work.context), wishes)
            work.convert(tasks, len(tasks))
        work.end()
        return [self._batch(work, number, block) for number, block in enumerate(blocks)]

    def _batch(self, work: Call, number: int, block: Block) -> Batch:
        view, pieces = (block.address, self.layouts[number]), self._pieces[number]
        batch = Batch(view, block, work, None, list, lambda: [moved(*piece) for piece in pieces])
        batch._is_cut = True
        return batch


program_for = functools.lru_cache(128)(Program)
