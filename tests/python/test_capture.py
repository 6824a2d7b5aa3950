"""Readers beside a CUDA graph's capture, in its strictest mode, which is PyTorch's default."""

import contextlib
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import yuvfuse
from helpers import converted, read_all

torch = pytest.importorskip("torch")
pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no NVIDIA GPU")


@pytest.fixture(params=["hardware", "software"])
def on_gpu(request):
    return {"device": "cuda", "decoder": request.param}


@contextlib.contextmanager
def capture():
    count, graph = torch.zeros(1, device="cuda"), torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        count += 1
        yield
        count += 1
    graph.replay()
    assert count.item() == 2


@pytest.mark.parametrize("frames", [None, [19, 3, 11, 0]], ids=["running", "seeking"])
def test_a_readers_own_threads(clip, on_gpu, frames):
    with capture():
        reader = yuvfuse.read([clip] * 3, batch=4, frames=frames, **on_gpu)
        time.sleep(0.5)
    got = np.concatenate([batch.numpy() for batch in reader])
    assert np.allclose(got, read_all([clip] * 3, frames=frames), atol=1)


def test_a_thread_that_reads_whole_files(clip, on_gpu):
    def produce():
        return list(yuvfuse.read([clip] * 3, batch=4, open_files=1, width=77, **on_gpu))

    with ThreadPoolExecutor(1) as pool, capture():
        batches = pool.submit(produce).result()
    got = np.concatenate([batch.numpy() for batch in batches])
    assert np.allclose(got, read_all([clip] * 3, open_files=1, width=77), atol=1)


@pytest.mark.parametrize("dropped", ["batches", "reader", "frames"])
def test_what_the_garbage_collector_frees(clip, on_gpu, dropped):
    reader = yuvfuse.read(clip, **on_gpu)
    batches = [next(reader) for _ in range(4)]
    frames = batches[0].frames
    converted(frames)
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.from_dlpack(batches[1])
    if dropped != "reader":
        reader.close()
    garbage = {"batches": batches, "reader": reader, "frames": frames}[dropped]
    del batches, reader, frames
    with capture():
        del garbage
