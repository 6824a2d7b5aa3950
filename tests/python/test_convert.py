import gc
import threading
import weakref

import numpy as np
import pytest
import yuvfuse
from helpers import BT709, converted, noise, nv12, read_all
from yuvfuse import Frame, _native


def test_known_colours():
    frame = np.array([[120, 120], [120, 120], [90, 170]], np.uint8)
    floats = converted(nv12(frame), dtype="f32", scale=255)
    assert np.allclose(floats, (196.4, 106.8, 40.8), atol=0.06)
    assert converted(nv12(frame, matrix="bt601", range="full"), channels="bgr")[0, 0].tolist() == [
        53,
        103,
        179,
    ]
    assert converted(np.full((2, 2, 3), (191, 0, 191), np.uint8), format="nv12").tolist() == [
        [63, 63],
        [63, 63],
        [193, 204],
    ]
    deep = np.array([[32128] * 2] * 2 + [[32768] * 2], np.uint16)
    for words in (deep, deep.view(np.int16)):
        assert np.allclose(converted(Frame(words, "p010le", **BT709), dtype="f32"), 0.5, atol=1e-3)


def test_every_way_to_hold_nv12_is_the_same():
    whole = noise(54, 64)
    y, uv = whole[:36], whole[36:]
    surface = noise(72, 128, seed=2)
    surface[:36, :64], surface[48:66, :64] = y, uv
    planar = np.concatenate([y.ravel(), uv[:, ::2].ravel(), uv[:, 1::2].ravel()])
    for frame in [
        nv12((y, uv)),
        nv12([y, uv.reshape(18, 32, 2)]),
        nv12(whole.tobytes(), width=64, height=36),
        nv12(surface, width=64, height=36),
        nv12(surface[:, :64], height=36),
        nv12(np.asfortranarray(whole)),
        nv12(whole[::-1].copy()[::-1]),
        Frame(planar.reshape(54, 64), "yuv420p", **BT709),
        Frame((y, uv[:, ::2], uv[:, 1::2]), "yuv420p", **BT709),
    ]:
        assert np.array_equal(converted(frame), converted(nv12(whole)))


@pytest.mark.parametrize(
    "format",
    [
        "nv12",
        "nv24",
        "p010le",
        "yuv420p",
        "yuv422p10le",
        "yuv444p",
        "yuyv422",
        "gray",
        "bgra",
        "rgb48le",
        "rgb_chw_f16",
    ],
)
@pytest.mark.parametrize(("width", "height"), [(16, 10), (15, 9), (16, 9)])
def test_a_result_is_a_source(format, width, height):
    first = yuvfuse.convert(noise(2, height, width, 3), format=format)
    again = Frame(first, format, width=width, height=height, **BT709 if format != "gray" else {})
    assert np.array_equal(converted(again, format=format), first)
    out = np.empty_like(first)
    yuvfuse.convert(again, format=format, width=width, height=height, out=out)
    assert np.array_equal(out, first)


