"""Series of pictures, named by a number or by wildcards."""

import os
from pathlib import Path

import numpy as np
import pytest
from makers import edit, flat, write_heif
from tool import convert, ffmpeg, json_lines, largest_difference, probe, run


def write(*names):
    """The pictures' red counts up in tens."""
    for i, name in enumerate(names):
        Path(name).parent.mkdir(exist_ok=True)
        flat(10 * i).save(name, "png")


def order(*arguments):
    return list(convert(*arguments, "--format rgb24")[:, 0, 0, 0] // 10)


def test_stars_go_in_natural_order():
    write("f1.png", "f02.png", "f2.png", "f10.png", "f10a.png", "f100.png", "fa.png")
    write(".f0.png", "folder.png/f.png")
    assert order("*.png") == list(range(7))


def test_only_the_star_is_a_wildcard_unless_more_are_asked_for():
    write("[a]/1.png", "[a]/2.png", "a/1.png", "a/2.png", "a/3.png")
    assert order("[a]/*.png") == order("[a]/%d.png") == [0, 1]
    assert order("[a]/[13].png --input-options pattern_type=glob") == [2, 4]


def test_a_number_matches_only_as_it_would_be_printed():
    write("a007.png", "a008.png", "a9.png", "a0009.png", "a009b.png", "5%/1.png", "5%/2.png")
    assert order("a%03d.png") == [0, 1]
    assert order("a%d.png") == [2]
    assert order("5%%/%d.png") == [5, 6]


def test_a_gap_is_counted_and_passed():
    write(*(f"{number}.png" for number in (100, 101, 109, 110)))
    message = run("convert %d.png -o out.npy --format rgb24 --metadata frames.jsonl").stderr
    assert " 7 " in message
    assert list(np.load("out.npy")[:, 0, 0, 0]) == [0, 10, 20, 30]
    assert [line["time"] for line in json_lines("frames.jsonl")] == [0, 0.04, 0.36, 0.4]


def test_the_options_of_image2():
    write(*(f"{number}.png" for number in range(5)))
    assert order("%d.png --input-options start_number=3") == [3, 4]
    assert probe("%d.png --input-options framerate=10")["duration"] == 0.5
    assert "framerate" in run("probe %d.png --input-options framerate=soon", status=2).stderr


def test_each_file_is_read_by_what_it_holds():
    formats = ["jpeg", "png", "webp", "tiff", "bmp", "gif", "ppm", "jpeg2000", "pcx", "sgi"]
    for i, kind in enumerate(formats):
        flat(10 * i, (64, 64)).save(f"{i}.jpg", kind)
    for i, name in enumerate(["a.avif", "a.heic"], len(formats)):
        Path(write_heif(name, np.asarray(flat(10 * i, (64, 64))))).rename(f"{i}.jpg")
    reds = convert("%d.jpg --format rgb24")[:, 0, 0, 0]
    assert largest_difference(reds, range(0, 120, 10)) <= 3


@pytest.mark.parametrize("fault", ["empty", "cut", "list", "drawing", "movie", "pipe"])
def test_a_file_that_is_no_picture_is_told_and_shifts_no_index(fault):
    write("0.png", "1.png", "2.png", "other.png")
    texts = {
        "empty": "",
        "list": "ffconcat version 1.0\nfile other.png\n",
        "drawing": '<?xml version="1.0"?>\n<svg width="16" height="16">'
        '<image href="other.png"/></svg>',
    }
    if fault in texts:
        Path("1.png").write_text(texts[fault])
    elif fault == "cut":
        edit("1.png", lambda data: data[:40])
    elif fault == "movie":
        ffmpeg("-i other.png -c copy -f mov 1.png")
    else:
        Path("1.png").unlink()
        os.mkfifo("1.png")
    assert "damage" in run("convert %d.png -o out.npy --format rgb24").stderr
    assert list(np.load("out.npy")[:, 0, 0, 0]) == [0, 0, 20]


@pytest.mark.parametrize("frames", [slice(None), slice(None, None, -1), slice(1, None, 3)])
def test_reading_ahead_keeps_the_order(frames):
    write(*(f"{number}.png" for number in range(25)))
    indices = list(range(25))[frames] + [3, 4, 5, 6, 20, 2]
    assert order("%d.png --frames", ",".join(map(str, indices))) == indices


def test_a_folder_is_the_series_of_its_pictures():
    write("*[%d/f2.PNG", "*[%d/f10.jpg", "*[%d/g.webp")
    write("*[%d/.f0.png", "*[%d/f1.txt", "*[%d/f1.png/f.png", "*[%d/png", "x[1/f.png")
    assert order("*[%d") == order("*[%d/") == [0, 1, 2]
    assert probe("*[%d --input-options framerate=10")["duration"] == 0.3


def test_a_folder_with_no_pictures():
    write("a/notes.txt")
    assert "a directory with no picture files" in run("probe a", status=1).stderr


def test_a_pattern_that_matches_nothing():
    assert "No such file" in run("probe shot*.png", status=1).stderr
