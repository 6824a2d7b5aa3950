"""A batch of clips from many videos."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, Literal, Unpack

from . import _core, _requests, _tensor_clips
from ._access import (
    PastEnd,
    Video,
    given,
    indices_among,
    open_videos,
    repeats_last,
    running_on,
)
from ._arrays import Array, Call, Layout, Stream
from ._clips import Clips
from ._inputs import is_single
from ._keywords import Reading
from ._layouts import needs_tensor
from ._notices import DamageNotice, tell
from ._opened import Opened
from ._pools import pool_of
from ._requests import Request, agreed, fixed_target, index_array
from ._settings import freeze, one_of, within, without


def parts_of(clip: Any, shared: dict[str, Any]) -> tuple[Any, Any, dict[str, Any]]:
    """A clip's video or source, its indices and its settings."""
    parts = [*clip] if isinstance(clip, tuple | list) else [clip, None]
    if len(parts) not in (2, 3):
        raise TypeError("a clip must be (video, indices), or (video, indices, settings)")
    settings = shared | given(parts[2] or {}) if len(parts) == 3 else dict(shared)
    return parts[0], indices_among(parts[1], settings), settings


def videos_of(sources: Sequence[Any], settings: Sequence[dict[str, Any]]) -> list[Video]:
    """Sources become videos that are yet to be opened, one for all the clips that can share it."""
    videos, made = [], dict[object, Video]()
    for source, own in zip(sources, settings, strict=True):
        opening = within(freeze(own), _core.SCOPE_INPUT | _core.SCOPE_SOURCE)
        if not isinstance(source, Video):
            key = source if isinstance(source, str) else id(source), repr(opening)
            if key not in made:
                made[key] = Video(source, opening, (None, 0, None))
            source = made[key]
        elif late := within(opening, _core.SCOPE_INPUT):
            raise TypeError(f"{late[0][0]} cannot be given for a video that is open")
        videos.append(source)
    return videos


def running_of(videos: list[Video], *own: Any) -> tuple[Any, int, Any]:
    """What the call leaves open is taken from the videos."""
    choices = []
    for i, name in enumerate(("device", "threads", "decoder")):
        theirs = [video._running[i] for video in videos if video._running[i]]
        complaint = f"one video's {name} is {{!r}} and another's {{!r}}: give {name}"
        choices.append(agreed(theirs, complaint) if own[i] is None and theirs else own[i])
    return running_on(*choices)


def layout_of_a_clip(out: Layout) -> Layout:
    place, number, shape, strides, is_read_only = out
    return place, number, shape[1:], strides[1:], is_read_only


def read_clips(
    clips: Iterable[Any],
    *,
    out: Array = None,
    device: object = None,
    threads: int | None = None,
    stream: Stream = None,
    past_end: PastEnd = "raise",
    on_error: Literal["raise", "zeros"] | Callable[[int, Exception], object] = "raise",
    **settings: Unpack[Reading],
) -> Clips:
    """Decodes clips side by side, into one batch of (clips, frames, ...).

    A clip is (video, indices), or (video, indices, settings) with its own crop or the like. The
    video is a Video, or anything that `open` takes. The indices may be a function of its length,
    or None for those that `evenly` and the like select.

    With `on_error="zeros"`, a clip that cannot be read is zeros, flagged as damaged, in the batch's
    `errors`, and a DamageNotice. A function gets its number and its exception in place of that.
    """
    goes_on = callable(on_error) or bool(one_of("on_error", on_error, "raise", "zeros"))
    repeats, decoder, shared = (
        repeats_last(past_end),
        settings.pop("decoder", None),
        given(settings),
    )
    if isinstance(clips, Video) or is_single(clips):
        raise TypeError("clips must be a list of (video, indices)")
    if not (parts := [parts_of(clip, shared) for clip in clips]):
        raise ValueError("the list of clips is empty")
    sources, wanted, owns = zip(*parts, strict=True)
    videos = videos_of(sources, owns)
    device, threads, decoder = running_of(videos, device, threads, decoder)
    work = Call(stream)
    view = work.borrow_out(out)
    layout, context = layout_of_a_clip(view[1]) if view else None, work.begin(device, threads)

    requests = []
    for video, own in zip(videos, owns, strict=True):
        frozen = without(freeze(video._tags | own), _core.SCOPE_INPUT)
        requests.append(Request(video.path, frozen, fixed_target(frozen, layout, context.place)))
    opened: dict[Video, Opened | BaseException | None] = {video: video._index for video in videos}
    if closed := [video for video, index in opened.items() if not index]:
        describes = not all(request.target for request in requests)
        opened.update(zip(closed, open_videos(closed, describes), strict=True))

    for request, video, indices in zip(requests, videos, wanted, strict=True):
        index = opened[video]
        length = index.length if isinstance(index, Opened) else None
        if callable(indices):
            indices = None if length is None else indices(length)
        if indices is not None:
            indices = index_array(indices, length, False)
        if isinstance(index, Opened):
            try:
                request.aim(index, indices, layout, context.place)
            except (OSError, IndexError) as error:
                request.failure = error
        else:
            request.failure = index
            request.indices = None if within(request.frozen, _core.SCOPE_FRAMES) else indices
        if request.failure and not (goes_on and isinstance(request.failure, Exception)):
            raise request.failure

    pool = pool_of(context, decoder, threads)
    is_tensor = any(not each.target and needs_tensor(each.frozen) for each in requests)
    read = _tensor_clips.read_side_by_side if is_tensor else _requests.read_side_by_side
    batch = read(work, pool, requests, view, repeats, goes_on)
    for number, failure in batch.errors.items():
        if not isinstance(failure, Exception):
            raise failure  # such as a KeyboardInterrupt within a file object
        if callable(on_error):
            on_error(number, failure)
        else:
            tell(DamageNotice(f"clip {number} is zeros: {failure}"))
    return batch
