"""Runs the fuzz target on seeded changes to a file of each kind."""

import subprocess
from pathlib import Path

import makers
from makers import add_clap, add_properties, box, call, clap, exif, ramps, tiff_page, write_heif
from PIL import Image
from tool import PROGRAM, ffmpeg, noise


def write_seeds():
    """Fills the current folder. They also serve as a corpus for libFuzzer."""
    pictures = [Image.fromarray(noise(8, 12 + i, 4)[:, :12]) for i in range(3)]
    for name in ("a.png", "a.webp", "a.jpg"):
        pictures[0].convert("RGB").save(name, exif=exif(6))
    pictures[0].convert("L").save("b.jpg", progressive=True, icc_profile=bytes(200))
    pictures[0].quantize(5).save("b.png", dpi=(72, 72))
    pictures[0].save("b.webp")
    pictures[0].save("c.webp", lossless=True, exif=exif(8))
    pictures[0].save("moving.webp", save_all=True, append_images=pictures[1:], exif=exif(3))
    pictures[0].convert("YCbCr").save("ycbcr.tif")
    makers.write_tiff(
        "pages.tif",
        tiff_page(noise(9, 7, 5), makers.CMYK, {makers.EXTRA_SAMPLES: 1}, planar=True),
        tiff_page(noise(9, 7, 1) >> 6, makers.PALETTE, {makers.COLORMAP: range(12)}, bits=2),
        tiff_page(noise(9, 7, 1).astype("f2"), makers.MIN_IS_WHITE, tile=16),
    )
    pictures[0].convert("RGB").save("jpeg.tif", compression="jpeg")
    call("tiffcp", "-8 -c lzw pages.tif,0,1 big.tif")
    for name, channels, options in [("a.avif", 3, ""), ("b.avif", 4, "-g 2x1"), ("a.heic", 4, "")]:
        write_heif(name, ramps(64, 128, channels), options)
        add_properties(name, clap((128, 64), 2, 2, 9, 9), box("irot", b"\1"), box("imir", b"\0"))
    ffmpeg("-f lavfi -i color=s=64x64:d=0.04 -bsf:v filter_units=remove_types=6 a.mp4")
    call("mkvmerge", "-o a.mkv --cropping 0:2,4,6,8 a.mp4")
    add_clap("a.mp4", clap((64, 64), 2, 4, 30, 40))


def test_spoilt_files_do_no_harm_and_nothing_is_printed():
    write_seeds()
    command = [PROGRAM.parent / "tests" / "test_fuzz_pictures", *sorted(Path().iterdir())]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert "inputs passed" in done.stdout
