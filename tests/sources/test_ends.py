"""A cut end is told even where no header says how long the file was, and a whole one never is."""

from pathlib import Path

import pytest
from reading import H264, PATTERN, read
from test_losses import FRAGMENTS, SOUND, assert_told, make, packets
from tool import ffmpeg

# At a fixed speed, or the bytes would depend on the machine's load, and could end in zeros.
VP8 = "-c:v libvpx -deadline realtime -cpu-used -8 -g 25"
UNFINISHED = [
    ("a.webm", f"{SOUND} {VP8} -live 1"),
    ("a.mkv", f"{SOUND} {H264} -c:a aac -live 1"),
    ("a.flv", f"{SOUND} {H264} -c:a aac -flvflags no_duration_filesize"),
    ("pipe.avi", f"{SOUND} {H264} -c:a mp2"),
    ("a.mp4", f"{SOUND} {H264} {FRAGMENTS}"),
    ("a.mp4", f"{SOUND} {H264} -movflags frag_keyframe"),
    ("a.ts", f"{SOUND} {H264}"),
    ("a.m2ts", f"{SOUND} {H264}"),
    ("a.vob", "-c:v mpeg2video"),
    ("a.mxf", "-c:v mpeg2video"),
    ("a.wmv", f"{SOUND} -c:v wmv2"),
    ("a.ogv", "-c:v libtheora"),
    ("a.ivf", VP8),
    ("a.obu", "-c:v libaom-av1 -cpu-used 8 -usage realtime"),
    ("a.gif", "-pix_fmt rgb8"),
]


def make_unfinished(name, options):
    ffmpeg(PATTERN, options, "-frames:v 100", "-seekable 0" if name == "pipe.avi" else "", name)
    whole = read(name)
    assert whole.said == ""
    return whole, Path(name).read_bytes()


def both_ways(name, data):
    Path(name).write_bytes(data)
    return read(name), read("-", stdin=data)


@pytest.mark.parametrize(("name", "options"), UNFINISHED)
def test_an_end_is_told_only_if_it_is_lost(name, options):
    whole, data = make_unfinished(name, options)
    # FFmpeg really loses the last frame of raw AV1 that zeros follow.
    for padding in (0,) if name == "a.obu" else (0, 4096, 200_000):
        for got in both_ways(name, data + bytes(padding)):
            assert (len(got.pixels), got.said) == (len(whole.pixels), "")

    for end in (len(data) * 4 // 10 | 1, len(data) * 8 // 10 | 1):
        while 0 in data[end - 1 : end + 8]:  # a cut in a unit's padding need leave no trace
            end += 2
        for tail in (b"", bytes(len(data) - end)):
            for got in both_ways(name, data[:end] + tail):
                assert "found at least" in got.said
                assert len(got.pixels) < len(whole.pixels)


def test_a_cluster_that_is_cut_between_two_blocks():
    whole = make("a.mkv", f"{H264} -live 1")
    start, size = packets("a.mkv")[60]
    for got in both_ways("a.mkv", Path("a.mkv").read_bytes()[: start + 4 + size]):
        assert len(got.pixels) == 61
        assert_told(got, whole, exactly=False)


def test_a_cut_in_the_closing_table_loses_nothing():
    make("a.mp4", f"{H264} {FRAGMENTS}")
    for got in both_ways("a.mp4", Path("a.mp4").read_bytes()[:-30]):
        assert (len(got.pixels), got.said) == (100, "")


def test_multipart_jpeg():
    whole = make("a.mjpg", "-f mpjpeg")
    assert (len(whole.pixels), whole.said) == (100, "")
    start, size = packets("a.mjpg")[60]
    Path("b.mjpg").write_bytes(Path("a.mjpg").read_bytes()[: start + size // 2])
    assert_told(read("b.mjpg"), whole, exactly=False)


@pytest.mark.parametrize("segment", [1, 3])
@pytest.mark.parametrize(("kind", "extension"), [("mpegts", "ts"), ("fmp4", "m4s")])
def test_half_a_segment(kind, extension, segment):
    whole = make("a.m3u8", f"{SOUND} {H264} -hls_time 1 -hls_list_size 0 -hls_segment_type {kind}")
    assert whole.said == ""
    part = Path(f"a{segment}.{extension}")
    part.write_bytes(part.read_bytes()[: part.stat().st_size // 376 * 188])
    assert_told(read("a.m3u8"), whole, exactly=False)


@pytest.mark.parametrize(("sound", "segment"), [(SOUND, 2), ("", 1), ("", 3), ("", 4)])
def test_a_missing_segment_of_dash(sound, segment):
    whole = make("a.mpd", f"{sound} {H264} -seg_duration 1")
    assert whole.said == ""
    Path(f"chunk-stream0-0000{segment}.m4s").unlink()
    assert_told(read("a.mpd"), whole, exactly=segment in (2, 3))


@pytest.mark.parametrize(
    ("name", "options"), [("a.m3u8", "-hls_time 1 -hls_list_size 0"), ("a.mpd", "-seg_duration 1")]
)
def test_pauses_and_longer_sound_in_a_list_are_no_loss(name, options):
    pauses = "-vf select=lt(mod(n\\,40)\\,25)*not(eq(n\\,50)) -fps_mode vfr"
    ffmpeg(f"{PATTERN}:d=4 -f lavfi -i sine=d=6", H264, pauses, options, name)
    assert read(name).said == ""
