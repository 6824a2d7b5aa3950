"""What Python adds to drawing. tests/draw holds the pixels to the reference."""

import os
import subprocess
import sys

import numpy as np
import pytest
import yuvfuse
from helpers import ROOT, converted, noise, nv12, read_all
from PIL import Image

RED, BLUE = (255, 0, 0), (0, 0, 255)
BOXES = np.array([[[2, 3, 9, 8], [12, 1, 15, 6]], [[0, 0, 4, 4], [5, 5, 20, 12]]], np.float32)


def black(*shape):
    return np.zeros((*shape, 3), np.uint8)


def filled(boxes, colors=(RED, RED)):
    frames = black(2, 12, 20)
    for frame, own in zip(frames, boxes, strict=True):
        for (x0, y0, x1, y1), color in zip(np.array(own, int), colors, strict=False):
            frame[y0:y1, x0:x1] = color
    return frames


def test_an_outline_is_drawn_on_the_array_itself():
    frame, wanted = black(12, 20), black(12, 20)
    wanted[3:9, 2:10], wanted[4:8, 3:9] = RED, 0
    assert yuvfuse.draw(frame, [2, 3, 10, 9], color="red", thickness=1) is frame
    assert np.array_equal(frame, wanted)


@pytest.mark.parametrize(
    "boxes, more",
    [
        (BOXES, {}),
        (BOXES.tolist(), {}),
        (list(BOXES.astype(np.int64)), {}),
        (np.concatenate([BOXES, np.ones((2, 2, 2))], -1), {}),
        (BOXES.reshape(4, 4), {"frame": [0, 0, 1, 1]}),
        (np.concatenate([BOXES, BOXES + 1], 1), {"count": np.array([[2], [2]])}),
        ([{"boxes": own, "scores": np.ones(2)} for own in BOXES], {}),
    ],
)
def test_boxes_are_taken_as_they_come(boxes, more):
    frames = yuvfuse.draw(black(2, 12, 20), boxes, color=RED, fill=True, **more)
    assert np.array_equal(frames, filled(BOXES))


@pytest.mark.parametrize(
    "boxes",
    [[], [[], []], np.empty((0, 4)), np.empty((2, 0, 6)), [{"boxes": np.empty((0, 4))}] * 2],
)
def test_no_boxes_draw_nothing(boxes):
    assert not yuvfuse.draw(black(2, 8, 8), boxes, names=["a"]).any()
    assert not yuvfuse.blur(black(2, 8, 8), boxes).any()


def test_a_frame_may_have_no_boxes():
    results = [{"boxes": BOXES[0, :n], "labels": np.arange(n)} for n in (0, 2)]
    frames = yuvfuse.draw(black(2, 12, 20), results, color=[RED, BLUE], fill=True)
    assert np.array_equal(frames, filled([[], BOXES[0]], (RED, BLUE)))


def test_colours_go_by_class_or_by_box():
    wanted = filled(BOXES, (RED, BLUE))
    for more in (
        {"color": [RED, "#0000ff"], "classes": [[0, 1], [2, 7]]},
        {"color": [RED, BLUE], "classes": np.array([[0.0, 1], [4, 3]])},
        {"color": np.array([RED, BLUE] * 2)},
    ):
        assert np.array_equal(yuvfuse.draw(black(2, 12, 20), BOXES, fill=True, **more), wanted)


def test_opacity_runs_down_to_nothing():
    for opacity, red in ((0, 0), (0.2, 51)):
        frame = yuvfuse.draw(black(2, 2), [0, 0, 2, 2], color=RED, opacity=opacity)
        assert (frame == (red, 0, 0)).all()


def test_names_and_labels_give_the_same_text():
    boxes = [[10, 30, 60, 50], [70, 40, 110, 55]]
    named = yuvfuse.draw(black(60, 120), boxes, classes=[3, 9], names={3: "cat", 5: "dog"})
    labelled = yuvfuse.draw(black(60, 120), boxes, classes=[3, 9], labels=["cat", None])
    assert np.array_equal(named, labelled)
    assert named[:30, 10:60].min(-1).max() > 200 and not named[:40, 70:].any()
    found = {"boxes": np.array(boxes[:1]), "labels": ["cat"]}
    on_yellow = yuvfuse.draw(black(60, 120) + 99, found, color="yellow", font=20)
    assert on_yellow[:30].max(-1).min() < 20


