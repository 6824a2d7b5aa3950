"""Other packages bring an FFmpeg of their own into the same process, or load the system's."""

import itertools
import multiprocessing
import os
import sys
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pytest


def with_yuvfuse(clip):
    import yuvfuse

    return yuvfuse.open(clip).read([7]).numpy()[0]


def with_av(clip):
    import av

    return list(av.open(clip).decode(video=0))[7].to_ndarray(format="rgb24")


def with_cv2(clip):
    import cv2

    capture = cv2.VideoCapture(clip, cv2.CAP_FFMPEG)
    return [capture.read()[1] for _ in range(8)][-1][..., ::-1]


def with_torchcodec(clip):
    from torchcodec.decoders import VideoDecoder

    return VideoDecoder(clip, dimension_order="NHWC")[7].numpy()


READERS = [with_yuvfuse, with_av, with_cv2, with_torchcodec]


def read_twice(readers, clip, flags):
    """The second round comes when all of them are loaded."""
    sys.setdlopenflags(flags)
    return [reader(clip) for reader in readers * 2]


@pytest.fixture(scope="module")
def new_process():
    pytest.importorskip("torch")
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["torch", "pytest"])  # which is slow, and has no FFmpeg

    def call(*arguments):
        with ProcessPoolExecutor(1, context) as pool:
            return pool.submit(*arguments).result()

    return call


def named(readers):
    return "-".join(reader.__name__.removeprefix("with_") for reader in readers)


@pytest.mark.parametrize("readers", list(itertools.permutations(READERS)), ids=named)
def test_all_read_in_any_order_of_import(new_process, clip, readers):
    frames = new_process(read_twice, readers, os.path.abspath(clip), os.RTLD_NOW)
    assert np.array_equal(frames[:4], frames[4:])
    # They interpolate chroma differently.
    assert all(np.abs(frame.astype(int) - frames[0]).mean() < 3 for frame in frames)


@pytest.mark.parametrize("other", [with_av, with_cv2], ids=lambda reader: reader.__name__)
def test_an_ffmpeg_that_is_loaded_globally_does_not_replace_ours(new_process, clip, other):
    alone = new_process(with_yuvfuse, os.path.abspath(clip))
    flags = os.RTLD_NOW | os.RTLD_GLOBAL
    frames = new_process(read_twice, (other, with_yuvfuse), os.path.abspath(clip), flags)
    assert np.array_equal(frames[1], alone)
