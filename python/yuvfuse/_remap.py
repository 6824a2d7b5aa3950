"""The setting `remap`: maps of source positions, and those that lenses give."""

import functools
import os
from collections.abc import Callable
from typing import Any, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arrays import Array, Call, on_host
from ._maps import Map, map_of_arrays, map_of_lens
from ._quoting import brief

Size = tuple[int, int]
Function = TypeVar("Function", bound=Callable[..., Any])


def _size(name: str, size: Any) -> Size:
    if np.shape(size) != (2,):
        raise ValueError(f"{name} is {brief(size)}, but must be a width and a height")
    width, height = (_core.whole(f"a side of {name}", side, 1, _core.MAX_SIDE) for side in size)
    return width, height


class Remap:
    """A position in the source for each pixel of a picture, for the setting `remap`. That picture
    is then cropped, fitted and resized as a frame would be.

    `x` and `y` are what cv2.remap takes. Arrays on the host are copied, and are uploaded once to
    each GPU. Arrays of float32 on a GPU are read in place, whenever a frame is converted.

    >>> lens = yuvfuse.Remap.fisheye((600, 600, 960, 540), (-0.02, 0.004), (1920, 1080), fov=100)
    >>> yuvfuse.convert(np.zeros((1080, 1920, 3), np.uint8), remap=lens, preset="yolo")
    <yuvfuse.Batch (3, 640, 640) of f32 on cpu>

    Args:
        source_size: The width and the height of the frames that the positions were made for. A
            frame of another size has them scaled to it.
        wrap: The source is a panorama, whose left and right edges are joined.
    """

    def __init__(
        self, x: Array, y: Array = None, *, source_size: Size | None = None, wrap: bool = False
    ) -> None:
        size = (0, 0) if source_size is None else _size("source_size", source_size)
        self._take(map_of_arrays(x, y, size, bool(wrap), copies=True))

    def _take(self, map: Map) -> None:
        self._map = map
        self._caches: dict[object, Callable[..., Any]] = {}

    @classmethod
    def _of(cls, map: Map) -> Self:
        remap = cls.__new__(cls)
        remap._take(map)
        return remap

    def __reduce__(self) -> tuple[Any, ...]:
        return self._of, (self._map,)

    @classmethod
    def _of_lens(cls, model: str, **parts: Any) -> Self:
        def text(name: str, value: Any) -> str:
            if name in ("size", "view"):
                return "{}x{}".format(*_size(name, value))
            return ",".join(map(repr, on_host(value).astype(float).ravel().tolist()))

        given = (f":{name}={text(name, each)}" for name, each in parts.items() if each is not None)
        return cls._of(map_of_lens((model + "".join(given)).encode()))

    @classmethod
    def pinhole(
        cls,
        camera: Array,
        distortion: Array,
        size: Size,
        *,
        view: Size | None = None,
        view_camera: Array = None,
        fov: float | None = None,
        yaw: float = 0,
        pitch: float = 0,
        roll: float = 0,
        rectification: Array = None,
    ) -> Self:
        """Corrects a lens that cv2.calibrateCamera has measured, as cv2.initUndistortRectifyMap
        does.

        Args:
            camera: The camera matrix, or just fx, fy, cx and cy.
            distortion: Up to 14 coefficients, in OpenCV's order.
            size: The width and the height of the frames that were measured.
            view: The size of the corrected picture. Default: the same.
            view_camera: Its camera matrix. Default: the lens's, scaled to its size.
            fov: In place of that, its field of view from side to side, in degrees.
            yaw: In degrees, the view is turned to the right,
            pitch: and then up,
            roll: and then clockwise.
            rectification: OpenCV's R, as from cv2.stereoRectify.
        """
        lens = {"size": size, "camera": camera, "distortion": distortion}
        seen = {"view": view, "view_camera": view_camera, "fov": fov}
        turn = {"yaw": yaw, "pitch": pitch, "roll": roll, "rectification": rectification}
        return cls._of_lens("pinhole", **lens, **seen, **turn)

    @classmethod
    def fisheye(
        cls,
        camera: Array,
        distortion: Array,
        size: Size,
        *,
        view: Size | None = None,
        view_camera: Array = None,
        fov: float | None = None,
        yaw: float = 0,
        pitch: float = 0,
        roll: float = 0,
        rectification: Array = None,
    ) -> Self:
        """As `pinhole`, for the four coefficients of cv2.fisheye.calibrate."""
        lens = {"size": size, "camera": camera, "distortion": distortion}
        seen = {"view": view, "view_camera": view_camera, "fov": fov}
        turn = {"yaw": yaw, "pitch": pitch, "roll": roll, "rectification": rectification}
        return cls._of_lens("fisheye", **lens, **seen, **turn)

    @classmethod
    def panorama(
        cls, view: Size, *, fov: float = 90, yaw: float = 0, pitch: float = 0, roll: float = 0
    ) -> Self:
        """A view into equirectangular frames of any size. The arguments are as for `pinhole`."""
        return cls._of_lens("panorama", view=view, fov=fov, yaw=yaw, pitch=pitch, roll=roll)

    @property
    def size(self) -> Size:
        """The width and the height of its picture."""
        return self._map.described.width, self._map.described.height

    def numpy(self) -> tuple[NDArray[Any], NDArray[Any]]:
        """Copies of x and y. A panorama's are for frames of 4096x2048."""
        return self._map.entries()

    def __repr__(self) -> str:
        return "<yuvfuse.Remap of {}x{} on {}>".format(*self.size, self._map.gpu or "cpu")


