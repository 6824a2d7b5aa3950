"""A model's input that goes to a picture or a movie is shown as what the model sees."""

from pathlib import Path

import numpy as np
import pytest
from tool import convert, ffprobe, largest_difference, run

GAP = 4


def cell(sheet, row, column, width, height):
    return sheet[row * (height + GAP) :, column * (width + GAP) :][:height, :width]


def test_one_picture_shows_the_first_frame(clip):
    said = run("convert", clip, "--preset yolo -o look.png").stderr
    [look] = convert("look.png")
    tensor = convert(clip, "--preset yolo --frames 0")[0]
    assert look.shape == (640, 640, 3) and (look[0] == 114).all() and "--evenly" in said
    assert largest_difference(look, tensor.transpose(1, 2, 0) * 255) <= 0.501


@pytest.mark.parametrize(
    "model",
    [
        "--preset paddle-det --geometry plain",  # BGR, with a mean and a std
        "--dtype i8",
        "--format rgb_chw_bf16",
        "--dtype f16 --layout cthw --mean 0.5 --std 0.25",
        "--dtype f32 --layout cthw --patch 8 --merge 2 --patch-frames 2 --mean 0.5",
    ],
)
def test_a_selection_gives_a_contact_sheet(clip, model):
    same = "--evenly 5 --size 48x32 --filter linear --chroma repeat"
    run("convert", clip, model, same, "-o look.png")
    [sheet] = convert("look.png")
    assert sheet.shape == (2 * 32 + GAP, 3 * 48 + 2 * GAP, 3)
    for i, frame in enumerate(convert(clip, same)):
        assert largest_difference(cell(sheet, *divmod(i, 3), 48, 32), frame) <= 1


def test_padding_that_is_stored_as_zero_has_the_colour_of_the_mean(clip):
    run("convert", clip, "--preset sam --size 32x32 -o look.png")
    assert convert("look.png")[0, -1, 0].tolist() == [124, 116, 104]


def test_series_and_movies_show_every_frame(clip):
    run("convert", clip, "--preset siglip --size 32x32 --frames :3 -o a%d.png")
    wanted = convert(clip, "--preset siglip --size 32x32 --frames :3 --dtype u8 --layout hwc")
    assert largest_difference(convert("a%d.png"), wanted) <= 1
    run("convert", clip, "--preset yolo --size 64x64 -o look.mp4")
    movie = ffprobe("look.mp4")
    assert (movie["width"], movie["nb_read_frames"], movie["avg_frame_rate"]) == (64, "20", "10/1")


def test_a_full_sheet_says_so(clip):
    Path("boxes.txt").write_text("0 0 8 8\n" * 4)
    done = run("convert", clip, "--preset imagenet --size 8x8 --boxes boxes.txt -q -o look.png")
    assert "only for the first 64" in done.stderr
    assert convert("look.png").shape == (1, 8 * 12 - GAP, 8 * 12 - GAP, 3)


def test_a_pipe_and_several_inputs_show_their_first_frames(clip):
    movie = run("convert", clip, "-o - --out-kind y4m --out-matrix bt601").stdout
    run("convert -", clip, "--preset siglip --size 16x16 -o look.png", stdin=movie)
    [sheet] = convert("look.png")
    assert sheet.shape == (16, 2 * 16 + GAP, 3)
    assert np.abs(sheet[:, :16].astype(int) - sheet[:, -16:]).mean() < 4
