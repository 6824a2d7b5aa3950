"""The setting `remap`, by every way in."""

import gc
import pickle
import weakref

import numpy as np
import pytest
import yuvfuse
from yuvfuse import Remap

NOISE = np.random.default_rng(3).integers(0, 256, (36, 64, 3), np.uint8)
ROWS, COLUMNS = np.mgrid[:20, :30]
X, Y = (50 - COLUMNS).astype(np.float32), (ROWS + 7).astype(np.float32)  # a mirrored crop
LENS = "pinhole:size=64x36:camera=50,50,32,18:distortion=-0.2,0.05"


def mirrored(frames):
    return np.asarray(frames)[..., 7:27, 50:20:-1, :]


@pytest.mark.parametrize(
    "remap",
    [
        (X, Y),
        [X.astype(float), Y.astype(int)],
        (np.asfortranarray(X), Y[::-1].copy()[::-1]),
        np.dstack([X, Y]),
        (np.dstack([X, Y]), None),
        np.stack([X, Y]),
        (np.dstack([X, Y]).astype(np.int16), np.zeros(X.shape, np.uint16)),
        Remap(X.tolist(), Y.tolist()),
    ],
)
def test_maps_are_taken_in_every_form(remap):
    np.testing.assert_array_equal(yuvfuse.convert(NOISE, remap=remap), mirrored(NOISE))


def test_a_remap_keeps_its_own_copy_and_a_pair_is_read_anew():
    x = X.copy()
    remap = Remap(x, Y)
    yuvfuse.convert(NOISE, remap=(x, Y))
    x -= 1
    np.testing.assert_array_equal(yuvfuse.convert(NOISE, remap=remap), mirrored(NOISE))
    np.testing.assert_array_equal(yuvfuse.convert(NOISE, remap=(x, Y)), NOISE[7:27, 49:19:-1])
    np.testing.assert_array_equal(remap.numpy(), (X, Y))


def test_every_reader_takes_a_map(clip, tmp_path):
    video = yuvfuse.open(clip)
    wanted = mirrored(video.read([0, 1], filter="linear"))
    results = [
        video.read([0, 1], remap=(X, Y)),
        next(yuvfuse.read(clip, batch=2, remap=(X, Y))),
        yuvfuse.read_clips([(clip, [0, 1])] * 2, remap=(X, Y))[1],
    ]
    with yuvfuse.write(tmp_path / "out.npy", remap=(X, Y)) as writer:
        gc.collect()
        writer.write(video.read([0, 1], filter="linear"))
    for result in [*results, np.load(tmp_path / "out.npy")]:
        np.testing.assert_allclose(np.asarray(result), wanted, atol=1)
    gc.collect()
    for batch in results:
        np.testing.assert_array_equal(batch.points_to_source([[0.5, 2.5]]), [[50.5, 9.5]])


def test_a_lens_is_the_same_as_text_and_as_arguments():
    lens = Remap.pinhole([[50, 0, 32], [0, 50, 18], [0, 0, 1]], np.array([[-0.2, 0.05]]), (64, 36))
    batch = yuvfuse.convert(NOISE, remap=lens, preset="yolo", size="32x32")
    np.testing.assert_array_equal(
        batch, yuvfuse.convert(NOISE, remap=LENS, preset="yolo", size="32x32")
    )
    assert (np.asarray(batch)[:, :7] == np.float32(114 / 255)).all()
    assert yuvfuse.convert(NOISE, remap=lens, patch=2, layout="chw").shape == (18 * 32, 12)


def test_boxes_go_back_through_the_map():
    batch = yuvfuse.convert(NOISE, remap=(X, Y), size="60x40")
    boxes = np.array([[4.0, 8, 20, 16, 0.9]], np.float32)
    for each in (batch, pickle.loads(pickle.dumps(batch))):
        np.testing.assert_allclose(each.to_source(boxes), [[41, 11, 49, 15, 0.9]])
    crops = yuvfuse.crop(NOISE, boxes, seen_in=batch, size="8x4")
    np.testing.assert_array_equal(np.asarray(crops)[0], NOISE[11:15, 41:49])
    drawn, wanted = NOISE.copy(), NOISE.copy()
    yuvfuse.draw(drawn, boxes, seen_in=batch)
    yuvfuse.draw(wanted, [[41, 11, 49, 15]])
    np.testing.assert_array_equal(drawn, wanted)


def test_no_cache_keeps_a_map_alive():
    remap = Remap(X, Y)
    alive = weakref.ref(remap._map)
    gc.disable()
    try:
        batch = yuvfuse.convert(NOISE, remap=remap)
        del remap
        assert alive()
        del batch
        assert not alive()
    finally:
        gc.enable()


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"remap": (X, Y[1:])}, r"\(20, 30\) and \(19, 30\)"),
        ({"remap": X}, "must be x and y"),
        ({"remap": (X[:0], Y[:0])}, "must be x and y|needs rows"),
        ({"remap": "fisheye"}, "needs size=WxH"),
        ({"remap": LENS, "rotate": 90}, "for frames of 64x36, but the source is 36x64"),
        ({"remap": LENS, "warp": (1, 0, 0, 0, 1, 0)}, "cannot be used together"),
        ({"remap": LENS, "filter": "area"}, "a remap takes nearest, linear or cubic"),
    ],
)
def test_what_is_wrong_is_named(settings, words):
    with pytest.raises(ValueError, match=words):
        yuvfuse.convert(NOISE, **settings)


def test_the_way_back_is_by_the_map_as_it_was():
    y, x = np.mgrid[:20, :30].astype(np.float32)
    batch = yuvfuse.convert(np.zeros((40, 60, 3), np.uint8), remap=(x, y))
    x += 20
    assert np.allclose(batch.points_to_source([[10.0, 10.0]]), [[10, 10]])
