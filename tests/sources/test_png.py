"""Whether a PNG is animated, which its first bytes need not show."""

import struct
import zlib
from pathlib import Path

import pytest
from reading import PATTERN, read
from tool import ffmpeg

FIRST_CHUNK_END = 33


@pytest.mark.parametrize(("kind", "frames"), [("apng", 3), ("image2", 1)])
@pytest.mark.parametrize("size", [3000, 600_000])
def test_long_first_chunks_hide_no_frames(kind, frames, size):
    ffmpeg(PATTERN, f"-frames:v {frames} -f {kind} plain.png")
    plain, chunk = Path("plain.png").read_bytes(), b"prVt" + b"x" * size
    chunk = struct.pack(">I", size) + chunk + struct.pack(">I", zlib.crc32(chunk))
    data = plain[:FIRST_CHUNK_END] + chunk + plain[FIRST_CHUNK_END:]
    Path("long.png").write_bytes(data)
    expected = read("plain.png").pixels
    assert len(expected) == frames
    assert read("long.png").pixels.tolist() == expected.tolist()
    assert read("-", stdin=data).pixels.tolist() == expected.tolist()
