"""yuvfuse.Loader beside a DataLoader with torchcodec and torchvision.

    python loader.py CLIP [--device cuda] [--epochs 10]

Each contender runs in a process of its own, on copies of the clip, and gives batches of 16 frames
at a stride of 4, with a random resized crop to 224x224, a flip and jitter, as normalised fp32 on
the device. The first epoch warms it up. Its rate is that of the median epoch after that.
"""

import argparse
import functools
import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import torch

FRAMES, STRIDE, SIDE, BATCH = 16, 4, 224, 8
AREA, JITTER = (0.3, 1.0), {"brightness": 0.4, "contrast": 0.4, "saturation": 0.4}
MEAN, STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
CORES = len(os.sched_getaffinity(0))


class Ours:
    def __init__(self, files: list[str], device: str) -> None:
        import yuvfuse

        augment = yuvfuse.Augment(area=AREA, **JITTER)
        self.loader = yuvfuse.Loader(
            files, batch=BATCH, frames=FRAMES, stride=STRIDE, augment=augment, prefetch=3,
            device=device, preset="imagenet",
        )  # fmt: skip

    def __iter__(self) -> Iterator[torch.Tensor]:
        return (torch.from_dlpack(clips) for clips, _ in self.loader)


@functools.cache
def transforms() -> tuple[Any, Any]:
    """What has to be done to each clip before they can be stacked, and the rest."""
    from torchvision.transforms import v2

    cut = [v2.RandomResizedCrop(SIDE, AREA, antialias=True), v2.RandomHorizontalFlip()]
    rest = [v2.ColorJitter(**JITTER), v2.ToDtype(torch.float32, True), v2.Normalize(MEAN, STD)]
    return v2.Compose(cut), v2.Compose(rest)


class Clips(torch.utils.data.Dataset):
    def __init__(self, files: list[str], decodes_on: str, finishes: bool) -> None:
        self.files, self.decodes_on, self.finishes = files, decodes_on, finishes

    def __len__(self) -> int:
        return len(self.files)

    def __getitem__(self, i: int) -> torch.Tensor:
        from torchcodec.decoders import VideoDecoder

        video = VideoDecoder(self.files[i], device=self.decodes_on, seek_mode="approximate")
        start = random.randrange(len(video) - (FRAMES - 1) * STRIDE)
        frames = video.get_frames_at(list(range(start, start + FRAMES * STRIDE, STRIDE))).data
        cut, rest = transforms()
        return rest(cut(frames)) if self.finishes else cut(frames)


class Workers:
    """A worker process for each core. With a GPU they send bytes, and the rest is done there."""

    def __init__(self, files: list[str], device: str) -> None:
        self.device, on_gpu = device, device != "cpu"
        self.loader = torch.utils.data.DataLoader(
            Clips(files, "cpu", not on_gpu), BATCH, shuffle=True, num_workers=CORES,
            persistent_workers=True, pin_memory=on_gpu,
        )  # fmt: skip

    def __iter__(self) -> Iterator[torch.Tensor]:
        for batch in self.loader:
            if self.device != "cpu":
                clips = batch.to(self.device, non_blocking=True)
                batch = torch.stack([transforms()[1](clip) for clip in clips])
            yield batch


class Threads:
    """On NVDEC. Threads share one CUDA context, where processes would take turns on the GPU."""

    def __init__(self, files: list[str], device: str) -> None:
        from concurrent.futures import ThreadPoolExecutor

        self.clips, self.threads = Clips(files, device, True), ThreadPoolExecutor(14)

    def __iter__(self) -> Iterator[torch.Tensor]:
        clips = self.threads.map(self.clips.__getitem__, range(len(self.clips)))
        return (torch.stack(batch) for batch in zip(*[clips] * BATCH, strict=False))


CONTENDERS = {"yuvfuse": Ours, "DataLoader": Workers, "threads on NVDEC": Threads}


def memory_in_use(device: str) -> list[int]:
    """MiB of this process's own, and of the whole GPU's."""
    pages = int(Path("/proc/self/statm").read_text().split()[1])
    free, total = torch.cuda.mem_get_info() if device != "cpu" else (0, 0)
    return [pages * os.sysconf("SC_PAGE_SIZE") >> 20, (total - free) >> 20]


def run_epochs(loader: Iterable[torch.Tensor], device: str, epochs: int) -> dict[str, Any]:
    rates, memory = [], []
    for _ in range(epochs):
        start, clips = time.perf_counter(), 0
        for batch in loader:
            assert batch.shape == (BATCH, FRAMES, 3, SIDE, SIDE)
            assert (batch.dtype, batch.device.type) == (torch.float32, device)
            clips += len(batch)
        float(batch[-1, -1].sum())  # which waits for the GPU
        rates.append(clips / (time.perf_counter() - start))
        memory.append(memory_in_use(device))
    return {"rate": statistics.median(rates[1:]), "memory": memory}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clip")
    parser.add_argument("--device", default="cpu", choices=["cpu", "cuda"])
    parser.add_argument("--files", type=int, default=32 * CORES)
    parser.add_argument("--epochs", type=int, default=10, help="of ours; the others run three")
    parser.add_argument("--alone", choices=CONTENDERS, help=argparse.SUPPRESS)
    given = parser.parse_args()
    if given.alone:
        files = sorted(map(str, Path(given.clip).iterdir()))
        loader = CONTENDERS[given.alone](files, given.device)
        epochs = given.epochs if given.alone == "yuvfuse" else 3
        return print(json.dumps(run_epochs(loader, given.device, epochs)))
    with tempfile.TemporaryDirectory() as folder:
        for i in range(given.files):
            shutil.copy(given.clip, Path(folder, f"{i}{Path(given.clip).suffix}"))
        for name in list(CONTENDERS)[: 2 if given.device == "cpu" else 3]:
            command = [sys.executable, __file__, folder, "--alone", name]
            command += ["--device", given.device, "--epochs", str(given.epochs)]
            done = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
            if done.returncode:
                print(f"{given.device} {name}: failed")
                continue
            result = json.loads(done.stdout.splitlines()[-1])
            print(f"{given.device} {name}: {result['rate']:.1f} clips/s", flush=True)
            if name == "yuvfuse":
                print("  MiB after each epoch, of the host and the GPU:", result["memory"])


if __name__ == "__main__":
    main()
