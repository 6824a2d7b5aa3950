"""Runs the command line as a user would, each test in an empty directory of its own."""

import sys
from pathlib import Path

import pytest

sys.path.append(str(Path(__file__).resolve().parents[1] / "cli"))  # for its helpers, in tool.py


@pytest.fixture(autouse=True)
def in_empty_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def without_libraries(monkeypatch):
    """Runs it with a video library that was built without libtiff, libwebp and libheif."""
    from tool import PROGRAM

    monkeypatch.setenv("LD_LIBRARY_PATH", str(PROGRAM.parent / "tests" / "bare"), prepend=":")