@functools.lru_cache(4)
def _of_text(text: str) -> Remap:
    return Remap._of(map_of_lens(os.fsencode(text.replace("\0", "?"))))


def as_remap(value: Any) -> Remap | None:
    if value is None or isinstance(value, Remap):
        return value
    if isinstance(value, str):
        return _of_text(value)
    if not isinstance(value, tuple | list) and not hasattr(value, "shape"):
        raise TypeError(f"remap is {brief(value)}, but must be a Remap, or OpenCV's pair of arrays")
    if isinstance(value, tuple | list):
        is_pair = len(value) == 2
    else:  # x and y may be stacked along its first axis, as well as its last
        is_pair = len(value.shape) == 3 and value.shape[0] == 2 and value.shape[2] != 2
    first, second = value if is_pair else (value, None)
    return Remap._of(map_of_arrays(first, second, (0, 0), False, copies=True))


def with_one_map(settings: dict[str, Any]) -> dict[str, Any]:
    """For settings that are frozen again and again, each time of which would make a new map."""
    return settings | {"remap": as_remap(settings["remap"])} if "remap" in settings else settings


def remap_in(frozen: tuple[tuple[str, Any], ...]) -> Remap | None:
    for name, value in frozen:
        if name == "remap":
            remap: Remap = value
            return remap
    return None


def borrow_map(work: Call, frozen: tuple[tuple[str, Any], ...]) -> None:
    """Makes the work follow whatever fills a map on a GPU."""
    if remap := remap_in(frozen):
        for array in remap._map.on_gpu:
            work.borrow(array)


def cached_by_settings(function: Function) -> Function:
    """A cache for a function whose first argument is frozen settings. Results for a map are kept
    with its Remap, since here they would keep its megabytes alive."""
    shared = functools.lru_cache(256)(function)

    @functools.wraps(function)
    def cached(frozen: tuple[tuple[str, Any], ...], *arguments: Any) -> Any:
        if not (remap := remap_in(frozen)):
            return shared(frozen, *arguments)
        if function not in remap._caches:
            own = (("remap", Remap._of(remap._map)),)  # a twin, so that there is no cycle
            remap._caches[function] = functools.lru_cache(256)(
                lambda rest, *more: function(rest + own, *more)
            )
        rest = tuple(item for item in frozen if item[0] != "remap")
        return remap._caches[function](rest, *arguments)

    return cached  # type: ignore[return-value]
