"""Every loss is told, with a count that is true, and no garbage passes for a picture."""

import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
from reading import H264, PATTERN, read
from tool import ffmpeg, probe, words

SOUND = "-f lavfi -i sine=d=4"
FRAGMENTS = "-movflags frag_keyframe+empty_moov"
HEVC = "-c:v libx265 -preset ultrafast -x265-params log-level=none:keyint=25:scenecut=0"


def make(name, options=H264):
    ffmpeg(PATTERN, options, "-frames:v 100", name)
    return read(name)


def packets(name):
    command = "ffprobe -v error -select_streams v -show_entries packet=size,pos -of csv=p=0"
    lines = subprocess.check_output(words(command, name), text=True).split()
    return [(int(line.split(",")[1]), int(line.split(",")[0])) for line in lines]


def overwrite(name, start, end, byte=0):
    data = bytearray(Path(name).read_bytes())
    data[start:end] = bytes([byte]) * len(data[start:end])
    Path(name).write_bytes(data)


def assert_told(got, whole, exactly=True):
    """Frames that are not flagged are right, and the message counts those that are gone."""
    known = {frame.tobytes() for frame in whole.pixels}
    assert all(
        flag or frame.tobytes() in known for frame, flag in zip(got.pixels, got.flags, strict=True)
    )
    bound, lost = re.search(r"found (at least )?(\d+) lost", got.said).groups()
    gone = len(whole.pixels) - len(got.pixels)
    assert 0 < int(lost) <= gone if bound else int(lost) == gone
    assert not (exactly and bound), got.said


# Only a table says how many frames a lost end held.
KINDS = [
    ("a.mp4", f"{SOUND} {H264} -movflags faststart", True),
    ("a.mp4", f"{SOUND} {H264} {FRAGMENTS}", False),
    ("a.mkv", f"{SOUND} {H264}", False),
    ("a.webm", "-c:v libvpx-vp9 -deadline realtime -g 25", False),
    ("a.flv", H264, False),
    ("a.flv", f"{SOUND} {H264}", False),
    ("a.avi", "-c:v mpeg4 -g 25", False),
    ("a.avi", f"{SOUND} -c:v mjpeg", False),
]


@pytest.mark.parametrize("way", ["cut", "zeros", "pipe"])
@pytest.mark.parametrize(("name", "options", "exactly"), KINDS)
def test_a_lost_end(name, options, exactly, way):
    whole = make(name, options)
    assert whole.said == ""
    data = Path(name).read_bytes()
    end = len(data) * 6 // 10
    Path(name).write_bytes(data[:end] + bytes(len(data) - end if way == "zeros" else 0))
    got = read("-", stdin=data[:end]) if way == "pipe" else read(name)
    assert_told(got, whole, exactly and way != "pipe")
    assert probe(name)["frames"] == len(got.pixels)


