"""Helpers of the command line's tests. A string stands for several words, and a Path for one."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("YUVFUSE", ROOT / "build" / "yuvfuse"))
PATIENCE = 120  # seconds after which a process counts as hung


def words(*arguments):
    return [word for a in arguments for word in (a.split() if isinstance(a, str) else [str(a)])]


def run(*arguments, status=0, stdin=b""):
    """Returns the finished process, with standard error as text."""
    done = subprocess.run(
        words(PROGRAM, *arguments), input=stdin, capture_output=True, timeout=PATIENCE
    )
    done.stderr = done.stderr.decode()
    assert done.returncode == status, done.stderr
    assert "Sanitizer" not in done.stderr  # its exit status is 1, like ours
    assert "runtime error" not in done.stderr
    return done


def start(*arguments, **streams):
    return subprocess.Popen(words(PROGRAM, *arguments), **streams)


def convert(*arguments, **options):
    run("convert -o out.npy", *arguments, **options)
    return np.load("out.npy")


def convert_bytes(*arguments):
    return np.frombuffer(run("convert -o -", *arguments).stdout, np.uint8)


def raw(data, format, size):
    """Writes a raw input, and returns the arguments that read it."""
    np.asarray(data).tofile("in.raw")
    return f"in.raw --input-format {format} --input-size {size}"


def rgb(frames):
    return raw(frames, "rgb24", f"{frames.shape[2]}x{frames.shape[1]}")


def noise(*shape):
    return np.random.default_rng(1).integers(0, 256, shape, dtype=np.uint8)


def json_lines(path):
    return [json.loads(line) for line in Path(path).read_text().splitlines()]


def probe(*arguments):
    return json.loads(run("probe --json", *arguments).stdout)


def ffmpeg(*arguments, stdin=b""):
    command = words("ffmpeg -v error -y", *arguments)
    done = subprocess.run(command, input=stdin, capture_output=True)
    if b"Unknown encoder" in done.stderr:
        pytest.skip(done.stderr.decode().splitlines()[0])
    print(done.stderr.decode(errors="replace"), end="")
    done.check_returncode()
    return done.stdout


def ffprobe(path):
    command = words("ffprobe -v error -count_frames -show_streams -of json", path)
    return json.loads(subprocess.check_output(command))["streams"][0]


def largest_difference(a, b):
    return np.abs(np.asarray(a, float) - np.asarray(b, float)).max()
