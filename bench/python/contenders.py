"""The readers of the race, each at its best use. All give fp32 CHW from 0 to 1, antialiased."""

import importlib.metadata
import sys
from collections.abc import Iterator
from typing import Any

import torch

BATCH = 32  # frames at a time, where all of a file is read

Frames = tuple[str, list[int], torch.Tensor]  # a file, indices in it, and their tensors


class Contender:
    """Belongs to one thread. `threads` is 0 for all cores."""

    package: str
    devices: tuple[str, ...]
    takes_a_stream = True

    def __init__(self, device: str, side: int, threads: int) -> None:
        self.device, self.side, self.threads = device, side, threads

    @classmethod
    def version(cls) -> str:
        return importlib.metadata.version(cls.package)

    def open(self, path: str) -> Any:
        raise NotImplementedError

    def open_to_keep(self, path: str) -> Any:
        """Before the timing."""
        return self.open(path)

    def take(self, video: Any, indices: list[int]) -> torch.Tensor:
        raise NotImplementedError

    def take_once(self, path: str, indices: list[int]) -> torch.Tensor:
        return self.take(self.open(path), indices)

    def take_all(self, path: str, indices: list[int]) -> Iterator[Frames]:
        video = self.open(path)
        for start in range(0, len(indices), BATCH):
            wanted = indices[start : start + BATCH]
            yield path, wanted, self.take(video, wanted)

    # These two are there only where the library has a call for them.
    take_all_unordered: Any = None
    take_side_by_side: Any = None

    def resized(self, rgb: torch.Tensor) -> torch.Tensor:
        """From bytes. PyTorch resizes those much faster than floats, but only on the CPU."""
        rgb = torch.nn.functional.interpolate(
            rgb.float() if rgb.is_cuda else rgb, (self.side,) * 2, mode="bilinear", antialias=True
        )
        return as_floats(rgb)


def as_floats(rgb: torch.Tensor) -> torch.Tensor:
    return rgb.to(torch.float32, memory_format=torch.contiguous_format).div_(255)


class Yuvfuse(Contender):
    package, devices = "yuvfuse", ("cuda", "cpu")

    def __init__(self, device: str, side: int, threads: int) -> None:
        import yuvfuse

        super().__init__(device, side, threads)
        self.yuvfuse, self.running = yuvfuse, {"device": device, "threads": threads}
        self.settings = {"width": side, "height": side, "dtype": "f32", "layout": "chw"}
        if device == "cuda":
            self.settings["stream"] = torch.cuda.current_stream()

    @classmethod
    def version(cls) -> str:
        import yuvfuse

        return yuvfuse.__version__

    def open(self, path: str) -> Any:
        return self.yuvfuse.open(path, **self.running)

    def take(self, video: Any, indices: list[int]) -> torch.Tensor:
        return torch.from_dlpack(video.read(indices, **self.settings))

    def take_all(self, path: str, indices: list[int], ordered: bool = True) -> Iterator[Frames]:
        options = self.running | self.settings
        for batch in self.yuvfuse.read(path, batch=BATCH, ordered=ordered, **options):
            yield path, batch.indices, torch.from_dlpack(batch)

    def take_all_unordered(self, path: str, indices: list[int]) -> Iterator[Frames]:
        return self.take_all(path, indices, ordered=False)

    def take_side_by_side(self, clips: list[tuple[str, list[int]]]) -> torch.Tensor:
        return torch.from_dlpack(self.yuvfuse.read_clips(clips, **self.running, **self.settings))


class Torchcodec(Contender):
    """It seeks approximately, which spares it a pass over the file, unless that proves wrong."""

    package, devices = "torchcodec", ("cuda", "cpu")

    def open(self, path: str, seek_mode: str = "approximate") -> Any:
        from torchcodec.decoders import VideoDecoder

        return VideoDecoder(
            path, device=self.device, seek_mode=seek_mode, num_ffmpeg_threads=self.threads
        )

    def open_to_keep(self, path: str) -> Any:
        video = self.open(path)
        for index in range(len(video) - 9, 0, -(len(video) // 8 | 1)):
            if round(video.get_frame_at(index).pts_seconds * video.metadata.average_fps) != index:
                print(f"torchcodec seeks exactly in {path}, or misses {index}", file=sys.stderr)
                return self.open(path, "exact")
        return video

    def take(self, video: Any, indices: list[int]) -> torch.Tensor:
        return self.resized(video.get_frames_at(indices).data)


class PyNvVideoCodec(Contender):
    """It keeps its decoders from file to file, as its own benchmarks do."""

    package, devices, takes_a_stream = "PyNvVideoCodec", ("cuda",), False

    def __init__(self, device: str, side: int, threads: int) -> None:
        import PyNvVideoCodec

        super().__init__(device, side, threads)
        self.library, self.kept = PyNvVideoCodec, None
        self.planar_rgb = {"output_color_type": PyNvVideoCodec.OutputColorType.RGBP}

    def stacked(self, frames: list[Any]) -> torch.Tensor:
        return self.resized(torch.stack([torch.from_dlpack(frame) for frame in frames]))

    def open(self, path: str) -> Any:
        return self.library.SimpleDecoder(path, **self.planar_rgb)

    def take(self, video: Any, indices: list[int]) -> torch.Tensor:
        return self.stacked(video.get_batch_frames_by_index(indices))

    def take_once(self, path: str, indices: list[int]) -> torch.Tensor:
        if self.kept is None:
            self.kept = self.open(path)
        else:
            self.kept.reconfigure_decoder(path)
        return self.take(self.kept, indices)

    def take_all(self, path: str, indices: list[int]) -> Iterator[Frames]:
        video, start = self.library.ThreadedDecoder(path, 4 * BATCH, **self.planar_rgb), 0
        while start < len(indices) and (frames := video.get_batch_frames(BATCH)):
            yield path, indices[start : start + len(frames)], self.stacked(frames)
            start += len(frames)
        video.end()

    def take_side_by_side(self, clips: list[tuple[str, list[int]]]) -> list[torch.Tensor]:
        """In groups, since it has a decoder and a thread for each file."""
        group, length, results = 14, len(clips[0][1]), []
        if self.kept is None:
            self.kept = self.library.MultiVideoDecoder(
                group, 2 * length, batch_chunk=length, **self.planar_rgb
            )
        for start in range(0, len(clips), group):
            self.kept.configure(*zip(*clips[start : start + group], strict=True))
            results += map(self.stacked, self.kept.get_batch_frames(length))
        return results


class Decord(Contender):
    """It resizes by itself."""

    package, devices = "decord", ("cpu",)

    def open(self, path: str) -> Any:
        import decord

        return decord.VideoReader(path, width=self.side, height=self.side, num_threads=self.threads)

    def take(self, video: Any, indices: list[int]) -> torch.Tensor:
        frames = torch.from_dlpack(video.get_batch(indices).to_dlpack())
        return as_floats(frames.permute(0, 3, 1, 2))


CONTENDERS = {kind.package: kind for kind in (Yuvfuse, Torchcodec, PyNvVideoCodec, Decord)}