def test_a_batch_is_drawn_on_in_its_own_format(clip):
    box = [[40, 20, 80, 60]]
    batch = next(yuvfuse.read(clip, format="nv12", batch=2))
    yuvfuse.draw(batch[1], box, color=(191, 0, 191), fill=True)
    assert np.allclose(converted(batch)[1, 24:56, 44:76], (191, 0, 191), atol=1)
    assert np.array_equal(converted(batch)[0], read_all(clip)[0])

    tensor = next(yuvfuse.read(clip, mean=0.5, std=0.5, dtype="f32", layout="chw"))
    yuvfuse.draw(tensor, box, color=RED, fill=True)
    assert np.allclose(tensor.numpy()[0, :, 30, 50], (1, -1, -1))


def test_boxes_are_mapped_from_the_detectors_input(clip):
    batch = next(yuvfuse.read(clip, width=320, height=320, fit="letterbox"))
    half = yuvfuse.convert(batch.frames, width=80, height=45)
    for frames, (x0, y0, x1, y1) in ((half, (10, 5, 30, 15)), (black(90, 160), (20, 10, 60, 30))):
        wanted = np.array(frames).reshape(*frames.shape[-3:])
        wanted[y0:y1, x0:x1] = 7
        yuvfuse.draw(frames, [[40, 90, 120, 130]], color=(7, 7, 7), fill=True, seen_in=batch)
        assert np.array_equal(np.squeeze(frames), wanted)


def test_drawing_on_decoded_frames_leaves_the_later_ones_alone(clip):
    wanted = read_all(clip)
    for index, batch in enumerate(yuvfuse.read(clip)):
        assert np.array_equal(batch.numpy()[0], wanted[index])
        yuvfuse.draw(batch.frames, [0, 0, 80, 90], color=(0, 0, 0), fill=True)
        yuvfuse.draw(batch.frames, [0, 0, 8, 8], color=(255, 255, 255), fill=True)
        drawn = converted(batch.frames)[0]
        assert drawn[:6, :6].min() == 255 and not drawn[10:, :76].any()
        assert np.array_equal(drawn[:, 84:], wanted[index, :, 84:])


def test_drawing_on_pyavs_frames_leaves_the_later_ones_alone(clip):
    av = pytest.importorskip("av")
    with av.open(clip) as container:
        for frame, wanted in zip(container.decode(video=0), read_all(clip), strict=True):
            assert np.array_equal(converted(frame), wanted)
            yuvfuse.draw(frame, [0, 0, 160, 90], color=(0, 0, 0), fill=True)
            assert not converted(frame).any()


def test_hidden_regions_keep_their_means():
    frames = noise(2, 24, 24)
    means = frames.reshape(2, 2, 12, 2, 12).mean((2, 4))
    pixelated = yuvfuse.pixelate(list(frames.copy()), [[[0, 0, 24, 24]]] * 2, cells=2)
    assert np.allclose(pixelated, means.repeat(12, 1).repeat(12, 2), atol=0.5)
    surface = noise(36, 24)
    yuvfuse.blur(nv12(surface), {"boxes": np.array([[0, 0, 24, 24]])})
    assert np.abs(np.diff(surface[:24].astype(int))).max() < 20


def test_a_picture_is_laid_over_as_pillow_does():
    frames, logo = noise(2, 12, 20, 3), Image.fromarray(noise(6, 8, 4))
    wanted = [Image.fromarray(frame) for frame in frames.copy()]
    for each in wanted:
        each.paste(logo, (15, -2), logo)
    for picture in (logo, np.array(logo)):
        got = yuvfuse.overlay(frames.copy(), picture, (15, -2))
        assert np.allclose(got, np.array(wanted), atol=1)


def test_views_are_drawn_on_in_place():
    canvas = black(12, 40)
    yuvfuse.draw(canvas[::-1, 20:, ::-1], [0, 0, 99, 1], color=RED, fill=True)
    assert (canvas[-1, 20:] == BLUE).all() and canvas.sum() == 20 * 255


