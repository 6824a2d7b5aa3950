"""What is told about guesses and damage, and what is never told: a URL's secrets."""

import pickle
import traceback
import warnings
from pathlib import Path

import numpy as np
import pytest
import yuvfuse
from helpers import SECRET, ffmpeg, read_all, served
from yuvfuse import DamageNotice, GuessNotice


@pytest.fixture(scope="module")
def damaged(tmp_path_factory):
    """40 frames, with a key frame at every tenth. Half of frame 10 is overwritten."""
    source = "-f lavfi -i testsrc2=s=160x96:r=10:d=4 -colorspace bt709 -color_range tv"
    path = tmp_path_factory.mktemp("clips") / "damaged.mkv"
    data = bytearray(ffmpeg(f"{source} -c:v mpeg4 -q:v 2 -g 10", path).read_bytes())
    _, start, end = [i for i in range(len(data)) if data.startswith(b"\0\0\1\xb6", i)][9:12]
    quarter = (end - start) // 4
    data[start + quarter : start + 3 * quarter] = b"\xff" * (2 * quarter)
    path.write_bytes(data)
    return path


def test_damaged_frames_are_flagged(damaged):
    with pytest.warns(DamageNotice), yuvfuse.read(damaged, batch=40) as reader:
        (batch,) = reader
    assert list(reader.problems) == [str(damaged)]
    assert batch.damaged == [10 <= i < 20 for i in range(40)]
    assert batch[8:12].damaged == [False, False, True, True] and batch[10].damaged == [True]
    copy = pickle.loads(pickle.dumps(batch[9:11]))
    assert (copy.damaged, copy.inputs, copy.frames) == ([False, True], [0, 0], None)
    assert copy[1:].damaged == [True]


def test_the_first_batch_alone_hears_of_damage_every_time(damaged):
    with warnings.catch_warnings(record=True, action="default") as caught:
        for _ in range(2):
            next(yuvfuse.read(damaged, evenly=16, batch=16))
    assert [(each.category, each.filename) for each in caught] == [(DamageNotice, __file__)] * 2


@pytest.mark.parametrize("action", ["always", "error"])
def test_a_reader_that_is_dropped_tells_of_damage(damaged, action):
    reader = yuvfuse.read(damaged, batch=12)
    with warnings.catch_warnings(record=True, action=action) as caught:
        assert any(next(reader).damaged)
        del reader
    assert [each.category for each in caught] == [DamageNotice]


def test_a_reader_that_is_closed_tells_of_damage(damaged):
    with pytest.warns(DamageNotice), yuvfuse.read(damaged, batch=12) as reader:
        next(reader)
    assert reader.problems


def test_notices_as_errors_lose_no_batch(damaged):
    untagged = ffmpeg("-f lavfi -i testsrc2=s=32x32 -frames:v 5", "untagged.mp4")
    reader = yuvfuse.read([damaged, "absent.mp4", untagged], batch=4, mean=0.5, std=0.5)
    frames, raised = [], []
    with warnings.catch_warnings(action="error"):
        while True:
            try:
                for batch in reader:
                    frames += zip(batch.inputs, batch.indices, strict=True)
                break
            except yuvfuse.Notice as notice:
                raised.append(type(notice).__name__)
    assert sorted(frames) == [(0, i) for i in range(40)] + [(2, i) for i in range(5)]
    assert sorted(raised) == ["DamageNotice", "DamageNotice", "GuessNotice", "Notice"]


def test_guesses_can_be_silenced_alone(damaged):
    untagged = ffmpeg("-f lavfi -i testsrc2=s=32x32 -frames:v 5", "untagged.mp4")
    with warnings.catch_warnings(action="error"):
        warnings.simplefilter("ignore", GuessNotice)
        assert len(read_all(untagged)) == 5
        with pytest.raises(DamageNotice):
            read_all(damaged)


def test_a_urls_secrets_are_in_no_result(damaged, capfd):
    with served(Path(damaged).read_bytes()) as host, pytest.warns(DamageNotice) as caught:
        urls = [f"http://me:{SECRET}@{host}/a.mp4?token={SECRET}{i}" for i in range(2)]
        reader = yuvfuse.read([*urls, f"http://{host}/absent?{SECRET}"], batch=80)
        (batch,) = reader
    shown = f"http://me:***@{host}/a.mp4?token=***"
    assert set(batch.paths) == {shown} and np.bincount(batch.inputs).tolist() == [40, 40]
    assert sorted(reader.problems) == sorted(
        [f"{shown} (input 0)", f"{shown} (input 1)", f"http://{host}/absent?***"]
    )
    told = [reader, reader.problems, batch, pickle.dumps(batch), capfd.readouterr()]
    assert SECRET not in repr(told + [each.message for each in caught])


@pytest.mark.parametrize("function", [yuvfuse.read, yuvfuse.probe])
@pytest.mark.parametrize(
    ("tail", "options"),
    [
        ("", None),
        ("\0", None),
        ("\ud800", None),
        ("", {"headers": f"Authorization: {SECRET}\0"}),
        ("", {"seekable": SECRET}),
        ("", {"": SECRET}),
        ("", f"headers={SECRET}"),
    ],
)
def test_a_urls_secrets_are_in_no_exception(function, tail, options, capfd):
    with served(b"") as host, pytest.raises((OSError, ValueError, TypeError)) as caught:
        function(f"http://me:{SECRET}@{host}/absent?key={SECRET}{tail}", ffmpeg_options=options)
    error = caught.value
    told = [error, error.__context__, traceback.format_exception(error), capfd.readouterr()]
    assert SECRET not in repr(told)


def test_a_folder_of_untagged_clips_gives_one_notice():
    data = Path(ffmpeg("-f lavfi -i testsrc2=s=32x32 -frames:v 2", "untagged.mp4")).read_bytes()
    paths = [Path(f"{i}.mp4") for i in range(3)]
    for path in paths:
        path.write_bytes(data)

    processor = yuvfuse.Processor.from_config({"video_processor_type": "Qwen2VLVideoProcessor"})

    def one_by_one():
        for path in paths:
            yuvfuse.open(path).read()

    for action, read, count in (
        ("always", lambda: list(yuvfuse.read(paths)), 1),
        ("always", lambda: yuvfuse.read_clips([(path, [0]) for path in paths]), 1),
        ("always", lambda: list(yuvfuse.Loader(paths, batch=1, size="8x8")), 1),
        ("default", one_by_one, 1),
        ("default", lambda: [processor(videos=path) for path in paths], 1),
        ("always", one_by_one, 3),
    ):
        with warnings.catch_warnings(record=True, action=action) as caught:
            read()
        assert [(each.category, each.filename) for each in caught] == [
            (GuessNotice, __file__)
        ] * count
    with warnings.catch_warnings(action="error"):
        for path in paths:
            with pytest.raises(GuessNotice, match=path.name):
                yuvfuse.open(path).read()
