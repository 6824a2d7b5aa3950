"""EXIF orientation in each format, and pictures that are cut short."""

import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
from makers import SHOWN, edit, exif, ramps
from PIL import Image
from tool import convert, ffmpeg, largest_difference, noise, run


def is_damaged(name):
    return "damage" in run("convert -o out.npy --format rgb24", name).stderr


@pytest.mark.parametrize(("extension", "tolerance"), [("png", 0), ("webp", 0), ("jpg", 3)])
def test_orientation_in_a_series_and_alone(extension, tolerance):
    def save(name, pixels, orientation):
        options = {"lossless": True, "quality": 100, "subsampling": 0, "exif": exif(orientation)}
        Image.fromarray(pixels).save(f"{name}.{extension}", **options)

    for orientation in SHOWN:
        save(orientation, ramps(24, 24), orientation)
    right = [show(ramps(24, 24)) for show in SHOWN.values()]
    assert largest_difference(convert(f"%d.{extension} --format rgb24"), right) <= tolerance
    save("wide", ramps(16, 24), 6)
    shown = convert(f"wide.{extension} --format rgb24")[0]
    assert largest_difference(shown, SHOWN[6](ramps(16, 24))) <= tolerance


def test_orientation_after_a_pngs_pixels():
    Image.fromarray(ramps(16, 24)).save("a.png")
    chunk = b"eXIf" + exif(8)[6:]
    chunk = struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
    edit("a.png", lambda data: data[:-12] + chunk + data[-12:])
    assert np.array_equal(convert("a.png --format rgb24")[0], SHOWN[8](ramps(16, 24)))


@pytest.mark.parametrize("name", ["a0.jpg", "a%d.jpg"])
@pytest.mark.parametrize("progressive", [False, True])
def test_a_jpeg_is_damaged_if_it_breaks_off_but_not_if_more_follows(name, progressive):
    Image.fromarray(noise(8, 8, 3)).save("small.jpg")
    thumbnail = exif(1) + Path("small.jpg").read_bytes()  # which has an end marker of its own
    Image.fromarray(noise(64, 64, 3)).save("a0.jpg", progressive=progressive, exif=thumbnail)
    data = Path("a0.jpg").read_bytes()
    part = data[: len(data) * 3 // 4]
    for damaged, variants in [
        (False, [data, data + bytes(999), data + b"a camera's trailer"]),
        (True, [part, part.ljust(len(data), b"\0")]),
    ]:
        for variant in variants:
            Path("a0.jpg").write_bytes(variant)
            assert is_damaged(name) == damaged


def test_motion_jpeg_without_end_markers_is_sound():
    for i in range(3):
        Image.fromarray(ramps(32, 32)).save(f"{i}.jpg")
        edit(f"{i}.jpg", lambda data: data.replace(b"JFIF", b"AVI1")[:-2])
    ffmpeg("-i %d.jpg -c copy a.avi")
    assert not is_damaged("a.avi")


@pytest.mark.parametrize("name", ["a0.jpg", "a%d.jpg"])
def test_a_cmyk_jpeg(name):
    inks = Image.fromarray(ramps(32, 48, 4), "CMYK")
    inks.save("a0.jpg", quality=100)
    assert largest_difference(convert(name, "--format rgb24")[0], inks.convert("RGB")) <= 3


@pytest.mark.parametrize("pattern", ["a0", "a%d"])
@pytest.mark.parametrize("extension", ["gif", "jp2", "j2k"])
def test_a_gif_or_jpeg_2000_that_ends_in_zeros(pattern, extension):
    Image.fromarray(noise(96, 96, 3)).save(f"a0.{extension}")
    assert not is_damaged(f"{pattern}.{extension}")
    edit(f"a0.{extension}", lambda data: data[: len(data) * 3 // 4].ljust(len(data), b"\0"))
    assert is_damaged(f"{pattern}.{extension}")


@pytest.mark.parametrize("colours", [1, 2, 5, 256])
def test_a_gif_of_any_depth_is_sound(colours):
    pictures = [Image.fromarray(noise(300, n, 3)).resize((300, 300)) for n in (1, 300)]
    first, second = (picture.quantize(colours) for picture in pictures)
    first.save("a.gif", save_all=True, append_images=[second], comment=b"a" * 300)
    assert not is_damaged("a.gif")


@pytest.mark.parametrize("name", ["a0.jp2", "a%d.jp2"])
def test_a_cmyk_jpeg_2000_is_refused(name):
    Image.fromarray(ramps(32, 48, 4), "RGBA").save("a0.jp2")
    edit("a0.jp2", lambda data: data.replace(b"colr\1\0\0\0\0\0\x10", b"colr\1\0\0\0\0\0\x0c"))
    assert "JPEG 2000 in CMYK" in run("convert -o out.npy", name, status=1).stderr


@pytest.mark.parametrize("name", ["a0.tga", "a%d.tga"])
@pytest.mark.parametrize("rle", [False, True])
def test_a_gray_tga_with_alpha(name, rle):
    picture = Image.fromarray(noise(8, 12, 2), "LA")
    picture.save("a0.tga", rle=rle)
    assert np.array_equal(convert(name, "--format rgba")[0], picture.convert("RGBA"))
