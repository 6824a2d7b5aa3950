"""These tests run on Windows, with the helpers of the command line's."""

import sys
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).parents[1] / "cli"))

from tool import noise


@pytest.fixture(autouse=True)
def frames(tmp_path, monkeypatch):
    """In in.raw, of an empty directory. They hold every byte, line ends and Ctrl-Z too."""
    monkeypatch.chdir(tmp_path)
    made = noise(20, 64, 64)
    made.tofile("in.raw")
    return made
