"""GPU workloads beside PyTorch and, if installed, CV-CUDA and a simple kernel from CuPy.

Arguments name the workloads to run. It prints JSON, in the shape of `yuvfuse-bench --json`.
Errors are in 8-bit codes.
"""

import importlib.util
import json
import sys
from collections.abc import Callable
from typing import Any

import torch
import yuvfuse
from timing import Work, race

FRAMES = 32
MEAN, STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
LETTERBOX = yuvfuse.Settings(preset="yolo", chroma="interpolate", dtype="f16")


def for_model(width: int, height: int, kind: str) -> tuple[tuple[int, int], yuvfuse.Settings]:
    return (width, height), yuvfuse.Settings(
        width=width, height=height, filter=kind, dtype="f16", layout="chw", mean=MEAN, std=STD
    )


# The name, the source's size, the picture's, and our settings.
WORKLOADS = [
    ("G1-interpolate", (1920, 1080), (1920, 1080), yuvfuse.Settings()),
    ("G2-1080p", (1920, 1080), (640, 360), LETTERBOX),
    ("G3", (3840, 2160), (640, 360), LETTERBOX),
    ("G4", (1920, 1080), *for_model(224, 224, "linear-aa")),
    ("G8", (1920, 1080), *for_model(224, 224, "cubic-aa")),
    ("G9", (1920, 1080), *for_model(1008, 560, "cubic-aa")),
    ("G10", (1280, 720), *for_model(1288, 728, "cubic-aa")),
    ("G11", (1920, 1080), *for_model(1024, 1024, "linear-aa")),
    ("G12", (3840, 2160), *for_model(448, 448, "cubic-aa")),
]

# What projects paste: a thread for each pixel, a launch for each frame, and repeated chroma.
SIMPLE = r"""
#include <cuda_fp16.h>
__device__ float3 pixel(const unsigned char *frame, int w, int h, int x, int y)
{
    const unsigned char *pair = frame + (h + y / 2) * w + x / 2 * 2;
    float l = (frame[y * w + x] - 16) / 219.f;
    float u = (pair[0] - 128) / 224.f, v = (pair[1] - 128) / 224.f;
    return {__saturatef(l + 1.5748f * v), __saturatef(l - .1873f * u - .4681f * v),
            __saturatef(l + 1.8556f * u)};
}

extern "C" __global__ void to_rgb(const unsigned char *frame, int w, int h, uchar3 *out)
{
    int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 8 + threadIdx.y;
    float3 c = pixel(frame, w, h, x, y);
    out[y * w + x] = make_uchar3(c.x * 255 + .5f, c.y * 255 + .5f, c.z * 255 + .5f);
}

extern "C" __global__ void letterbox(const unsigned char *frame, int w, int h, __half *out)
{
    int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 8 + threadIdx.y;
    float c[3] = {114 / 255.f, 114 / 255.f, 114 / 255.f};
    if (y >= 140 && y < 500) {
        float across = (x + .5f) * w / 640 - .5f, down = (y - 139.5f) * w / 640 - .5f;
        int left = across, top = down;
        c[0] = c[1] = c[2] = 0;
        for (int i = 0; i < 4; i++) {
            float3 tap = pixel(frame, w, h, left + i % 2, top + i / 2);
            float weight = (1 - fabsf(left + i % 2 - across)) * (1 - fabsf(top + i / 2 - down));
            c[0] += weight * tap.x, c[1] += weight * tap.y, c[2] += weight * tap.z;
        }
    }
    for (int i = 0; i < 3; i++)
        out[(i * 640 + y) * 640 + x] = c[i];
}
"""

Size = tuple[int, int]

# A peer's last argument is the antialiased filter of a model's input, or else empty.
Peer = Callable[[torch.Tensor, Size, torch.Tensor, str], dict[str, Work]]


def compiled(frames: torch.Tensor, size: Size, ours: torch.Tensor, kind: str) -> dict[str, Work]:
    """It resizes the planes first, which is the least work."""
    rows, shrinks = frames.shape[1] * 2 // 3, bool(kind)
    mode = "bicubic" if kind == "cubic-aa" else "bilinear"

    def chain(frames: torch.Tensor) -> torch.Tensor:
        pairs = frames[:, rows:].unflatten(-1, (-1, 2)).permute(0, 3, 1, 2)
        y, uv = (
            torch.nn.functional.interpolate(plane.float(), size[::-1], mode=mode, antialias=shrinks)
            for plane in (frames[:, None, :rows], pairs)
        )
        y, u, v = (y[:, 0] - 16) / 219, (uv[:, 0] - 128) / 224, (uv[:, 1] - 128) / 224
        rgb = [c.clamp(0, 1) for c in (y + 1.5748 * v, y - 0.1873 * u - 0.4681 * v, y + 1.8556 * u)]
        if ours.dtype == torch.uint8:
            return (torch.stack(rgb, -1) * 255 + 0.5).byte()
        if shrinks:
            rgb = [(c - m) / s for c, m, s in zip(rgb, MEAN, STD, strict=True)]
            return torch.stack(rgb, 1).half()
        return torch.nn.functional.pad(
            torch.stack(rgb, 1), (0, 0, 140, 140), value=114 / 255
        ).half()

    torch.compiler.reset()
    fast = torch.compile(chain, dynamic=False)
    return {"PyTorch": lambda: chain(frames), "torch.compile": lambda: fast(frames)}