@pytest.mark.parametrize("byte", [0, 0xFF])
@pytest.mark.parametrize(
    ("name", "options"),
    [("a.mp4", H264), ("a.mkv", HEVC), ("a.ts", H264), ("a.flv", H264), ("a.avi", H264)],
)
def test_a_hole(name, options, byte):
    whole = make(name, f"{options} -bf 0")
    places = packets(name)
    overwrite(name, places[30][0] + places[30][1] // 2, places[40][0], byte)
    got = read(name)
    if name == "a.mp4":  # whose samples keep their places
        assert (got.times, got.flags[30:50]) == (whole.times, [True] * 20)
        assert "flagged 20" in got.said
    else:
        assert_told(got, whole, exactly=name != "a.flv")
    assert not any(got.flags[:29])
    assert not any(got.flags[-25:])
    assert got.times[-25:] == whole.times[-25:]


@pytest.mark.parametrize(
    ("name", "options"),
    [("a.webm", "-c:v libvpx-vp9 -deadline realtime -g 25"), ("a.mp4", f"{HEVC}:bframes=0:qp=10")],
)
def test_zeros_within_a_frame(name, options):
    make(name, options)
    start, size = packets(name)[50]
    overwrite(name, start + size // 2, start + size // 2 + 300)
    assert read(name).flags == [50 <= index < 75 for index in range(100)]


@pytest.mark.parametrize("name", ["a.mkv", "a.ts", "a.avi", "a.flv"])
@pytest.mark.parametrize("kept", ["lt(n\\,70)+not(mod(n\\,10))", "lt(mod(n\\,20)\\,7)"])
def test_pauses_are_not_counted_as_lost_frames(name, kept):
    whole = make(name, f"{H264} -vf select={kept} -fps_mode vfr")
    data = Path(name).read_bytes()
    for cut in (20, 60):
        start, size = packets(name)[cut]
        Path("b" + name).write_bytes(data[: start + size // 2])
        assert_told(read("b" + name), whole, exactly=False)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.avi", "-c:v mpeg4 -g 25 -bf 2"),
        ("a.avi", "-c:v msmpeg4 -g 25"),
        ("a.avi", "-c:v huffyuv"),
        ("a.avi", "-c:v mjpeg"),
        ("a.avi", f"{H264} -seekable 0"),
        ("a.mkv", H264),
    ],
)
def test_bytes_that_are_left_out(name, options):
    whole = make(name, options)
    data, places = Path(name).read_bytes(), packets(name)
    start, end = (position + size // 2 for position, size in (places[30], places[33]))
    Path(name).write_bytes(data[:start] + data[end:])
    got = read(name)
    assert_told(got, whole, exactly=False)
    assert not any(got.flags[:25] + got.flags[-20:])


def test_a_long_blank_in_a_transport_stream():
    whole = make("a.ts", "-c:v mpeg2video -g 50 -qmin 1 -q 1")
    start = packets("a.ts")[10][0]
    overwrite("a.ts", start, start + 70000)
    assert_told(read("a.ts"), whole)


def test_a_blank_that_leaves_the_counters_in_step():
    whole = make("a.ts", "-c:v mpeg2video -g 50")
    data = Path("a.ts").read_bytes()
    starts = [position for position, _ in packets("a.ts")]
    first, last = next(
        (start, end)
        for start in starts[10:30]
        for end in starts[31:45]
        if data[start + 3] % 16 == data[end + 3] % 16
    )
    overwrite("a.ts", first, last)
    assert_told(read("a.ts"), whole)
    assert_told(read("-", stdin=Path("a.ts").read_bytes()), whole)


def test_a_fragment_with_no_header():
    whole = make("a.mp4", f"{H264} {FRAGMENTS}")
    third = [found.start() for found in re.finditer(b"moof", Path("a.mp4").read_bytes())][2]
    overwrite("a.mp4", third - 4, third + 60)
    assert_told(read("a.mp4"), whole, exactly=False)
    assert_told(read("-", stdin=Path("a.mp4").read_bytes()), whole, exactly=False)


@pytest.mark.parametrize("segment", [0, 1, 3])
@pytest.mark.parametrize(("kind", "extension"), [("mpegts", "ts"), ("fmp4", "m4s")])
def test_a_missing_segment(kind, extension, segment):
    whole = make("a.m3u8", f"{H264} -hls_time 1 -hls_list_size 0 -hls_segment_type {kind}")
    Path(f"a{segment}.{extension}").unlink()
    assert_told(read("a.m3u8"), whole, exactly=segment == 1)


@pytest.mark.parametrize("options", [H264, HEVC, "-c:v libvpx-vp9 -deadline realtime -g 25"])
def test_frames_without_references_are_dropped_at_the_start(options):
    whole = make("a.mkv", f"{options} -bf 0")
    ffmpeg("-i a.mkv -c copy -copyinkf -bsf:v noise=drop=lt(n\\,10) b.mkv")
    got = read("b.mkv")
    assert np.array_equal(got.pixels, whole.pixels[25:])
    assert "found 15 lost" in got.said
    assert not any(got.flags)


@pytest.mark.parametrize("options", [f"{H264} -bf 0", f"{HEVC}:bframes=0"])
@pytest.mark.parametrize("threads", [1, 4])
def test_later_ones_are_flagged_until_a_key_frame(options, threads):
    whole = make("a.mkv", options)
    ffmpeg("-i a.mkv -c copy -bsf:v noise=drop=eq(n\\,30) b.mkv")
    got = read(f"b.mkv --threads {threads}")
    assert_told(got, whole)
    assert got.flags == [30 <= index < 49 for index in range(99)]


def test_a_packet_that_will_not_decode_keeps_its_place():
    whole = make("a.mov", "-c:v prores")
    start = packets("a.mov")[40][0]
    overwrite("a.mov", start + 4, start + 8, 0xFF)
    got = read("a.mov")
    assert got.flags == [index == 40 for index in range(100)]
    assert np.array_equal(got.pixels, whole.pixels[[*range(40), 39, *range(41, 100)]])
    assert np.array_equal(read("a.mov --frames 90,40").pixels, got.pixels[[90, 40]])


def test_half_a_jpeg():
    ffmpeg(PATTERN, "-frames:v 1 a.jpg")
    data = Path("a.jpg").read_bytes()
    Path("half.jpg").write_bytes(data[: len(data) // 2])
    got = read("half.jpg")
    assert got.flags == [True]
    assert "damaged" in got.said


def test_a_photograph_with_a_second_picture_is_one_frame():
    ffmpeg(PATTERN, "-frames:v 1 a.jpg")
    Path("b.jpg").write_bytes(Path("a.jpg").read_bytes() * 2 + b"trailing")
    assert read("b.jpg").flags == [False]


def test_joined_streams_are_not_damaged():
    first = make("a.ts")
    Path("b.ts").write_bytes(Path("a.ts").read_bytes() * 2)
    got = read("b.ts")
    assert got.said == ""
    assert np.array_equal(got.pixels[100:], first.pixels)
    assert got.times == [round(index / 25, 6) for index in range(200)]
