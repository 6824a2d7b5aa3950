"""What the tests of this folder share."""

import subprocess
from pathlib import Path

PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
RAW = "--input-format gray --input-size 64x64 --format gray --device cpu"


def files():
    return {path.name: path.read_bytes() for path in Path().iterdir() if path.is_file()}
