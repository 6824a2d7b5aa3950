"""Telling how far a read has come."""

import sys
import time
from collections.abc import Callable, Sequence
from typing import TypeVar

from ._quoting import brief

Progress = bool | Callable[[int, int], object]
"""True for a bar, or a function of the frames that are done and of their total, 0 if unknown."""

Report = Callable[[int, int], object]
Result = TypeVar("Result")

_REDRAW_SECONDS, _BAR_WIDTH = 0.2, 24


class Bar:
    """One line on standard error, which terminals and notebooks both redraw in place."""

    def __init__(self) -> None:
        self.began = self.drawn = time.monotonic()
        self.done = self.total = self.width = 0

    def __call__(self, done: int, total: int) -> None:
        self.done, self.total = done, total
        if time.monotonic() - self.drawn >= _REDRAW_SECONDS:
            self.draw("")

    def draw(self, end: str) -> None:
        self.drawn = time.monotonic()
        done, total = self.done, self.total
        rate = done / max(self.drawn - self.began, 1e-6)
        line = f"{done} frames, {rate:.0f} a second"
        if total:
            filled = "#" * (_BAR_WIDTH * done // total)
            line = f"[{filled:.<{_BAR_WIDTH}}] {done} of {total} frames, {rate:.0f} a second"
        if 0 < done < total:
            line += ", {}:{:02} left".format(*divmod(round((total - done) / rate), 60))
        print(f"\r{line:{self.width}}", end=end, file=sys.stderr, flush=True)
        self.width = len(line)


def report_for(progress: Progress) -> Report | None:
    if callable(progress):
        return progress
    if progress not in (None, False, True):
        raise TypeError(f"progress is {brief(progress)}, but must be True, False or a function")
    return Bar() if progress else None


def finish(report: Report | None) -> None:
    if isinstance(report, Bar):
        report.draw("\n")


def reported(read: Callable[[Report | None], Result], progress: Progress, frames: int) -> Result:
    """Runs one call that reads so many frames. The library counts a frame once for each part of a
    tensor that it goes to, so its counts are scaled."""
    if not (report := report_for(progress)):
        return read(None)
    try:
        result = read(lambda done, total: report(done * frames // total, frames))
        report(frames, frames)
        return result
    finally:
        finish(report)


class Tally:
    """The progress of a reader. An input's length is known only once it is open, so the others are
    taken to be as long as those so far."""

    def __init__(self, report: Report, inputs: int, length_of: Callable[[int], int]) -> None:
        self.report, self.inputs, self.length_of = report, inputs, length_of
        self.seen, self.done, self.expected = set[int](), 0, 0

    def add(self, inputs: Sequence[int]) -> None:
        """Takes the input of each frame of a batch."""
        self.expected += sum(map(self.length_of, {*inputs} - self.seen))
        self.seen.update(inputs)
        self.done += len(inputs)
        total = self.expected * self.inputs // len(self.seen)
        self.report(self.done, total and max(total, self.done))

    def end(self, is_complete: bool) -> None:
        if is_complete:
            self.report(self.done, self.done)
        finish(self.report)
