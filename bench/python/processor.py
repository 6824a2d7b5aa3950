"""Qwen's input, by yuvfuse.Processor and by transformers. Usage: processor.py cpu|cuda [VIDEO]

The first rows start from decoded 1080p frames on the device; the CPU has one thread. With a video,
the last rows start from its bytes, which torchcodec decodes for transformers. The works take
turns, and of each side's forms the best median counts."""

import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import torch
import transformers
import yuvfuse
from transformers.video_utils import VideoMetadata

DEVICE = sys.argv[1]
THREADS = 1 if DEVICE == "cpu" else None

Work = Callable[[], Any]


def seconds_of(work: Work, calls: int) -> float:
    """On one thread of the CPU it is that thread's time, which other programs disturb less."""
    is_alone = DEVICE == "cpu" and torch.get_num_threads() == 1
    clock = time.process_time if is_alone else time.perf_counter
    start = clock()
    for _ in range(calls):
        work()
    if DEVICE != "cpu":
        torch.cuda.synchronize()
    return (clock() - start) / calls


def row(title: str, ours: list[Work], theirs: list[Work], rounds: int, calls: int = 1) -> None:
    results = [work() for work in (ours[0], theirs[0])]
    name = next(name for name in results[1] if name.startswith("pixel_values"))
    assert results[0][name].shape == results[1][name].shape
    difference = float((results[0][name] - results[1][name]).abs_().mean())
    del results
    seconds_of(lambda: [work() for work in ours[1:] + theirs[1:]], 1)
    times = [[seconds_of(work, calls) for work in ours + theirs] for _ in range(rounds)]
    medians = [statistics.median(own) * 1e3 for own in zip(*times, strict=True)]
    best, rival = min(medians[: len(ours)]), min(medians[len(ours) :])
    forms = ", ".join(f"{median:.2f}" for median in medians)
    print(
        f"{title}: {best:.2f} ms against {rival:.2f}, {rival / best:.1f} times"
        f" (all forms: {forms}; values differ by {difference:.4f})",
        flush=True,
    )


def processors(name: str) -> tuple[Any, Any]:
    theirs = getattr(transformers, name)()
    ours = yuvfuse.Processor.from_config(theirs.to_dict(), device=DEVICE)
    return partial(ours, return_tensors="pt"), theirs


def from_frames(name: str, count: int) -> None:
    """Decoders give frames with their channels first or last in memory, so both are tried."""
    ours, theirs = processors(name)
    coarse = torch.rand(count, 3, 135, 240, device=DEVICE) * 255
    planar = torch.nn.functional.interpolate(coarse, (1080, 1920), mode="bilinear").byte()
    forms = [planar, planar.contiguous(memory_format=torch.channels_last)]
    kind, asked = ("videos", {"do_sample_frames": False}) if "Video" in name else ("images", {})
    row(
        f"{name}, {count} of 1080p",
        [partial(ours, **{kind: form}, threads=THREADS, **asked) for form in forms],
        [partial(theirs, form, return_tensors="pt", **asked) for form in forms],
        *((5, 1) if DEVICE == "cpu" else (9, 10)),
    )


def from_bytes(name: str, data: bytes) -> None:
    from torchcodec.decoders import VideoDecoder

    ours, theirs = processors(name)

    def by_torchcodec() -> Any:
        video = VideoDecoder(data, device=DEVICE, seek_mode="approximate", num_ffmpeg_threads=0)
        metadata = VideoMetadata(len(video), video.metadata.average_fps)
        indices = theirs.sample_frames(metadata, fps=2).tolist()
        frames = video.get_frames_at(indices).data
        return theirs(frames, do_sample_frames=False, return_tensors="pt")

    row(
        f"{name}, from bytes at 2 a second", [partial(ours, videos=data, fps=2)], [by_torchcodec], 1
    )


def main() -> None:
    transformers.logging.set_verbosity_error()
    cores = torch.get_num_threads()
    print(f"transformers {transformers.__version__}, PyTorch {torch.__version__}, on {DEVICE}")
    torch.set_num_threads(THREADS or cores)
    for name in ("Qwen2VLVideoProcessor", "Qwen3VLVideoProcessor"):
        from_frames(name, 8 if DEVICE == "cpu" else 32)
    from_frames("Qwen2VLImageProcessor", 1)
    torch.set_num_threads(cores)
    for name in ("Qwen2VLVideoProcessor", "Qwen3VLVideoProcessor") if sys.argv[2:] else ():
        from_bytes(name, Path(sys.argv[2]).read_bytes())


main()
