"""gst-launch-1.0 on files: the command line's pixels, and the pipelines of the manual."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

PAGE = Path(__file__).resolve().parents[2] / "docs" / "gstreamer.md"
PIPELINES = re.findall(r"^gst-launch-1.0 (?:.*\\\n)*.*", PAGE.read_text(), re.M)

# What a detector of 640x640 floats asks of the element before it.
MODEL = "other/tensors,format=static,num_tensors=1,types=float32,dimensions=640:640:3:1"

TAGS = "-colorspace bt709 -color_primaries bt709 -color_trc bt709 -color_range tv"
CLIPS = {
    "in.mp4": f"{TAGS} -pix_fmt yuv420p -preset ultrafast",
    "woven.mp4": f"{TAGS} -pix_fmt yuv420p -vf setfield=bff,setsar=4/3 -flags +ildct",
    "hdr.mp4": "-colorspace bt2020nc -color_primaries bt2020 -color_trc arib-std-b67"
    " -color_range tv -pix_fmt yuv420p10le -preset ultrafast",
}


def run(command):
    done = subprocess.run(
        command, shell=True, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=120
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert "WARNING" not in done.stderr and "CRITICAL" not in done.stderr, done.stderr


def need(*elements):
    for element in elements:
        if subprocess.run(["gst-inspect-1.0", "--exists", element]).returncode:
            pytest.skip(f"GStreamer has no {element}")


@pytest.fixture(scope="module", autouse=True)
def among_clips(tmp_path_factory):
    if not shutil.which("gst-launch-1.0") or not shutil.which("ffmpeg"):
        pytest.skip("gst-launch-1.0 or ffmpeg is missing")
    need("qtdemux", "avdec_h264")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("clips"))
        outputs = " ".join(f"-frames:v 2 {options} {name}" for name, options in CLIPS.items())
        run(f"ffmpeg -v error -f lavfi -i testsrc2=s=96x64 {outputs}")
        run("ffmpeg -v error -i in.mp4 -c copy -metadata:s:v rotate=90 turned.mp4")
        yield


@pytest.mark.parametrize(
    ("clip", "settings"),
    [
        ("in.mp4", "preset=yolo size=64x64"),
        ("in.mp4", "preset=internvl size=16x16"),
        ("in.mp4", "format=nv12 crop=3,5,50,40 size=32x32 fit=cover out-range=full"),
        ("turned.mp4", "format=bgra width=20 filter=lanczos-aa"),
        ("woven.mp4", "format=rgb24 height=24"),
        ("woven.mp4", "format=rgb24 deinterlace=second"),
        ("hdr.mp4", "dtype=f16 layout=chw mean=0.5,0.4,0.3 warp-box=48,32,40,20,30 size=8x8"),
    ],
)
def test_pixels_are_the_command_lines(clip, settings):
    source = f"filesrc location={clip} ! decodebin"
    run(f"gst-launch-1.0 -q {source} ! yuvfuse {settings} ! filesink location=element.raw")
    options = " ".join("--" + setting.replace("=", " ") for setting in settings.split())
    run(f"{os.environ['YUVFUSE']} convert {clip} --device cpu {options} -o command.raw")
    assert Path("element.raw").read_bytes() == Path("command.raw").read_bytes() != b""


@pytest.mark.parametrize("pipeline", PIPELINES, ids=range(len(PIPELINES)))
def test_the_manuals_pipelines_run(pipeline):
    need(*re.findall(r"\bnv\w+", pipeline))
    pipeline = re.sub(r"tensor_filter [^!]*! tensor_sink", f"{MODEL} ! fakesink", pipeline)
    run(pipeline.replace("autovideosink", "video/x-raw ! fakesink"))
