"""Works that take turns."""

import statistics
import time
from collections.abc import Callable

Work = Callable[[], object]


def race(works: list[Work], calls: int, before: Work, after: Work) -> list[float]:
    """Median microseconds a call. The works take turns, and `after` is timed with them."""
    times: list[list[float]] = [[] for _ in works]
    for _ in range(21):
        for work, own in zip(works, times, strict=True):
            before()
            start = time.perf_counter()
            for _ in range(calls):
                work()
            after()
            own.append((time.perf_counter() - start) / calls * 1e6)
    return [statistics.median(own) for own in times]
