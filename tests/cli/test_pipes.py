"""Pipes, streams on loopback, signals and terminals."""

import os
import pty
import select
import signal
import socket
import subprocess
import threading

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from tool import PATIENCE, convert, ffmpeg, ffprobe, run, start

RAW = "- --input-format rgb24 --input-size 64x64"
FRAME = bytes(64 * 64 * 3)


def test_raw_frames_both_ways(clip):
    nv12 = ffmpeg("-i", clip, "-f rawvideo -pix_fmt nv12 -")
    done = run("convert - --input-format nv12 --input-size 96x64 -o - --format yuv420p", stdin=nv12)
    assert done.stdout == ffmpeg("-i", clip, "-f rawvideo -")


def test_y4m_both_ways(clip):
    y4m = run("convert - -o - --out-kind y4m", stdin=ffmpeg("-i", clip, "-f yuv4mpegpipe -")).stdout
    assert ffmpeg("-i - -f rawvideo -", stdin=y4m) == ffmpeg("-i", clip, "-f rawvideo -")


def test_key_frames_of_a_pipe(clip):
    piped = convert("- --key-frames", stdin=ffmpeg("-i", clip, "-c copy -f mpegts -"))
    assert_array_equal(piped, convert(clip)[::5])


def test_a_stream_on_loopback(clip):
    data = ffmpeg("-i", clip, "-c copy -f mpegts -")
    with socket.create_server(("127.0.0.1", 0)) as server:

        def serve():
            with server.accept()[0] as connection:
                connection.sendall(data)

        threading.Thread(target=serve, daemon=True).start()
        streamed = convert(f"tcp://127.0.0.1:{server.getsockname()[1]}")
    assert_array_equal(streamed, convert(clip))


def test_a_silent_stream_times_out():
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"tcp://127.0.0.1:{server.getsockname()[1]}"
        assert "timed out" in run("convert -o out.npy --timeout 0.2", url, status=1).stderr


def test_an_input_that_breaks_off_keeps_its_frames():
    with start("convert -o out.npy --timeout 2", RAW, stdin=subprocess.PIPE) as process:
        process.stdin.write(FRAME * 2)
        process.stdin.flush()
        assert process.wait(PATIENCE) == 1
    assert len(np.load("out.npy")) == 2


@pytest.mark.parametrize(
    ("name", "number"),
    [("out.npy", signal.SIGINT), ("out.mp4", signal.SIGTERM), ("out.mkv", signal.SIGHUP)],
)
def test_an_interrupt_leaves_a_valid_file(name, number):
    signal.signal(signal.SIGHUP, signal.SIG_DFL)  # if the tests run under nohup
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with start("convert --metadata - -o", name, RAW, **pipes) as process:
        process.stdin.write(FRAME * 3)
        process.stdin.flush()
        for _ in range(3):
            assert process.stdout.readline()
        process.send_signal(number)
        process.send_signal(number)  # as `timeout` does
        assert process.wait(PATIENCE) == -number
    assert os.listdir() == [name]
    frames = len(np.load(name)) if name == "out.npy" else int(ffprobe(name)["nb_read_frames"])
    assert frames == 3


def test_a_terminal_gets_progress_but_no_frames(clip):
    try:
        ours, theirs = pty.openpty()
    except OSError as error:
        pytest.skip(f"no pseudo-terminal: {error}")
    assert start("convert -o -", clip, stdout=theirs).wait(PATIENCE) == 2

    screen = b""
    with start("convert -o out.raw", RAW, stdin=subprocess.PIPE, stderr=theirs) as process:
        for _ in range(PATIENCE * 20):
            process.stdin.write(FRAME)
            if select.select([ours], [], [], 0.05)[0]:
                screen += os.read(ours, 4096)
            if b"fps" in screen:
                break
    os.close(ours)
    os.close(theirs)
    assert b"\rframe " in screen
    assert process.returncode == 0
