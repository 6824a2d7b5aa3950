"""A preset is only options."""

import json

import numpy as np
import pytest
from tool import convert, run

TENSOR = "--dtype f32 --layout chw --chroma repeat"
FACE = "30,20,55,22,42,35,32,48,52,49"


@pytest.mark.parametrize(
    ("preset", "options"),
    [
        ("yolo", f"{TENSOR} --size 640x640 --fit letterbox --pad 114 --filter linear"),
        (
            "yolo --size 64x64 --pad 0 --chroma interpolate --dtype u8 --layout hwc",
            "--size 64x64 --fit letterbox --filter linear",
        ),
        (
            "yolox --size 64x64 --anchor center --channels rgb",
            f"{TENSOR} --size 64x64 --fit yolox --pad 114 --filter linear --scale 255",
        ),
        (
            "imagenet --mean 0 --std 1",
            f"{TENSOR} --size 224x224 --fit torchvision --cover-fraction 0.875",
        ),
        (
            "sam --size 64x64 --pad 0 --mean 1 --std 1",
            f"{TENSOR} --size 64x64 --fit sam --anchor topleft --mean 1",
        ),
        (
            "clip --fit stretch --format bgra",
            "--size 224x224 --format bgra --chroma repeat --filter cubic-aa",
        ),
        (
            "siglip --warp-box 40,30,50,50,20",
            f"{TENSOR} --size 224x224 --warp-box 40,30,50,50,20 --filter cubic --mean .5 --std .5",
        ),
        (
            f"arcface --landmarks {FACE}",
            f"{TENSOR} --size 112x112 --scale 255 --mean 127.5 --std 127.5 --landmarks {FACE} "
            "--landmarks-to 38.2946,51.6963,73.5318,51.5014,56.0252,71.7366,41.5493,92.3655,"
            "70.7299,92.2041",
        ),
    ],
)
def test_a_preset_equals_its_options(clip, preset, options):
    ours = convert(clip, "--frames :1 --preset", preset)
    assert np.allclose(ours, convert(clip, "--frames :1", options), atol=1e-5)


def test_text_is_padded_with_zero(clip):
    tensor = convert(clip, "--frames :1 --preset paddle-rec --warp-quad 0,0,60,0,60,30,0,30")
    assert tensor.shape == (1, 3, 48, 320)
    assert tensor[..., 95].any() and not tensor[..., 96:].any()


def test_they_are_listed_and_mistakes_are_named(clip):
    assert "yolo" in [row["name"] for row in json.loads(run("presets --json").stdout)]
    assert "did you mean yolo?" in run("convert", clip, "-o a.npy --preset yolo9", status=2).stderr
    wrong = run("convert", clip, "-o a.npy --preset yolo --landmarks", FACE, status=2)
    assert "--landmarks-to" in wrong.stderr
