"""The tables for those who come from torchcodec and decord, against those libraries themselves."""

import io
from pathlib import Path

import numpy as np
import pytest
import yuvfuse
from helpers import ffmpeg, table_of


def names_of_torchcodec(path):
    torchcodec = pytest.importorskip("torchcodec")
    names = vars(torchcodec.decoders) | vars(torchcodec.samplers) | vars(torchcodec.transforms)
    return names | {"decoder": names["VideoDecoder"](path)}


def names_of_decord(path):
    decord = pytest.importorskip("decord")
    return vars(decord) | {"reader": decord.VideoReader(path), "io": io}


def values_of(result):
    """Of a whole video, its first frame's mean."""
    if type(result).__name__ in ("Video", "VideoDecoder", "VideoReader"):
        return values_of(result[0]).mean()
    if type(result).__name__ in ("Frame", "FrameBatch"):
        result = result.data
    return np.asarray(result.asnumpy() if hasattr(result, "asnumpy") else result, float)


@pytest.mark.parametrize("peer", ["torchcodec", "decord"])
def test_both_sides_of_a_row_give_the_same(peer):
    """Each frame has a brightness of its own, over a gentle slope."""
    picture = "color=s=160x90:r=10:d=2,geq=lum=16+8*N+X/4+Y/4:cb=120:cr=134"
    path = ffmpeg(
        f"-f lavfi -i {picture} -g 6 -sc_threshold 0 -colorspace smpte170m -color_range tv", "a.mp4"
    )
    names = globals()[f"names_of_{peer}"](path) | {"path": path, "data": Path(path).read_bytes()}
    names |= {"yuvfuse": yuvfuse, "video": yuvfuse.open(path)}
    rows = table_of(f"from-{peer}.md", "Call by call")
    assert len(rows) >= 10
    for row in rows:
        theirs, ours = (values_of(eval(code, names)) for code in row)
        is_picture = theirs.ndim >= 3 or "open" in row[1]  # whose RGB swscale rounds coarsely
        assert theirs.shape == ours.shape, row
        assert np.abs(theirs - ours).max() <= (4 if is_picture else 1e-6), row
