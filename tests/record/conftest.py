"""These tests write through the command line, with its tests' helpers."""

import sys
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).parents[1] / "cli"))


@pytest.fixture(autouse=True)
def in_empty_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def movie(tmp_path_factory):
    """Five seconds at 10 frames a second, with AAC."""
    from recorded import make

    return make(tmp_path_factory.mktemp("movie") / "movie.mp4", "-c:v h264 -qp 5 -c:a aac")


@pytest.fixture(scope="session")
def stream(tmp_path_factory):
    """The same as a camera gives it: each frame at once, and sound that a movie cannot copy."""
    from recorded import make

    path = tmp_path_factory.mktemp("stream") / "stream.nut"
    return make(path, "-c:v rawvideo -c:a pcm_mulaw").read_bytes()
