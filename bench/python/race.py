"""From file to tensor, beside whichever of torchcodec, PyNvVideoCodec and decord are installed.

Each contender has its own process, and they take turns. Our frames must equal those of a whole
read in software, and a peer's must look like them. bench/report.py presents the results.
"""

import argparse
import importlib.util
import json
import multiprocessing
import os
import re
import shutil
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from typing import Any

import workloads
from workloads import Row

OURS = "yuvfuse"
ENTRANTS = {"cuda": [OURS, "torchcodec", "PyNvVideoCodec"], "cpu": [OURS, "torchcodec", "decord"]}
LONG = 5  # seconds in a row, after which a contender gets no further round
MOST_DIFFERENCE = 8  # mean codes between a peer's thumbnail and ours, which allows for colour


def serve(name: str, connection: Any) -> None:
    import runner  # here, since it imports PyTorch

    runner.serve(name, connection)


class Entrant:
    """A contender's process, which is started again if it dies or hangs."""

    def __init__(self, name: str, patience: float) -> None:
        self.name, self.patience = name, patience
        self.start()

    def start(self) -> None:
        context = multiprocessing.get_context("spawn")
        self.connection, theirs = context.Pipe()
        self.process = context.Process(target=serve, args=(self.name, theirs), daemon=True)
        self.process.start()

    def send(self, *message: Any) -> None:
        with suppress(OSError):  # which `receive` then reports
            self.connection.send(message)

    def receive(self) -> Any:
        try:
            if not self.connection.poll(self.patience):
                raise TimeoutError(f"no answer in {self.patience} s")
            is_fine, answer = self.connection.recv()
        except (EOFError, OSError) as error:
            self.process.kill()
            self.process.join()
            problem = f"{error!r}, with the exit code {self.process.exitcode}"
            self.start()
            raise RuntimeError(problem) from None
        if not is_fine:
            raise RuntimeError(answer)
        return answer

    def ask(self, *message: Any) -> Any:
        self.send(*message)
        return self.receive()


class Heat:
    """One row. A contender that fails drops out of it, with the reason."""

    def __init__(self, row: Row, entrants: list[Entrant], whole: tuple[list[int], Any]) -> None:
        self.row, self.entrants, (self.sums, self.thumbnails) = row, entrants, whole
        self.rates, self.spent = defaultdict(list), defaultdict(float)
        self.failures: dict[str, str] = {}
        self.checked = 0

    def ask(self, *message: Any, is_round: bool = False) -> dict[str, Any]:
        """Those with one thread each go at the same time, since their CPU time is what counts."""
        answers, is_shared = {}, self.row.way == workloads.ONE_THREAD
        asked = [each for each in self.entrants if not is_round or self.is_due(each.name)]
        for entrant in asked if is_shared else ():
            entrant.send(*message)
        for entrant in asked:
            try:
                answers[entrant.name] = entrant.receive() if is_shared else entrant.ask(*message)
            except RuntimeError as error:
                self.drop(entrant.name, str(error))
        return answers

    def is_due(self, name: str) -> bool:
        return self.spent[name] < LONG and len(self.rates.get(name, ())) < self.rounds

    def drop(self, name: str, why: str | None) -> None:
        self.entrants = [each for each in self.entrants if each.name != name]
        self.rates.pop(name, None)
        self.failures |= {name: why} if why else {}

    def complaint(
        self, name: str, sums: list[tuple[int, int]], last: tuple[int, Any]
    ) -> str | None:
        if self.row.workload.kind == "all":
            indices = [index for index, _ in sums]
            indices = sorted(indices) if self.row.way == workloads.UNORDERED else indices
            if indices != list(range(len(self.sums))):
                return "it did not give every frame once"
        if name == OURS:
            self.checked += len(sums)
            wrong = [index for index, own in sums if own != self.sums[index]]
            return f"{len(wrong)} frames differ, such as {wrong[0]}" if wrong else None
        difference = abs(last[1] - self.thumbnails[last[0]]).mean() * 255
        return f"a frame is {difference:.0f} codes off" if difference > MOST_DIFFERENCE else None

    def round(self, seconds: float, is_warm_up: bool) -> None:
        for name, (rate, took, *frames) in self.ask(
            "run", seconds, is_warm_up, is_round=True
        ).items():
            if not is_warm_up or took > LONG / 2:  # beside which a cold start is nothing
                self.rates[name].append(rate)
                self.spent[name] += took
            if complaint := self.complaint(name, *frames):
                self.drop(name, complaint)

    def run(self, paths: list[str], rounds: int, seconds: float) -> dict[str, Any]:
        everyone, self.rounds = self.entrants, rounds
        for name, takes_part in self.ask("prepare", self.row, paths).items():
            if not takes_part:
                self.drop(name, None)
        seconds *= 2 if self.row.way == workloads.MANY_THREADS else 1
        self.round(seconds / 2, is_warm_up=True)
        for _ in range(rounds):
            self.round(seconds, is_warm_up=False)
        self.entrants = everyone
        self.ask("finish")
        return vars(self.row) | {
            "title": self.row.workload.title,
            "unit": workloads.UNITS[self.row.workload.kind],
            "rates": {name: statistics.median_high(own) for name, own in self.rates.items()},
            "failures": self.failures,
            "checked": self.checked,
        }


