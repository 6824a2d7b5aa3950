"""Helpers of the package's tests."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("YUVFUSE", ROOT / "build" / "yuvfuse")).parent

# Red in limited BT.709 has a luma of 16 + 219 * 0.2126.
RENDITIONS = "1376x768 ends in 63\n960x544 ends in 63\n640x368 ends in 63\n"


def run(script, *arguments, fails=False):
    """Returns what a script prints, on both streams. Its arguments are "$1" and so on."""
    done = subprocess.run(
        ["bash", "-eo", "pipefail", "-c", script, "bash", *map(str, arguments)],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=1200,
    )
    assert bool(done.returncode) == fails, done.stdout
    return done.stdout


def need(*programs):
    for program in programs:
        if not shutil.which(program):
            pytest.skip(f"{program} is missing")


def copy_consumer():
    shutil.copytree(ROOT / "tests" / "package" / "consumer", "consumer")
    for name in ("renditions.c", "detect_and_crop.c"):
        shutil.copy(ROOT / "examples" / name, "consumer")
