"""Every name, keyword and word of 0.1.0's Python package. It needs clip.mp4, of 20 frames."""

import pathlib
import pickle

import numpy as np
import yuvfuse
from yuvfuse import Frame, align, convert, crop, read, warp

MATRICES = ["bt601", "bt709", "bt2020", "smpte240m", "fcc"]
RANGES = ["limited", "full"]
SITINGS = ["left", "center", "topleft"]
ROTATIONS = [0, 90, 180, 270]
SIZE = {"width": 32, "height": 32}
SURFACE = np.random.default_rng(1).integers(0, 256, (72, 64), np.uint8)


def each(**words):
    """Gives every keyword with each of its words, one at a time."""
    return [{keyword: word} for keyword in words for word in words[keyword]]


def has(thing, names):
    for name in names.split():
        getattr(thing, name)


def frame(**tags):
    return Frame(SURFACE, "nv12", **{"matrix": "bt709", "range": "limited"} | tags)


has(yuvfuse, "Batch Decoded DeviceInfo Notice PresetInfo Reader Settings VideoInfo __version__")
has(yuvfuse.devices()[0], "description name usable")
has(yuvfuse.presets()[0], "description name points")
has(
    yuvfuse.probe(path="clip.mp4", ffmpeg_options={"probesize": "9999"}, timeout=60),
    "aspect codec container duration fields format fps frames guessed height matrix primaries "
    "range rotate siting transfer width",
)

for tags in each(
    matrix=MATRICES,
    range=RANGES,
    siting=SITINGS,
    rotate=ROTATIONS,
    fields=["progressive", "tff", "bff"],
    transfer=["sdr", "pq", "hlg"],
    primaries=["bt709", "bt2020", "p3", None],
    width=[60],
    height=[40],
):
    convert(frame(**tags))
convert(frame(transfer="pq", peak_nits=600))
convert(Frame(data=bytes(48), format="bgr24", width=4, height=4))
convert(Frame((SURFACE[:48], SURFACE[48:]), "nv12", matrix="bt601", range="full"))
assert frame().data is SURFACE

for settings in each(
    fit=["stretch", "letterbox", "cover", "shrink", "yolox", "scrfd", "sam", "torchvision"],
    filter=["nearest", "linear", "cubic", "area", "linear-aa", "cubic-aa", "lanczos-aa", None],
    anchor=["center", "topleft"],
    crop=[(4, 4, 40, 30)],
    pad=[114, (1, 2, 3)],
    pad_value=[7, (1, 2, 3)],
    chroma=["interpolate", "repeat"],
    tonemap=["auto", "off"],
    dtype=["u8", "i8", "f16", "bf16", "f32"],
    layout=["hwc", "chw"],
    channels=["rgb", "bgr", "gray"],
    format=["bgra", "nv12"],
):
    convert(frame(), **pickle.loads(pickle.dumps(yuvfuse.Settings(**SIZE, **settings))))
for settings in each(scale=[100], mean=[0.5, (0.1, 0.2, 0.3)], std=[2, (1, 2, 3)]):
    convert(frame(), dtype="f32", **settings)
convert(frame(), **SIZE, fit="transformers", cover_fraction=0.875)
convert(frame(transfer="hlg"), tonemap="on")
for settings in each(out_matrix=MATRICES, out_range=RANGES, out_siting=SITINGS):
    convert(frame(), format="nv12", **settings)
for settings in each(
    preset=["yolo", "yolo-rect", "yolox", "scrfd", "imagenet", "clip", "clip-hf", "siglip"],
    width=[32, None],
    height=[24, None],
) + each(preset=["sam", "sam2", "sam3", "paddle-det", "paddle-rec", None]):
    convert(frame(), **settings)

running = {"device": "cpu", "stream": None, "threads": 2}
items = {"frame": [0], "out": np.empty((1, 32, 32, 3), np.uint8), **running}
count = np.array([1], np.int32)
seen = convert(source=frame(), out=np.empty((48, 64, 3), np.uint8), **running)
crop(source=frame(), boxes=[[4, 4, 40, 30]], count=count, seen_in=seen, **items)
align(source=frame(), points=[[[9, 9], [30, 12]]], to=[[8, 16], [24, 16]], **items)
for border in each(border=["constant", "replicate"]):
    warp(source=frame(), matrices=[np.eye(3)], inverse=True, count=count, **items, **border)

for options in each(
    device=["cpu", "auto"],
    frames=[slice(2, 8, 3), [3, 1]],
    start=[0.5],
    until=[1],
    fps=[2],
    evenly=[3],
    matrix=MATRICES,
    range=RANGES,
    siting=SITINGS,
    rotate=ROTATIONS,
    decoder=["auto", "software"],
    threads=[2],
    stream=[None],
    ffmpeg_options=[{"probesize": "9999"}],
    timeout=[60],
):
    next(read("clip.mp4", **options))

reader = read(paths=["clip.mp4", pathlib.Path("clip.mp4")], batch=2, **SIZE)
batch = next(reader)
has(batch, "device dtype frames indices numpy paths points_to_source shape stream times to_source")
assert convert(batch.frames[0]).shape[-1] == 3 and len(batch[:1]) == 1
assert np.array_equal(pickle.loads(pickle.dumps(batch)).numpy(), np.from_dlpack(batch))
assert not reader.problems
reader.close()
