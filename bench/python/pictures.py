"""Usage: pictures.py PHOTOGRAPH...

From picture files to a classifier's tensor, beside torchvision.io with its transforms. The files
are made from the photographs, in two sizes. Each contender has one thread, and is charged the time
that the whole process spends on the CPU, in the best of its rounds."""

import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
import yuvfuse
from PIL import Image, ImageOps
from torchvision.io import decode_image
from torchvision.transforms import v2

TILE, ROUNDS = (500, 375), 15
FILES_BY_TILES_ACROSS = {1: 32, 4: 4}
KINDS: dict[str, tuple[str, dict[str, Any]]] = {
    "JPEG": ("jpg", {"quality": 90}),
    "JPEG, 4:4:4": ("jpg", {"quality": 96, "subsampling": 0}),
    "JPEG, progressive": ("jpg", {"quality": 85, "progressive": True}),
    "PNG": ("png", {}),
    "WebP": ("webp", {"quality": 80}),
    "WebP, lossless": ("webp", {"lossless": True}),
}

# Resizing bytes, before they become floats, is torchvision's fastest way.
TRANSFORMS = v2.Compose(
    [
        v2.Resize(256, antialias=True),
        v2.CenterCrop(224),
        v2.ToDtype(torch.float32, scale=True),
        v2.Normalize([0.485, 0.456, 0.406], [0.229, 0.224, 0.225], inplace=True),
    ]
)


def torchvision(paths: list[str]) -> Any:
    return torch.stack([TRANSFORMS(decode_image(path, "RGB")) for path in paths])


def read(paths: list[str]) -> Any:
    [batch] = yuvfuse.read(paths, preset="imagenet", batch=len(paths), threads=1)
    return torch.from_dlpack(batch)


def read_clips(paths: list[str]) -> Any:
    clips = yuvfuse.read_clips([(path, [0]) for path in paths], preset="imagenet", threads=1)
    return torch.from_dlpack(clips)[:, 0]


def mosaic(tiles: list[Image.Image], across: int) -> Image.Image:
    """A large picture with as much detail for each pixel as a small one has."""
    whole = Image.new("RGB", (across * TILE[0], across * TILE[1]))
    for i in range(across * across):
        whole.paste(tiles[i % len(tiles)], (i % across * TILE[0], i // across * TILE[1]))
    return whole


def write_files(pictures: list[Image.Image], kind: str, count: int, folder: str) -> list[str]:
    extension, options = KINDS[kind]
    paths = [Path(folder, f"{i}.{extension}") for i in range(count)]
    for i, path in enumerate(paths):
        if i < len(pictures):
            pictures[i].save(path, **options)
        else:
            path.write_bytes(paths[i % len(pictures)].read_bytes())
    return [str(path) for path in paths]


def race(paths: list[str]) -> str:
    times: dict[Callable[[list[str]], Any], list[float]] = {
        contender: [] for contender in (torchvision, read, read_clips)
    }
    difference = max((ours(paths) - torchvision(paths)).abs().mean() for ours in (read, read_clips))
    for _ in range(ROUNDS):
        for contender, own in times.items():
            start = time.process_time()
            contender(paths)
            own.append((time.process_time() - start) / len(paths) * 1e3)
    theirs, *ours = (min(own) for own in times.values())
    cells = " | ".join(f"{own:.2f} ({theirs / own:.2f}x)" for own in ours)
    return f"{theirs:.2f} | {cells} | {difference * 0.226 * 255:.2f}"


def main() -> None:
    torch.set_num_threads(1)
    photographs = [Image.open(path).convert("RGB") for path in sys.argv[1:] or sys.exit(__doc__)]
    tiles = [ImageOps.fit(each, TILE, Image.Resampling.LANCZOS) for each in photographs]
    print("| Milliseconds a picture | torchvision | read | read_clips | Mean difference in codes |")
    print("|---|---|---|---|---|")
    for across, count in FILES_BY_TILES_ACROSS.items():
        pictures = tiles if across == 1 else [mosaic(tiles, across)]
        width, height = pictures[0].size
        for kind in KINDS:
            with tempfile.TemporaryDirectory() as folder:
                paths = write_files(pictures, kind, count, folder)
                print(f"| {kind}, {width}x{height} | {race(paths)} |", flush=True)


if __name__ == "__main__":
    main()
