"""TIFF, in the kinds that cameras, scanners, microscopes and map makers write."""

from pathlib import Path

import makers
import numpy as np
import pytest
from makers import (
    CMYK,
    COLORMAP,
    EXTRA_SAMPLES,
    MIN_IS_BLACK,
    MIN_IS_WHITE,
    PALETTE,
    RGB,
    call,
    edit,
    flat,
    ramps,
    tiff_page,
    write_tiff,
)
from PIL import Image
from tool import convert, json_lines, largest_difference, noise, probe, run

SHAPE = (21, 300)  # which neither strips nor tiles divide


def samples(count, bits=8):
    dtype = np.uint8 if bits <= 8 else np.uint16
    return np.random.default_rng(1).integers(0, 1 << bits, (*SHAPE, count)).astype(dtype)


def as_rgba(colour, alpha=1.0):
    alpha = np.broadcast_to(alpha, (*SHAPE, 1))
    return np.concatenate([np.broadcast_to(colour, (*SHAPE, 3)), alpha], -1)


def kinds():
    """Yields a name, tiff_page's arguments, and the RGBA that they stand for, from 0 to 1."""
    for bits in (1, 2, 4, 8, 12, 16):
        gray = samples(1, bits)
        level = gray / ((1 << bits) - 1)
        yield f"gray{bits}", (gray, MIN_IS_BLACK, {}, bits), as_rgba(level)
        yield f"white{bits}", (gray, MIN_IS_WHITE, {}, bits), as_rgba(1 - level)
    for bits in (1, 4, 8):
        indices, table = samples(1, bits), noise(3, 1 << bits).astype(int)
        colours = as_rgba(table.T[indices[..., 0]] / 255)
        yield f"palette{bits}", (indices, PALETTE, {COLORMAP: table.ravel() * 257}, bits), colours
    for bits in (8, 16):
        five = samples(5, bits) | 1
        level = five / ((1 << bits) - 1)
        rgb, fourth, fifth = level[..., :3], level[..., 3:4], level[..., 4:]
        straight, inks = {EXTRA_SAMPLES: 2}, (1 - rgb) * (1 - fourth)
        yield f"rgb{bits}", (five[..., :3], RGB, {}, bits), as_rgba(rgb)
        yield f"rgba{bits}", (five[..., :4], RGB, straight, bits), as_rgba(rgb, fourth)
        yield f"unnamed_alpha{bits}", (five[..., :4], RGB, {}, bits), as_rgba(rgb, fourth)
        yield f"infrared{bits}", (five[..., :4], RGB, {EXTRA_SAMPLES: 0}, bits), as_rgba(rgb)
        yield f"late_alpha{bits}", (five, RGB, {EXTRA_SAMPLES: [0, 2]}, bits), as_rgba(rgb, fifth)
        gray_alpha = as_rgba(fourth, fifth)
        yield f"gray_alpha{bits}", (five[..., 3:], MIN_IS_BLACK, straight, bits), gray_alpha
        yield f"cmyk{bits}", (five[..., :4], CMYK, {}, bits), as_rgba(inks)
        yield f"cmyka{bits}", (five, CMYK, straight, bits), as_rgba(inks, fifth)
        dimmed = np.dstack([(five[..., :3] * fourth).astype(five.dtype), five[..., 3]])
        undone = as_rgba(dimmed[..., :3] / dimmed[..., 3:], fourth)
        yield f"premultiplied{bits}", (dimmed, RGB, {EXTRA_SAMPLES: 1}, bits), undone
    level = samples(4, 16) / 65535
    signed = (samples(1, 16).astype(int) - 32768).astype(np.int16)
    yield "signed16", (signed, MIN_IS_BLACK, {}, 16), as_rgba(samples(1, 16) / 65535)
    wide = (level[..., :1] * (2**32 - 1)).astype(np.uint32)
    yield "unsigned32", (wide, MIN_IS_BLACK, {}, 32), as_rgba(level[..., :1])
    for bits in (16, 32, 64):
        real = level.astype(f"f{bits // 8}")
        yield f"gray_float{bits}", (real[..., :1], MIN_IS_BLACK, {}, bits), as_rgba(real[..., :1])
        yield f"rgb_float{bits}", (real[..., :3], RGB, {}, bits), as_rgba(real[..., :3])
    yield "rgba_float", (level.astype("f4"), RGB, {EXTRA_SAMPLES: 2}, 32), level


LAYOUTS = {"strips": {}, "planes": {"planar": True, "order": ">"}, "tiles": {"tile": 16}}


def read_kinds(layout):
    """Reads them all as one series, and returns the names of the wrong and of the damaged.

    Right is to the nearest code of 8 bits, or within one of 16 for deeper samples.
    """
    options, cases = LAYOUTS[layout], sorted(kinds(), key=lambda kind: kind[0] != "rgb8")
    for number, (_, (*page, bits), _) in enumerate(cases):
        page = tiff_page(*page, bits=bits, **options)
        write_tiff(f"{number}.tif", page, order=options.get("order", "<"))
    frames = convert("%d.tif --format rgba64le --metadata frames.jsonl") / 65535
    wrong, damaged = set(), set()
    for (name, page, right), frame, line in zip(
        cases, frames, json_lines("frames.jsonl"), strict=True
    ):
        if line["damaged"]:
            damaged.add(name)
        elif largest_difference(frame, right) > (0.51 / 255 if page[3] <= 8 else 1.01 / 65535):
            wrong.add(name)
    return wrong, damaged


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_kind_of_sample(layout):
    assert read_kinds(layout) == (set(), set())


