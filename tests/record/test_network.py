"""Outputs to URLs, whose other side is on loopback."""

import select
import signal
import socket
import subprocess
from pathlib import Path

import pytest
from recorded import GRAY, PIPES, assert_whole, gray, key_frames, play, wait_for
from tool import PATIENCE, ffmpeg, run, start, words


@pytest.fixture
def server():
    with socket.create_server(("127.0.0.1", 0)) as listening:
        listening.settimeout(PATIENCE)
        yield listening


def address(bound):
    return f"127.0.0.1:{bound.getsockname()[1]}"


def test_mpeg_ts_over_tcp(movie, server):
    with start("convert -o", f"tcp://{address(server)}", movie) as process:
        with server.accept()[0] as connection:
            Path("a.ts").write_bytes(connection.makefile("rb").read())
        assert process.wait(PATIENCE) == 0
    assert_whole(play("a.ts"))
    assert {0, 20, 40} <= set(key_frames("a.ts"))


def test_mpeg_ts_over_udp_comes_in_whole_packets(movie):
    with socket.socket(type=socket.SOCK_DGRAM) as receiver:
        receiver.bind(("127.0.0.1", 0))
        run("convert --until 1 -o", f"udp://{address(receiver)}", movie)
        receiver.setblocking(False)
        datagrams = []
        with pytest.raises(BlockingIOError):
            while True:
                datagrams.append(receiver.recv(1 << 16))
    assert {len(each) for each in datagrams} <= set(range(188, 1317, 188))
    Path("a.ts").write_bytes(b"".join(datagrams))
    assert play("a.ts").frames == list(range(10))


def test_rtsp(movie, server):
    url, port = f"rtsp://{address(server)}/a", server.getsockname()[1]
    server.close()
    command = words("ffmpeg -nostdin -v error -rtsp_flags listen -i", url, "-c copy a.nut")
    with subprocess.Popen(command) as receiver:
        try:
            listening = f":{port:04X} 00000000:0000 0A"
            wait_for(lambda: listening in Path("/proc/net/tcp").read_text())
            run("convert -o", url, movie)
            assert receiver.wait(PATIENCE) == 0
        finally:
            receiver.kill()
    played = play("a.nut")
    assert played.frames == list(range(50))
    assert len(played.beeps) == 5


def test_a_receiver_that_goes_is_a_failure(server):
    endless = "/dev/zero --input-format gray --input-size 16x16"
    with start("convert -o", f"tcp://{address(server)}", endless, **PIPES) as process:
        server.accept()[0].close()
        assert process.wait(PATIENCE) == 1
        assert b"cannot write it" in process.stderr.read()


def test_a_live_stream_connects_again_and_begins_with_a_key_frame(server):
    arguments = f"convert -q --live -o tcp://{address(server)} --out-range full"
    with start(arguments, GRAY, **PIPES) as process:

        def send_a_frame():
            process.stdin.write(gray(99))
            process.stdin.flush()
            return select.select([server], [], [], 0)[0]

        wait_for(send_a_frame)
        server.accept()[0].close()
        wait_for(send_a_frame)
        process.stdin.close()
        with server.accept()[0] as connection:
            Path("a.ts").write_bytes(connection.makefile("rb").read())
        assert process.wait(PATIENCE) == 0
        lost, back = process.stderr.read().decode().splitlines()
    assert "frames are dropped until" in lost and back.endswith("it is back")
    assert set(ffmpeg("-xerror -f mpegts -i a.ts -f rawvideo -pix_fmt gray -")) == {99}


def test_a_refusal_shows_no_password(movie, server):
    with start("convert -o", f"rtsp://me:hunter2@{address(server)}/a", movie, **PIPES) as process:
        server.accept()[0].close()
        assert process.wait(PATIENCE) == 1
        said = process.stderr.read().decode()
    assert f"rtsp://me:***@{address(server)}/a: cannot publish to it" in said
    assert "hunter2" not in said


def test_an_interrupt_ends_the_wait_for_a_silent_server(movie, server):
    url = f"rtsp://{address(server)}/a"
    with start("convert -o", url, movie, **PIPES) as process, server.accept()[0]:
        process.send_signal(signal.SIGINT)
        assert process.wait(PATIENCE) == -signal.SIGINT
        assert b"timed out" in process.stderr.read()


@pytest.mark.parametrize(
    ("scheme", "options", "reason"),
    [
        ("http", "", "must begin with rtsp://, udp://, tcp:// or srt://"),
        ("tcp", "--out-kind mp4", 'its kind is ts, and cannot be "mp4"'),
        ("rtsp", "--segment 1", "cannot go to a pipe, a device or a URL"),
    ],
)
def test_refusals(movie, server, scheme, options, reason):
    url = f"{scheme}://{address(server)}/a.mp4"
    assert reason in run("convert -o", url, options, movie, status=2).stderr
