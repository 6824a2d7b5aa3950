"""Open videos, and batches of clips."""

import io
import mmap
import multiprocessing
import os
import pickle
import shutil
import subprocess
import sys
import tarfile
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import yuvfuse
from helpers import SECRET, ffmpeg, read_all, served

SMALL = yuvfuse.Settings(size="32x24", dtype="f32", layout="chw")
TAGS = "-colorspace bt709 -color_range tv -pix_fmt yuv420p"


@pytest.fixture(scope="module")
def other(tmp_path_factory):
    """30 frames of another size, with a key frame every 5."""
    path = tmp_path_factory.mktemp("clips") / "other.mkv"
    return ffmpeg(f"-f lavfi -i testsrc=s=96x64:r=10:d=3 -g 5 {TAGS}", path)


@pytest.fixture(scope="module")
def whole(clip):
    return read_all(clip)


# ---- One video ----


def test_a_video_says_what_it_is(clip):
    with yuvfuse.open(clip) as video:
        assert len(video) == 20 and np.allclose(video.times, np.arange(20) / 10)
        assert video.info == yuvfuse.probe(clip)
        assert repr(video) == f"<yuvfuse.Video {clip} of 20 frames>"
        batch = video.read([3, -1])
    assert (batch.indices, batch.paths, batch.damaged) == ([3, 19], [str(clip)] * 2, [False] * 2)
    assert np.allclose(batch.times, [0.3, 1.9])
    for use in (video.read, lambda: pickle.dumps(video), lambda: yuvfuse.read_clips([video])):
        with pytest.raises(ValueError, match="closed"):
            use()


@pytest.mark.parametrize(
    "indices",
    [7, np.int64(-1), [], [5, 5, 0], range(19, 0, -6), slice(15, 99), np.arange(3)],
    ids=repr,
)
def test_indices_are_as_in_numpy(clip, whole, indices):
    assert np.array_equal(yuvfuse.open(clip)[indices], whole[indices])


@pytest.mark.parametrize(
    ("indices", "error"),
    [
        ([20], IndexError),
        (-21, IndexError),
        ([2**70], IndexError),
        ([1.5], TypeError),
        (1.5, TypeError),
        ([True, False], TypeError),
        ("3", TypeError),
        (range(10**12), ValueError),
    ],
    ids=repr,
)
def test_wrong_indices(clip, indices, error):
    with pytest.raises(error):
        yuvfuse.open(clip).read(indices)


def test_past_the_end_repeats_on_request(clip):
    video = yuvfuse.open(clip)
    for indices in (range(16, 28, 3), slice(16, 28, 3)):
        assert video.read(indices, past_end="repeat").indices == [16, 19, 19, 19]
    assert video.at([99], past_end="repeat").indices == [19]
    with pytest.raises(ValueError, match="'raise' or 'repeat'"):
        video.read([0], past_end="wrap")


def test_times(clip, whole):
    video = yuvfuse.open(clip)
    assert video.at([0, 0.19, 0.2, 1.99]).indices == [0, 1, 2, 19]
    assert video.at([0.19, 0.14], match="nearest", tolerance=0.045).indices == [2, 1]
    assert np.array_equal(video.at(0.5), whole[5])
    assert video.find(video.times).tolist() == list(range(20))
    for seconds, options in (-0.1, {}), (2.01, {}), (0.15, {"tolerance": 0.01}):
        with pytest.raises(IndexError):
            video.at(seconds, **options)


def test_selections(other):
    video = yuvfuse.open(other)
    assert video.select(key_frames=True).tolist() == list(range(0, 30, 5))
    assert video.read(evenly=4).indices == [0, 10, 19, 29]
    assert video.read(slice(10, 20), fps=2).indices == [10, 15]
    assert video.read(frames=[4]).indices == [4]
    assert len(video.read()) == 30