@pytest.mark.usefixtures("without_libraries")
@pytest.mark.parametrize("layout", ["strips", "planes"])
def test_without_libtiff_each_kind_is_right_or_refused(layout):
    wrong, refused = read_kinds(layout)
    assert not wrong
    assert not refused & {"rgb8", "rgb16", "rgba8", "rgba16"}
    assert layout == "planes" or not refused & {"gray1", "gray8", "gray16", "palette8"}


@pytest.mark.parametrize(
    "options", ["-c lzw:2", "-c zip -t", "-c packbits", "-c zstd", "-8", "-8 -B -t -c lzw"]
)
def test_lossless_compression_and_bigtiff(options):
    write_tiff("plain.tif", tiff_page(samples(3), RGB))
    call("tiffcp", options, "plain.tif a.tif")
    assert np.array_equal(convert("a.tif --format rgb24")[0], samples(3))


@pytest.mark.parametrize(
    "options", ["-c jpeg:100 -r 16", "-c jpeg:100 -t -w 32 -l 32", "-c jpeg:r:100 -r 8"]
)
def test_jpeg_compression(options):
    write_tiff("plain.tif", tiff_page(ramps(64, 96), RGB))
    call("tiffcp", options, "plain.tif a.tif")
    assert largest_difference(convert("a.tif --format rgb24")[0], ramps(64, 96)) <= 4


@pytest.mark.parametrize("compression", ["group3", "group4"])
def test_a_fax(compression):
    picture = Image.fromarray(samples(1, 1)[..., 0].astype(bool))
    picture.save("a.tif", compression=compression)
    assert np.array_equal(convert("a.tif --format gray")[0], picture.convert("L"))


def test_lab():
    """The values are those of sRGB's red, green, blue and middle gray, under D50."""
    lab = [[54.29, 80.81, 69.89], [87.82, -79.29, 80.99], [29.57, 68.30, -112.03], [53.59, 0, 0]]
    stored = (np.array([lab]) * [655.35, 256, 256]).round().astype(int).astype(np.uint16)
    write_tiff("a.tif", tiff_page(stored, 8))
    right = [[255, 0, 0], [0, 255, 0], [0, 0, 255], [128, 128, 128]]
    assert largest_difference(convert("a.tif --format rgb24")[0, 0], right) <= 1


def test_uncompressed_ycbcr_is_turned_once():
    Image.fromarray(ramps(20, 30)).convert("YCbCr").save("a.tif", tiffinfo={274: 3})
    assert largest_difference(convert("a.tif --format rgb24")[0], ramps(20, 30)[::-1, ::-1]) <= 3


def test_each_page_has_its_own_orientation():
    square = noise(20, 20, 3)
    write_tiff("a.tif", *(tiff_page(square, RGB, {makers.ORIENTATION: o}) for o in makers.SHOWN))
    right = [show(square) for show in makers.SHOWN.values()]
    assert np.array_equal(convert("a.tif --format rgb24"), right)


def page_of(red, size=(16, 16), tags=()):
    return tiff_page(np.asarray(flat(red, size)), RGB, tags)


def reds(*arguments, **options):
    return list(convert(*arguments, "--format rgb24", **options)[:, 0, 0, 0])


def test_pages_of_any_size_in_any_order_and_from_a_pipe():
    write_tiff("a.tif", *(page_of(50 * i, (16 + 8 * i, 16)) for i in range(5)))
    assert probe("a.tif")["frames"] == 5
    assert reds("a.tif --size 8x8 --fit stretch") == [0, 50, 100, 150, 200]
    assert reds("a.tif --size 8x8 --fit stretch --frames 4,0,2,2") == [200, 0, 100, 100]
    assert len(reds("- --size 8x8", stdin=Path("a.tif").read_bytes())) == 5


def test_thumbnails_and_pyramid_levels_are_not_pages():
    small = page_of(255, (4, 4), {makers.SUBFILE_TYPE: 1})
    write_tiff("a.tif", small, page_of(10), small, small, page_of(20), small)
    assert reds("a.tif") == [10, 20]


def test_a_cut_file_gives_what_it_has_and_says_so():
    write_tiff("a.tif", *(page_of(50 * i) for i in range(5)))
    edit("a.tif", lambda data: data[: len(data) * 11 // 20])
    assert "at least" in run("convert a.tif -o out.npy --format rgb24").stderr
    assert list(np.load("out.npy")[:, 0, 0, 0]) == [0, 50, 100]


def test_a_page_that_is_partly_there_is_damaged():
    write_tiff("a.tif", tiff_page(samples(3), RGB))
    edit("a.tif", lambda data: data[: len(data) // 2])
    assert "damage" in run("convert a.tif -o out.npy --format rgb24").stderr
    assert np.array_equal(np.load("out.npy")[0, :10], samples(3)[:10])


def test_libtiff_prints_nothing():
    write_tiff("a.tif", page_of(1, tags={65000: 1}))  # a tag that it does not know
    assert run("convert a.tif -o out.npy --quiet").stderr == ""
    edit("a.tif", lambda data: data[:20])
    assert len(run("probe a.tif", status=1).stderr.splitlines()) == 1


def test_a_vast_size_is_refused_at_once():
    write_tiff("a.tif", page_of(1, tags={makers.WIDTH: 100_000, makers.HEIGHT: 90_000}))
    assert "100000x90000" in run("probe a.tif", status=1).stderr


@pytest.mark.usefixtures("without_libraries")
@pytest.mark.parametrize(
    ("options", "kind"),
    [("-t", "tiled"), ("-c jpeg -r 16", "JPEG"), ("-8", "BigTIFF"), ("plain.tif", "multi-page")],
)
def test_without_libtiff_the_kind_is_named(options, kind):
    write_tiff("plain.tif", page_of(1))
    call("tiffcp", options, "plain.tif a.tif")
    message = run("probe a.tif", status=1).stderr
    assert kind in message
    assert "libtiff-dev" in message
