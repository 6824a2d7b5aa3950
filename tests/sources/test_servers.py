"""A file on a web server is read by ranges, and gives the frames that a local one does."""

import contextlib
import http.server
import threading
from pathlib import Path

import numpy as np
import pytest
from reading import H264, PATTERN, read
from tool import ffmpeg, run


@contextlib.contextmanager
def serving(content):
    """Serves what `content` gives for the number of requests so far. Gives the URL, and the
    position at which each request began."""
    starts = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            data = content(len(starts))
            starts.append(start := int(self.headers["Range"][len("bytes=") :].partition("-")[0]))
            self.send_response(206)
            self.send_header("Content-Range", f"bytes {start}-{len(data) - 1}/{len(data)}")
            self.send_header("Content-Length", len(data[start:]))
            self.end_headers()
            with contextlib.suppress(ConnectionError):
                self.wfile.write(data[start:])

        def log_message(self, *_):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/a", starts
        finally:
            server.shutdown()


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.ts"])
def test_any_frames_are_those_of_the_local_file(name):
    ffmpeg(PATTERN, H264, "-qp 4 -frames:v 100", name)
    data = Path(name).read_bytes()
    with serving(lambda _: data) as (url, _):
        remote = read(url, "--frames 90,30,60")
    local = read(name, "--frames 90,30,60")
    assert np.array_equal(remote.pixels, local.pixels)
    assert remote.times == local.times


def test_a_file_that_is_replaced_on_its_server_is_an_error():
    ffmpeg(PATTERN, H264, "-qp 4 -frames:v 100 a.mp4 -vf vflip", H264, "-qp 2 -frames:v 100 b.mp4")
    old = Path("a.mp4").read_bytes()
    with serving(lambda _: old) as (url, starts):
        read(url, "--frames 90,30")
    for new in Path("b.mp4").read_bytes(), Path("b.mp4").read_bytes()[: len(old)]:
        with serving(lambda n, new=new: old if n < len(starts) - 3 else new) as (url, _):
            done = run("convert -q --device cpu --frames 90,30 -o new.npy", url, status=1)
        assert "while it was open" in done.stderr
