"""Converting whole frames."""

from collections.abc import Callable
from typing import Any, Unpack

from ._arrays import Array, Call, Stream, View
from ._batch import Batch
from ._frames import Decoded, Source, gather
from ._images import Part, from_plane
from ._keywords import Settings
from ._layouts import arrange, needs_tensor, shots_in
from ._plans import Plan, advise, plan
from ._remap import borrow_map
from ._room import room_for_frames
from ._settings import Frozen, freeze

_UNEQUAL = "the frames give results of different sizes: give a width and a height"


def make_batch(
    work: Call,
    first: Plan,
    out: View | None,
    frames: int | None,
    transforms: Callable[[], list[bytes]],
    jobs: Callable[[], list[bytes]] | None = None,
) -> Batch:
    """Its memory is `out`, or is new. Nothing has been written yet."""
    view, owner, length = room_for_frames(work, first, out, None, frames)
    jobs = jobs or (lambda: [first.job] * (1 if frames is None else frames))
    return Batch(view, owner, work, length, transforms, jobs)


def by_frame(parts: list[Part], plans: list[Plan]) -> list[Plan]:
    return [
        each for (strip, _), each in zip(parts, plans, strict=True) for _ in range(strip.length)
    ]


def run(
    work: Call, parts: list[Part], plans: list[Plan], out: View | None, frames: int | None
) -> Batch:
    batch = make_batch(
        work,
        plans[0],
        out,
        frames,
        lambda: [each.transform for each in by_frame(parts, plans)],
        lambda: [each.job for each in by_frame(parts, plans)],
    )
    tasks, done = [], 0
    for index, (strip, addresses) in enumerate(parts):
        job, output, _, step, _, _, _, plane = plans[index]
        steps = strip.steps
        if plane:
            addresses, steps = from_plane(addresses, plane), from_plane(steps, plane)
        if output != plans[0].output:
            raise ValueError(_UNEQUAL)
        tasks.append((job, strip.length, addresses, steps, batch._address + done * step, step))
        done += strip.length
    work.convert(tasks, done)
    work.end()
    return batch


def run_tensor(
    work: Call, parts: list[Part], frozen: Frozen, out: View | None, frames: int | None
) -> Batch:
    """For settings that make one tensor of all the frames."""
    place, shots = work.context.place, shots_in(parts)
    own = {strip.image: arrange(frozen, strip.image, len(shots), place) for strip, _ in parts}
    first, *others = own.values()
    if any(other.form != first.form for other in others):
        raise ValueError(_UNEQUAL)
    advise([first])
    view, owner, length = first.room(work, out, None, frames)
    tasks: list[Any] = [
        (own[image].parts[p][1], 1, addresses, (0, 0, 0, 0), view[0] + i * stride, 0)
        for p, (served, _, stride) in enumerate(first.parts)
        for i, (image, addresses) in enumerate(shots[frame] for frame in served)
    ]
    work.convert(tasks, len(tasks))
    work.end()
    return Batch(
        view,
        owner,
        work,
        length,
        lambda: [own[image].transform for image, _ in shots],
        lambda: [own[image].job_of(frame) for frame, (image, _) in enumerate(shots)],
        first.grid,
    )


def convert(
    source: Source,
    *,
    out: Array = None,
    device: object = None,
    stream: Stream = None,
    threads: int = 0,
    **settings: Unpack[Settings],
) -> Batch:
    """Converts frames that are in memory, in one pass, and returns a Batch.

    >>> surface = np.zeros((1620, 1920), np.uint8)
    >>> frame = yuvfuse.Frame(surface, "nv12", matrix="bt709", range="limited")
    >>> yuvfuse.convert([frame, frame], preset="yolo", dtype="f16")
    <yuvfuse.Batch (2, 3, 640, 640) of f16 on cpu>

    Args:
        source: An array of RGB or gray, a Frame, a Batch, `batch.frames`, a frame of PyAV or an
            image of Pillow. A leading axis, or a list of those, makes several frames.
        out: An array to fill, which also gives the size and the type.
        device: A GPU for frames that are on the host. Default: where the arrays are.
        stream: The GPU's stream to work on. Default: the current one of the arrays' library.
        threads: The most cores to use. Default: all.
    """
    work, frozen = Call(stream), freeze(settings)
    view = work.borrow_out(out)
    parts, frames = gather(work, source, frozen)
    borrow_map(work, frozen)
    place = work.begin(device, threads).place
    if needs_tensor(frozen):
        batch = run_tensor(work, parts, frozen, view, frames)
    else:
        plans = [plan(frozen, strip.image, view[1] if view else None, place) for strip, _ in parts]
        advise(plans)
        batch = run(work, parts, plans, view, frames)
    if isinstance(source, Decoded):
        batch._label(source._records, source._paths)
    elif isinstance(source, Batch) and source._records:
        batch._label(source._records, source.paths)
    return batch
