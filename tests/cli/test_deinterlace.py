"""Interlaced clips whose every field is flat, and as bright as its number tells."""

import functools
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from tool import convert, ffmpeg, ffprobe, json_lines, run

FIELDS = 16
GRAY = "--device cpu --format gray --out-range limited"


@functools.cache
def encoded(extension, order):
    frames = np.empty((FIELDS // 2, 16, 2, 32), np.uint8)
    levels = (20 + 10 * np.arange(FIELDS)).reshape(-1, 1, 2, 1)
    frames[:] = levels if order == "tff" else levels[:, :, ::-1]
    ffmpeg(
        "-f rawvideo -pix_fmt gray -color_range tv -s 32x32 -r 25 -i - -f lavfi -i sine=d=0.32",
        f"-vf scale=in_range=tv:out_range=tv,format=yuv420p,setfield={order} -c:a aac",
        "-c:v libx264 -qp 1 -g 4 -sc_threshold 0 -flags +ildct",
        made := Path(f"made.{extension}"),
        stdin=frames.tobytes(),
    )
    return made.read_bytes()


def clip(extension="mp4", order="tff"):
    (path := Path(f"in.{extension}")).write_bytes(encoded(extension, order))
    return path


def shown(*arguments, **options):
    """The number of the field that each result shows, which must be the same all over it."""
    numbers = np.rint((convert(GRAY, *arguments, **options).astype(int) - 20) / 10)
    numbers = numbers.reshape(len(numbers), -1)
    assert not np.ptp(numbers, axis=1).any()
    return numbers[:, 0].tolist()


@pytest.mark.parametrize("order", ["tff", "bff"])
def test_the_stream_gives_the_order_of_fields(order):
    path = clip(order=order)
    assert shown(path, "--size 16x12") == list(range(0, FIELDS, 2))
    assert shown(path, "--deinterlace second") == list(range(1, FIELDS, 2))


def test_frames_are_left_alone_in_place_or_when_said_to_be_progressive():
    assert_allclose(convert(GRAY, clip())[0, :4, 0].ravel(), [20, 30, 20, 30], atol=1)
    for option in ["--deinterlace off", "--fields progressive"]:
        assert_allclose(convert(GRAY, clip(), "--size 8x8", option)[0], 25, atol=1)


@pytest.mark.parametrize(
    ("options", "wanted"),
    [
        ("", range(FIELDS)),
        ("--frames 3:10:3", [3, 6, 9]),
        ("--frames 5,5,6", [5, 5, 6]),
        ("--frames=-1,0,7", [15, 0, 7]),
        ("--from 0.06 --until 0.14", [3, 4, 5, 6]),
        ("--fps 10", [0, 5, 10, 15]),
        ("--evenly 4", [0, 5, 10, 15]),
        ("--key-frames", [0, 8]),
    ],
)
def test_both_counts_fields_by_a_table_and_in_one_pass(options, wanted):
    arguments = "--deinterlace both --metadata out.jsonl", options
    reads_twice = "=-" in options or "evenly" in options
    for source in [clip(), clip("ts") if reads_twice else "-"]:
        assert shown(source, *arguments, stdin=encoded("ts", "tff")) == list(wanted)
        lines = json_lines("out.jsonl")
        assert [line["frame"] for line in lines] == list(wanted)
        assert_allclose([line["time"] for line in lines], np.array(wanted) / 50, atol=1e-5)


def test_both_writes_a_progressive_movie_at_twice_the_rate():
    run("convert --device cpu --deinterlace both -o out.mp4", clip(order="bff"))
    stream = ffprobe("out.mp4")
    assert (stream["r_frame_rate"], stream["field_order"]) == ("50/1", "progressive")
    assert float(stream["duration"]) == pytest.approx(FIELDS / 50)
    assert shown("out.mp4") == list(range(FIELDS))
    assert len(ffmpeg("-i out.mp4 -ar 8000 -f u8 -")) == pytest.approx(FIELDS * 160, abs=300)


def test_both_gives_a_progressive_frame_twice():
    twice = convert(GRAY, clip(), "--fields progressive --deinterlace both")
    assert_array_equal(twice, convert(GRAY, clip()).repeat(2, axis=0))


def test_a_field_past_the_end_and_a_tensor_of_both_are_refused():
    command = "convert --device cpu --deinterlace both -o out.npy"
    assert "only 16" in run(command, "--frames 0,16", clip(), status=2).stderr
    assert "only a reader" in run(command, "--layout cthw", clip(), status=2).stderr


def test_a_picture_of_hevc_that_is_one_field_is_not_halved_again():
    ffmpeg(
        "-f lavfi -i testsrc2=s=64x64:d=0.08 -c:v libx265",
        "-x265-params interlace=tff:log-level=none:pools=none fields.mp4",
    )
    resized = GRAY, "fields.mp4 --size 48x48"
    assert_array_equal(convert(*resized), convert(*resized, "--fields progressive"))