@pytest.mark.parametrize(
    "settings",
    [
        *({"preset": preset.name} for preset in yuvfuse.presets()),
        {"plane": 0},
        {"plane": 1, "size": "8x8"},
        {"width": 50, "aspect": 2},
        {"format": "nv12", "size": "30x20", "coded_size": "32x32"},
    ],
    ids=str,
)
def test_settings_give_what_read_gives(clip, settings):
    for crop in None, (0, 0, 128, 80):
        wanted = next(yuvfuse.read(clip, frames=[9], crop=crop, **settings))
        batch = yuvfuse.open(clip).read([9], crop=crop, **settings)
        assert np.array_equal(batch, wanted) and batch._transforms == wanted._transforms


def test_tags_are_given_at_the_opening_or_the_read(clip):
    wanted = read_all(clip, matrix="bt601", rotate=90, flip="vertical")[[4]]
    video = yuvfuse.open(clip, matrix="bt601", rotate=90, flip="horizontal")
    assert np.array_equal(video.read([4], flip="vertical"), wanted)
    assert (video.info.width, video.info.matrix) == (90, "bt601")


def test_out_may_have_any_strides(clip):
    wanted, video = read_all(clip, **SMALL), yuvfuse.open(clip)
    out = np.zeros((3, 4, 24, 32), "f4")
    video.read(range(4), out=out.transpose(1, 0, 2, 3))
    assert np.array_equal(out.transpose(1, 0, 2, 3), wanted[:4])
    out = np.zeros((2, 3, 2, 24, 32), "f4")
    yuvfuse.read_clips(
        [(video, [0, 1]), (video, [8, 9])], out=out.transpose(0, 2, 1, 3, 4)[:, ::-1]
    )
    assert np.array_equal(out.transpose(0, 2, 1, 3, 4), wanted[[[1, 0], [9, 8]]])
    same = np.lib.stride_tricks.as_strided(wanted, (2, 3, 24, 32), (0, *wanted.strides[1:]))
    for wrong in (wanted[:3], wanted[0], same):
        with pytest.raises(ValueError, match="out has"):
            video.read([0, 1], out=wrong)
    with pytest.raises(ValueError, match="2 clips of 2 frames"):
        yuvfuse.read_clips([(video, [0, 1])] * 2, out=np.zeros((3, 2, 3, 24, 32), "f4"))


def test_a_batch_is_a_source_with_its_format_and_tags(clip, whole):
    batch = yuvfuse.open(clip).read([1, 2], format="nv12")
    for source in (batch, pickle.loads(pickle.dumps(batch)), [batch[0], batch[1:]]):
        assert np.array_equal(yuvfuse.convert(source), whole[1:3])
    assert yuvfuse.convert(batch[::-1]).indices == [2, 1]


def test_an_idle_video_holds_no_descriptor(clip):
    resource = pytest.importorskip("resource")
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (len(os.listdir("/proc/self/fd")) + 64, hard))
    try:
        videos = [yuvfuse.open(clip) for _ in range(200)]
        assert all(video.read([0], size="8x8").indices == [0] for video in videos)
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, (soft, hard))


def test_a_url_keeps_its_secret(clip, whole):
    with served(clip.read_bytes()) as host:
        video = yuvfuse.open(f"http://me:{SECRET}@{host}/a.mp4")
        batch = video.read([11])
    assert np.array_equal(batch, whole[[11]])
    assert SECRET not in f"{video} {video.path} {batch.paths}"


# ---- Bytes and files ----


def member_of(archive, *paths):
    with tarfile.open(archive, "w:gz" if archive.endswith("gz") else "w") as tar:
        for path in paths:
            tar.add(path, path.name)
    tar = tarfile.open(archive)  # noqa: SIM115
    return [tar.extractfile(path.name) for path in paths]


def zipped(path):
    with zipfile.ZipFile("a.zip", "w") as archive:
        archive.write(path, "a.mp4")
    return zipfile.ZipFile("a.zip").open("a.mp4")


def through_fsspec(path):
    fsspec = pytest.importorskip("fsspec")
    return fsspec.filesystem("reference", fo={"a": [str(path)]}).open("a")


