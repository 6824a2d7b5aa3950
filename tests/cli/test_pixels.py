"""Each option reaches the pixels. The core's own tests cover the arithmetic."""

from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from tool import convert, convert_bytes, json_lines, largest_difference, noise, raw, rgb, run

FRAMES = noise(3, 6, 8, 3)


def test_defaults_change_nothing():
    result = convert(rgb(FRAMES))
    assert result.dtype == np.uint8
    assert_array_equal(result, FRAMES)


@pytest.mark.parametrize(("dtype", "tolerance"), [("f32", 1e-5), ("f16", 2e-3)])
def test_normalised_tensor(dtype, tolerance):
    options = "--layout chw --channels bgr --scale 4/2 --mean 0.1,0.2,0.3 --std 0.5,1,2"
    result = convert(rgb(FRAMES), "--dtype", dtype, options)
    expected = (FRAMES[..., ::-1] / 255 * 2 - [0.1, 0.2, 0.3]) / [0.5, 1, 2]
    assert result.dtype == f"float{dtype[1:]}"
    assert_allclose(result, expected.transpose(0, 3, 1, 2), atol=tolerance)


def test_i8_bf16_and_gray_tensors():
    assert_array_equal(convert(rgb(FRAMES), "--dtype i8"), FRAMES.astype(int) - 128)
    halves = convert_bytes(rgb(FRAMES), "--dtype bf16 --scale 255").view(np.uint16)
    assert_array_equal((halves.astype(np.uint32) << 16).view(np.float32), FRAMES.ravel())
    gray = convert(rgb(FRAMES), "--dtype f32 --channels gray")
    assert_allclose(gray.reshape(3, 6, 8), FRAMES @ [0.2126, 0.7152, 0.0722] / 255, atol=1e-3)


def test_a_float_tensor_comes_back_as_a_picture():
    ((FRAMES[..., ::-1] / 255 * 2 - 0.4) / 0.25).transpose(0, 3, 1, 2).astype("f4").tofile("t.raw")
    layout = "--input-dtype f32 --input-layout chw --input-channels bgr --input-size 8x6"
    result = convert("t.raw", layout, "--input-scale 2 --input-mean 0.4 --input-std 0.25")
    assert_array_equal(result, FRAMES)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("--matrix bt709", (196.4, 106.8, 40.8)),
        ("--matrix bt709 --range full", (186.1, 107.5, 49.5)),
        ("", (188.1, 101.8, 44.4)),
        ("--matrix bt2020", (191.6, 100.9, 39.7)),
    ],
)
def test_source_colour(options, expected):
    source = raw(np.uint8([120, 90, 170]), "yuv444p", "1x1")
    assert_allclose(convert(source, options, "--dtype f32 --scale 255").ravel(), expected, atol=0.3)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("", [100, 150, 200, 200]),
        ("--siting center", [100, 125, 175, 200]),
        ("--chroma repeat", [100, 100, 200, 200]),
    ],
)
def test_source_siting(options, expected):
    source = raw(np.uint8([128] * 4 + [100, 200] * 2), "yuv422p", "4x1")
    assert_array_equal(convert_bytes(source, options, "--format yuv444p")[4:8], expected)


def test_interlaced_chroma_stays_in_its_field():
    source = raw(np.uint8([128] * 8 + [240, 16] * 2), "yuv420p", "2x4")
    result = convert_bytes(source, "--fields tff --chroma repeat --format yuv444p")
    assert_array_equal(result[8:16:2], [240, 16, 240, 16])


def test_output_colour():
    magenta = rgb(np.uint8([[[[191, 0, 191]]]]))
    assert_array_equal(convert_bytes(magenta, "--format yuv444p"), [63, 193, 204])
    options = "--format yuv444p --out-matrix bt601 --out-range full"
    assert_array_equal(convert_bytes(magenta, options), [79, 191, 208])

    stripe = np.zeros((1, 2, 4, 3), np.uint8)
    stripe[:, :, 1, 0] = 255
    assert_array_equal(convert_bytes(rgb(stripe), "--format nv12")[9::2], [156, 156])
    centred = convert_bytes(rgb(stripe), "--format nv12 --out-siting center")
    assert_array_equal(centred[9::2], [184, 128])


