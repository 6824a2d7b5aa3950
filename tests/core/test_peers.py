"""Filters and warps against Pillow and OpenCV themselves, in floats, through the command line.

The other tests hold every back end to one reference. These show that the reference means by each
filter what the peers mean. YUVFUSE names the program.
"""

import os
import subprocess

import cv2
import numpy as np
import pytest
from PIL import Image

PROGRAM = os.environ.get("YUVFUSE", "build/yuvfuse")
BOUND = 255 / 1024  # of floats, in 8-bit codes

NOISE = np.random.default_rng(1).integers(0, 256, (61, 97, 3), np.uint8)
SMALLER = [(40, 30), (96, 60), (7, 5), (1, 1)]
LARGER = [(194, 122), (150, 77)]
MIXED = [(33, 140)]


def listed(value):
    return ",".join(map(str, np.ravel(value)))


@pytest.fixture
def convert(tmp_path):
    """Returns what a raw frame becomes, as float RGB from 0 to 255."""
    if not os.access(PROGRAM, os.X_OK):
        pytest.exit(f"{PROGRAM} is not built", returncode=77)

    def run(frame, size, raw_format="rgb24", **options):
        source, result = tmp_path / "frame.raw", tmp_path / "result.npy"
        frame.tofile(source)
        height = len(frame) * 2 // 3 if raw_format == "nv12" else len(frame)
        command = [PROGRAM, "convert", source, "-o", result, "--device", "cpu", "--quiet"]
        command += ["--input-format", raw_format, "--input-size", f"{frame.shape[1]}x{height}"]
        command += ["--size", f"{size[0]}x{size[1]}", "--dtype", "f32", "--scale", "255"]
        for name, value in options.items():
            command += [f"--{name}", listed(value)]
        subprocess.run(command, check=True)
        return np.load(result)[0]

    return run


def assert_close(ours, theirs, bound=BOUND):
    np.testing.assert_allclose(ours, np.clip(theirs, 0, 255), rtol=0, atol=bound)


def pillow_resize(frame, size, resample):
    planes = [Image.fromarray(frame[..., c].astype(np.float32)) for c in range(3)]
    return np.dstack([plane.resize(size, resample) for plane in planes])


@pytest.mark.parametrize("size", SMALLER + LARGER + MIXED)
@pytest.mark.parametrize(
    ("name", "resample"),
    [
        ("nearest", Image.NEAREST),
        ("linear-aa", Image.BILINEAR),
        ("cubic-aa", Image.BICUBIC),
        ("lanczos-aa", Image.LANCZOS),
    ],
)
def test_filter_equals_pillow(convert, name, resample, size):
    assert_close(convert(NOISE, size, filter=name), pillow_resize(NOISE, size, resample))


def test_taps_stay_inside_a_crop_as_in_pillow(convert):
    ours = convert(NOISE, (20, 16), crop=(9, 5, 70, 41), filter="lanczos-aa")
    assert_close(ours, pillow_resize(NOISE[5:46, 9:79], (20, 16), Image.LANCZOS))


# INTER_AREA stops being a mean when only one axis shrinks.
@pytest.mark.parametrize(
    ("name", "interpolation", "size"),
    [("linear", cv2.INTER_LINEAR, size) for size in SMALLER + LARGER + MIXED]
    + [("cubic", cv2.INTER_CUBIC, size) for size in SMALLER + LARGER + MIXED]
    + [("area", cv2.INTER_AREA, size) for size in SMALLER + LARGER],
)
def test_filter_equals_opencv(convert, name, interpolation, size):
    theirs = cv2.resize(NOISE.astype(np.float32), size, interpolation=interpolation)
    assert_close(convert(NOISE, size, filter=name), theirs)


def test_repeated_chroma_equals_opencv(convert):
    nv12 = np.random.default_rng(2).integers(16, 236, (48, 64), np.uint8)
    ours = convert(nv12, (64, 32), "nv12", matrix="bt601", range="limited", chroma="repeat")
    assert_close(ours, cv2.cvtColor(nv12, cv2.COLOR_YUV2RGB_NV12), bound=1)  # it gives bytes


PAD = (200, 100, 30)
BORDERS = {"constant": cv2.BORDER_CONSTANT, "replicate": cv2.BORDER_REPLICATE}


