"""Which track is read, and its true count, rate and times."""

from pathlib import Path

import numpy as np
import pytest
from reading import H264, PATTERN, read
from tool import ffmpeg, probe, run

SMALL = "-f lavfi -i testsrc2=s=32x32:r=25:d=1"


def test_the_larger_track_is_the_default():
    ffmpeg(SMALL, f"{PATTERN}:d=1 -map 0 -map 1", H264, "a.mp4")
    assert read("a.mp4").pixels.shape == (25, 96, 160)
    assert read("a.mp4 --track 0").pixels.shape == (25, 32, 32)
    assert read("a.mp4 --track 1 --frames -1").pixels.shape == (1, 96, 160)
    assert "only 2 video tracks" in run("probe a.mp4 --track 2", status=2).stderr


@pytest.mark.parametrize("name", ["a.mov", "a.mkv"])
def test_a_larger_still_is_not_the_movie(name):
    ffmpeg("-f lavfi -i color=s=320x240:d=0.04", SMALL, "-map 0 -map 1", H264, name)
    assert read(name).pixels.shape == (25, 32, 32)


def test_a_master_list_gives_its_best_variant():
    ffmpeg(SMALL, H264, "small.m3u8")
    ffmpeg(f"{PATTERN}:d=1", H264, "-crf 45 poor.m3u8")
    ffmpeg(f"{PATTERN}:d=1", H264, "-crf 10 good.m3u8")
    variants = {"small": 900, "good": 500, "poor": 100}
    lines = [
        f"#EXT-X-STREAM-INF:BANDWIDTH={rate}\n{name}.m3u8\n" for name, rate in variants.items()
    ]
    Path("master.m3u8").write_text("#EXTM3U\n" + "".join(lines))
    assert np.array_equal(read("master.m3u8").pixels, read("good.m3u8").pixels)


def test_counts_and_rates_are_true():
    ffmpeg(f"{PATTERN}:d=4", H264, "a.mp4")
    ffmpeg("-ss 1.5 -i a.mp4 -t 1 -c copy trimmed.mp4")
    ffmpeg("-i a.mp4 -f lavfi -i sine=d=9 -c:v copy -c:a flac longer.mkv")
    ffmpeg("-itsoffset 8 -i a.mp4 -f lavfi -i sine=d=12 -c:v copy -fps_mode passthrough late.ts")
    ffmpeg("-f lavfi -i testsrc2=s=32x32:r=30000/1001:d=3", H264, "ntsc.flv")
    for name, rate in [
        ("trimmed.mp4", 25),
        ("longer.mkv", 25),
        ("late.ts", 25),
        ("ntsc.flv", 30000 / 1001),
    ]:
        got, info = read(name), probe(name)
        assert (info["frames"], info["rate"], got.said) == (
            len(got.pixels),
            pytest.approx(rate),
            "",
        )
        assert info["duration"] == pytest.approx(got.times[-1] + 1 / rate, abs=0.002)


def test_a_pipe_has_no_count():
    ffmpeg(f"{PATTERN}:d=1", H264, "a.mkv")
    assert b'"frames": null' in run("probe --json -", stdin=Path("a.mkv").read_bytes()).stdout


@pytest.mark.parametrize("frames", [0, 3])
def test_a_repeated_time_moves_no_other_frame(frames):
    ffmpeg(f"{PATTERN}:d=4", H264, f"-bf {frames} a.mkv")
    ffmpeg("-i a.mkv -c copy -bsf:v setts=pts=PTS-40*eq(mod(PTS\\,280)\\,240):dts=DTS-80 b.mkv")
    assert read("b.mkv").times == [round(index / 25, 6) for index in range(100)]


def test_parameter_sets_that_change_in_band_hold_after_a_seek():
    for part, quality in enumerate([20, 40]):
        ffmpeg(f"{PATTERN}:d=2", H264, f"-qp {quality} {part}.h264")
    # The second part gives its parameter sets once, and not with each key frame.
    units = Path("1.h264").read_bytes().split(b"\0\0\0\1")[1:]
    later = [
        unit
        for n, unit in enumerate(units)
        if n < 2 or unit[0] & 31 not in (7, 8) or len(unit) > 99
    ]
    kept = [
        unit[unit.index(b"\0\0\1") + 3 :] if n > 1 and unit[0] & 31 == 8 else unit
        for n, unit in enumerate(later)
    ]
    Path("a.h264").write_bytes(
        Path("0.h264").read_bytes() + b"".join(b"\0\0\0\1" + unit for unit in kept)
    )
    ffmpeg("-i a.h264 -c copy -avoid_negative_ts make_zero a.mp4")
    whole = read("a.mp4")
    assert np.array_equal(whole.pixels[-50:], read("1.h264").pixels)
    assert np.array_equal(read("a.mp4 --frames -3").pixels, whole.pixels[[-3]])
    assert np.array_equal(read("a.mp4 --frames 90,30,80").pixels, whole.pixels[[90, 30, 80]])


def test_text_is_not_video():
    Path("notes.txt").write_text("A few words, again and again.\n" * 200)
    assert "video" in run("probe notes.txt", status=1).stderr