def simple(frames: torch.Tensor, size: Size, ours: torch.Tensor, kind: str) -> dict[str, Work]:
    """It is replayed from a graph, which favours it. Such kernels do not antialias."""
    import cupy

    if kind:
        return {}
    out, is_rgb = torch.empty_like(ours), ours.dtype == torch.uint8
    kernel = cupy.RawKernel(SIMPLE, "to_rgb" if is_rgb else "letterbox")
    kernel.compile()
    grid = (size[0] // 32, (size[1] if is_rgb else 640) // 8)
    sides = cupy.int32(frames.shape[2]), cupy.int32(frames.shape[1] * 2 // 3)
    with cupy.cuda.Stream(non_blocking=True) as stream:
        stream.begin_capture()
        for frame, slot in zip(frames, out, strict=True):
            kernel(grid, (32, 8), (frame.data_ptr(), *sides, slot.data_ptr()))
        graph = stream.end_capture()
    return {"simple kernel": lambda kernel=kernel: (graph.launch(stream), out)[1]}


def cv_cuda(frames: torch.Tensor, size: Size, ours: torch.Tensor, kind: str) -> dict[str, Work]:
    """It is spared the padding and the normalisation. It has no limited-range BT.709."""
    import cvcuda

    def empty(layout: str, dtype: torch.dtype, *shape: int) -> tuple[torch.Tensor, Any]:
        array = torch.empty(FRAMES, *shape, dtype=dtype, device="cuda")
        return array, cvcuda.as_tensor(array, layout)

    source = cvcuda.as_tensor(frames[..., None], "NHWC")
    rgb, rgb_tensor = empty("NHWC", torch.uint8, frames.shape[1] * 2 // 3, frames.shape[2], 3)
    small, small_tensor = empty("NHWC", torch.uint8, size[1], size[0], 3)
    planes, planes_tensor = empty("NCHW", torch.float32, 3, size[1], size[0])
    code, linear = cvcuda.ColorConversion.YUV2RGB_NV12, cvcuda.Interp.LINEAR
    colors = {
        "cvtcolor": lambda: cvcuda.cvtcolor_into(rgb_tensor, source, code),
        "advcvtcolor": lambda: cvcuda.advcvtcolor_into(
            rgb_tensor, source, code, cvcuda.ColorSpec.BT709
        ),
    }
    resizes: dict[str, Work] = {"": lambda: None}
    if kind:
        wide = cvcuda.Interp.CUBIC if kind == "cubic-aa" else linear
        resizes = {
            "+hq": lambda: cvcuda.hq_resize_into(
                small_tensor, rgb_tensor, antialias=True, interpolation=wide
            ),
            "+pillow": lambda: cvcuda.pillowresize_into(
                small_tensor, rgb_tensor, cvcuda.Format.RGB8, wide
            ),
        }
    elif ours.dtype != torch.uint8:
        resizes = {
            "+fused": lambda: cvcuda.resize_crop_convert_reformat_into(
                planes_tensor, rgb_tensor, size, linear, (0, 0), scale=1 / 255
            )
        }
    out = rgb if "" in resizes else planes if "+fused" in resizes else small
    return {
        f"CV-CUDA {first}{second}": lambda color=color, resize=resize: (color(), resize(), out)[2]
        for first, color in colors.items()
        for second, resize in resizes.items()
    }


def as_codes(result: torch.Tensor, size: Size, kind: str) -> torch.Tensor:
    """The first picture, as HWC from 0 to 255."""
    if result.dtype == torch.uint8:
        return result[0].float()
    picture = result[0].permute(1, 2, 0).float()
    if kind:
        picture = picture * picture.new_tensor(STD) + picture.new_tensor(MEAN)
    top = (len(picture) - size[1]) // 2
    return picture[top : top + size[1]] * 255


def measure(name: str, source: Size, size: Size, settings: yuvfuse.Settings) -> dict[str, Any]:
    shape = FRAMES, source[1] * 3 // 2, source[0]
    frames = torch.randint(96, 160, shape, dtype=torch.uint8, device="cuda")
    frames[:, source[1] :] = 140  # peers differ in how they interpolate chroma

    def convert() -> torch.Tensor:
        frame = yuvfuse.Frame(frames, "nv12", matrix="bt709", range="limited")
        return torch.from_dlpack(yuvfuse.convert(frame, **settings))

    ours, kind = convert(), str(settings.get("filter", "")) if "mean" in settings else ""
    works: dict[str, Work] = {"yuvfuse": convert}
    peers: dict[str, Peer] = {"torch": compiled, "cupy": simple, "cvcuda": cv_cuda}
    for package, peer in peers.items():
        if importlib.util.find_spec(package):
            works |= peer(frames, size, ours, kind)
    errors = []
    for work in works.values():
        result = work()
        torch.cuda.synchronize()
        difference = as_codes(result, size, kind) - as_codes(ours, size, kind)
        errors.append(difference.abs().mean().item())
    times = race(list(works.values()), 20, torch.cuda.synchronize, torch.cuda.synchronize)
    contenders = [
        {"name": contender, "microseconds": round(time, 1), "mean_error": round(error, 2)}
        for contender, time, error in zip(works, times, errors, strict=True)
    ]
    return {"name": name, "contenders": contenders}


if __name__ == "__main__":
    names = sys.argv[1:] or [workload[0] for workload in WORKLOADS]
    results = [measure(*workload) for workload in WORKLOADS if workload[0] in names]
    print(json.dumps({"description": torch.cuda.get_device_name(), "workloads": results}))
