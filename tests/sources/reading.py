"""Reads an input whole, with its frames' times and flags."""

from types import SimpleNamespace

import numpy as np
from tool import json_lines, run

PATTERN = "-f lavfi -i testsrc2=s=160x96:r=25"
H264 = "-c:v libx264 -preset veryfast -g 25 -sc_threshold 0"


def read(*arguments, **options):
    done = run(
        "convert -q --device cpu --format gray -o out.npy --metadata out.jsonl",
        *arguments,
        **options,
    )
    lines = json_lines("out.jsonl")
    return SimpleNamespace(
        pixels=np.load("out.npy"),
        times=[round(line["time"], 6) for line in lines],
        flags=[line["damaged"] for line in lines],
        inputs=[line["input"] for line in lines],
        said=done.stderr,
    )
