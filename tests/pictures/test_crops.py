"""The crops that Matroska, MP4 and MOV ask for."""

from pathlib import Path

import numpy as np
import pytest
from makers import add_clap, call, clap
from tool import convert, ffmpeg, probe

MOVIE = "-f lavfi -i sine=d=0.2 -f lavfi -i testsrc2=s=160x96:d=0.2 -map 0 -map 1"


def luma(*arguments, **options):
    return convert(*arguments, "--format gray --range limited", **options)


@pytest.mark.parametrize("name", ["a.mp4", "a.mov"])
@pytest.mark.parametrize(("left", "top"), [(24, 4), (3, 5)])
def test_a_clean_aperture(name, left, top):
    ffmpeg(MOVIE, name)
    whole = luma(name)
    add_clap(name, clap((160, 96), left, top, 128, 80))
    assert np.array_equal(luma(name), whole[:, top : top + 80, left : left + 128])


def test_a_matroska_crop_from_a_file_and_a_pipe():
    ffmpeg(MOVIE, "whole.mkv")
    call("mkvmerge", "-o a.mkv --cropping 1:24,4,8,12 whole.mkv")
    right = luma("whole.mkv")[:, 4:84, 24:152]
    assert np.array_equal(luma("a.mkv"), right)
    assert np.array_equal(luma("-", stdin=Path("a.mkv").read_bytes()), right)


@pytest.mark.parametrize(
    ("display", "shape"), [((128, 80), "1:1"), ((160, 96), "1:1"), ((256, 80), "2:1")]
)
def test_the_pixel_shape_of_a_cropped_matroska_track(display, shape):
    ffmpeg(MOVIE, "a.mkv")
    changes = "-s pixel-crop-left=32 -s pixel-crop-bottom=16 -s display-unit=0"
    size = f"-s display-width={display[0]} -s display-height={display[1]}"
    call("mkvpropedit", "a.mkv -e track:v1", changes, size)
    facts = probe("a.mkv")
    assert (facts["width"], facts["height"], facts["aspect"]) == (128, 80, shape)


def test_each_track_has_its_own_crop():
    ffmpeg(MOVIE, "-map 1 whole.mkv")
    call("mkvmerge", "-o a.mkv --cropping 2:0,0,60,0 whole.mkv")
    assert [probe("a.mkv --track", track)["width"] for track in (0, 1)] == [160, 100]
