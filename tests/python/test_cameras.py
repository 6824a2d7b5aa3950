"""Sets of cameras. These serve Motion JPEG over HTTP; tests/live/ has those that speak RTSP."""

import contextlib
import functools
import gc
import http.server
import io
import itertools
import socket
import threading
import time
import warnings
from pathlib import Path

import numpy as np
import pytest
import yuvfuse
from helpers import ffmpeg
from PIL import Image

PATIENCE = 60
pytestmark = pytest.mark.filterwarnings("ignore::yuvfuse.Notice")


class Webcam:
    """Its picture is `level` on the left, and black on the right."""

    def __init__(self, level):
        self.server, self.clients, self.is_well = socket.create_server(("127.0.0.1", 0)), 0, True
        self.url = f"http://me:secret@127.0.0.1:{self.server.getsockname()[1]}/video"
        picture, jpeg = Image.new("RGB", (64, 32)), io.BytesIO()
        picture.paste((level,) * 3, (0, 0, 32, 32))
        picture.save(jpeg, "JPEG", quality=95)
        head = f"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {jpeg.tell()}\r\n\r\n"
        self.part = head.encode() + jpeg.getvalue() + b"\r\n"
        threading.Thread(target=self.serve, daemon=True).start()

    def serve(self):
        while self.server.fileno() >= 0:
            try:
                with self.server.accept()[0] as client:
                    self.clients += 1
                    self.film(client)
            except OSError:
                pass
            finally:
                self.clients = 0

    def film(self, client):
        client.recv(4096)
        if self.is_well:
            client.sendall(b"HTTP/1.0 200 OK\r\nContent-Type: multipart/x-mixed-replace\r\n\r\n")
        while self.is_well:
            client.sendall(self.part)
            time.sleep(0.02)


@pytest.fixture
def webcams():
    made = [Webcam(100), Webcam(200)]
    yield made
    for each in made:
        with contextlib.suppress(OSError):  # Windows refuses, and ends an accept at the close
            each.server.shutdown(socket.SHUT_RDWR)
        each.server.close()


def batch_of(cameras, *names):
    deadline = time.monotonic() + PATIENCE
    while sorted((batch := cameras.read(PATIENCE)).names) != sorted(names):
        assert time.monotonic() < deadline
    return batch


