"""A batch of clips from many videos."""

from collections.abc import Callable, Iterable
from typing import Any, Literal, Unpack

from . import _core
from ._access import (
    PastEnd,
    Video,
    indices_among,
    open_videos,
    repeats_last,
    running_of,
    videos_of,
)
from ._arrays import Array, Call, Layout, Stream
from ._clips import Clips
from ._devices import Place
from ._inputs import is_single
from ._keywords import Reading
from ._notices import DamageNotice, tell
from ._opened import Opened
from ._progress import Progress
from ._remap import borrow_map, with_one_map
from ._requests import Decoding, Request, index_array
from ._settings import freeze, given, one_of, within, without
from ._targets import fixed_target


def parts_of(clip: Any, shared: dict[str, Any]) -> tuple[Any, Any, dict[str, Any]]:
    """A clip's video or source, its indices and its settings."""
    parts = [*clip] if isinstance(clip, tuple | list) else [clip, None]
    if len(parts) not in (2, 3):
        raise TypeError("a clip must be (video, indices), or (video, indices, settings)")
    settings = shared | given(parts[2] or {}) if len(parts) == 3 else dict(shared)
    return parts[0], indices_among(parts[1], settings), settings


def layout_of_a_clip(out: Layout) -> Layout:
    place, number, shape, strides, is_read_only = out
    return place, number, shape[1:], strides[1:], is_read_only


def aim(
    request: Request, opened: Opened | BaseException, indices: Any, out: Layout | None, place: Place
) -> None:
    """A clip whose video has failed still tells how many frames it was to have, if it can."""
    length = opened.length if isinstance(opened, Opened) else None
    if callable(indices):
        indices = None if length is None else indices(length)
    if indices is not None:
        indices = index_array(indices, length, False)
    if isinstance(opened, Opened):
        try:
            request.aim(opened, indices, out, place)
        except (OSError, IndexError) as error:
            request.failure = error
    else:
        request.failure = opened
        request.indices = None if within(request.frozen, _core.SCOPE_FRAMES) else indices


def read_clips(
    clips: Iterable[Any],
    *,
    out: Array = None,
    device: object = None,
    threads: int | None = None,
    stream: Stream = None,
    past_end: PastEnd = "raise",
    on_error: Literal["raise", "zeros"] | Callable[[int, Exception], object] = "raise",
    progress: Progress = False,
    **settings: Unpack[Reading],
) -> Clips:
    """Decodes clips of any videos side by side, into one batch of (clips, frames, ...).

    >>> video = yuvfuse.open("clip.mp4")
    >>> yuvfuse.read_clips([(video, [0, 2, 4]), ("clip.mp4", slice(8, 11))], preset="imagenet")
    <yuvfuse.Clips (2, 3, 3, 224, 224) of f32 on cpu>

    Args:
        clips: Each is (video, indices), or (video, indices, settings) with its own crop or the
            like. The video is a Video, or anything that `open` takes. The indices may be a function
            of its length, or None for those that `evenly` and the like select.
        device, threads: As for `open`. Default: those of the videos.
        on_error: With "zeros", a clip that cannot be read is zeros, flagged as damaged, in the
            batch's `errors`, and a DamageNotice. A function gets the clip's number and its
            exception in place of that notice.
        out, stream, past_end, progress: As for `Video.read`.
    """
    goes_on = callable(on_error) or bool(one_of("on_error", on_error, "raise", "zeros"))
    decoder, gpu_memory = settings.pop("decoder", None), settings.pop("gpu_memory", None)
    repeats, shared = repeats_last(past_end), with_one_map(given(settings))
    if isinstance(clips, Video) or is_single(clips):
        raise TypeError("clips must be a list of (video, indices)")
    if not (parts := [parts_of(clip, shared) for clip in clips]):
        raise ValueError("the list of clips is empty")
    sources, wanted, owns = zip(*parts, strict=True)
    videos = videos_of(sources, owns)
    running, work = running_of(videos, device, threads, decoder, gpu_memory), Call(stream)
    view = work.borrow_out(out)
    layout = layout_of_a_clip(view[1]) if view else None
    frozens = [
        without(freeze(video._tags | own), _core.SCOPE_INPUT)
        for video, own in zip(videos, owns, strict=True)
    ]
    for frozen in frozens:
        borrow_map(work, frozen)
    context = work.begin(running.device, running.threads)

    requests = [
        Request(video.path, frozen, fixed_target(frozen, layout, context.place))
        for video, frozen in zip(videos, frozens, strict=True)
    ]
    opened = open_videos(videos, describes=not all(request.target for request in requests))
    for request, index, indices in zip(requests, opened, wanted, strict=True):
        aim(request, index, indices, layout, context.place)
        if request.failure and not (goes_on and isinstance(request.failure, Exception)):
            raise request.failure

    decoding = Decoding(work, running.pool(context), repeats, goes_on, progress)
    batch = decoding.read_side_by_side(requests, view)
    for number, failure in batch.errors.items():
        if not isinstance(failure, Exception):
            raise failure  # such as a KeyboardInterrupt within a file object
        if callable(on_error):
            on_error(number, failure)
        else:
            tell(DamageNotice(f"clip {number} is zeros: {failure}"))
    return batch
