"""Which samples a rank gets in an epoch, and in what order."""

import random
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ._quoting import brief


class Sample(NamedTuple):
    """A place in an epoch. Its random numbers come from `key` alone, and so do not depend on other
    samples, nor on which rank or thread reads it."""

    file: int
    key: str

    def chance(self, attempt: int) -> random.Random:
        return random.Random(f"{self.key} {attempt}")


def rank_and_size(rank: int | None, world_size: int | None) -> tuple[int, int]:
    if (rank is None) != (world_size is None):
        raise TypeError("rank and world_size must be given together")
    if rank is None or world_size is None:
        group = sys.modules.get("torch.distributed")
        is_joined = group and group.is_available() and group.is_initialized()
        return (group.get_rank(), group.get_world_size()) if group and is_joined else (0, 1)
    if not 0 <= rank < world_size:
        raise ValueError(f"rank is {brief(rank)}, but must be from 0 to below world_size")
    return rank, world_size


@dataclass(frozen=True)
class Schedule:
    """An epoch is one order of all the files, from which the ranks take turns. A position counts
    the samples that all of them have had."""

    files: int
    batch: int
    seed: int
    shuffles: bool
    drops_last: bool
    rank: int
    world_size: int

    def batches_from(self, position: int) -> int:
        left, step = max(self.files - position, 0), self.batch * self.world_size
        return left // step if self.drops_last else -(-left // step)

    def batches(self, epoch: int, position: int) -> Iterator[list[Sample]]:
        """Ranks that would fall short at the end get samples from the beginning."""
        order = np.arange(self.files)
        if self.shuffles:  # unlike a permutation, the raw bits are the same in every NumPy
            bits = np.random.PCG64([self.seed, epoch]).random_raw(self.files)
            order = np.argsort(bits, kind="stable")
        for number in range(self.batches_from(position)):
            first = position + number * self.batch * self.world_size
            turns = range(first, self.files, self.world_size)[: self.batch]
            places = [turn + self.rank for turn in turns]
            yield [Sample(int(order[i % self.files]), f"{self.seed} {epoch} {i}") for i in places]
