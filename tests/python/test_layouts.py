"""Patches, tiles and cthw, against NumPy's rearrangement of the plain result."""

import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import yuvfuse
from helpers import converted, noise

COMMAND = Path(sys.executable).with_name("yuvfuse")
if sys.platform == "win32":  # where the tests install the wheel without its script
    COMMAND = Path(yuvfuse.__file__).with_name("yuvfuse.exe")
SIZE = {"width": 24, "height": 16, "dtype": "f32"}
PAIRS = SIZE | {"patch": 4, "merge": 2, "patch_frames": 2, "layout": "cthw"}
AXES = {"cthw": (7, 1, 8, 9), "tchw": (1, 7, 8, 9), "hwc": (1, 8, 9, 7)}


def patches_of(frames, patch, merge, patch_frames, layout, **_):
    frames = np.concatenate([frames, frames[[-1] * (-len(frames) % patch_frames)]])
    _, height, width, channels = frames.shape
    block = patch * merge
    cut = frames.reshape(
        -1, patch_frames, height // block, merge, patch, width // block, merge, patch, channels
    )
    within = [{7: 8, 8: 4, 9: 7}.get(axis, axis) for axis in AXES[layout]]
    return cut.transpose(0, 2, 5, 3, 6, *within).reshape(-1, channels * patch_frames * patch**2)


def assert_same(ours, wanted):
    assert np.shape(ours) == wanted.shape
    assert np.allclose(ours, wanted, atol=1e-5)


@pytest.mark.parametrize("layout", AXES)
@pytest.mark.parametrize(
    ("count", "group", "merge"), [(1, 2, 2), (4, 2, 2), (5, 3, 1), (2, 1, 2), (2, 4, 1)]
)
def test_patches(layout, count, group, merge):
    frames, settings = (
        noise(count, 30, 40, 3),
        PAIRS | {"patch_frames": group, "merge": merge, "layout": layout},
    )
    batch = yuvfuse.convert(frames, **settings)
    assert_same(batch, patches_of(converted(frames, **SIZE), **settings))
    assert batch.grid == (-(-count // group), 4, 6) == pickle.loads(pickle.dumps(batch)).grid
    assert np.allclose(batch.to_source([[0, 0, 12, 8]]), [[0, 0, 20, 15]])


def test_rows_of_zeros_follow_the_patches():
    frames, out = noise(2, 30, 40, 3), np.full((2, 14, 48), 9, np.float32)
    batch = yuvfuse.convert(frames, patch=4, max_patches=14, dtype="f32", mean=0.5, out=out)
    plain = converted(frames, width=16, height=12, dtype="f32", mean=0.5)
    assert_same(out[:, :12].reshape(-1, 48), patches_of(plain, 4, 1, 1, "hwc"))
    assert not out[:, 12:].any() and batch.grid == (2, 3, 4) and batch[1].shape == (14, 48)
    with pytest.raises(ValueError, match=r"out must have the shape \(2, 14, 48\)"):
        yuvfuse.convert(frames, patch=4, max_patches=14, dtype="f32", out=out[:1])


def test_tiles_and_their_thumbnail():
    frame, tile = noise(40, 60, 3), {"width": 8, "height": 8, "dtype": "f32"}
    tiles = converted(frame, **tile, max_tiles=6, thumbnail=True)
    grid = converted(frame, **SIZE).reshape(2, 8, 3, 8, 3).swapaxes(1, 2).reshape(6, 8, 8, 3)
    assert_same(tiles, np.concatenate([grid, [converted(frame, **tile)]]))
    assert_same(
        converted([frame], **tile, max_tiles=6, layout="chw"), np.moveaxis(grid, 3, 1)[None]
    )


def test_clips_with_channels_or_frames_first(clip):
    video, wanted = yuvfuse.open(clip), [[1, 5, 9], [7, 2, 2]]
    plain = yuvfuse.read_clips([(video, each) for each in wanted], **SIZE).numpy()
    for layout, axes in ("cthw", (0, 4, 1, 2, 3)), ("tchw", (0, 1, 4, 2, 3)):
        clips = yuvfuse.read_clips([(video, each) for each in wanted], **SIZE, layout=layout)
        assert_same(clips, plain.transpose(axes))
        assert_same(clips[1:][0], plain.transpose(axes)[1])
        assert clips.indices.tolist() == wanted and clips[1].indices == wanted[1]


def test_every_front_end_gives_the_same_patches(clip):
    video, own = yuvfuse.open(clip), {"flip": "horizontal", "crop": (10, 5, 90, 60)}
    wanted = patches_of(video.read([2, 5, 8], **SIZE, **own).numpy(), **PAIRS)
    assert_same(video.read(frames=[2, 5, 8], **PAIRS, **own), wanted)
    assert_same(next(yuvfuse.read(clip, frames=[2, 5, 8], batch=3, **PAIRS, **own)), wanted)
    assert_same(yuvfuse.read_clips([(clip, [2, 5, 8], own)], **PAIRS)[0], wanted)
    options = [f"--{name.replace('_', '-')}={value}" for name, value in PAIRS.items()]
    options += ["--flip=horizontal", "--crop=10,5,80,55", "--frames=2:9:3", "--device=cpu", "-q"]
    subprocess.run([COMMAND, "convert", clip, "-o", "a.npy", *options], check=True)
    assert_same(np.load("a.npy"), wanted)
    assert subprocess.run([COMMAND, "convert", clip, "-o", "a.yuv", *options]).returncode == 2


def test_a_clip_that_fails_is_zeros(clip):
    clips = [(clip, [0, 1]), ("missing.mp4", [0, 1]), (clip, [0, 99])]
    out = np.ones((3, 24, 96), np.float32)
    batch = yuvfuse.read_clips(clips, **PAIRS, out=out, on_error=lambda *_: None)
    assert set(batch.errors) == {1, 2} and not out[1:].any()
    assert batch.damaged.tolist() == [[False] * 2, [True] * 2, [True] * 2]
    assert_same(out[0], yuvfuse.open(clip).read([0, 1], **PAIRS).numpy())


def test_frames_of_two_videos_are_never_paired(clip):
    with pytest.raises(ValueError, match="use read_clips"):
        list(yuvfuse.read([clip, clip], batch=64, **PAIRS))
    assert sum(map(len, yuvfuse.read([clip, clip], batch=8, preset="siglip2-naflex"))) == 40
    with pytest.raises(ValueError, match="makes one tensor of a clip"):
        yuvfuse.crop(noise(30, 40, 3), [[0, 0, 9, 9]], preset="qwen2-vl")


def test_settings_that_cannot_be_meant_get_a_notice():
    with pytest.warns(yuvfuse.Notice, match="border has no effect"):
        yuvfuse.convert(noise(8, 8, 3), patch=4, border="replicate")


def test_a_colour_matrix():
    frame, matrix = noise(4, 6, 3), np.array([[0, 0.5, 0, 0.1], [1, 0, 0, 0], [0.2, 0.2, 0.2, 0]])
    wanted = frame / 255 @ matrix[:, :3].T + matrix[:, 3]
    assert_same(converted(frame, color=matrix, dtype="f32"), wanted)
    assert not converted(frame, color=np.zeros((3, 4))).any()
