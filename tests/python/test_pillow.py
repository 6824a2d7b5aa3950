import io

import numpy as np
import pytest
import yuvfuse
from helpers import converted, noise

Image = pytest.importorskip("PIL.Image")

GRAY_MODES = {"1", "L", "LA", "La", "I", "F"}


def reopened(picture, format, **options):
    picture.save(file := io.BytesIO(), format, **options)
    return Image.open(file)


@pytest.mark.parametrize("mode", [mode for mode in Image.MODES if ";" not in mode])
@pytest.mark.parametrize("colour", [(255, 0, 0), (255, 255, 255), (0, 51, 204)])
def test_every_mode(mode, colour):
    original = Image.new("RGB", (5, 3), colour)  # whose shape, as an array, is ambiguous
    by_way_of = {"La": "LA", "PA": "P", "RGBa": "RGBA"}.get(mode, mode)
    picture = original.convert(by_way_of, dither=Image.Dither.NONE).convert(mode)
    gray = original.convert("L").getpixel((0, 0))
    wanted = 255 * (gray > 127) if mode == "1" else gray if mode in GRAY_MODES else colour
    if mode in ("LAB", "HSV", "YCbCr"):  # whose 8 bits cannot hold every colour
        wanted = picture.convert("RGB").getpixel((0, 0))
    got = converted(picture)
    assert got.shape == (3, 5, 3) and np.allclose(got, wanted, atol=1)


@pytest.mark.parametrize("mode", ["I;16", "I;16L", "I;16B", "I;16N"])
def test_16_bits_are_kept(mode):
    gray = noise(4, 6, dtype=np.uint16)
    picture = Image.frombytes(mode, (6, 4), gray.astype(">u2" if "B" in mode else "<u2").tobytes())
    assert np.array_equal(converted(picture, format="gray16le")[..., 0], gray)


def test_modes_without_a_range():
    gray = noise(4, 6, dtype=np.uint16)
    integers = Image.fromarray(gray.astype(np.int32))
    assert np.array_equal(converted(reopened(integers, "PPM"), format="gray16le")[..., 0], gray)
    with pytest.raises(ValueError, match="I;16"):
        converted(integers)
    assert np.array_equal(converted(integers.convert("I;16"), format="gray16le")[..., 0], gray)
    with pytest.warns(yuvfuse.GuessNotice, match="255 for white"):
        converted(Image.new("F", (2, 2), 0.5))


@pytest.mark.parametrize("mode", ["RGBA", "RGBa", "LA", "La", "PA", "P"])
def test_alpha_is_opacity(mode):
    original = Image.new("RGBA", (2, 2), (100, 100, 100, 51))
    if mode == "PA":
        picture = Image.new("PA", (2, 2), (0, 51))
        picture.putpalette([100, 100, 100])
    elif mode == "P":
        picture = original.quantize()
    else:
        picture = original.convert({"La": "LA"}.get(mode, mode)).convert(mode)
    assert np.allclose(converted(picture), 224, atol=1)
    assert np.allclose(converted(picture, background="black"), 20, atol=1)
    assert np.allclose(converted(picture, background="none"), 100, atol=1)
    assert np.allclose(converted(picture, format="rgba"), (100, 100, 100, 51), atol=1)


@pytest.mark.parametrize(
    ("mode", "key"), [("1", 0), ("L", 7), ("P", 7), ("RGB", (7, 8, 9)), ("I;16", 700)]
)
def test_a_transparent_colour(mode, key):
    picture = Image.new(mode, (2, 1), 1)
    picture.putpixel((0, 0), key)
    if mode == "P":
        picture.putpalette(range(24))
    picture = reopened(picture, "PNG", transparency=key)
    assert converted(picture, format="rgba")[0, :, 3].tolist() == [0, 255]
    assert converted(picture)[0, 0].tolist() == [255] * 3


def test_a_picture_is_turned_only_on_request():
    pixels, exif = noise(4, 6, 3), Image.Exif()
    exif[274] = 6
    picture = reopened(Image.fromarray(pixels), "PNG", exif=exif)
    assert np.array_equal(converted(picture), pixels)
    assert np.array_equal(converted(yuvfuse.Frame(picture, rotate=90)), np.rot90(pixels, -1))
    assert np.array_equal(converted([picture, picture.convert("CMYK")]), [pixels, pixels])
