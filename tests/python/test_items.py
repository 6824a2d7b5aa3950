"""Crops, warps, and positions in the source."""

import numpy as np
import pytest
import yuvfuse
from helpers import converted, noise, nv12

FRAMES = noise(2, 135, 160)
SIZE = {"width": 24, "height": 16}
BOXES = np.array([[10, 20, 58, 52, 0.9, 1], [100, 0, 160, 90, 0.8, 2]], np.float32)


def cropped(frame, box, **settings):
    return converted(
        nv12(FRAMES[frame]), crop=tuple(round(float(edge)) for edge in box[:4]), **settings
    )


@pytest.mark.parametrize("settings", [SIZE, {"preset": "imagenet"}, {"preset": "yolox"}])
def test_a_crop_for_each_box(settings):
    wanted = [cropped(1, BOXES[0], **settings), cropped(1, BOXES[1], **settings)]
    for batch in [
        yuvfuse.crop(nv12(FRAMES[1]), BOXES, **settings),
        yuvfuse.crop(nv12(FRAMES[1]), BOXES.tolist(), **settings),
        yuvfuse.crop(nv12(FRAMES[1]), np.asfortranarray(BOXES), **settings),
        yuvfuse.crop(nv12(FRAMES), BOXES.astype(int), frame=[1, 1], **settings),
        yuvfuse.crop(nv12(FRAMES), [BOXES[:0], BOXES], **settings),
        yuvfuse.crop(nv12(FRAMES), [[], BOXES.tolist()], **settings),
    ]:
        assert np.array_equal(batch, wanted)
    assert np.array_equal(
        yuvfuse.crop(nv12(FRAMES), np.stack([BOXES, BOXES]), **settings).numpy()[2:], wanted
    )


def test_bad_and_absent_boxes_are_padding():
    boxes = [[np.nan, 0, 5, 5], BOXES[0, :4], BOXES[0, :4]]
    batch = yuvfuse.crop(nv12(FRAMES[0]), boxes, count=2, pad=7, **SIZE)
    assert [bool((crop == 7).all()) for crop in batch.numpy()] == [True, False, True]
    assert np.isnan(batch[0].points_to_source([1, 1])).all()
    assert yuvfuse.crop(nv12(FRAMES[0]), [], **SIZE).shape == (0, 16, 24, 3)


def test_boxes_go_back_to_their_own_frames():
    batch = yuvfuse.convert([noise(90, 160, 3), noise(100, 50, 3)], preset="yolo")
    found = np.array([[[40, 140, 640, 640, 0.5]], [[160, 64, 480, 128, 0.25]]], np.float32)
    wanted = [[[10, 0, 160, 90, 0.5]], [[0, 10, 50, 20, 0.25]]]
    assert np.allclose(batch.to_source(found), wanted)
    assert np.allclose(batch.to_source(list(found)), wanted)
    assert np.allclose(batch[1].to_source([160, 64, 480, 128]), [0, 10, 50, 20])
    assert np.allclose(batch[0].points_to_source([[0, 0]]), [[0, -35]])
    with pytest.raises(ValueError, match="2 frames"):
        batch.to_source(found[0])


def test_boxes_of_a_detector_crop_the_frames():
    seen = yuvfuse.convert(nv12(FRAMES), preset="yolo")
    found = np.array([[40, 220, 232, 348]], np.float32)
    crops = yuvfuse.crop(nv12(FRAMES), [found, found], seen_in=seen, **SIZE)
    assert np.array_equal(crops, [cropped(0, BOXES[0], **SIZE), cropped(1, BOXES[0], **SIZE)])
    assert np.allclose(crops.to_source([[0, 0, 24, 16]]), BOXES[:1, :4])


def test_warps_are_opencvs():
    cv2 = pytest.importorskip("cv2")
    picture = cv2.GaussianBlur(noise(90, 160, 3), (0, 0), 3)
    affine = cv2.getRotationMatrix2D((30, 20), 20, 0.8)
    perspective = np.vstack([affine, [1e-3, 0, 1]])
    size = {"width": 60, "height": 40, "border": "replicate"}
    for matrix, theirs in [(affine, cv2.warpAffine), (perspective, cv2.warpPerspective)]:
        wanted = theirs(picture, matrix, (60, 40), borderMode=cv2.BORDER_REPLICATE)
        assert (
            np.abs(yuvfuse.warp(picture, matrix, **size).numpy()[0] - wanted.astype(int)).max() <= 1
        )
    batch = yuvfuse.warp(picture, [np.linalg.inv(perspective)], inverse=True, **size)
    assert np.abs(batch.numpy()[0] - wanted.astype(int)).max() <= 1
    there = cv2.perspectiveTransform(np.array([[[30.0, 20.0]]]), perspective)[0]
    assert np.allclose(batch.points_to_source(there + 0.5), [30.5, 20.5], atol=1e-3)


def test_corners_and_landmarks():
    picture = noise(90, 160, 3)
    corners = np.array([[10, 20], [34, 20], [34, 36], [10, 36]])
    for batch in [
        yuvfuse.align(picture, corners, **SIZE),
        yuvfuse.align(picture, [corners], to=corners - (10, 20), **SIZE),
    ]:
        assert np.array_equal(batch, [picture[20:36, 10:34]])
    assert yuvfuse.align(picture, np.empty((0, 5, 2)), preset="arcface").shape == (0, 3, 112, 112)


def test_mistakes_are_named():
    for call, words in [
        (lambda: yuvfuse.crop(nv12(FRAMES), BOXES, **SIZE), "the frame of each"),
        (lambda: yuvfuse.crop(nv12(FRAMES), BOXES, frame=[0], **SIZE), "2 rows"),
        (lambda: yuvfuse.crop(nv12(FRAMES[0]), BOXES), "needs width and height"),
        (lambda: yuvfuse.crop(nv12(FRAMES[0]), BOXES, preset=None), "needs width and height"),
        (lambda: yuvfuse.align(nv12(FRAMES[0]), np.eye(4, 2), width=8), "needs width and height"),
        (lambda: yuvfuse.crop(nv12(FRAMES[0]), BOXES[:, :3], **SIZE), "4 values"),
        (lambda: yuvfuse.warp(nv12(FRAMES[0]), np.eye(4), **SIZE), "2x3 or 3x3"),
        (lambda: yuvfuse.align(nv12(FRAMES[0]), np.eye(2), preset="arcface"), "5 points"),
    ]:
        with pytest.raises(ValueError, match=words):
            call()


@pytest.mark.parametrize("library", ["torch", "jax.numpy"])
def test_other_libraries_get_their_own_kind_back(library):
    xp = pytest.importorskip(library)
    host = "cpu" if library == "torch" else pytest.importorskip("jax").devices("cpu")[0]
    seen = yuvfuse.convert(nv12(xp.asarray(FRAMES, device=host)), preset="yolo")
    found = xp.asarray([[[40, 220, 232, 348, 1]]] * 2, dtype=xp.float16, device=host)
    mapped = seen.to_source(found)
    assert type(mapped) is type(found) and np.allclose(mapped, [*BOXES[0, :4], 1])
    assert np.array_equal(
        yuvfuse.crop(nv12(FRAMES), found, seen_in=seen, **SIZE)[1], cropped(1, BOXES[0], **SIZE)
    )