def line_about(result: dict[str, Any]) -> str:
    figures = [f"{name} {rate:.4g}" for name, rate in result["rates"].items()]
    figures += [f"{name} FAILED: {why}" for name, why in result["failures"].items()]
    return "{name} {device} {way}, {unit}: ".format(**result) + ", ".join(figures)


def copies_of(clip: Path, folder: Path) -> list[str]:
    paths = [folder / f"{clip.stem}{i}.mp4" for i in range(workloads.CLIPS[clip.stem].copies)]
    return [str(path if path.exists() else shutil.copyfile(clip, path)) for path in paths]


def processor() -> str:
    name = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return name[1] if name else os.uname().machine


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("clips", type=Path, help="a folder for the clips")
    add("--video", type=Path, help="any video, from which missing clips are made")
    add("--json", type=Path, help="where to keep the results")
    add("--devices", nargs="+", choices=ENTRANTS, default=[*ENTRANTS])
    add("--rows", nargs="+", choices=workloads.WORKLOADS, default=[*workloads.WORKLOADS])
    add("--only", nargs="+", metavar="CONTENDER", help="the peers to race, or yuvfuse for none")
    add("--rounds", type=int, default=3, help="of which the median counts")
    add("--seconds", type=float, default=0.4, help="the least that a round takes")
    add("--patience", type=float, default=300, help="seconds after which a contender has hung")
    arguments = parser.parse_args()
    arguments.rows = workloads.rows(arguments.devices, arguments.rows)
    for name in dict.fromkeys(row.workload.clip for row in arguments.rows):
        if not (path := arguments.clips / f"{name}.mp4").exists():
            if not arguments.video:
                parser.error(f"{path} is missing: name a --video to make it from")
            arguments.clips.mkdir(parents=True, exist_ok=True)
            workloads.make_clip(name, arguments.video, path)
    return arguments


def race(arguments: argparse.Namespace, scratch: Path) -> list[dict[str, Any]]:
    entrants = {
        name: Entrant(name, arguments.patience)
        for name in dict.fromkeys(name for device in arguments.devices for name in ENTRANTS[device])
        if name == OURS or (name in (arguments.only or [name]) and importlib.util.find_spec(name))
    }
    machine = {"cpu": processor(), "cores": len(os.sched_getaffinity(0))}
    for entrant in entrants.values():
        entrant.send("describe", arguments.devices)
    for entrant in entrants.values():
        machine |= entrant.receive()
    results, wholes, start = [], {}, time.monotonic()
    for row in arguments.rows:
        paths = copies_of(arguments.clips / f"{row.workload.clip}.mp4", scratch)
        if (key := (paths[0], row.device, row.workload.side)) not in wholes:
            wholes[key] = entrants[OURS].ask("read_whole", *key)
        heat = Heat(row, [entrants[n] for n in ENTRANTS[row.device] if n in entrants], wholes[key])
        results.append(heat.run(paths, arguments.rounds, arguments.seconds))
        print(f"{time.monotonic() - start:3.0f} s  {line_about(results[-1])}", flush=True)
        if arguments.json:
            arguments.json.write_text(json.dumps({"machine": machine, "rows": results}, indent=1))
    return results


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        rows = race(parse_arguments(), Path(folder))
    sys.exit(any(OURS in row["failures"] for row in rows))
