"""Frame selection, several inputs, the kinds of output, and probe."""

import os
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from tool import convert, ffmpeg, ffprobe, json_lines, probe, run


@pytest.mark.parametrize(
    ("options", "indices"),
    [
        ("--frames 3:12:4", [3, 7, 11]),
        ("--frames -2:", [18, 19]),
        ("--frames 2::-1", [2, 1, 0]),
        ("--frames 0::-1", [0]),
        ("--frames 7", [7]),
        ("--frames 9,2,2,-1", [9, 2, 2, 19]),
        ("--from 0.5 --until 0:00.8", [5, 6, 7]),
        ("--fps 2", [0, 5, 10, 15]),
        ("--from 1 --frames ::4", [12, 16]),
        ("--evenly 2", [0, 19]),
        ("--key-frames", [0, 5, 10, 15]),
        ("--key-frames --from 0.3 --fps 1", [5, 15]),
    ],
)
def test_selection(clip, options, indices):
    assert_array_equal(convert(clip, options, "--metadata m.json"), convert(clip)[indices])
    assert [line["frame"] for line in json_lines("m.json")] == indices
    assert_allclose([line["time"] for line in json_lines("m.json")], np.divide(indices, 10))


def test_metadata_maps_points_back(clip):
    convert(clip, "--frames 0 --size 48x48 --fit letterbox --metadata m.json")
    (line,) = json_lines("m.json")
    assert line["placed"] == [0, 8, 48, 32]
    assert line["source_size"] == [96, 64]
    assert_allclose(np.reshape(line["to_source"], (3, 3)) @ [48, 40, 1], [96, 64, 1])
    assert_allclose(np.reshape(line["to_output"], (3, 3)) @ [0, 0, 1], [0, 8, 1])


def test_several_inputs_share_an_output_and_one_may_fail(clip):
    ffmpeg("-f lavfi -i testsrc=s=50x70:r=5:d=1 -c:v mjpeg other.avi")
    together = convert(clip, "missing.mp4 other.avi --size 32x32 --metadata m.json", status=1)
    inputs = np.array([line["input"] for line in json_lines("m.json")])
    assert_array_equal(together[inputs == 0], convert(clip, "--size 32x32"))
    assert_array_equal(together[inputs == 2], convert("other.avi --size 32x32"))


def test_an_incomplete_result_replaces_nothing(clip):
    Path("out.npy").write_text("precious")
    assert "missing.mp4" in run("convert -o out.npy", clip, "missing.mp4", status=1).stderr
    assert [path.read_text() for path in Path().iterdir()] == ["precious"]


