"""Recordings: under their name from the first frame, playable after a kill, and never at the cost
of a file that exists."""

import signal
import time
from pathlib import Path

import numpy as np
import pytest
from recorded import (
    BEEPS,
    FRAMES,
    GRAY,
    PIPES,
    assert_beeps,
    assert_whole,
    fed,
    gray,
    make,
    names,
    play,
)
from tool import PATIENCE, ffmpeg, run, start


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.ts"])
def test_a_kill_takes_less_than_two_seconds(stream, name):
    with fed(stream, 45, "- --live -o", name):
        pass
    assert names() == [name]
    played = play(name)
    assert len(played.frames) > 45 - 20
    assert played.frames == FRAMES[: len(played.frames)]
    np.testing.assert_allclose(played.times, np.divide(played.frames, 10), atol=0.002)
    assert_beeps(played._replace(beeps=played.beeps[:2]), BEEPS[:2])


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv"])
def test_the_last_frames_are_written_though_no_more_come(name):
    with fed(gray(10, 20, 30), 3, GRAY, "--live -o", name):
        for _ in range(PATIENCE):
            time.sleep(1.25)
            if len(ffmpeg("-i", name, "-f rawvideo -pix_fmt gray -")) == 3 * 16 * 16:
                return
    pytest.fail("the frames stay in memory")


def test_an_array_and_its_metadata_survive_a_kill():
    with start("convert --live --format gray -o a.npy --metadata a.json", GRAY, **PIPES) as process:
        process.stdin.write(gray(1, 2, 3))
        process.stdin.flush()
        while not Path("a.json").exists() or Path("a.json").read_text().count("\n") < 3:
            assert process.poll() is None
            time.sleep(0.05)
        process.kill()
    assert np.load("a.npy")[:, 0, 0].tolist() == [1, 2, 3]


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.ts"])
def test_a_finished_recording_is_whole(movie, name):
    run("convert --live -o", name, movie)
    assert_whole(play(name))


def test_an_outage_moves_neither_frames_nor_sound_and_is_not_filled_with_silence():
    later = "PTS+3600/TB*gte(T\\,2)"
    make("in.nut", f"-vf setpts={later} -af asetpts={later} -fps_mode passthrough -c:a pcm_mulaw")
    run("convert in.nut --live -o a.mp4")
    played = play("a.mp4")
    assert played.frames == FRAMES
    np.testing.assert_allclose(played.times, [n / 10 + 3600 * (n >= 20) for n in FRAMES], atol=2e-3)
    assert_beeps(played, [beep + 3600 * (beep > 2) for beep in BEEPS])
    assert played.samples < 6 * 8000


def test_a_taken_name_is_settled_at_the_start_and_an_interrupt_keeps_the_recording(stream):
    for name in ["a.mp4", "a-1.mp4"]:
        Path(name).write_text("precious")
    with fed(stream, 30, "- --live --quiet -o a.mp4") as process:
        assert process.stderr.readline().endswith(b"so this goes to a-2.mp4\n")
        assert names() == ["a-1.mp4", "a-2.mp4", "a.mp4"]
        process.send_signal(signal.SIGINT)
        assert process.wait(PATIENCE) == -signal.SIGINT
    assert Path("a.mp4").read_text() == Path("a-1.mp4").read_text() == "precious"
    assert play("a-2.mp4").frames[:30] == FRAMES[:30]


def test_a_recording_replaces_a_file_only_if_told_to_and_only_with_a_frame():
    Path("a.raw").write_text("precious")
    run("convert --live --overwrite --format gray -o a.raw", GRAY, status=1)
    assert Path("a.raw").read_text() == "precious"
    run("convert --live --overwrite --format gray -o a.raw", GRAY, stdin=gray(7))
    assert (names(), Path("a.raw").read_bytes()) == (["a.raw"], gray(7))


def test_pictures_go_on_after_those_that_exist():
    for _ in range(2):
        run("convert --live -o %d.png", GRAY, stdin=gray(1, 2))
    assert names() == ["0.png", "1.png", "2.png", "3.png"]


def test_a_failure_leaves_a_recording_in_place():
    failed = run(
        "convert --live -o a.y4m --metadata /dev/full", GRAY, stdin=gray(1, 2, 3), status=1
    )
    assert "No space left" in failed.stderr
    assert Path("a.y4m").read_bytes().count(b"FRAME\n") == 1
