"""H.264 that no encoder at hand writes: a packet for each field, and a reset of frame_num."""

from pathlib import Path

import numpy as np
import pytest
from reading import read
from tool import ffmpeg, probe

FRAMES, GROUP = 60, 20


def code(value):
    return f"{value + 1:b}".zfill(2 * (value + 1).bit_length() - 1)


def unit(header, bits):
    bits += "1" + "0" * (-(len(bits) + 1) % 8)
    escaped = bytearray()
    for byte in int(bits, 2).to_bytes(len(bits) // 8, "big"):
        if escaped[-2:] == b"\0\0" and byte < 4:
            escaped.append(3)
        escaped.append(byte)
    return b"\0\0\0\1" + bytes([header]) + escaped


def picture(number, level, *, field, is_idr, resets):
    """A picture 16 wide, all of one level, in uncoded macroblocks. `field` is None for a frame."""
    bits = code(0) + code(7 if is_idr else 5) + code(0) + f"{number % 16:04b}"
    bits += "0" if field is None else f"1{field}"
    marking = "1" + code(5) + code(0) if resets else "0"
    bits += (code(0) + "00" if is_idr else "00" + marking) + code(0)
    for _ in range(2 if field is None else 1):
        bits += code(25) if is_idr else code(0) + code(30)
        bits += "0" * (-len(bits) % 8) + f"{level:08b}" * 256 + "10000000" * 128
    return unit(0x65 if is_idr else 0x41, bits)


def write(name, fields, reset_at=None):
    # Main profile; 4 bits of frame_num; pictures shown in order; one reference; 16x32; fields.
    sps = "01001101" + "0" * 8 + "00011110" + code(0) + code(0) + code(2) + code(1) + "0"
    sps += code(0) + code(0) + "00100"
    pps = code(0) * 2 + "00" + code(0) * 3 + "000" + code(0) * 3 + "000"
    data, number = b"", 0
    for index in range(FRAMES):
        if index % GROUP == 0:
            data, number = data + unit(0x67, sps) + unit(0x68, pps), 0
        resets = index % GROUP == reset_at
        for field in fields:
            is_idr = index % GROUP == 0 and not field
            data += picture(number, 20 + 3 * index, field=field, is_idr=is_idr, resets=resets)
        number = 1 if resets else number + 1
    Path(name).write_bytes(data)


@pytest.mark.parametrize("name", ["a.h264", "a.ts", "a.mp4"])
@pytest.mark.parametrize("options", [{"fields": (0, 1)}, {"fields": (None,), "reset_at": 7}])
def test_each_frame_counts_once_and_none_is_damaged(name, options):
    write("a.h264", **options)
    if name != "a.h264":
        ffmpeg("-i a.h264 -c copy -bsf:v setts=ts=N/50/TB", name)
    whole = read(name, "--out-range limited")
    assert whole.pixels[:, 5, 5].tolist() == [20 + 3 * index for index in range(FRAMES)]
    assert (whole.said, probe(name)["frames"]) == ("", FRAMES)
    some = read(name, "--out-range limited --frames 55,21,39")
    assert np.array_equal(some.pixels, whole.pixels[[55, 21, 39]])
    assert some.times == [whole.times[index] for index in (55, 21, 39)]
