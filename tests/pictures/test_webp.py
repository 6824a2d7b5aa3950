"""WebP stills and animations."""

from pathlib import Path

import numpy as np
import pytest
from makers import SHOWN, edit, exif, flat, ramps
from PIL import Image
from tool import convert, json_lines, largest_difference, noise, probe, run


def animate(frames, **options):
    frames[0].save("a.webp", save_all=True, append_images=frames[1:], lossless=True, **options)


def moving_square():
    """Each frame is stored as a patch on the one before, over a clear ground."""
    frames = [Image.new("RGBA", (48, 32)) for _ in range(6)]
    for i, frame in enumerate(frames):
        frame.paste(Image.fromarray(noise(8, 8, 3)), (6 * i, 4 * i))
    animate(frames)
    return np.stack(frames)


def test_an_animation_in_any_order_and_from_a_pipe():
    right = moving_square()
    assert np.array_equal(convert("a.webp --format rgba"), right)
    assert np.array_equal(convert("a.webp --format rgba --frames 5,1,3,3"), right[[5, 1, 3, 3]])
    assert np.array_equal(convert("- --format rgba", stdin=Path("a.webp").read_bytes()), right)


def test_frames_have_the_times_that_a_browser_gives_them():
    animate([flat(50 * i) for i in range(4)], duration=[40, 500, 0, 40])
    assert probe("a.webp")["frames"] == 4
    convert("a.webp --metadata times.jsonl")
    assert [line["time"] for line in json_lines("times.jsonl")] == [0, 0.04, 0.54, 0.64]


@pytest.mark.parametrize("tail", ["cut", "zeros"])
def test_a_broken_animation_gives_its_whole_frames_and_says_so(tail):
    right = moving_square()
    data = Path("a.webp").read_bytes()
    end = data.rindex(b"ANMF") + (30 if tail == "cut" else 0)
    Path("a.webp").write_bytes(data[:end].ljust(end if tail == "cut" else len(data), b"\0"))
    assert "at least" in run("convert a.webp -o out.npy --format rgba").stderr
    assert np.array_equal(np.load("out.npy"), right[:5])


def test_a_still_whose_data_ends_in_zeros_is_sound():
    Image.new("RGB", (1600, 1200), "white").save("a.webp", method=4)
    assert Path("a.webp").read_bytes().endswith(bytes(64))
    assert "damage" not in run("convert a.webp -o out.npy --size 16x12").stderr


def test_an_animation_is_turned():
    animate([Image.fromarray(ramps(16, 24)), flat(0, (24, 16))], exif=exif(6))
    assert np.array_equal(convert("a.webp --format rgb24")[0], SHOWN[6](ramps(16, 24)))


def test_a_vast_canvas_is_refused_at_once():
    moving_square()
    edit("a.webp", lambda data: data[:24] + (59_999).to_bytes(3, "little") * 2 + data[30:])
    assert "60000x60000" in run("probe a.webp", status=1).stderr


def test_a_lossless_still_is_the_same_with_and_without_libwebp(request):
    Image.fromarray(noise(21, 35, 4)).save("a.webp", lossless=True, exact=True, exif=exif(6))
    described = probe("a.webp")
    assert np.array_equal(convert("a.webp --format rgba")[0], SHOWN[6](noise(21, 35, 4)))
    request.getfixturevalue("without_libraries")
    assert probe("a.webp") == described
    assert np.array_equal(convert("a.webp --format rgba")[0], SHOWN[6](noise(21, 35, 4)))


@pytest.mark.usefixtures("without_libraries")
def test_without_libwebp_stills_are_read_and_animations_named():
    Image.fromarray(ramps(64, 96, 4)).save("still.webp", quality=100)
    right = Image.open("still.webp")
    assert largest_difference(convert("still.webp --format rgba")[0], right) <= 2
    moving_square()
    message = run("probe a.webp", status=1).stderr
    assert "animated WebP" in message
    assert "libwebp-dev" in message