# Outside the frame, a replicated cubic differs: OpenCV clamps only the taps, not the position.
@pytest.mark.parametrize(
    ("name", "flags", "border"),
    [("nearest", cv2.INTER_NEAREST, border) for border in BORDERS]
    + [("linear", cv2.INTER_LINEAR, border) for border in BORDERS]
    + [("cubic", cv2.INTER_CUBIC, "constant")],
)
def test_affine_warp_equals_opencv(convert, name, flags, border):
    # OpenCV rounds positions to 1/32 of a pixel. These are odd multiples of that: exact, no ties.
    to_src = np.array([[38, -14, 33], [10, 30, -391]]) / 32
    matrix = cv2.invertAffineTransform(to_src)
    theirs = cv2.warpAffine(
        NOISE.astype(np.float32), matrix, (100, 80), None, flags, BORDERS[border], PAD
    )
    ours = convert(NOISE, (100, 80), warp=matrix, filter=name, border=border, pad=PAD)
    assert_close(ours, theirs)


def test_perspective_warp_equals_opencv(convert):
    # Neighbours differ by at most 16 codes, which bounds what OpenCV's rounded positions cost.
    y, x = np.mgrid[:61, :97]
    waves = np.dstack([np.sin(x / 8), np.sin(y / 8), np.sin((x + y) / 8)])
    frame = np.rint(128 + 120 * waves).astype(np.uint8)
    quad = np.float32([[10, 5], [110, -8], [85, 55], [-6, 66]])
    matrix = cv2.getPerspectiveTransform(quad, np.float32([[0, 0], [99, 0], [99, 79], [0, 79]]))
    theirs = cv2.warpPerspective(
        frame.astype(np.float32), matrix, (100, 80), borderMode=cv2.BORDER_REPLICATE
    )
    ours = convert(frame, (100, 80), warp=matrix, border="replicate")
    assert_close(ours, theirs, bound=BOUND + 2 * 16 / 64)


@pytest.mark.parametrize(
    ("name", "flags", "border", "save"),
    [
        ("nearest", cv2.INTER_NEAREST, "replicate", np.stack),
        ("linear", cv2.INTER_LINEAR, "constant", np.dstack),
        ("cubic", cv2.INTER_CUBIC, "constant", lambda pair: np.asfortranarray(pair, float)),
    ],
)
def test_remap_equals_opencv(convert, tmp_path, name, flags, border, save):
    x, y = np.float32(np.random.default_rng(4).integers(-80, 1600, (2, 30, 40)) * 2 + 1) / 32
    np.save(tmp_path / "map.npy", save((x, y)))
    theirs = cv2.remap(NOISE.astype(np.float32), x, y, flags, None, BORDERS[border], PAD)
    ours = convert(NOISE, (40, 30), remap=tmp_path / "map.npy", filter=name, border=border, pad=PAD)
    assert_close(ours, theirs)


# Radial and tangential terms, those of a rational model, of a thin prism, and of a tilted sensor.
PINHOLE = [-0.3, 0.1, 4e-3, -6e-3, 0.02, 0.05, -0.03, 0.01, 3e-3, -2e-3, 4e-3, 1e-3, 0.03, -0.02]
FISHEYE = [-0.05, 0.02, -0.01, 0.004]


@pytest.mark.parametrize(("model", "distortion"), [("pinhole", PINHOLE), ("fisheye", FISHEYE)])
def test_lens_equals_opencv(convert, model, distortion):
    # Each pixel of the frame holds its own position, so the result is the map.
    y, x = np.mgrid[:200, :250]
    frame = np.dstack([x, y, y]).astype(np.uint8)
    camera = np.array([[180, 0, 123.4], [0, 175, 98.7], [0, 0, 1]])
    view = np.array([[70, 0, 41], [0, 72, 29], [0, 0, 1]], float)
    turn = cv2.Rodrigues(np.array([0.03, -0.05, 0.04]))[0]
    maker = cv2.fisheye if model == "fisheye" else cv2
    theirs = maker.initUndistortRectifyMap(
        camera, np.array(distortion), turn, view, (80, 60), cv2.CV_32FC1
    )
    lens = f"{model}:size=250x200:camera={listed(camera)}:distortion={listed(distortion)}"
    lens += f":view=80x60:view_camera={listed(view)}:rectification={listed(turn)}"
    assert_close(convert(frame, (80, 60), remap=lens)[..., :2], np.dstack(theirs), bound=1e-3)
