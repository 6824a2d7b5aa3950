"""Sound files whose packets lack timestamps or key flags, or have them in the order of decoding."""

import numpy as np
import pytest
from reading import PATTERN, read
from tool import ffmpeg, probe

X264 = "-c:v libx264 -preset veryfast -g 15"
X265 = "-c:v libx265 -preset ultrafast -x265-params log-level=none:keyint=15"
MPEG4 = "-c:v mpeg4 -bf 2"
FLAT = "-f lavfi -i color=s=160x96:r=25"


def check(name, slots, said=""):
    """`slots` are the frames' times in 25ths of a second."""
    whole = read(name)
    assert whole.times == [round(slot / 25, 6) for slot in slots]
    assert not any(whole.flags)
    assert said in whole.said if said else not whole.said
    some = read(name, "--frames -2,3")
    assert np.array_equal(some.pixels, whole.pixels[[-2, 3]])
    assert some.times == [whole.times[-2], whole.times[3]]


@pytest.mark.parametrize("codec", [X264, f"{X264} -bf 0", f"{X264} -x264-params open-gop=1", X265])
@pytest.mark.parametrize("source", [PATTERN, FLAT])
def test_a_program_stream_stamps_only_some_pictures(source, codec):
    """So many frames that some start codes are split between two of its packets."""
    ffmpeg(source, "-frames:v 400", codec, "-packetsize 1024 a.mpg")
    check("a.mpg", range(400))
    assert probe("a.mpg")["rate"] == 25


def test_so_it_does_of_mpeg4():
    ffmpeg(PATTERN, "-frames:v 60", MPEG4, "-q 20 a.mpg")
    check("a.mpg", range(60))


def test_xvid_puts_empty_chunks_after_its_first_frame():
    ffmpeg(PATTERN, "-frames:v 60 -c:v libxvid -bf 2 a.avi")
    check("a.avi", range(probe("a.avi")["frames"]))


@pytest.mark.parametrize("name", ["a.avi", "a.asf"])
@pytest.mark.parametrize("codec", [X264, MPEG4, "-c:v mpeg2video"])
def test_pauses_keep_their_places_where_only_dts_is_stored(name, codec):
    kept = r"-vf select=lt(mod(n\,20)\,7)+eq(mod(n\,20)\,13) -fps_mode vfr"
    ffmpeg(PATTERN, "-t 1.9", kept, codec, name)
    check(name, [n for n in range(47) if n % 20 < 7 or n % 20 == 13])


@pytest.mark.parametrize("codec", [MPEG4, f"{X264} -x264-params open-gop=1:b-adapt=0"])
def test_leading_frames_that_are_dropped_leave_no_gap(codec):
    ffmpeg(PATTERN, "-frames:v 60", codec, "whole.avi")
    ffmpeg("-ss 0.9 -i whole.avi -c copy a.avi")
    check("a.avi", range(probe("a.avi")["frames"]), said="lost")


@pytest.mark.parametrize("name", ["a.swf", "a.mkv"])
def test_a_file_with_no_key_flags(name):
    ffmpeg(PATTERN, "-frames:v 30 -c:v flv1 flagged.flv -frames:v 30 -c:v flv1 a.swf")
    ffmpeg("-i a.swf -c copy -copyinkf a.mkv")
    check(name, range(30))
    assert np.array_equal(read(name).pixels, read("flagged.flv").pixels)


def test_one_that_also_begins_between_key_frames():
    ffmpeg(PATTERN, "-frames:v 30 -c:v flv1 -g 12 -sc_threshold 1000000000 whole.swf")
    ffmpeg("-i whole.swf -ss 0.2 -c copy -copyinkf a.mkv")
    check("a.mkv", range(18), said="7 lost")
    assert np.array_equal(read("a.mkv").pixels, read("whole.swf").pixels[12:])


def test_raw_dirac_ends_with_a_packet_that_is_no_frame():
    ffmpeg(PATTERN, "-frames:v 10 -c:v vc2 a.drc")
    check("a.drc", range(10))
    assert (probe("a.drc")["frames"], probe("a.drc")["rate"]) == (10, 25)