def mapped(path):
    with path.open("rb") as file:
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)


SOURCES = {
    "bytes": Path.read_bytes,
    "array": lambda path: np.fromfile(path, "u1"),
    "tensor": lambda path: pytest.importorskip("torch").from_numpy(np.fromfile(path, "u1")),
    "mmap": mapped,
    "file": lambda path: path.open("rb"),
    "BytesIO": lambda path: io.BytesIO(path.read_bytes()),
    "tar": lambda path: member_of("a.tar", path)[0],
    "tar.gz": lambda path: member_of("a.tar.gz", path)[0],
    "zip": zipped,
    "fsspec": through_fsspec,
    "arrow": lambda path: pytest.importorskip("pyarrow").OSFile(str(path)),
}


@pytest.mark.parametrize("kind", SOURCES)
def test_sources(clip, whole, kind):
    source = SOURCES[kind](clip)
    assert np.array_equal(yuvfuse.open(source).read([17, 2]), whole[[17, 2]])
    assert np.array_equal(read_all(source), whole)
    assert yuvfuse.probe(source) == yuvfuse.probe(clip)
    assert sum(map(len, yuvfuse.read([source, source], batch=40))) == 40


def test_bytes_are_held_and_not_copied(clip):
    data = bytearray(clip.read_bytes())
    with yuvfuse.open(data) as video:
        batch = video.read([0])
        with pytest.raises(BufferError):
            data.clear()
    data.clear()
    assert batch.paths == ["<bytes>"]


def test_wrong_sources(clip):
    reading, writing = os.pipe()
    with open(reading, "rb") as pipe, open(writing, "wb"), clip.open() as text:
        for source, error, words in (
            (pipe, ValueError, "cannot seek"),
            (text, TypeError, "'rb'"),
            (7, TypeError, "a path, a URL"),
            (np.fromfile(clip, "u1")[::2], ValueError, "together"),
            (b"", OSError, "<bytes>"),
            (b"not a video", OSError, "<bytes>"),
            ("absent.mp4", FileNotFoundError, "absent"),
        ):
            for use in (yuvfuse.open, yuvfuse.read, yuvfuse.probe):
                with pytest.raises(error, match=words):
                    use(source)


class Window:
    """Part of a file that others share, with a pause between its seek and its read."""

    def __init__(self, file, start, size):
        self.file, self.start, self.size, self.failure = file, start, size, None

    def seek(self, offset, whence=0):
        self.file.seek(self.start + offset + (self.size if whence == 2 else 0))

    def tell(self):
        return self.file.tell() - self.start

    def read(self, size):
        if self.failure:
            raise self.failure
        time.sleep(0.001)
        return self.file.read(size)


def test_files_that_share_a_position_are_read_side_by_side(clip, other):
    wanted = [read_all(path, **SMALL)[::7][:3] for path in (clip, other)] * 4
    both, split = io.BytesIO(clip.read_bytes() + other.read_bytes()), clip.stat().st_size
    windows = [Window(both, 0, split), Window(both, split, other.stat().st_size)]
    for files in windows, member_of("a.tar", clip, other), member_of("a.tar.gz", clip, other):
        clips = yuvfuse.read_clips([(file, [0, 7, 14]) for file in files * 4], threads=4, **SMALL)
        assert np.array_equal(clips, wanted)


def test_a_files_exception_comes_through():
    data = Path(
        ffmpeg(f"-f lavfi -i testsrc2=d=1,noise=alls=99 -g 1 -qp 9 {TAGS}", "a.mp4")
    ).read_bytes()
    file = Window(io.BytesIO(data), 0, len(data))
    video, file.failure = yuvfuse.open(file), KeyError("mine")
    for use in (yuvfuse.open, yuvfuse.probe, read_all, lambda _: video.read([9])):
        with pytest.raises(KeyError, match="mine"):
            use(file)
    with pytest.warns(yuvfuse.DamageNotice, match="mine"):
        assert yuvfuse.read_clips([(video, [9])], on_error="zeros", **SMALL).errors == {
            0: file.failure
        }
    file.failure = KeyboardInterrupt()
    with pytest.raises(KeyboardInterrupt):
        yuvfuse.read_clips([(video, [9])], on_error="zeros", **SMALL)
    file.failure = None
    assert np.array_equal(video.read([9]), read_all(data)[[9]])


