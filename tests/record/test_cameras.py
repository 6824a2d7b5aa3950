"""The command line with a live stream: MPEG-TS that is sent on loopback."""

import select
import socket
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from recorded import BEEPS, FRAMES, PIPES, assert_beeps, make, names, play, wait_for
from tool import PATIENCE, ffmpeg, json_lines, start, words


@pytest.fixture(scope="module")
def broadcast(tmp_path_factory):
    path = tmp_path_factory.mktemp("broadcast") / "a.ts"
    return make(path, "-c:v h264 -qp 5 -bf 0 -g 10 -c:a aac -pes_payload_size 0").read_bytes()


@pytest.fixture
def port():
    with socket.socket(type=socket.SOCK_DGRAM) as finder:
        finder.bind(("127.0.0.1", 0))
        return finder.getsockname()[1]


def send(data, port):
    wait_for(lambda: f":{port:04X} 00000000:0000" in Path("/proc/net/udp").read_text())
    with socket.socket(type=socket.SOCK_DGRAM) as sender:
        for at in range(0, len(data), 1316):
            sender.sendto(data[at : at + 1316], ("127.0.0.1", port))
            time.sleep(0.005)


def record(port, options):
    url = f"udp://127.0.0.1:{port}?localaddr=127.0.0.1"
    return start("convert --device cpu --quiet --timeout 2", url, options, **PIPES)


def test_a_camera_that_comes_back_and_is_then_lost(broadcast, port):
    Path("a.mp4").write_text("precious")
    with record(port, "-o a.mp4 --reconnect 3 --metadata a.json") as process:
        for expected in [b"trying again", b"it is back"]:
            send(broadcast, port)
            assert any(expected in line for line in process.stderr)
        assert process.wait(PATIENCE) == 1
        assert b"dropped 0 frames in all, and reconnected 1 time\n" in process.stderr.read()
    assert names() == ["a-1.mp4", "a.json", "a.mp4"]
    assert Path("a.mp4").read_text() == "precious"

    played, lines = play("a-1.mp4"), json_lines("a.json")
    back = played.frames.index(0, 1)
    assert back >= 49 and played.frames == FRAMES[:back] + FRAMES[: len(played.frames) - back]
    np.testing.assert_allclose(played.times, [line["time"] for line in lines], atol=0.002)
    before, after = played.beeps[:5], np.subtract(played.beeps[5:], played.times[back])
    assert_beeps(played._replace(beeps=before), BEEPS)
    np.testing.assert_allclose(after, before, atol=0.065)  # a join moves sound by half a packet
    assert all(abs(line["wall_time"] - time.time()) < PATIENCE for line in lines)


def test_a_movie_of_a_tcp_stream_replaces_a_file_unless_that_proves_live(broadcast):
    Path("a.mkv").write_text("old")
    with socket.create_server(("127.0.0.1", 0)) as server:
        arguments = f"convert --device cpu -o a.mkv tcp://127.0.0.1:{server.getsockname()[1]}"
        with start(arguments) as process, server.accept()[0] as connection:
            connection.sendall(broadcast)
        assert process.returncode == 0
        assert (names(), play("a.mkv").frames) == (["a.mkv"], FRAMES)

        camera = words(
            "ffmpeg -nostdin -v error -re -f lavfi -i color=s=32x32:r=10 -g 5 -f mpegts -"
        )
        with (
            start(arguments) as process,
            server.accept()[0] as connection,
            subprocess.Popen(camera, stdout=connection) as sender,
        ):
            try:
                wait_for(Path("a-1.mkv").exists)
            finally:
                process.kill()
                sender.kill()
    assert len(ffmpeg("-i a-1.mkv -f rawvideo -pix_fmt gray -")) >= 20 * 32 * 32


@pytest.mark.parametrize("options", ["", "--keep newest"])
def test_a_slow_output_gets_all_frames_or_is_told_of_drops(broadcast, port, options):
    with record(port, f"-o - --size 256x256 --reconnect 0 {options}") as process:
        send(broadcast, port)
        assert select.select([process.stdout], [], [], PATIENCE)[0]
        time.sleep(1)  # while the first frame fills the pipe
        frames, said = process.communicate(timeout=PATIENCE)
    assert process.returncode == 1
    has_drops = len(frames) < 49 * 256 * 256 * 3
    assert has_drops == (b"frames in all" in said) == bool(options)
