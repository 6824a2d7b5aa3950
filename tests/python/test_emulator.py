"""Results in device memory, on the stand-in for CUDA that `make` builds."""

import os
import subprocess
import sys

import pytest
from helpers import ROOT

STAND_IN = ROOT / "build" / "tests" / "emulator" / "cuda"
PROGRAM = """
import sys, numpy as np, yuvfuse
reader = yuvfuse.read(sys.argv[1], batch=2, device="cuda", decoder="software", stream=64)
on_gpu = next(reader)
wanted = next(yuvfuse.read(sys.argv[1], batch=2)).numpy()
assert on_gpu.device == "cuda:0" and on_gpu.__dlpack_device__() == (2, 0)
assert np.allclose(on_gpu.numpy(), wanted, atol=1)

again = yuvfuse.convert(on_gpu, layout="chw")
assert again.stream == 64 and not on_gpu._owner.meets_other_streams
assert np.array_equal(again.numpy(), on_gpu.numpy().transpose(0, 3, 1, 2))
assert np.array_equal(yuvfuse.convert(on_gpu, stream=0, out=np.empty_like(wanted)), on_gpu.numpy())
assert on_gpu._owner.meets_other_streams

crops = yuvfuse.crop(on_gpu.frames, [[8, 4, 40, 20]], frame=[1], width=32, height=16, stream=128)
assert np.allclose(crops.numpy()[0], wanted[1, 4:20, 8:40], atol=1)

video = yuvfuse.open(sys.argv[1], "cuda", decoder="software")
clips = yuvfuse.read_clips([(video, [1, 0]), (b"junk", [0, 1])], on_error=print, stream=64)
assert clips.device == "cuda:0" and not clips[1].numpy().any()
assert np.array_equal(clips[0].numpy(), on_gpu.numpy()[::-1])

frames = on_gpu.frames
assert len(list(reader)) == 9
del reader, on_gpu
assert np.allclose(yuvfuse.convert(frames).numpy(), wanted, atol=1)
"""


@pytest.mark.skipif(not any(STAND_IN.glob("*.so")), reason="the stand-in has not been built")
def test_batches_and_their_streams(clip):
    environment = os.environ | {"LD_LIBRARY_PATH": str(STAND_IN)}
    subprocess.run([sys.executable, "-c", PROGRAM, clip], env=environment, check=True)
