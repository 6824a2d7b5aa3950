"""H.264 that no encoder at hand writes: a packet for each field, a reset of frame_num, and
the key frames of broadcasts."""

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


def picture(number, level, *, field, is_idr, resets, is_intra=False):
    """A picture 16 wide, all of one level, in uncoded macroblocks. `field` is None for a frame."""
    is_intra |= is_idr
    bits = code(0) + code(7 if is_intra else 5) + code(0) + f"{number % 16:04b}"
    bits += "0" if field is None else f"1{field}"
    marking = "1" + code(5) + code(0) if resets else "0"
    bits += (code(0) + "00" if is_idr else "00" * (not is_intra) + marking) + code(0)
    for _ in range(2 if field is None else 1):
        bits += code(25) if is_intra else code(0) + code(30)
        bits += "0" * (-len(bits) % 8) + f"{level:08b}" * 256 + "10000000" * 128
    return unit(0x65 if is_idr else 0x41, bits)


def write(name, fields, reset_at=None, recovers=False):
    """With `recovers`, later groups begin with an I field at a recovery point, and not an IDR."""
    # Main profile; 4 bits of frame_num; pictures shown in order; one reference; 16x32; fields.
    sps = "01001101" + "0" * 8 + "00011110" + code(0) + code(0) + code(2) + code(1) + "0"
    sps += code(0) + code(0) + "00100"
    pps = code(0) * 2 + "00" + code(0) * 3 + "000" + code(0) * 3 + "000"
    data, number = b"", 0
    for index in range(FRAMES):
        is_key = index % GROUP == 0
        has_idr = is_key and not (recovers and index)
        data += unit(0x67, sps) + unit(0x68, pps) if is_key else b""
        if is_key and not has_idr:  # it recovers at once, but claims no exact match
            data += unit(0x06, f"{6:08b}{1:08b}" + code(0) + "0000" + "100")
        number = 0 if has_idr else number
        resets = index % GROUP == reset_at
        for field in fields:
            kind = {"is_idr": has_idr and not field, "is_intra": is_key and not field}
            data += picture(number, 20 + 3 * index, field=field, resets=resets, **kind)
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


@pytest.mark.parametrize("name", ["a.h264", "a.ts"])
def test_a_recovery_point_in_fields_is_a_key_frame(name):
    write("a.h264", (0, 1), recovers=True)
    if name != "a.h264":
        ffmpeg("-i a.h264 -c copy -bsf:v setts=ts=N/50/TB", name)
    keys = read(name, "--out-range limited --key-frames")
    assert keys.pixels[:, 5, 5].tolist() == [20, 80, 140]
    backwards = read(name, "--out-range limited --frames ::-7")
    assert backwards.pixels[:, 5, 5].tolist() == [20 + 3 * index for index in range(FRAMES)][::-7]
    assert (keys.said, backwards.said) == ("", "")