@pytest.mark.parametrize(
    "frames, words",
    [
        (black(8, 16)[:, ::2], "must be adjacent"),
        (nv12(noise(12, 16)[:, ::2]), "must be adjacent"),
        (np.broadcast_to(black(8, 8), (1, 8, 8, 3)), "read-only"),
        (Image.new("RGB", (8, 8)), "Pillow image"),
        (yuvfuse.convert(black(56, 56), preset="qwen2-vl"), "cut into patches"),
    ],
)
def test_what_would_need_a_copy_is_refused(frames, words):
    with pytest.raises((ValueError, TypeError), match=words):
        yuvfuse.blur(frames, [0, 0, 8, 8])


@pytest.mark.parametrize(
    "boxes, more, words",
    [
        (BOXES[0], {}, "2 frames, but boxes for 1"),
        ([BOXES[0]] * 3, {}, "2 frames, but boxes for 3"),
        (BOXES[..., :3], {}, "rows of 4"),
        (BOXES, {"classes": [1]}, "needs 4 values"),
        (BOXES, {"labels": ["a"]}, "a text for each"),
        (BOXES, {"names": ["a"]}, "needs the classes"),
        (BOXES, {"color": (1.0, 0.5, 0)}, "from 0 to 255"),
        (BOXES, {"color": [RED] * 3}, "3 colours"),
        (BOXES, {"thickness": 0}, "thickness is 0"),
        (BOXES, {"opacity": 2}, "opacity is 2"),
    ],
)
def test_mistakes_are_named_and_nothing_is_drawn(boxes, more, words):
    frames = black(2, 12, 20)
    with pytest.raises(ValueError, match=words):
        yuvfuse.draw(frames, boxes, **more)
    assert not frames.any()


STAND_IN = ROOT / "build" / "tests" / "emulator" / "cuda"
ON_STAND_IN = """
import sys, numpy as np, yuvfuse
results = []
for device in ("cpu", "cuda"):
    batch = next(yuvfuse.read(sys.argv[1], batch=2, device=device, decoder="software"))
    frames, boxes = batch.frames, [[[10, 30, 60, 70]], [[50, 40, 150, 80]]]
    yuvfuse.blur(frames, boxes)
    yuvfuse.draw(frames, boxes, classes=[0, 1], names=["cat", "dog"])
    yuvfuse.draw(frames, boxes, labels=["a", "b"])
    yuvfuse.overlay(frames, np.full((9, 9, 4), 200, np.uint8))
    results.append(yuvfuse.convert(frames, format="nv12").numpy())
assert np.allclose(*results, atol=1)
"""


@pytest.mark.skipif(not any(STAND_IN.glob("*.so")), reason="the stand-in has not been built")
def test_frames_in_device_memory(clip):
    environment = os.environ | {"LD_LIBRARY_PATH": str(STAND_IN)}
    subprocess.run([sys.executable, "-c", ON_STAND_IN, clip], env=environment, check=True)


@pytest.mark.parametrize("frames_on", ["cpu", "cuda"])
@pytest.mark.parametrize("boxes_on", ["cpu", "cuda"])
def test_a_detectors_tensors_may_be_anywhere(frames_on, boxes_on):
    torch = pytest.importorskip("torch")
    if "cuda" in (frames_on, boxes_on) and not torch.cuda.is_available():
        pytest.skip("there is no NVIDIA GPU")
    boxes = torch.tensor(BOXES * 4, device=boxes_on, requires_grad=True)
    results = [{"boxes": own, "labels": torch.tensor([1, 0], device=boxes_on)} for own in boxes]
    classes = [[1, 0]] * 2
    for given, more in (
        (results, {"names": ["cat", "dog"]}),
        (results, {"labels": [["a", "b"], ["c", "d"]]}),
        (boxes.half(), {"classes": classes, "count": [2, 1]}),
    ):
        frames = torch.zeros(2, 3, 48, 80, dtype=torch.uint8, device=frames_on)
        wanted = yuvfuse.draw(black(2, 48, 80), BOXES * 4, **more | {"classes": classes})
        yuvfuse.draw(frames, given, **more)
        assert np.allclose(frames.cpu().permute(0, 2, 3, 1), wanted, atol=1) and wanted.any()
