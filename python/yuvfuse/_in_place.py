"""Borrowing frames in order to change them, where a silent copy would lose the change."""

import weakref
from typing import Any

from . import _core, _pillow
from ._arrays import Array, Call, Stream, View, as_list, is_read_only, maker_of
from ._frames import Decoded, Frame, parts_of
from ._holds import Hold
from ._images import Part, strip_of, surface
from ._memory import Block
from ._room import new_block

_copies = weakref.WeakKeyDictionary[Hold, dict[int, Block]]()


def take_from_decoder(hold: Hold, index: int) -> None:
    """Puts a copy in the place of a decoded frame, from which later ones may still be predicted."""
    copies, work = _copies.setdefault(hold, {}), hold.work
    if index in copies:
        return
    strip, addresses = hold.parts[index]
    copy = _core.Image.from_buffer_copy(strip.image)
    job = _core.Job(copy)
    copy.planes = surface(copy.format, copy.width, copy.height).planes
    copied = strip_of(copy, work.context.place, [])
    job.dst = copy
    job.src.orientation = job.dst.orientation = 0
    block = new_block(work, _core.library.yf_image_size(copy.format, copy.width, copy.height))
    task = bytes(job), 1, addresses, strip.steps, block.address, 0
    work.convert([task], 1)
    hold.note_use()
    copies[index], hold.parts[index] = block, (copied, (block.address,) * 4)


class Change(Call):
    """A call that writes to the frames that it is given."""

    __slots__ = ("own",)

    def __init__(self, stream: Stream) -> None:
        super().__init__(stream)
        self.own: list[Any] | None = None  # the arrays of the frames, while those are borrowed

    def borrow(self, array: Array) -> View:
        own, self.own = self.own, None
        view = super().borrow(array)
        self.own = own
        if own is not None and not any(array is each for each in own):
            raise ValueError("the pixels of a row must be adjacent, to be drawn on where they lie")
        if own is not None and is_read_only(array, view):
            raise ValueError("the frames are read-only: draw on a copy")
        return view

    def borrow_frames(self, source: Any) -> list[Part]:
        self.own = [*as_list(source.data if isinstance(source, Frame) else source)]
        for each in self.own:
            if _pillow.is_picture(each):
                raise TypeError("a Pillow image does not lend its pixels: draw on np.array(image)")
            if maker_of(each) == "av":
                each.make_writable()
        if isinstance(source, Decoded):
            for index in source._picked:
                take_from_decoder(source._hold, index)
        parts, self.own = parts_of(self, source, ())[0], None
        return parts