def test_a_reader_may_be_collected_on_its_own_thread(clip):
    program = """import gc, io, sys, threading, yuvfuse
dropped, collected = threading.Event(), threading.Event()
class Collecting(io.BytesIO):
    def read(self, size):
        dropped.wait(), gc.collect(), collected.set()
        return super().read(size)
gc.disable()
cycle = [yuvfuse.read([Collecting(open(sys.argv[1], "rb").read()) for _ in range(2)])]
cycle.append(cycle)
del cycle
dropped.set(), collected.wait()"""
    subprocess.run([sys.executable, "-c", program, clip], timeout=60, check=True)


# ---- Clips ----


def test_each_clip_has_its_own_settings(clip, other):
    own = [{"crop": (10, 20, 70, 80), "flip": "horizontal"}, {"fit": "letterbox"}, {}]
    clips = yuvfuse.read_clips(
        [
            (yuvfuse.open(clip), slice(2, 8, 3), own[0]),
            (other, lambda length: [length - 1, 0], own[1]),
            (clip.read_bytes(), None, {"evenly": 2}),
        ],
        **SMALL,
    )
    assert clips.shape == (3, 2, 3, 24, 32) and not clips.damaged.any() and not clips.errors
    assert clips.indices.tolist() == [[2, 5], [29, 0], [0, 19]]
    for i, path in enumerate([clip, other, clip]):
        assert np.array_equal(clips[i], read_all(path, **SMALL | own[i])[clips[i].indices])
    for view in (clips, pickle.loads(pickle.dumps(clips))):
        assert view[1:].paths == [str(other), "<bytes>"] and view[::-1].inputs == [2, 1, 0]
        assert view[1:][0][1].times == [0]
        boxes = view.to_source(np.tile([0, 0, 32, 24], (3, 1)))
        assert boxes.tolist() == [[10, 20, 70, 80], [0, 0, 96, 64], [0, 0, 160, 90]]
    assert np.array_equal(np.from_dlpack(clips), clips)


def test_clips_must_agree(clip, other):
    for clips, error, words in (
        ([(clip, [0]), (other, [0])], ValueError, "a width and a height"),
        ([(clip, [0]), (clip, [0, 1])], ValueError, "1 frames and another 2"),
        ([(clip, slice(10, 30))], IndexError, "20"),
        ([(clip, [0], {"cropp": 1})], TypeError, "crop"),
        ([(yuvfuse.open(clip), [0], {"track": 0})], TypeError, "track"),
        ([(clip, [0]), ("absent.mp4", [0])], FileNotFoundError, "absent"),
        ([], ValueError, "empty"),
        (clip, TypeError, "a list"),
    ):
        with pytest.raises(error, match=words):
            yuvfuse.read_clips(clips)
    assert yuvfuse.read_clips([(clip, slice(18, 22))], past_end="repeat")[0].indices == [
        18,
        19,
        19,
        19,
    ]


def test_a_bad_file_does_not_lose_the_batch(clip, whole):
    clips = [("absent.mp4", slice(-2, None)), (clip, [3, 4]), (b"junk", [0, 1]), (clip, [0, 20])]
    with pytest.warns(yuvfuse.DamageNotice) as notices:
        batch = yuvfuse.read_clips(clips, on_error="zeros")
    assert len(notices) == 3
    assert {i: type(error) for i, error in batch.errors.items()} == {
        0: FileNotFoundError,
        2: OSError,
        3: yuvfuse._core.NoSuchFrameError,
    }
    assert batch.damaged.all(1).tolist() == [True, False, True, True]
    assert np.array_equal(batch[1], whole[3:5]) and not batch.numpy()[[0, 2, 3]].any()
    heard = {}
    batch = yuvfuse.read_clips(clips[2:3], on_error=heard.__setitem__, **SMALL)
    assert heard == batch.errors and batch.shape == (1, 2, 3, 24, 32)
    with pytest.raises(ValueError, match="nothing"):
        yuvfuse.read_clips(clips, on_error="zeros", preset="nothing")


