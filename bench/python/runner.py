"""One contender's process, which times the rows that it is sent."""

import contextlib
import itertools
import os
import random
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from multiprocessing.connection import Connection
from typing import Any

import torch
import workloads
from contenders import CONTENDERS, Contender, Frames
from workloads import Row

Sums = list[tuple[int, int]]  # a frame's index, and the sum of its bits


def sums_of(tensors: torch.Tensor) -> torch.Tensor:
    return tensors.view(torch.int32).flatten(1).sum(1)


class Caller:
    """One thread's calls. Every contender gets the same files and frames, in the same order."""

    def __init__(self, kind: type[Contender], row: Row, paths: list[str], number: int) -> None:
        self.row, self.chance = row, random.Random(number)
        has_stream = row.way == workloads.MANY_THREADS and kind.takes_a_stream
        self.stream = torch.cuda.Stream() if has_stream and row.device == "cuda" else None
        with self.in_its_stream():
            self.contender = kind(
                row.device, row.workload.side, int(row.way == workloads.ONE_THREAD)
            )
            is_kept_open = row.workload.kind == "frame"
            self.videos = {
                path: self.contender.open_to_keep(path) for path in paths if is_kept_open
            }
        self.paths = itertools.cycle(paths)

    def in_its_stream(self) -> Any:
        return torch.cuda.stream(self.stream) if self.stream else contextlib.nullcontext()

    def draw(self) -> tuple[str, list[int]]:
        return next(self.paths), self.row.draw_indices(self.chance)

    def call(self) -> Iterator[Frames]:
        contender, way = self.contender, self.row.way
        if way == workloads.ONE_CALL:
            clips = [self.draw() for _ in range(workloads.CLIPS_A_CALL)]
            for clip, tensors in zip(clips, contender.take_side_by_side(clips), strict=True):
                yield *clip, tensors
            return
        path, indices = self.draw()
        if way == workloads.UNORDERED:
            yield from contender.take_all_unordered(path, indices)
        elif way == workloads.IN_ORDER:
            yield from contender.take_all(path, indices)
        elif self.videos:
            yield path, indices, contender.take(self.videos[path], indices)
        else:
            yield path, indices, contender.take_once(path, indices)

    def run(self, seconds: float, clock: Callable[[], float], sums_all: bool) -> tuple[float, Sums]:
        """Makes at least one call. Returns units a second, and the sums of the last result, or of
        all. A whole file is always summed as it comes, since it cannot be kept."""
        kind, done, summed = self.row.workload.kind, 0, []
        with self.in_its_stream():
            start = clock()
            while not done or clock() - start < seconds:
                for _, indices, tensors in self.call():
                    if len(tensors) != len(indices):
                        raise ValueError(f"it gave {len(tensors)} frames of {len(indices)}")
                    done += len(indices) if kind in ("frame", "all") else 1
                    if sums_all or kind == "all":
                        summed.append((indices, sums_of(tensors)))
                if self.row.device == "cuda":
                    torch.cuda.current_stream().synchronize()
            rate = done / (clock() - start)
            summed = summed or [(indices, sums_of(tensors))]
            self.last = indices[-1], tensors[-1].cpu()
            return rate, [
                pair for own, sums in summed for pair in zip(own, sums.tolist(), strict=True)
            ]


class Runner:
    def __init__(self, name: str) -> None:
        self.kind = CONTENDERS[name]
        self.callers: list[Caller] = []
        self.threads = ThreadPoolExecutor(workloads.THREADS)

    def describe(self, devices: list[str]) -> dict[str, str]:
        gpu = {}
        if "cuda" in devices and "cuda" in self.kind.devices:
            torch.zeros(1, device="cuda")
            gpu = {"gpu": torch.cuda.get_device_name()}
        return gpu | {"torch": torch.__version__, self.kind.package: self.kind.version()}

    def prepare(self, row: Row, paths: list[str]) -> bool:
        """False if the library has no call for that way."""
        self.row, self.callers = row, []
        needed = {
            workloads.ONE_CALL: self.kind.take_side_by_side,
            workloads.UNORDERED: self.kind.take_all_unordered,
        }
        if not needed.get(row.way, True):
            return False
        torch.set_num_threads(
            1 if row.way == workloads.ONE_THREAD else len(os.sched_getaffinity(0))
        )
        count = workloads.THREADS if row.way == workloads.MANY_THREADS else 1
        self.callers = [Caller(self.kind, row, paths[i::count], i) for i in range(count)]
        return True

    def run(self, seconds: float, sums_all: bool) -> tuple[float, float, Sums, tuple[int, Any]]:
        """Returns the rate, the time that it took, sums, and the thumbnail of a frame. One thread
        is timed by the process's CPU time, so that hidden threads count too."""
        clock = time.process_time if self.row.way == workloads.ONE_THREAD else time.perf_counter
        together, start = threading.Barrier(len(self.callers)), clock()

        def run_one(caller: Caller) -> tuple[float, Sums]:
            together.wait()
            return caller.run(seconds, clock, sums_all)

        each = map if len(self.callers) == 1 else self.threads.map
        rates, sums = zip(*each(run_one, self.callers), strict=True)
        index, picture = self.callers[0].last
        last = index, thumbnails(picture[None])[0].numpy()
        return sum(rates), clock() - start, [*itertools.chain(*sums)], last

    def finish(self) -> None:
        self.callers = []
        torch.cuda.empty_cache()

    def read_whole(self, path: str, device: str, side: int) -> tuple[list[int], Any]:
        """The sum and a thumbnail of each frame, from software decoding of the file in order."""
        import yuvfuse

        sums, pictures = [], []
        settings = {"width": side, "height": side, "dtype": "f32", "layout": "chw"}
        for batch in yuvfuse.read(path, batch=16, device=device, decoder="software", **settings):
            sums += sums_of(tensors := torch.from_dlpack(batch)).tolist()
            pictures.append(thumbnails(tensors).cpu())
        return sums, torch.cat(pictures).numpy()


def thumbnails(tensors: torch.Tensor) -> torch.Tensor:
    return torch.nn.functional.avg_pool2d(tensors[..., ::2, ::2], tensors.shape[-1] // 32)


def serve(name: str, connection: Connection) -> None:
    """Each message is a method's name and its arguments."""
    runner = Runner(name)
    while True:
        try:
            method, *arguments = connection.recv()
        except EOFError:
            return
        try:
            connection.send((True, getattr(runner, method)(*arguments)))
        except Exception as error:
            connection.send(
                (False, traceback.format_exception_only(error)[-1].strip().replace("\n", " ")[:200])
            )
