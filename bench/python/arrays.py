"""What a call from Python costs."""

import importlib.util
from typing import Any

import numpy as np
import yuvfuse
from timing import Work, race
from yuvfuse import _native


def nv12(array: Any) -> yuvfuse.Frame:
    return yuvfuse.Frame(array, "nv12", matrix="bt709", range="limited")


def time_calls(name: str, frame: Any, out: Any, settle: Work) -> None:
    """C's part is the library's call alone, replayed with the arguments that Python made."""
    made, real = [], _native.convert
    _native.convert = lambda *arguments: made.append(arguments)
    yuvfuse.convert(nv12(frame), preset="yolo", out=out)
    _native.convert = real
    height, width = out.shape[1:]
    works: list[Work] = [
        lambda: real(*made[0]),
        lambda: yuvfuse.convert(nv12(frame), preset="yolo", out=out),
        lambda: yuvfuse.convert(nv12(frame), preset="yolo", width=width, height=height),
    ]
    c, filling, making = race(works, 100, settle, lambda: None)
    print(f"{name}: C takes {c:.1f} µs", end="; ")
    print(f"Python adds {filling - c:.1f} with out, and {making - c:.1f} without")


def main() -> None:
    time_calls("NumPy, 32x32", np.zeros((48, 32), "u1"), np.zeros((3, 32, 32), "f4"), lambda: None)
    if (
        importlib.util.find_spec("torch")
        and (torch := importlib.import_module("torch")).cuda.is_available()
    ):
        frame = torch.zeros(1620, 1920, dtype=torch.uint8, device="cuda")
        time_calls(
            "PyTorch, 1080p", frame, torch.zeros(3, 640, 640, device="cuda"), torch.cuda.synchronize
        )


if __name__ == "__main__":
    main()
