"""Clips whose frames show their numbers and whose sound beeps each second, and how to read both."""

import contextlib
import json
import subprocess
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
from tool import PATIENCE, ffmpeg, start, words

RATE = 8000
FRAMES = list(range(50))
BEEPS = [0.5, 1.5, 2.5, 3.5, 4.5]
GRAY = "- --input-format gray --input-size 16x16 --device cpu"
PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}


def make(path, options):
    frames = Path("nullsrc=s=32x32:r=10:d=5,format=yuv420p,geq=20+4*N:128:128")
    beeps = Path(f"aevalsrc=sin(6000*t)*between(mod(t\\,1)\\,0.5\\,0.6)/2:s={RATE}:n=160:d=5")
    ffmpeg("-f lavfi -i", frames, "-f lavfi -i", beeps, options, path)
    return Path(path)


class Played(NamedTuple):
    """Times are in seconds from the first frame."""

    frames: list
    times: list
    beeps: list
    samples: int


def play(name):
    """What FFmpeg's own filters find in a file. It must decode without an error."""
    graph = "movie=played:s=dv+da[v][a];[v]signalstats[out0];[a]astats=metadata=1:reset=1[out1]"
    Path("played").symlink_to(name)
    entries = "frame=media_type,pts_time,nb_samples:frame_tags"
    command = words("ffprobe -v error -of json -show_entries", entries, "-f lavfi", Path(graph))
    done = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE)
    Path("played").unlink()
    assert (done.returncode, done.stderr) == (0, "")
    found = json.loads(done.stdout)["frames"]
    video = [frame for frame in found if frame["media_type"] == "video"]
    sound = [frame for frame in found if frame["media_type"] == "audio"]
    zero = float(video[0]["pts_time"])
    numbers = [round((float(frame["tags"]["lavfi.signalstats.YAVG"]) - 20) / 4) for frame in video]
    loud = np.array(
        [
            float(frame["pts_time"]) - zero
            for frame in sound
            if float(frame["tags"]["lavfi.astats.1.Max_level"]) > 0.2
        ]
    )
    return Played(
        numbers,
        [float(frame["pts_time"]) - zero for frame in video],
        list(loud[np.diff(loud, prepend=-9) > 0.5]),
        sum(frame["nb_samples"] for frame in sound),
    )


def key_frames(name):
    entries = "-select_streams v -show_entries frame=key_frame -of json"
    listing = json.loads(subprocess.check_output(words("ffprobe -v error", entries, Path(name))))
    return [index for index, frame in enumerate(listing["frames"]) if frame["key_frame"]]


def assert_beeps(played, expected):
    """A beep is found by the packet of AAC in which it begins."""
    assert len(played.beeps) == len(expected)
    early = np.subtract(expected, played.beeps)
    assert (early > -0.01).all() and (early < 1024 / RATE + 0.01).all(), played.beeps


def assert_whole(played):
    assert played.frames == FRAMES
    np.testing.assert_allclose(played.times, np.divide(FRAMES, 10), atol=0.002)
    assert_beeps(played, BEEPS)


@contextlib.contextmanager
def fed(data, frames, *arguments):
    """Gives the program, once it has written so many frames of a pipe that stays open."""
    with start("convert --device cpu --metadata -", *arguments, **PIPES) as process:
        try:
            process.stdin.write(data)
            process.stdin.flush()
            for _ in range(frames):
                assert process.stdout.readline(), process.stderr.read()
            yield process
        finally:
            process.kill()


def gray(*levels):
    return np.repeat(np.uint8(levels), 16 * 16).tobytes()


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def names():
    return sorted(path.name for path in Path().iterdir())