def test_a_cut_file_gives_its_frames_and_says_so_even_when_quiet():
    Path("cut.raw").write_bytes(bytes(4 * 4 * 3 * 5 // 2))
    done = run("convert cut.raw --input-format rgb24 --input-size 4x4 -o out.npy --quiet")
    assert "cut.raw" in done.stderr
    assert len(np.load("out.npy")) == 2


def test_pictures(clip):
    run("convert -o f%02d.png --frames :2", clip)
    assert sorted(os.listdir()) == ["f00.png", "f01.png"]
    assert ffmpeg("-i f01.png -f rawvideo -pix_fmt rgb24 -") == convert(clip)[1].tobytes()

    run("convert -o one.JPG --frames 0", clip)
    assert ffprobe("one.JPG")["codec_name"] == "mjpeg"


@pytest.mark.parametrize("name", ["out.mp4", "out.mkv"])
def test_video_keeps_its_tags_and_rate(clip, name):
    run("convert --size 48x --out-range full -o", name, clip)
    stream = ffprobe(name)
    assert (stream["width"], stream["height"], stream["nb_read_frames"]) == (48, 32, "20")
    assert (stream["color_space"], stream["color_range"]) == ("bt709", "pc")
    assert stream["r_frame_rate"] == "10/1"


def test_a_lossless_encoder(clip):
    run("convert -o out.mkv --encoder ffv1 --encoder-options level=3", clip)
    assert ffprobe("out.mkv")["codec_name"] == "ffv1"
    assert ffmpeg("-i out.mkv -f rawvideo -") == ffmpeg("-i", clip, "-f rawvideo -")


def test_y4m_states_what_it_is_told(clip):
    run("convert -o out.y4m --out-rate 30000/1001 --out-aspect 4:3 --out-fields bff", clip)
    header = Path("out.y4m").read_bytes().split(b"\n")[0].split()
    assert {b"F30000:1001", b"A4:3", b"Ib"} <= set(header)


@pytest.mark.parametrize("name", ["out.mp4", "out.mkv", "out.y4m"])
def test_frames_play_at_the_rate_that_is_given(clip, name):
    run("convert --out-rate 40 -o", name, clip)
    assert probe(name)["duration"] == 0.5
    assert len(convert(name)) == 20


def test_a_yuv_file_holds_yuv(clip):
    run("convert -o out.yuv --out-matrix bt709", clip)
    assert Path("out.yuv").read_bytes() == ffmpeg("-i", clip, "-f rawvideo -")


@pytest.mark.parametrize(
    ("pattern", "second"),
    [
        ("%s%n_%d.png", "%s%n_1.png"),
        ("100%_%010d_%d.png", "100%_0000000001_%d.png"),
        ("a%20d %2d.png", "a%20d 01.png"),
    ],
)
def test_only_the_first_number_of_a_pattern_is_one(clip, pattern, second):
    run("convert --frames :2 -o", Path(pattern), clip)
    assert len(os.listdir()) == 2
    assert_array_equal(convert(Path(second)), convert(clip, "--frames 1"))


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("é 100%: a", "é 100%: a"),
        ('%s%n%d "q" \\', '%s%n%d "q" \\'),
        ("\x1b[2J\nyuvfuse: done\r\x9b", r"\x1b[2J\x0ayuvfuse: done\x0d\xc2\x9b"),
        ("caf\udce9", r"caf\xe9"),
        ("-the filter is dst", "-the filter is dst"),
    ],
)
def test_names_and_titles_stay_text(clip, name, shown):
    source, output, metadata = (Path(f"{name}.{kind}") for kind in ("MKV", "npy", "json"))
    ffmpeg("-i", clip, "-c copy -metadata", Path(f"title={name}"), "titled.mkv")
    os.rename("titled.mkv", source)
    said = run("convert -o", output, "--metadata", metadata, "--", source).stderr
    assert said.endswith(f"\nyuvfuse: wrote 20 frames to {shown}.npy\n")
    assert len(np.load(output)) == len(json_lines(metadata)) == 20
    assert probe("--", source)["container"] == "matroska,webm"
    assert run("convert -o", Path(name), clip, status=2).stderr.startswith(f"yuvfuse: {shown}: ")


def test_probe_tells_tagged_from_guessed_and_given(clip):
    facts = probe(clip)
    assert (facts["width"], facts["height"], facts["format"]) == (96, 64, "yuv420p")
    assert (facts["codec"], facts["frames"], facts["rate"]) == ("h264", 20, 10)
    assert (facts["matrix"], facts["origin"]["matrix"]) == ("bt709", "tagged")
    assert b"bt709 (tagged)" in run("probe", clip).stdout

    ffmpeg("-f lavfi -i testsrc2=s=1280x16 -frames:v 1 plain.mp4")
    assert b"bt709 (guessed)" in run("probe plain.mp4").stdout
    assert b"bt2020 (given)" in run("probe plain.mp4 --matrix bt2020").stdout


def test_a_track_is_chosen_and_shown():
    ffmpeg("-f lavfi -i color=s=32x32:d=1 -f lavfi -i color=s=64x48:d=1 -map 0 -map 1 two.mkv")
    facts = probe("two.mkv --track 0")
    assert (facts["track"], facts["tracks"], facts["width"]) == (0, 2, 32)
    assert b"track      1, of 2" in run("probe two.mkv --track 1").stdout
    assert convert("two.mkv --track 1").shape == (25, 48, 64, 3)
