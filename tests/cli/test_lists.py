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
        "1,2;0,9;5,4;4\n4;3;7,75;6\n",
        "1,2\t0,9\t5,4\t4\n4\t3\t7,75\t6\n",
        '"1,2","0,9",5,4\n4,3,8,6\n',
        "0,1,1,5,4\n0.0,4,3,8,6\n",
        "x0,y0,x1,y1\n1,1,5,4\n4,3,8,6\n",
        "x1 y1 x2 y2\n1 1 5 4\n4 3 8 6\n",
        "# x y w h\n1 1 4 3\n4 3 4 3\n",
        "# frame: x0 y0 x1 y1\n0: 1 1 5 4\n0: 4 3 8 6\n",
        "Label\tBottom\tRight\tTop\tLeft\ncar # 1\t4\t5\t1\t1\n\t6\t8\t3\t4\n",
        ',Frame ID,label,X (px),Y (px),W,H,score\n0,0,"a, ""b""\nc",1,1,4,3,.9\n1,0,,4,3,4,3,',
        "sep=;\r\nFaces, 2024;;;\r\n\r\nframe;cx;cy;w;h\r\n0;3;2,5;4;3\r\n0;6;4,5;4;3\r\n",
        "filename,width,height,xmin,ymin,xmax,ymax\na.png,8,6,1,1,5,4\na.png,8,6,4,3,8,6\n",
        "x,y,w,h\n1,1,4,3\nx0,y0,x1,y1\n4,3,8,6\n",
    ],
)
def test_forms_of_one_list(text):
    Path("boxes.csv").write_bytes(text.encode())
    assert_array_equal(convert(rgb(FRAME), "--boxes boxes.csv --size 4x3"), CROPS)


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_other_encodings(encoding):
    text = "nom\tleft\ttop\tright\tbottom\r\nbébé\t1\t1\t5\t4\r\nçà\t4\t3\t8\t6\r\n"
    Path("boxes.txt").write_bytes(text.encode(encoding))
    assert_array_equal(convert(rgb(FRAME), "--boxes boxes.txt --size 4x3"), CROPS)


@pytest.mark.parametrize(
    "text",
    [
        "0;1,0;0;1;0;1;1\n0;1;0;4;0;1;3,0\n",
        "m02,m12,frame,m00,m01,m10,m11,note\n1,1,0,1,0,0,1,first\n4,3,0,1,0,0,1,\n",
    ],
)
def test_forms_of_one_list_of_matrices(text):
    Path("warps.csv").write_text(text)
    assert_array_equal(convert(rgb(FRAME), "--warps warps.csv --inverse --size 4x3"), CROPS)


def test_lines_that_gave_no_picture_are_counted():
    rows = ["frame,x0,y0,x1,y1", "0,1,1,5,4", "0,3,3,3,5", "0,,,,", "0,50,0,54,3", "9,1,1,5,4"]
    Path("boxes.csv").write_text("\n".join(rows))
    said = run("convert -o out.npy --size 4x3 --boxes boxes.csv", rgb(FRAME)).stderr
    assert "boxes.csv: 1 of 5 lines matched no frame that was read (line 6)\n" in said
    assert "boxes.csv: 3 of 5 lines gave only padding, for a box that is empty" in said
    assert "(first at line 3)" in said
    assert "wrote 4 frames" in said


def test_a_list_from_a_pipe():
    result = convert(rgb(FRAME), "--boxes - --size 4x3", stdin=b"1 1 5 4\n4 3 8 6\n")
    assert_array_equal(result, CROPS)


@pytest.mark.parametrize(
    ("option", "line"),
    [
        *(("--boxes", line) for line in ["1 2 3", "1 2 3 4x", "1 2 3-4", "#N/A", "x0,y0,x1"]),
        *(("--boxes", line) for line in ["-1: 1 2 3 4", "0:", "9" * 20 + ": 1 2 3 4"]),
        ("--boxes", "1,,2,3,4"),
        ("--boxes", "1,5 2,5"),
        ("--boxes", '"1,5","2,5"'),
        ("--warps", "1,5 0 0 0 1,5 0,5"),  # six numbers with decimal commas, or nine
        ("--boxes", "10,10,50,50,1"),  # a class after the box, and not a frame before it
        ("--boxes", "0 0.5 0.5 0.2 0.3"),
        ("--boxes", "x0,y0,x1,y1,x2,y2"),
        ("--boxes", "frame,frame_id,x,y,w,h"),
        ("--boxes", "1,5;2.5;7;8"),
        ("--boxes", "1.234,5;2;7;8"),
        ("--boxes", "1;2;1.250;8"),
        ("--boxes", '1,2,"1,250",8'),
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
        (b"PK\3\4\0\0", "save it as CSV"),
        (b"x,y,w,h\n1,5,2,5,4,4\n", "line 2: expected"),
        (b"x,y,w,h\n1,2,,4\n", "line 2: expected"),
        (b"time,x,y,w,h\n0,1,1,4,4\n0.04,1,1,4,4\n", "line 3: column 1 tells frames apart"),
        (b"p,q,r,s\n1,1,4,4\n", "line 1: expected"),
        (b"1 " * 3000, "line 1: it is longer than 4096 bytes"),
        (b"# nothing\n", "no line has numbers"),
    ],
    ids=["mixed", "binary", "more cells", "a gap", "times", "unknown names", "long", "empty"],
)
def test_a_file_that_is_no_list(data, reason):
    Path("list.txt").write_bytes(data)
    done = run("convert -o out.npy --size 4x4 --boxes list.txt", rgb(FRAME), status=1)
    assert reason in done.stderr
