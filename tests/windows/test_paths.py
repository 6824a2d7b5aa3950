"""Names as Windows spells them, and replacing a file there."""

import datetime
import os
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scratch import PIPES, RAW, files
from tool import PATIENCE, convert, json_lines, run, start

SCRIPTS = "é Ж 動画 فيديو 🎞"


@pytest.mark.parametrize("folder", [SCRIPTS, "\\".join(["deep" * 20] * 4)], ids=["scripts", "long"])
def test_any_path_is_read_and_written(frames, folder):
    prefixed = Path("\\\\?\\" + os.path.abspath(folder))
    prefixed.mkdir(parents=True)
    (prefixed / "ящики.txt").write_text("0 0 64 64\n", "utf-16")
    movie, array, lines = (Path(folder, f"{SCRIPTS}.{kind}") for kind in ("mkv", "npy", "json"))
    run("convert in.raw --encoder ffv1 --out-range full -o", movie, RAW)
    boxes = Path(folder, "ящики.txt")
    said = run(
        "convert --format gray --size 64x64 -o", array, "--metadata", lines, "--boxes", boxes, movie
    )
    assert said.stderr.endswith(f"{SCRIPTS}.npy\n")
    assert_array_equal(np.load(prefixed / array.name).squeeze(), frames)
    assert len(json_lines(prefixed / lines.name)) == 20
    assert len(os.listdir(prefixed)) == 4


@pytest.mark.parametrize(
    "pattern",
    [
        "Кадры\\f%d.png",
        "Кадры/f%d.png",
        "Кадры\\F*.PNG",
        "*\\f*.png",
        "Кадры",
        "Кадры\\",
        "{here}\\Кадры\\f%d.png",
        "{here.drive}Кадры\\f*.png",
        "\\\\?\\{here}\\Кадры\\f%d.png",
    ],
)
def test_a_series_is_found(frames, pattern):
    os.mkdir("Кадры")
    os.mkdir("Кадры/f99.png")
    run("convert in.raw -o Кадры\\f%d.png", RAW)
    assert_array_equal(convert(pattern.format(here=Path.cwd()), "--format gray").squeeze(), frames)


@pytest.mark.parametrize(
    ("pattern", "numbers"),
    [("f?.png", range(10)), ("f1[!0-7].png", [18, 19]), ("f{2,1{1,2}}.png", [2, 11, 12])],
)
def test_a_glob_is_matched(frames, pattern, numbers):
    run("convert in.raw -o f%d.png", RAW)
    got = convert(pattern, "--format gray --input-options pattern_type=glob")
    assert_array_equal(got.squeeze(), frames[list(numbers)])


@pytest.mark.parametrize(
    "arguments",
    [
        "in.raw -o IN.RAW",
        "in.raw -o .\\x\\..\\in.raw",
        "in.raw -o hard.raw",
        "old0.png -o OLD%d.png",
        "OLD*.png -o old0.png",
        "in.raw -o new.npy --metadata NEW.npy",
    ],
)
def test_an_output_is_never_an_input(arguments):
    os.link("in.raw", "hard.raw")
    Path("old0.png").write_text("precious")
    earlier = files()
    run("convert", RAW, arguments, status=2)
    assert files() == earlier


@pytest.mark.parametrize("name", ["12:30.npy", "what?.npy", "a|b.npy"])
def test_a_name_that_windows_lacks_is_refused(name):
    earlier = files()
    assert "have none of" in run("convert in.raw -o", name, RAW, status=1).stderr
    assert files() == earlier


def test_the_null_device_takes_anything():
    run("convert in.raw -o NUL --out-kind mp4 --metadata a.json", RAW, "--format yuv420p")
    assert sorted(files()) == ["a.json", "in.raw"]


def test_a_file_is_replaced_whole(frames):
    Path("old.npy").write_text("precious")
    run("convert in.raw missing.raw -o old.npy", RAW, status=1)
    assert Path("old.npy").read_text() == "precious"
    run("convert in.raw -o old.npy", RAW)
    assert_array_equal(np.load("old.npy").squeeze(), frames)
    assert sorted(files()) == ["in.raw", "old.npy"]


def test_a_file_that_is_in_use_stays_and_the_result_is_kept(frames):
    Path("old.npy").write_text("precious")
    with open("old.npy") as held:
        said = run("convert in.raw -o old.npy", RAW, status=1).stderr
        assert held.read() == "precious"
    assert "old-1.npy: " in said and "old.npy is in use" in said
    assert_array_equal(np.load("old-1.npy").squeeze(), frames)


@pytest.mark.parametrize("name", ["old.npy", "new.mkv"])
def test_a_forced_end_leaves_no_temporary_file(name):
    Path("old.npy").write_text("precious")
    earlier = files()
    with start("convert - --metadata - -o", name, RAW, **PIPES) as process:
        process.stdin.write(bytes(64 * 64))
        process.stdin.flush()
        assert process.stdout.readline()
        process.kill()
    assert files() == earlier


def test_a_recording_can_be_read_while_it_grows(frames):
    with start("convert - --live --metadata - -o a.npy", RAW, **PIPES) as process:
        for count, frame in enumerate(frames[:3], 1):
            process.stdin.write(frame.tobytes())
            process.stdin.flush()
            assert process.stdout.readline()
            assert_array_equal(np.load("a.npy"), frames[:count])
        process.stdin.close()
        assert process.wait(PATIENCE) == 0


def test_segments_are_named_by_posix_codes():
    run("convert in.raw --live --segment 100 --encoder ffv1 -o é%F_%s.mkv", RAW)
    (name,) = set(files()) - {"in.raw"}
    date, seconds = name[1:-4].split("_")
    assert name[0] == "é" and date == str(datetime.date.fromtimestamp(int(seconds)))
