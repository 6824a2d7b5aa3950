"""The files of --boxes and --warps, as people and programs save them."""

from pathlib import Path

import pytest
from numpy.testing import assert_array_equal
from tool import convert, noise, rgb, run

FRAME = noise(1, 6, 8, 3)
CROPS = [FRAME[0, 1:4, 1:5], FRAME[0, 3:, 4:]]


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff1,1,5,4\r\n4,3,8,6\r\n,,,\r\n",
        "# boxes\r1 1 5 4\r4 3 8 6",
        '"1","1","5","4"\n"4", "3", "8", "6"\n',
        "1;1;5;4;;\n4; 3; 8; 6\n",
        " 0 :\t1\t1\t5\t4 # a face\n\n0: 4.0 , +3, 8e0, 6.,\n",
    ],
)
def test_forms_of_one_list(text):
    Path("boxes.csv").write_bytes(text.encode())
    assert_array_equal(convert(rgb(FRAME), "--boxes boxes.csv --size 4x3"), CROPS)


def test_a_list_from_a_pipe():
    result = convert(rgb(FRAME), "--boxes - --size 4x3", stdin=b"1 1 5 4\n4 3 8 6\n")
    assert_array_equal(result, CROPS)


@pytest.mark.parametrize(
    ("option", "line"),
    [
        *(("--boxes", line) for line in ["1 2 3", "1 2 3 4x", "1 2 3-4", "#N/A", "x0,y0,x1,y1"]),
        *(("--boxes", line) for line in ["-1: 1 2 3 4", "0:", "9" * 20 + ": 1 2 3 4"]),
        ("--boxes", "1,,2,3,4"),
        ("--boxes", "1,5 2,5"),
        ("--boxes", '"1,5","2,5"'),
        ("--warps", "1,5 0 0 0 1,5 0,5"),  # six numbers with decimal commas, or nine
        ("--warps", "1,5;0;0;0;1,5;0,5"),
    ],
)
def test_a_malformed_line_is_quoted(option, line):
    Path("list.txt").write_bytes(f"# first\r\n{line}\r\n".encode())
    said = run("convert -o out.npy --size 4x4", option, "list.txt", rgb(FRAME), status=1).stderr
    assert said.startswith("yuvfuse: list.txt, line 2: expected ")
    assert said.endswith(f"not '{line}'\n")


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"0 0 4 4\n0: 1 2 3 4\n", "line 2: every line must name its frame"),
        ("0 0 4 4\n".encode("utf-16"), "save it as UTF-8"),
        (b"1 " * 3000, "line 1: it is longer than 4096 bytes"),
        (b"# nothing\n", "no line has numbers"),
    ],
    ids=["mixed", "utf-16", "long", "empty"],
)
def test_a_file_that_is_no_list(data, reason):
    Path("list.txt").write_bytes(data)
    done = run("convert -o out.npy --size 4x4 --boxes list.txt", rgb(FRAME), status=1)
    assert reason in done.stderr
