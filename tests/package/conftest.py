"""Uses yuvfuse from outside its tree, each test in an empty directory of its own."""

import os

import pytest
from shell import BUILD, run


@pytest.fixture(autouse=True)
def in_empty_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def prefix(tmp_path_factory):
    """An installed copy, which has then been moved."""
    folder = tmp_path_factory.mktemp("installed")
    run('cmake --install "$1" --prefix "$2"', BUILD, folder / "first")
    return (folder / "first").rename(folder / "moved")


@pytest.fixture
def libdir(prefix):
    return next(prefix.rglob("libyuvfuse.so")).parent


@pytest.fixture
def on_the_paths(prefix, libdir, monkeypatch):
    for name, folder in [
        ("PATH", prefix / "bin"),
        ("LD_LIBRARY_PATH", libdir),
        ("PKG_CONFIG_PATH", libdir / "pkgconfig"),
        ("CMAKE_PREFIX_PATH", prefix),
    ]:
        monkeypatch.setenv(name, str(folder), prepend=os.pathsep)


@pytest.fixture
def clip():
    """Two seconds of 320x240 at 10 frames a second."""
    run("ffmpeg -f lavfi -i testsrc2=r=10:d=2 -colorspace bt709 -color_range tv in.mp4")
    return "in.mp4"
