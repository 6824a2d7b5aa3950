"""Many files come in a fixed order, and only a few are open at once."""

import os
import resource
import subprocess

from reading import H264, PATTERN, read
from tool import PROGRAM, ffmpeg, words


def test_files_take_turns_and_one_that_ends_gives_its_place():
    lengths = [1 + index % 3 for index in range(20)]
    for length in set(lengths):
        ffmpeg(PATTERN, f"-frames:v {length}", H264, f"{length}.mp4")
    waiting, ring, expected = list(range(16, 20)), list(range(16)), []
    while ring:
        for index in ring:  # which grows as files end
            if lengths[index] > expected.count(index):
                expected.append(index)
            else:
                lengths[index] = -1
                ring += waiting[:1]
                del waiting[:1]
        ring = [index for index in ring if lengths[index] > 0]
    names = [f"{1 + index % 3}.mp4" for index in range(20)]
    for threads in (1, 4):
        assert read(*names, f"--threads {threads}").inputs == expected


def test_5000_clips_need_few_descriptors_and_little_memory():
    ffmpeg(PATTERN, "-frames:v 2", H264, "a.mp4")
    process = subprocess.Popen(
        words(
            PROGRAM, "convert -q --device cpu --size 2x2 --format gray -o out.raw", "a.mp4 " * 5000
        ),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64)),
        env=os.environ | {"ASAN_OPTIONS": "quarantine_size_mb=16"},
    )
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = status
    assert (status, os.path.getsize("out.raw")) == (0, 5000 * 2 * 4)
    assert usage.ru_maxrss < 300_000