def test_each_filter_is_another():
    filters = ["nearest", "linear", "cubic", "area", "linear-aa", "cubic-aa", "lanczos-aa"]
    source = rgb(noise(1, 16, 16, 3))
    results = {name: convert(source, "--size 5x5 --filter", name).tobytes() for name in filters}
    assert len(set(results.values())) == len(filters)
    assert convert(source, "--size 5x5").tobytes() == results["linear-aa"]


def test_letterbox_cover_and_place():
    source = rgb(FRAMES)
    boxed = convert(source, "--size 8x10 --fit letterbox --pad 1,2,3")
    assert_array_equal(boxed[:, 2:8], FRAMES)
    assert (boxed[:, [0, 1, 8, 9]] == [1, 2, 3]).all()

    options = "--size 8x10 --fit letterbox --anchor topleft --dtype f32 --pad-value -7"
    assert (convert(source, options)[:, 6:] == -7).all()
    assert_array_equal(convert(source, "--size 4x6 --fit cover"), FRAMES[:, :, 2:6])
    assert_array_equal(convert(source, "--size 12x9 --place 3,1,8,6")[:, 1:7, 3:11], FRAMES)


def test_crop_and_sizes():
    source = rgb(FRAMES)
    assert_array_equal(convert(source, "--crop 1,2,5,3"), FRAMES[:, 2:5, 1:6])
    assert convert(source, "--size 16x").shape == (3, 12, 16, 3)
    assert convert(source, "--size x3").shape == (3, 3, 4, 3)
    assert convert(source, "--size x6 --aspect 2:1").shape == (3, 6, 16, 3)
    assert convert(source, "--size x6 --out-aspect 2:1").shape == (3, 6, 4, 3)


@pytest.mark.parametrize("turns", range(4))
@pytest.mark.parametrize(("flip", "axes"), [("", ()), ("horizontal", 2), ("vertical", 1)])
def test_orientations(turns, flip, axes):
    result = convert(rgb(FRAMES), f"--rotate {90 * turns}", flip and f"--flip {flip}")
    assert_array_equal(result, np.flip(np.rot90(FRAMES, -turns, (1, 2)), axes))


@pytest.mark.parametrize(
    "warp",
    [
        "--warp 1,0,-2,0,1,-1",
        "--warp 2,0,-4,0,2,-2,0,0,2",
        "--warp 1,0,2,0,1,1 --inverse",
        "--warp-box 4,2.5,4,3,0",
        "--warp-quad 2,1,6,1,6,4,2,4",
        "--landmarks 2,1,5,3 --landmarks-to 0,0,3,2",
    ],
)
def test_ways_to_give_a_warp(warp):
    assert_array_equal(convert(rgb(FRAMES), "--size 4x3", warp), FRAMES[:, 1:4, 2:6])


@pytest.mark.parametrize(
    "stacked", [np.stack, np.dstack, lambda pair: np.asfortranarray(pair, np.float32)]
)
def test_a_map_from_a_file(stacked):
    y, x = np.mgrid[1:4, 2:6].astype(float)
    np.save("map.npy", stacked((7 - x, y)))
    result = convert(rgb(FRAMES), "--remap map.npy --metadata m.json")
    assert_array_equal(result, FRAMES[:, 1:4, 5:1:-1])
    assert "to_source" not in json_lines("m.json")[0]


