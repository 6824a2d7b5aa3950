"""Pictures are described by their headers, and decoded once, with no demuxer."""

import struct
import subprocess
import zlib
from pathlib import Path

import numpy as np
import pytest
from makers import edit, exif, flat, ramps
from PIL import Image, ImageCms
from tool import PROGRAM, convert, ffmpeg, noise, probe, run, words

BY_HEADERS, BY_DECODING = "0 1 same", "1 1 same"
THROUGH_A_DEMUXER = "--input-options probesize=5000000"


def decodes(*names, given="file", count=1, step=0):
    """For each name: the pictures decoded to open it and to read it, and how it is described."""
    program = PROGRAM.parent / "tests" / "test_count_decodes"
    lines = subprocess.check_output(
        words(program, given, count, step, *map(Path, names)), text=True
    )
    return dict(zip(names, lines.splitlines(), strict=True))


def chunk(kind, contents):
    checksum = zlib.crc32(kind + contents)
    return struct.pack(">I", len(contents)) + kind + contents + struct.pack(">I", checksum)


def segment(marker, contents):
    return struct.pack(">BBH", 0xFF, marker, len(contents) + 2) + contents


def change(name, new_name, how):
    Path(new_name).write_bytes(how(Path(name).read_bytes()))


def write_many_kinds():
    rgba = Image.fromarray(ramps(21, 35, 4))
    rgb, profile = rgba.convert("RGB"), ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB"))
    for extension in ("jpg", "png", "webp"):
        for orientation in (1, 2, 6, 7):
            rgb.save(f"turn{orientation}.{extension}", exif=exif(orientation))
        rgb.save(f"profile.{extension}", icc_profile=profile.tobytes(), dpi=(300, 300))
        rgb.resize((1300, 9)).save(f"wide.{extension}")
    for subsampling in range(3):
        rgb.save(f"{subsampling}.jpg", subsampling=subsampling)
    rgb.save("progressive.jpg", progressive=True)
    rgb.convert("L").save("gray.jpg")
    rgb.convert("CMYK").save("cmyk.jpg")
    change("0.jpg", "limited.jpg", lambda d: d[:2] + segment(0xFE, b"CS=ITU601\0") + d[2:])
    change("1.jpg", "440.jpg", lambda d: d.replace(b"\3\1\x21\0", b"\3\1\x12\0"))
    change("2.jpg", "411.jpg", lambda d: d.replace(b"\3\1\x22\0", b"\3\1\x41\0"))
    change("turn6.jpg", "gain_map.jpg", lambda d: d + Path("gray.jpg").read_bytes())
    for mode in ("1", "L", "LA", "P", "RGBA"):
        rgba.convert(mode).save(f"{mode}.png")
    rgb.convert("RGBA").save("opaque.png")
    rgb.quantize(4).save("two_bits.png", bits=2)
    rgb.quantize(9).save("clear_entry.png", transparency=3)
    rgb.save("clear_colour.png", transparency=(60, 70, 170))
    chromaticities = struct.pack(">8I", 31270, 32900, 64000, 33000, 30000, 60000, 15000, 6000)
    for kind, contents in [(b"cHRM", chromaticities), (b"cICP", b"\x09\x10\0\1"), (b"sRGB", b"\0")]:
        more = chunk(kind, contents)
        change("L.png", f"{kind.decode()}.png", lambda d, more=more: d[:33] + more + d[33:])
    change("L.png", "late.png", lambda d: d[:-12] + chunk(b"eXIf", exif(8)[6:]) + d[-12:])
    deep = (f"-pix_fmt {name}be {name}.png" for name in ("gray16", "ya16", "rgb48", "rgba64"))
    ffmpeg("-i RGBA.png", *deep, "-flags +ildct adam7.png")
    rgba.save("alpha.webp")
    rgba.save("lossless_alpha.webp", lossless=True)
    rgb.save("lossless.webp", lossless=True, exif=exif(6), icc_profile=profile.tobytes())
    return sorted(path.name for path in Path().iterdir())


def test_headers_tell_what_decoding_does():
    names = write_many_kinds()
    for given in ("file", "bytes"):
        assert decodes(*names, given=given) == dict.fromkeys(names, BY_HEADERS)


def test_what_headers_cannot_tell_is_decoded():
    picture = Image.fromarray(ramps(21, 35))
    picture.save("narrow.jpg", dpi=(100, 200))
    picture.save("narrow.png", dpi=(100, 200))
    picture.save("late.jpg")
    edit("late.jpg", lambda data: data[:-2] + segment(0xE1, exif(6)) + data[-2:])
    names = ["narrow.jpg", "narrow.png", "late.jpg"]
    assert decodes(*names) == dict.fromkeys(names, BY_DECODING)


@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a_jpg", "a_png"])
def test_a_lone_picture_is_what_a_demuxer_makes_of_it(name):
    kind = {"jpg": "jpeg", "png": "png"}[name[2:]]
    Image.fromarray(noise(33, 47, 3)).save(name, kind, exif=exif(6), dpi=(100, 200))
    assert probe(name) == probe(name, THROUGH_A_DEMUXER)
    assert np.array_equal(convert(name), convert(name, THROUGH_A_DEMUXER))


@pytest.mark.parametrize("kind", ["jpeg", "png"])
def test_pictures_that_follow_each_other_are_a_stream(kind):
    for i in range(3):
        flat(50 * i).save(f"{i}", kind)
    Path("all").write_bytes(b"".join(Path(f"{i}").read_bytes() for i in range(3)))
    assert probe("all")["frames"] == 3


def test_an_animated_png_is_no_lone_picture():
    flat(0).save("a.png", save_all=True, append_images=[flat(90)])
    assert list(convert("a.png --format rgb24")[:, 0, 0, 0]) == [0, 90]


@pytest.mark.parametrize("name", ["a0.jpg", "a%d.jpg"])
def test_a_jpeg_is_gray_from_where_its_data_is_missing(name):
    Image.fromarray(noise(96, 96, 3)).save("a0.jpg")
    edit("a0.jpg", lambda data: data[: len(data) // 2] + data[-2:])
    assert "damage" in run("convert -o out.npy --format rgb24", name).stderr
    assert (np.load("out.npy")[0, -8:] == 128).all()


def test_pixels_that_cannot_be_decoded_fail_the_read():
    Image.fromarray(ramps(64, 64)).save("a.png")
    edit("a.png", lambda data: data[:43] + b"\xff" * 8 + data[51:])
    assert decodes("a.png")["a.png"].startswith("reading: a.png: cannot decode it")


@pytest.mark.parametrize("extension", ["jpg", "png"])
@pytest.mark.parametrize("step", [1, 3])
def test_a_clip_of_a_series_decodes_just_its_pictures(extension, step):
    for i in range(60):
        flat(i).save(f"{i}.{extension}")
    names = [".", f"*.{extension}"]
    assert decodes(*names, count=16, step=step) == dict.fromkeys(names, "0 16 same")


def test_a_series_does_not_count_a_first_file_that_only_seems_sound():
    for i in range(3):
        Image.fromarray(ramps(64, 64)).save(f"{i}.png")
    edit("0.png", lambda data: data[:43] + b"\xff" * 8 + data[51:])
    assert probe("*.png")["frames"] == 2
    assert decodes("*.png") == {"*.png": BY_DECODING}
