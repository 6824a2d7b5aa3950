"""Pictures that are only described. Resizing, cropping and padding fold into one job where one job
can do them all, and otherwise the earlier steps become a picture that is made first."""

from typing import Any, NamedTuple

Size = tuple[int, int]  # width and height
Rect = tuple[int, int, int, int]  # x, y, width and height
Fill = tuple[str, Any]  # the setting that gives the padding, and its value

BLACK: Fill = ("pad", 0)
ZEROS: Fill = ("pad_value", 0)


class Picture(NamedTuple):
    """Some frames of a source, of which `crop` is stretched onto `placed`."""

    source: int
    source_size: Size
    frames: range
    width: int
    height: int
    placed: Rect
    crop: Rect | None = None  # all
    filter: str | None = None  # while it has not been scaled
    fill: Fill | None = None  # while it has not been padded
    base: "Picture | None" = None  # what `crop` is a part of, if not the source itself

    @staticmethod
    def of(source: int, size: Size, frames: int) -> "Picture":
        return Picture(source, size, range(frames), *size, (0, 0, *size))

    @property
    def size(self) -> Size:
        return self.width, self.height

    @property
    def shown(self) -> Size:
        """How far the picture reaches before the padding at its right and its bottom."""
        x, y, width, height = self.placed
        return min(x + width, self.width), min(y + height, self.height)

    def each_frame(self) -> list["Picture"]:
        return [self._replace(frames=range(i, i + 1)) for i in self.frames]

    def _made(self) -> "Picture":
        return Picture(*self[:5], (0, 0, *self.size), base=self)

    def resize(self, size: Size, filter: str) -> "Picture":
        if size == self.size:
            return self
        if min(size) < 1:
            raise ValueError(
                "a picture of {}x{} would be resized to {}x{}".format(*self.source_size, *size)
            )
        picture = self._made() if self.filter else self
        is_whole = picture.placed == (0, 0, *self.size)
        crop = None if is_whole else (-picture.placed[0], -picture.placed[1], *self.size)
        return picture._replace(
            width=size[0], height=size[1], placed=(0, 0, *size), crop=crop, filter=filter
        )

    def window(self, x: int, y: int, size: Size, fill: Fill = BLACK) -> "Picture":
        """Crops, and pads where the window reaches beyond the picture."""
        picture, (left, top, width, height) = self, self.placed
        beyond = (x < 0, y < 0, x + size[0] > self.width, y + size[1] > self.height)
        cut_off = (left < 0, top < 0, left + width > self.width, top + height > self.height)
        if any(beyond):
            uncovers = any(a and b for a, b in zip(beyond, cut_off, strict=True))
            if uncovers or self.fill not in (None, fill):
                picture = self._made()
            picture = picture._replace(fill=fill)
        left, top, width, height = picture.placed
        return picture._replace(
            width=size[0], height=size[1], placed=(left - x, top - y, width, height)
        )

    def centre(self, size: Size, fill: Fill = BLACK) -> "Picture":
        """Of an odd number of pixels to cut off or to add, the last is at the right or bottom."""
        return self.window(
            int((self.width - size[0]) / 2), int((self.height - size[1]) / 2), size, fill
        )

    def pad(self, size: Size, fill: Fill = ZEROS) -> "Picture":
        """At the right and the bottom."""
        if size[0] < self.width or size[1] < self.height:
            raise ValueError(
                "a picture of {}x{} cannot be padded to {}x{}".format(*self.size, *size)
            )
        return self.window(0, 0, size, fill)

    def square(self, fill: Fill) -> "Picture":
        return self.centre((max(self.size),) * 2, fill)

    def to_source(self) -> tuple[float, float, float, float]:
        """The scales and the shifts, across and down, that take a position to the source."""
        base = self.base
        x, y, width, height = self.crop or (0, 0, *(base.size if base else self.source_size))
        across, down = width / self.placed[2], height / self.placed[3]
        left, top = x - self.placed[0] * across, y - self.placed[1] * down
        a, b, c, d = base.to_source() if base else (1, 1, 0, 0)
        return across * a, down * b, left * a + c, top * b + d