def test_a_lens_and_maps_that_are_refused():
    lens = "--remap pinhole:size=8x6:camera=8,8,3,2:view=4x3:view_camera=8,8,1,1"
    assert_array_equal(convert(rgb(FRAMES), lens), FRAMES[:, 1:4, 2:6])
    np.save("ints.npy", np.zeros((2, 3, 4), int))
    np.save("cut.npy", np.zeros((2, 3, 4)))
    Path("cut.npy").write_bytes(Path("cut.npy").read_bytes()[:-1])
    for name, words in ("ints.npy", "float32 or float64"), ("cut.npy", "ends before"):
        assert words in run("convert", rgb(FRAMES), "-o out.npy --remap", name, status=1).stderr


def test_warp_borders():
    shift = "--warp 1,0,2,0,1,0"
    assert (convert(rgb(FRAMES), shift, "--pad 9")[:, :, :2] == 9).all()
    assert_array_equal(convert(rgb(FRAMES), shift, "--border replicate")[:, :, 0], FRAMES[:, :, 0])


def test_boxes_come_by_frame_and_a_bad_one_is_padding():
    Path("boxes.txt").write_text("# found\n2: 4 3 8 6\n0: 1,1,5,4\n\n2: 3 3 3 3\n7: 0 0 4 3\n")
    result = convert(rgb(FRAMES), "--boxes boxes.txt --size 4x3 --pad 9 --metadata m.json")
    assert_array_equal(result, [FRAMES[0, 1:4, 1:5], FRAMES[2, 3:, 4:], np.full((3, 4, 3), 9)])
    assert [(m["frame"], m["line"], m.get("crop")) for m in json_lines("m.json")] == [
        (0, 3, [1, 1, 4, 3]),
        (2, 2, [4, 3, 4, 3]),
        (2, 5, None),
    ]


def test_more_warps_than_one_call_takes():
    shifts = [(i % 5, i % 4) for i in range(300)]
    lines = [f"1 0 {x} 0 1 {y}" + " 0 0 1" * (x == 4) for x, y in shifts]
    Path("warps.txt").write_text("\n".join(lines))
    result = convert(rgb(FRAMES), "--warps warps.txt --inverse --size 4x3")
    assert_array_equal(result, [f[y : y + 3, x : x + 4] for f in FRAMES for x, y in shifts])


def test_a_coded_surface_and_the_way_back():
    source = rgb(noise(2, 5, 7, 3))
    plain = convert_bytes(source, "--format nv12")
    coded = convert_bytes(source, "--format nv12 --coded-size 16x8")
    luma = plain.reshape(2, -1)[:, :35].reshape(2, 5, 7)
    assert_array_equal(
        coded.reshape(2, 12, 16)[:, :8], np.pad(luma, [(0, 0), (0, 3), (0, 9)], "edge")
    )

    surface = raw(coded, "nv12", "7x5")
    back = convert_bytes(surface, "--input-pitch 16 --input-rows 8 --format nv12")
    assert_array_equal(back, plain)


def test_a_lone_plane():
    frame = noise(48)
    source = raw(frame, "nv12", "8x4")
    assert_array_equal(convert_bytes(source, "--plane 0"), frame[:32])
    pairs = convert_bytes(source, "--plane 1 --size 2x1 --filter area").reshape(2, 2)
    assert largest_difference(pairs, frame[32:].reshape(2, 2, 2, 2).mean((0, 2))) <= 0.5
    assert "last plane of nv12 is 1" in run("convert -o - --plane 2", source, status=2).stderr


@pytest.mark.parametrize(
    ("output", "is_mapped"),
    [("", True), ("--dtype f16", True), ("--format nv12", True), ("--format p010", False)],
)
def test_tone_mapping_spares_deep_pictures(output, is_mapped):
    source = raw(np.uint16([500] * 4 + [512] * 2), "yuv420p10le", "2x2") + " --transfer pq"
    auto, on, off = (convert_bytes(source, output, "--tonemap", t) for t in ["auto", "on", "off"])
    assert on.tobytes() != off.tobytes()
    assert_array_equal(auto, on if is_mapped else off)
    assert_array_equal(convert_bytes(source, output), auto)