# ---- Threads, processes and signals ----


def test_threads_share_a_video_that_one_of_them_closes(other):
    video, wanted = yuvfuse.open(other), read_all(other, **SMALL)

    def read(n):
        if n == 150:
            video.close()
        try:
            return np.array_equal(video.read([n * 7 % 30], **SMALL)[0], wanted[n * 7 % 30])
        except ValueError as error:
            return "closed" in str(error) and n > 140

    with ThreadPoolExecutor(8) as pool:
        assert all(pool.map(read, range(200)))


def test_a_pickle_notices_a_replaced_file(clip, other, whole, monkeypatch):
    video = yuvfuse.open(shutil.copy(clip, "a.mp4"), rotate=0)
    path, pickled = Path("a.mp4").resolve(), pickle.dumps(video)
    monkeypatch.chdir("/")
    for each in (
        video,
        pickle.loads(pickled),
        pickle.loads(pickle.dumps(yuvfuse.open(mapped(clip)))),
    ):
        assert np.array_equal(each.read([6]), whole[[6]])
    shutil.copy(other, path)
    for each in video, pickle.loads(pickled):
        assert len(each) == 20
        with pytest.raises(OSError, match=r"a\.mp4"):
            each.read([6])


inherited = {}


def read_inherited(kind):
    return [inherited[kind].read([i]).numpy()[0] for i in range(19, -1, -1)][::-1]


@pytest.mark.filterwarnings("ignore:.*fork")
def test_the_children_of_a_fork(clip, whole):
    kinds = ["path", "bytes", "file", "BytesIO", "tar"]
    for kind in [*kinds, "zip"]:
        inherited[kind] = yuvfuse.open(SOURCES.get(kind, str)(clip))
        inherited[kind].read([3])
    with multiprocessing.get_context("fork").Pool(2) as pool:
        for frames in pool.map_async(read_inherited, kinds * 2, 1).get(60):
            assert np.array_equal(frames, whole)
        with pytest.raises(RuntimeError, match="forked process"):
            pool.apply_async(read_inherited, ["zip"]).get(60)
    assert all(np.array_equal(read_inherited(kind), whole) for kind in inherited)
    inherited.clear()


class Frames:
    def __init__(self, video):
        self.video = video

    def __len__(self):
        return 4

    def __getitem__(self, index):
        return self.video.read([index, index + 9], **SMALL), index


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_data_loader_stacks_batches(clip):
    torch = pytest.importorskip("torch")
    wanted = read_all(clip, **SMALL)[[[i, i + 9] for i in range(4)]]
    for workers in 0, 2:
        loader = torch.utils.data.DataLoader(Frames(yuvfuse.open(clip)), 2, num_workers=workers)
        assert np.array_equal(torch.cat([frames for frames, _ in loader]), wanted)


def test_an_interrupt_ends_a_long_read():
    ffmpeg(f"-f lavfi -i testsrc2=s=64x48:d=10 -g 1 {TAGS}", "a.mp4")
    program = """import os, signal, threading, time, yuvfuse
signal.signal(signal.SIGINT, signal.default_int_handler)
video = yuvfuse.open("a.mp4")
threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
try:
    video.read(list(range(250)) * 200, crop=(-16000, -16000, 16000, 16000), size="1x1")
except KeyboardInterrupt:
    print(video.read([7]).indices)"""
    assert subprocess.check_output([sys.executable, "-c", program], timeout=30) == b"[7]\n"