def await_that(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def means(batch):
    return batch.numpy().reshape(len(batch), -1).mean(1)


def test_each_has_its_name_time_and_settings(webcams):
    door, yard = webcams
    sources = {"door": door.url, "yård": (yard.url, {"crop": (0, 0, 24, 32)})}
    with yuvfuse.cameras(sources, size="8x8", format="rgb24", fit="stretch") as cameras:
        batch = batch_of(cameras, "door", "yård")
        assert batch.shape == (2, 8, 8, 3)
        assert means(batch) == pytest.approx([50, 200], abs=2)
        assert batch.wall_times == pytest.approx([time.time()] * 2, abs=PATIENCE)
        assert "secret" not in batch.paths[0] + cameras["door"].path
        assert (cameras.names, "door" in cameras, "gate" in cameras) == (list(sources), True, False)

        cameras["door"].update(crop=(40, 0, 64, 32))
        cameras["yård"].update(crop=None)
        assert means(batch_of(cameras, "door", "yård")) == pytest.approx([0, 100], abs=2)
        assert (cameras["door"].state, cameras["door"].error) == ("running", None)
    assert cameras["door"].state == "ended"
    assert cameras["door"].frames >= 2


def test_each_has_its_own_map(webcams):
    door, yard = webcams
    y, x = np.mgrid[:8, :8].astype(np.float32)
    sources = {"door": door.url, "yard": (yard.url, {"remap": (x + 48, y)})}
    with yuvfuse.cameras(sources, remap=yuvfuse.Remap(x, y), size="8x8") as cameras:
        batch = batch_of(cameras, "door", "yard")
        assert means(batch) == pytest.approx([100, 0], abs=2)
        assert batch[1].to_source([[1, 1, 3, 3]]) == pytest.approx(np.array([[49, 1, 51, 3]]))
        cameras["yard"].update(remap=(x + 8, y))
        assert means(batch_of(cameras, "door", "yard")) == pytest.approx([100, 200], abs=2)


@pytest.mark.parametrize("opened", [yuvfuse.read, lambda url: yuvfuse.cameras({"door": url})])
def test_a_slow_loop_gets_the_newest_frame(webcams, opened):
    with opened(webcams[0].url) as reader, pytest.warns(yuvfuse.StreamNotice, match="fallen"):
        last = next(reader)
        for batch in itertools.islice(reader, 100):
            assert batch.indices[0] == last.indices[0] + 1 + batch.dropped[0]
            if batch.dropped[0]:
                break
            last = batch
            time.sleep(0.3)


def test_an_outage_is_told_while_the_loop_waits(webcams):
    door = webcams[0]
    cameras = yuvfuse.cameras({"door": door.url})
    before, camera = batch_of(cameras, "door"), cameras["door"]
    door.is_well = False
    with warnings.catch_warnings():
        warnings.filterwarnings("error", "door: .*; trying again", yuvfuse.StreamNotice)
        with pytest.raises(yuvfuse.StreamNotice):
            while cameras.read(PATIENCE):
                pass
    assert camera.state == "reconnecting"
    assert "127.0.0.1" in camera.error
    assert "door" in cameras.problems
    with pytest.raises(TimeoutError):
        while cameras.read(0.1):
            pass

    door.is_well = True
    assert batch_of(cameras, "door").times[0] > before.times[0] + 0.1
    assert (camera.state, camera.reconnections) == ("running", 1)
    del cameras, camera
    gc.collect()
    await_that(lambda: not door.clients)


def test_another_thread_adds_and_removes_them(webcams):
    door, yard = webcams
    with yuvfuse.cameras(size="8x8", fit="stretch", format="rgb24") as cameras:
        threading.Timer(0.1, cameras.add, ("door", door.url), {"key_frames": True}).start()
        assert means(batch_of(cameras, "door")) == pytest.approx([50], abs=2)
        removed = cameras["door"]
        assert removed.key_frames
        removed.key_frames = False
        assert not removed.key_frames

        cameras.remove("door")
        cameras.add("door", yard.url)
        assert means(cameras.read(PATIENCE)) == pytest.approx([100], abs=2)
        assert removed.state == "ended"
        with pytest.raises(ValueError, match="has been removed"):
            removed.key_frames = True
        cameras.remove("door")
        threading.Timer(0.1, cameras.close).start()
        assert cameras.read(PATIENCE) is None


@pytest.mark.parametrize("is_finished", [True, False])
def test_a_live_playlist_drops_nothing_and_ends_only_if_it_says_so(is_finished):
    encoding = "-f lavfi -i testsrc2=s=64x48:r=20:d=1.5 -pix_fmt yuv420p -g 10"
    ffmpeg(f"{encoding} -hls_time 0.5 -hls_flags omit_endlist", Path("live.m3u8"))
    files = functools.partial(http.server.SimpleHTTPRequestHandler, directory=Path.cwd())
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), files) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        reader = yuvfuse.read(f"http://127.0.0.1:{server.server_port}/live.m3u8", reconnect=0)
        time.sleep(0.5)
        if is_finished:
            with open("live.m3u8", "a") as playlist:
                playlist.write("#EXT-X-ENDLIST\n")
        else:
            Path("live.m3u8").unlink()
        assert [next(reader).indices[0] for _ in range(30)] == list(range(30))
        if is_finished:
            assert list(reader) == []
        else:
            with pytest.raises(OSError, match="m3u8"):
                next(reader)
        server.shutdown()


def test_files_can_stand_in_for_cameras(clip):
    batches = list(yuvfuse.cameras({"a": clip, "b": clip.read_bytes()}))
    assert [batch.indices for batch in batches] == [[i, i] for i in range(20)]
    whole = next(yuvfuse.read(clip, batch=20)).numpy()
    np.testing.assert_array_equal([batch.numpy()[1] for batch in batches], whole)


def test_mistakes_are_named(clip):
    with pytest.raises(TypeError, match="a dict from names"):
        yuvfuse.cameras([clip])
    with yuvfuse.cameras({"a": "missing.mp4"}) as cameras:
        with pytest.raises(FileNotFoundError):
            cameras.read()
        assert cameras["a"].state == "failed"
        with pytest.raises(ValueError, match="already a camera"):
            cameras.add("a", clip)
        with pytest.raises(TypeError, match="did you mean 'timeout'"):
            cameras.add("b", clip, timout=1)
        with pytest.raises(KeyError):
            cameras.remove("b")
        with pytest.raises(ValueError, match="is a file"):
            cameras.add("b", clip).key_frames = True
    with pytest.raises(ValueError, match="closed"):
        cameras.add("c", clip)
