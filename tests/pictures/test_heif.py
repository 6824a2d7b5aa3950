"""HEIC and AVIF stills. The tolerances allow for YUV, whose chroma is in most of them halved."""

import struct
from pathlib import Path

import numpy as np
import pytest
from makers import add_properties, box, call, clap, edit, flat, ramps, write_heif
from tool import convert, ffmpeg, largest_difference, probe, run

WIDTH, HEIGHT = 192, 128
KINDS = {
    "avif": ("a.avif", 3, "-y 420"),
    "avif 10 bits": ("a.avif", 3, "-d 10 -y 422 -r l --cicp 1/13/1"),
    "avif rgb": ("a.avif", 3, "-y 444 --cicp 1/2/0"),
    "avif alpha": ("a.avif", 4, "-y 420"),
    "avif premultiplied": ("a.avif", 4, "-d 10 --premultiply"),
    "avif tiles": ("a.avif", 3, "-g 3x2 -y 420 -r l --cicp 1/13/1"),
    "avif tiles alpha 12 bits": ("a.avif", 4, "-g 3x2 -d 12"),
    "heic": ("a.heic", 3, "--thumb 64"),
    "heic alpha": ("a.heic", 4, ""),
}


def turn(quarters):
    return box("irot", bytes([quarters]))


def mirror(is_sideways):
    return box("imir", bytes([is_sideways]))


def assert_shows(name, right, tolerance=4):
    shown = convert(name, "--format", "rgba" if right.shape[2] == 4 else "rgb24")
    assert shown.shape == (1, *right.shape)
    assert largest_difference(shown[0], right) <= tolerance


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_as_stored_and_then_cropped_turned_and_mirrored(kind):
    name, channels, options = KINDS[kind]
    picture = ramps(HEIGHT, WIDTH, channels)
    assert_shows(write_heif(name, picture, options), picture)
    add_properties(name, clap((WIDTH, HEIGHT), 40, 10, 101, 70), turn(1), mirror(True))
    assert_shows(name, np.rot90(picture[10:80, 40:141])[:, ::-1])


@pytest.mark.parametrize("quarters", range(4))
@pytest.mark.parametrize("axis", [None, 0, 1])
def test_every_turn_and_mirror(quarters, axis):
    write_heif("a.avif", ramps(16, 24), "--lossless")
    right = np.rot90(ramps(16, 24), quarters)
    add_properties("a.avif", turn(quarters), *([] if axis is None else [mirror(axis)]))
    assert_shows("a.avif", right if axis is None else np.flip(right, axis), 0)


def test_a_crop_at_odd_pixels_after_a_turn():
    write_heif("a.avif", ramps(16, 24), "--lossless")
    add_properties("a.avif", turn(3), clap((16, 24), 3, 5, 8, 11))
    assert_shows("a.avif", np.rot90(ramps(16, 24), 3)[5:16, 3:11], 0)


def test_a_heic_of_odd_size():
    assert_shows(write_heif("a.heic", ramps(129, 131)), ramps(129, 131))


@pytest.mark.parametrize("options", ["", "-g 3x2"])
@pytest.mark.parametrize("channels", [3, 4])
def test_gray_in_limited_range(options, channels):
    picture = ramps(HEIGHT, WIDTH, 4)[..., [0, 0, 0, 3][:channels]]
    write_heif("a.avif", np.ascontiguousarray(picture), f"-y 400 -r l {options}")
    assert_shows("a.avif", picture, 1)


@pytest.mark.parametrize("name", ["a.heic", "a.avif"])
def test_ten_bits_are_kept(name):
    gray = np.tile(np.arange(400, 528, dtype="<u2") * 64, (64, 1))
    rgb = np.dstack([gray] * 3).tobytes()
    ffmpeg("-f rawvideo -pix_fmt rgb48le -s 128x64 -i - deep.png", stdin=rgb)
    if name == "a.heic":
        call("heif-enc", "-b 10 -L deep.png -o a.heic")
    else:
        call("avifenc", "-s 10 -d 10 --min 0 --max 0 -g 2x1 deep.png a.avif")
    shown = convert(name, "--format rgb48le")[0, ..., 1]
    assert largest_difference(shown, gray) <= 64  # a code of 10 bits, where one of 8 is 257


@pytest.mark.parametrize("options", ["", "-g 3x2"])
def test_colour_tags(options):
    write_heif("a.avif", ramps(HEIGHT, WIDTH), f"-d 10 --cicp 9/16/9 {options}")
    facts = probe("a.avif")
    assert (facts["transfer"], facts["primaries"]) == ("pq", "bt2020")


def test_several_pictures_are_frames():
    for red in (40, 120, 200):
        flat(red, (64, 64)).save(f"{red}.png")
    call("heif-enc", "-q 95 --thumb 32 40.png 120.png 200.png -o a.heic")
    reds = convert("a.heic --format rgb24")[:, 0, 0, 0]
    assert reds.shape == (3,)
    assert largest_difference(reds, [40, 120, 200]) <= 2


def test_from_a_pipe():
    data = Path(write_heif("a.heic", ramps(64, 64))).read_bytes()
    assert np.array_equal(convert("- --format rgb24", stdin=data), convert("a.heic --format rgb24"))


@pytest.mark.parametrize("name", ["a.heic", "a.avif"])
def test_a_cut_file_is_one_line_of_error(name):
    edit(write_heif(name, ramps(HEIGHT, WIDTH)), lambda data: data[:-100])
    assert len(run("convert -o out.npy", name, status=1).stderr.splitlines()) == 1


def test_a_heic_that_ends_in_zeros_is_no_picture():
    edit(write_heif("a.heic", ramps(HEIGHT, WIDTH)), lambda data: data[:-100] + bytes(100))
    assert "damaged" in run("convert a.heic -o out.npy", status=1).stderr


def test_a_vast_size_is_refused_at_once():
    write_heif("a.avif", ramps(HEIGHT, WIDTH), "-g 3x2")
    grid = bytes([0, 0, 1, 2]) + struct.pack(">HH", WIDTH, HEIGHT)
    edit("a.avif", lambda data: data.replace(grid, grid[:4] + struct.pack(">HH", 30000, 20000)))
    assert "30000x20000" in run("probe a.avif", status=1).stderr


@pytest.mark.usefixtures("without_libraries")
def test_without_libheif_a_plain_avif_is_read_and_the_rest_named():
    picture = ramps(HEIGHT, WIDTH)
    assert_shows(write_heif("a.avif", picture, "--irot 1"), np.rot90(picture))
    for kind, words in [("avif alpha", "alpha"), ("avif tiles", "tiles"), ("heic", "HEIC")]:
        name, channels, options = KINDS[kind]
        write_heif(name, ramps(HEIGHT, WIDTH, channels), options)
        message = run("probe", name, status=1).stderr
        assert words in message
        assert "libheif-dev" in message