VIEWS = {
    "cropped": lambda a: a[3:20, 5:30],
    "flipped": lambda a: a[::-1],
    "mirrored": lambda a: a[:, ::-1],
    "reversed": lambda a: a[..., ::-1],
    "thinned": lambda a: a[::2, ::3],
    "transposed": lambda a: a.transpose(1, 0, 2),
    "planar": lambda a: a.transpose(2, 0, 1).copy().transpose(1, 2, 0),
    "planar and reversed": lambda a: a.transpose(2, 0, 1).copy()[::-1].transpose(1, 2, 0),
    "broadcast": lambda a: np.broadcast_to(a[:1], a.shape),
    "frames backwards": lambda a: np.stack([a, a // 2])[::-1],
}


@pytest.mark.parametrize("name", VIEWS)
def test_strided_sources(name):
    view = VIEWS[name](noise(24, 40, 3))
    assert np.array_equal(converted(view), view)
    assert np.array_equal(converted(Frame(view, "bgr")), view[..., ::-1])


def test_lists_and_leading_axes_are_batches():
    frames = noise(3, 54, 64)
    singly = [converted(nv12(frame), width=20, height=10, layout="chw") for frame in frames]
    assert singly[0].shape == (3, 10, 20)
    for source in [
        nv12(frames),
        [nv12(frames[:2]), nv12(frames[2])],
        nv12(frames.tobytes(), width=64, height=36),
        nv12((frames[:, :36], frames[:, 36:])),
    ]:
        assert np.array_equal(converted(source, width=20, height=10, layout="chw"), singly)
    assert converted(nv12(frames[:0])).shape == (0, 36, 64, 3)
    assert converted(nv12(frames), channels="gray", layout="chw").shape == (3, 1, 36, 64)
    assert converted(nv12(frames[0], rotate=90), height=32).shape == (32, 18, 3)


def test_out_gives_the_size_the_type_and_the_place():
    frames = nv12(noise(2, 54, 64))
    wanted = converted(frames, preset="imagenet", width=32, height=24, dtype="f16")
    room = np.full((4, 3, 30, 40), 7, np.float16)
    part = room[::2, :, 2:26, 3:35]
    batch = yuvfuse.convert(frames, preset="imagenet", out=part)
    assert np.array_equal(part, wanted) and np.shares_memory(np.from_dlpack(batch), room)
    part[...] = 7
    assert (room == 7).all()
    channels_last = np.empty((2, 24, 32, 3), np.float16).transpose(0, 3, 1, 2)
    yuvfuse.convert(frames, preset="imagenet", out=channels_last)
    assert np.array_equal(channels_last, wanted)


def test_settings_override_a_preset_even_with_zeros():
    frame = nv12(noise(54, 64))
    plain = {"width": 48, "height": 48, "dtype": "f32", "layout": "chw"}
    assert np.array_equal(
        converted(frame, preset="yolo", **plain, pad=0, chroma="interpolate", filter="area"),
        converted(frame, **plain, fit="letterbox", filter="area"),
    )
    assert np.array_equal(
        converted(frame, preset="imagenet", **plain, fit="stretch", mean=[0, 0, 0], std=np.ones(3)),
        converted(frame, **plain, chroma="repeat"),
    )
    assert np.array_equal(
        converted(frame, preset="clip", channels="bgr"), converted(frame, preset="clip")[::-1]
    )


def test_a_result_outlives_its_batch_and_is_not_reused():
    kept = [np.from_dlpack(yuvfuse.convert(np.full((8, 8, 3), i, np.uint8))) for i in range(20)]
    kept += [
        np.asarray(yuvfuse.convert(np.full((2, 8, 8, 3), i, np.uint8))[1]) for i in range(20, 40)
    ]
    gc.collect()
    assert [int(array.max()) for array in kept] == list(range(40))
    kept[0][...] = 9  # it can be written


def test_nothing_is_held_for_longer():
    source, out = noise(8, 8, 3), np.empty((8, 8, 3), np.uint8)
    batch = yuvfuse.convert(source, out=out)
    source, out, capsule = weakref.ref(source), weakref.ref(out), batch.__dlpack__()
    del batch
    assert source() is None and out() is not None
    del capsule
    assert out() is None


def test_threads_share_the_devices():
    frames, wrong = noise(4, 540, 640), []

    def work(frame):
        wanted = converted(nv12(frame), preset="imagenet").copy()
        wrong.extend(
            i
            for i in range(50)
            if not np.array_equal(converted(nv12(frame), preset="imagenet"), wanted)
        )

    threads = [threading.Thread(target=work, args=(frame,)) for frame in frames]
    for step in (threading.Thread.start, threading.Thread.join):
        list(map(step, threads))
    assert not wrong


def test_pyav_frames(clip):
    av = pytest.importorskip("av")
    with av.open(clip) as container:
        frames = list(container.decode(video=0))
    assert np.array_equal(converted(frames, preset="yolo"), read_all(clip, preset="yolo"))
    with pytest.warns(yuvfuse.GuessNotice, match="bt601"):
        converted(av.VideoFrame(16, 16, "yuv420p"))
    clear = av.VideoFrame.from_ndarray(np.zeros((4, 4, 4), np.uint8), "rgba")
    assert converted(clear).min() == 255


def test_the_rarer_matrices_of_pyav_frames():
    av = pytest.importorskip("av")
    planes = np.full((3, 4, 4), np.reshape([100, 108, 168], (3, 1, 1)), np.uint8)
    frame = av.VideoFrame.from_ndarray(planes, "yuv444p")
    frame.color_range, frame.colorspace = 2, 8
    assert converted(frame)[0, 0].tolist() == [160, 80, 80]  # Y - Cg + Co, Y + Cg, Y - Cg - Co
    frame.color_primaries, frame.colorspace = 9, 9
    wanted = converted(frame)
    frame.colorspace = 12
    assert np.allclose(converted(frame), wanted, atol=1)
    for lacking, name in {
        10: "bt2020c",
        11: "smpte2085",
        13: "chroma-derived-c",
        14: "ictcp",
    }.items():
        frame.colorspace = lacking
        with pytest.raises(ValueError, match=f"matrix {name}"):
            converted(frame)
        assert np.array_equal(converted(frame, matrix="bt2020"), wanted)


def test_jax_and_torch_on_the_host():
    jnp, torch = pytest.importorskip("jax.numpy"), pytest.importorskip("torch")
    picture = noise(24, 40, 3)
    for array in (
        jnp.asarray(picture),
        torch.from_numpy(picture).permute(2, 0, 1),
        torch.from_numpy(picture.repeat(2, 1))[:, ::2],
    ):
        assert np.array_equal(converted(array), picture)
    batch = yuvfuse.convert(picture, dtype="bf16", scale=255)
    assert np.array_equal(torch.from_dlpack(batch).float(), picture)
    assert np.array_equal(jnp.from_dlpack(batch).astype("float32"), picture)
    out = torch.zeros(3, 24, 40)
    yuvfuse.convert(picture, out=out, scale=255)
    assert np.allclose(out.permute(1, 2, 0), picture)
    with pytest.raises(ValueError, match="read-only"):
        yuvfuse.convert(picture, out=jnp.asarray(picture))


RGB = noise(8, 8, 3)


@pytest.mark.parametrize(
    ("source", "settings", "kind", "words"),
    [
        (Frame(noise(12, 8), "nv12"), {}, ValueError, "src.matrix is unset"),
        (nv12(noise(12, 8), height=9), {}, ValueError, "cannot hold nv12 of width 8 and height 9"),
        (nv12(noise(12, 7)), {}, ValueError, "cannot hold nv12 of width 7"),
        (nv12((noise(8, 8), noise(3, 8))), {}, ValueError, "plane 1"),
        (nv12((noise(8, 8),) * 3), {}, ValueError, "2 planes"),
        (nv12(bytes(95), width=8, height=8), {}, ValueError, "a frame takes 96"),
        (nv12(noise(12, 8, dtype=np.uint16)), {}, TypeError, "u8"),
        (Frame(RGB, "nv13"), {}, ValueError, "nv13"),
        (noise(3, 8, 3), {}, ValueError, "where the channels are"),
        (RGB.astype(float), {}, TypeError, "f32"),
        ("a.mp4", {}, TypeError, "not str"),
        ([RGB, RGB[1:]], {}, ValueError, "different sizes"),
        (RGB, {"size": (4, 2)}, ValueError, "size takes WxH"),
        (RGB, {"width": 2**32 + 4}, ValueError, "width takes .* not '4294967300'"),
        (RGB, {"width": 4.5}, ValueError, "whole number"),
        (RGB, {"filter": "bilinear"}, ValueError, "did you mean linear-aa"),
        (RGB, {"preset": "yolov8"}, ValueError, "did you mean yolo\\?"),
        (RGB, {"background": "red"}, ValueError, "takes white"),
        (RGB, {"background": (1, 2)}, ValueError, "one or three numbers"),
        (RGB, {"background": 300}, ValueError, "background.*300"),
        (RGB, {"std": 0}, ValueError, "std"),
        (RGB, {"pad": 300}, ValueError, "pad takes .* to 255, not '300'"),
        (RGB, {"crop": (4, 4, 4, 6)}, ValueError, "x0, y0, x1 and y1"),
        (RGB, {"out": RGB}, ValueError, "overlaps"),
        (RGB, {"out": np.empty((2, 8, 8, 3), np.uint8)}, ValueError, "is one frame"),
        (RGB, {"out": np.empty((8, 16, 3), np.uint8)[:, ::2]}, ValueError, "stride"),
        (RGB, {"out": np.empty((4, 4, 3), np.uint8), "width": 5}, ValueError, "is 4x4 .* give 5x4"),
        (
            RGB,
            {"out": np.frombuffer(bytes(192), np.uint8).reshape(8, 8, 3)},
            ValueError,
            "read-only",
        ),
        (RGB, {"device": "cuda:99"}, RuntimeError, "cuda|NVIDIA"),
    ],
)
def test_mistakes_are_named(source, settings, kind, words):
    with pytest.raises(kind, match=words):
        yuvfuse.convert(source, **settings)


def test_settings_may_be_numpys():
    wanted = converted(RGB, dtype="f16", mean=0.5, width=4)
    for dtype in (np.float16, np.dtype("float16"), "float16"):
        ours = converted(
            RGB, dtype=dtype, mean=[np.float32(0.5)] * 3, width=np.int64(4), height=None
        )
        assert ours.dtype == np.float16 and np.array_equal(ours, wanted)


@pytest.mark.parametrize(
    ("settings", "remedy"),
    [
        ({"mean": 0.5, "std": 0.5}, "dtype f32"),
        ({"mean": 127.5, "dtype": "f32"}, "scale 255"),
        ({"scale": 1e6, "dtype": "f16"}, "dtype f32"),
    ],
)
def test_settings_that_cannot_be_meant_get_advice_on_every_call(settings, remedy):
    settings |= {"width": 4, "height": 4}
    for work in [
        lambda: yuvfuse.convert(RGB, **settings),
        lambda: yuvfuse.crop(RGB, [0, 0, 4, 4], **settings),
        lambda: yuvfuse.align(RGB, [[0, 0], [4, 0], [4, 4], [0, 4]], **settings),
    ] * 2:
        with pytest.warns(yuvfuse.Notice, match=remedy) as caught:
            work()
        assert [each.filename for each in caught] == [__file__]


def test_an_array_is_laid_over_a_background_only_on_request():
    pixel = np.full((2, 2, 4), (200, 100, 0, 51), np.uint8)
    for background, wanted in [
        (None, [200, 100, 0]),
        ("none", [200, 100, 0]),
        ("white", [244, 224, 204]),
        ("black", [40, 20, 0]),
        (100, [120, 100, 80]),
        ((0, 0, 255), [40, 20, 204]),
        ("#0000ff", [40, 20, 204]),
    ]:
        assert converted(pixel, background=background)[0, 0].tolist() == wanted


class Foreign:
    """An array of some other library, whose capsule may tell another device than it does."""

    def __init__(self, claimed, in_capsule):
        self.claimed, self.in_capsule = claimed, in_capsule

    def __dlpack_device__(self):
        return self.claimed, 0

    def __dlpack__(self, stream=None):
        address = RGB.ctypes.data if self.in_capsule in (1, 3, 11) else 64
        layout = (self.in_capsule, 0), (1, 8), RGB.shape, RGB.strides, False
        return _native.make_capsule(RGB, address, layout, False)


def test_pinned_memory_is_the_hosts():
    for claimed, in_capsule in (1, 1), (3, 3), (3, 1), (11, 11):
        assert np.array_equal(converted(Foreign(claimed, in_capsule)), RGB)


@pytest.mark.parametrize(
    ("claimed", "in_capsule", "words"),
    [
        (4, 4, "OpenCL"),
        (8, 8, "Metal"),
        (99, 99, "type 99"),
        (0, 0, "type 0"),
        (1, 7, "Vulkan"),
        (1, 2, "capsule is on cuda:0"),
        (1, 13, "capsule is on cuda:0"),
        (2, 1, "capsule is on the host"),
    ],
)
def test_memory_of_another_kind_is_refused(claimed, in_capsule, words):
    array = Foreign(claimed, in_capsule)
    for source, out in (array, None), (RGB, array), (Frame((array,), "rgb24"), None):
        with pytest.raises(ValueError, match=words):
            yuvfuse.convert(source, out=out)


def test_slices_are_views():
    frames = noise(5, 8, 8, 3)
    batch = yuvfuse.convert(frames)
    for which in (slice(1, 3), slice(None, None, -2), slice(0), -1):
        assert np.array_equal(batch[which], frames[which])
        assert np.array_equal(np.from_dlpack(batch[which], copy=True), frames[which])


def test_a_width_and_a_height_name_the_visible_part():
    planes, picture = noise(3, 10, 12), noise(10, 12, 3)
    visible = {"width": 7, "height": 5}
    assert np.array_equal(
        converted(Frame(planes, "rgb_chw_u8", **visible), layout="chw"), planes[:, :5, :7]
    )
    assert np.array_equal(converted(Frame(picture, "rgb24", **visible)), picture[:5, :7])
    assert converted(nv12(noise(4, 24), width=4, height=4)).shape == (4, 4, 4, 3)
    with pytest.raises(ValueError, match="width 13"):
        converted(Frame(planes, "rgb_chw_u8", width=13))


@pytest.mark.parametrize(("siting", "wanted"), [("left", [156, 156]), ("center", [184, 128])])
def test_the_siting_of_a_result(siting, wanted):
    picture = np.zeros((2, 4, 3), np.uint8)
    picture[:, 1, 0] = 255
    assert converted(picture, format="nv12", out_siting=siting)[2, 1::2].tolist() == wanted


def test_the_peak_of_a_frame_is_mapped_to_white():
    light = np.full((4, 4, 3), 166, np.uint8)  # 393 nits in PQ
    assert converted(Frame(light, transfer="pq", peak_nits=390)).min() == 255
    assert converted(Frame(light, transfer="pq", peak_nits=4000)).max() < 250


def test_torch_gives_a_view():
    torch = pytest.importorskip("torch")
    batch = yuvfuse.convert(noise(2, 4, 6, 3), dtype=torch.float16, layout="chw")
    tensor = batch[1].torch()
    tensor[...] = 7
    assert tensor.dtype == torch.float16 and (batch.numpy()[1] == 7).all()
