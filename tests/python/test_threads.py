"""The life of decoded frames, and readers that threads share."""

import os
import queue
import signal
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import yuvfuse
from helpers import converted, ffmpeg, read_all
from yuvfuse import _holds


@pytest.fixture(scope="module")
def long_clip(tmp_path_factory):
    """300 frames, and their pixels."""
    source = "-f lavfi -i testsrc2=s=96x64:r=30:d=10 -colorspace bt709 -color_range tv"
    path = ffmpeg(source, tmp_path_factory.mktemp("clips") / "long.mp4")
    return path, read_all(path)


def test_frames_outlast_later_reads_and_the_reader(clip):
    with yuvfuse.read(clip, batch=2, preset="yolo") as reader:
        batch = next(reader)
        frames, last, part = batch.frames, batch[-1].frames, batch.frames[:1]
        del batch
        later = list(reader)
    wanted = read_all(clip)
    assert (len(frames), len(last), len(part)) == (2, 1, 1)
    assert np.array_equal(converted(frames), wanted[:2])
    assert np.array_equal(converted(last), wanted[1:2])
    assert np.array_equal(converted(later[3][::-1].frames), wanted[[9, 8]])
    assert np.array_equal(converted(next(yuvfuse.read(clip)).frames), wanted[:1])


def test_frames_that_were_not_taken_make_room_for_later_ones(long_clip, monkeypatch):
    path, wanted = long_clip
    monkeypatch.setattr(_holds, "BUDGET", 1 << 20)
    reader = yuvfuse.read(path, batch=10, width=8)
    batches = [next(reader)]
    taken = batches[0].frames
    batches += reader
    assert np.array_equal(converted(taken), wanted[:10])
    assert np.array_equal(converted(batches[-5].frames), wanted[250:260])
    gone = batches[1][:3]
    assert list(gone.indices) == [10, 11, 12]
    with pytest.raises(ValueError, match="gone"):
        converted(gone.frames)


def test_frames_end_with_the_last_that_refers_to_them(clip):
    reader = yuvfuse.read(clip)
    batch = next(reader)
    hold = weakref.ref(batch.frames._hold)
    next(reader)
    assert hold()
    del batch
    assert not hold()


def test_a_producer_runs_ahead_of_its_consumer(long_clip):
    path, wanted = long_clip
    batches = queue.Queue(8)

    def produce():
        for batch in yuvfuse.read(path, batch=3, width=8):
            batches.put(batch)
        batches.put(None)

    threading.Thread(target=produce, daemon=True).start()
    got = [converted(batch.frames) for batch in iter(batches.get, None)]
    assert np.array_equal(np.concatenate(got), wanted)


@pytest.mark.parametrize("size", [1, 7])
def test_threads_that_share_a_reader_get_each_batch_once(long_clip, size):
    path, wanted = long_clip
    reader = yuvfuse.read(path, batch=size)

    def consume(_):
        indices = []
        for batch in reader:
            assert np.array_equal(batch, wanted[batch.indices])
            assert np.array_equal(converted(batch.frames), wanted[batch.indices])
            indices += batch.indices
        return indices

    with ThreadPoolExecutor(6) as pool:
        assert sorted(i for each in pool.map(consume, range(6)) for i in each) == list(range(300))


def test_a_reader_closes_while_its_frames_are_converted(long_clip):
    path, wanted = long_clip
    with ThreadPoolExecutor(4) as pool:
        for _ in range(30):
            reader = yuvfuse.read(path, batch=16)
            frames = next(reader).frames
            others = [pool.submit(work, reader) for work in (list, *[yuvfuse.Reader.close] * 2)]
            for _ in range(5):
                assert np.array_equal(converted(frames), wanted[:16])
            assert all(np.array_equal(b, wanted[b.indices]) for b in others[0].result())
            assert [other.result() for other in others[1:]] == [None, None]


def test_a_signal_handler_closes_the_reader_that_it_has_interrupted():
    os.mkfifo("quiet")
    reader = yuvfuse.read(["quiet", "quiet"])
    before = signal.signal(signal.SIGUSR1, lambda *_: reader.close())
    threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGUSR1)).start()
    assert not list(reader)
    signal.signal(signal.SIGUSR1, before)
