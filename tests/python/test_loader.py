"""The loader for training."""

import collections
import dataclasses
import errno
import random
import shutil
import threading
from pathlib import Path

import numpy as np
import pytest
import yuvfuse
from helpers import converted, ffmpeg, noise
from PIL import Image
from yuvfuse import Augment, Loader

SIZE = {"width": 24, "height": 16}
JITTER = Augment(brightness=0.4, contrast=0.4, saturation=0.4, hue=0.1, grayscale=0.2)


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """Seven videos that differ in pixels, size and container, of 20 frames at 10 a second."""
    folder, names = tmp_path_factory.mktemp("loader"), [f"{i}.mp4" for i in range(6)] + ["6.mkv"]
    outputs = [
        f"-vf hue=h={50 * i},scale={64 + 16 * i}:48 -g 8 -preset ultrafast -colorspace bt709 "
        f"-color_range tv {folder / name}"
        for i, name in enumerate(names)
    ]
    ffmpeg(f"-f lavfi -i testsrc2=s=64x48:r=10:d=2 {' '.join(outputs)} -f null", "-")
    return [str(folder / name) for name in names]


def epoch_of(loader):
    return [(clips.numpy().copy(), labels.tolist()) for clips, labels in loader]


def labels_of(loader):
    return [label for _, labels in loader for label in labels.tolist()]


def assert_same(some, others):
    assert [labels for _, labels in some] == [labels for _, labels in others]
    assert all(np.array_equal(a, b) for (a, _), (b, _) in zip(some, others, strict=True))


def test_a_clip_is_what_its_draw_makes_of_its_frames(files):
    loader = Loader(files, list("abcdefg"), batch=3, frames=4, stride=3, augment=JITTER, **SIZE)
    seen, flips = [], set()
    for clips, labels in loader:
        for i, draw in enumerate(loader.draws):
            assert labels[i] == "abcdefg"[clips.inputs[i]]
            assert np.diff(clips.indices[i]).tolist() == [3, 3, 3]
            video = yuvfuse.open(files[clips.inputs[i]])
            alone = video.read(clips.indices[i], crop=draw.crop, color=draw.color, **SIZE).numpy()
            alone = alone[:, :, :: -1 if draw.flip else 1].astype(int)
            assert abs(clips[i].numpy() - alone).max() <= draw.flip  # which sums the other way
            flips.add(draw.flip)
        seen += labels.tolist()
    assert sorted(seen) == list("abcdefg") != seen
    assert flips == {False, True}


@pytest.mark.parametrize("area", [None, (0.1, 1)])
def test_a_layout_only_moves_the_values(files, area):
    augment = dataclasses.replace(JITTER, area=area)
    options = {"batch": 7, "frames": 4, "augment": augment, **SIZE}
    [(plain, labels)] = epoch_of(Loader(files, layout="chw", **options))
    [(moved, same)] = epoch_of(Loader(files, layout="cthw", **options))
    assert (moved.shape, same) == ((7, 3, 4, 16, 24), labels)
    assert abs(moved.swapaxes(1, 2).astype(int) - plain).max() <= 1
    [(patches, _)] = Loader(files, augment=augment, patch=8, **SIZE)
    assert patches.shape == (7, 6, 192)


@pytest.mark.parametrize("labels", [[[1, 2], [3]], [(1, "a"), (2, "b")], [7, "none"]])
def test_labels_come_back_as_they_were_given(files, labels):
    assert labels_of(Loader(files[:2], labels, shuffle=False, **SIZE)) == labels


def test_a_lack_of_descriptors_is_not_blamed_on_a_file(files):
    resource = pytest.importorskip("resource")
    loader, limits = Loader(files, **SIZE), resource.getrlimit(resource.RLIMIT_NOFILE)
    epoch_of(loader)
    resource.setrlimit(resource.RLIMIT_NOFILE, (0, limits[1]))
    try:
        with pytest.raises(OSError, match="Too many open files") as caught:
            epoch_of(loader)
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)
    assert caught.value.errno == errno.EMFILE


def test_the_seed_and_the_epoch_fix_the_result(files):
    def make(**options):
        return Loader(files, batch=3, frames=2, augment=JITTER, **SIZE, **options)

    loader = make(threads=1, prefetch=1)
    first, second = epoch_of(loader), epoch_of(loader)
    assert not np.array_equal(first[0][0], second[0][0])
    assert not np.array_equal(first[0][0], epoch_of(make(seed=1))[0][0])
    other = make(threads=5, prefetch=3)
    other.set_epoch(1)
    assert_same(epoch_of(other), second)
    other.set_epoch(0)
    assert_same(epoch_of(other), first)


@pytest.mark.parametrize(("drop_last", "each"), [(False, 3), (True, 2)])
def test_ranks_share_an_epoch_in_equal_lengths(files, drop_last, each):
    options = {"batch": 2, "frames": 2, "augment": Augment(), "drop_last": drop_last, **SIZE}
    ranks = [Loader(files, rank=rank, world_size=3, **options) for rank in range(3)]
    epochs = [epoch_of(rank) for rank in ranks]
    assert {len(rank) for rank in ranks} == {len(epoch) for epoch in epochs} == {each - 1}
    shares = [np.concatenate([clips for clips, _ in epoch]) for epoch in epochs]
    assert {len(share) for share in shares} == {each}
    whole = np.concatenate([clips for clips, _ in epoch_of(Loader(files, **options))])
    in_turns = np.stack(shares, 1).reshape(-1, *whole.shape[1:])
    assert np.array_equal(in_turns[: len(whole)], whole)


def test_it_resumes_in_mid_epoch(files):
    def make(batch=2, seed=0):
        return Loader(files, batch=batch, frames=2, augment=Augment(), seed=seed, **SIZE)

    loader, stopped, resumed = make(), make(), make()
    epochs = [epoch_of(loader) for _ in range(3)]
    assert loader.epoch == 3
    stopped.set_epoch(1)
    next(iter(stopped))
    resumed.load_state_dict(state := stopped.state_dict())
    resumed.set_epoch(resumed.epoch)
    assert_same(epoch_of(resumed), epochs[1][1:])
    assert_same(epoch_of(resumed), epochs[2])
    (wider := make(5)).load_state_dict(state)
    assert labels_of(wider) == [label for _, labels in epochs[1][1:] for label in labels]
    with pytest.raises(ValueError, match="the state has seed=0, but this loader has 1"):
        make(seed=1).load_state_dict(state)


def test_without_shuffling_clips_are_the_middle_ones_and_short_videos_repeat(files):
    def indices(**options):
        clips, labels = next(iter(Loader(files, batch=2, shuffle=False, **SIZE, **options)))
        assert labels.tolist() == [0, 1]
        return clips.indices[0].tolist()

    assert indices(frames=3, stride=2) == [8, 10, 12]
    assert indices(frames=3, fps=2.5) == [6, 10, 14]
    assert indices(frames=4, stride=8) == indices(frames=4, fps=1.25) == [0, 8, 16, 19]


def test_every_start_is_drawn(files):
    loader = Loader([yuvfuse.open(files[0])] * 60, batch=60, frames=2, stride=16, **SIZE)
    assert set(next(iter(loader))[0].indices[:, 0]) == {0, 1, 2, 3}


def test_a_bad_file_is_reported_and_replaced(files):
    Path("junk.mp4").write_bytes(b"\0\0\0\x20ftypisom" + bytes(99))
    data = bytearray(Path(files[0]).read_bytes())
    start, end = data.index(b"mdat") + 1200, data.index(b"moov") - 4
    data[start:end:5] = bytes(len(data[start:end:5]))
    Path("garbled.mp4").write_bytes(data)
    listed = [*files[:4], "missing.mp4", "junk.mp4", "garbled.mp4"]
    loader = Loader(listed, batch=7, frames=20, **SIZE)
    with pytest.warns(yuvfuse.DamageNotice, match="another file takes its place") as heard:
        [(clips, labels)] = loader
    assert len(heard) == 3
    assert set(labels) == {0, 1, 2, 3}
    assert all(listed[i] in loader.failures[i] for i in (4, 5, 6))
    for clip, label in zip(clips.numpy(), labels, strict=True):
        assert np.array_equal(clip, yuvfuse.open(listed[label]).read(**SIZE).numpy())

    errors = {}
    again = Loader(listed, batch=2, frames=20, threads=1, on_error=errors.__setitem__, **SIZE)
    assert labels_of(again) == labels.tolist()
    assert isinstance(errors["missing.mp4"], FileNotFoundError)
    with pytest.raises(OSError, match="50 files in a row failed"):
        epoch_of(Loader(["missing.mp4"], **SIZE))


def test_a_folder_for_each_class(files):
    for name, red in (
        ("cat/a.PNG", 10),
        ("cat/more/b.png", 20),
        ("ant/c.png", 30),
        ("cat/.d.png", 0),
    ):
        Path("set", name).parent.mkdir(parents=True, exist_ok=True)
        Image.new("RGB", (30 + red, 40), (red, 0, 0)).save(Path("set", name), "PNG")
    Path("set/cat/notes.txt").write_text("none")
    loader = Loader("set", shuffle=False, augment=Augment(), preset="imagenet", dtype="u8")
    [(pictures, labels)] = loader
    assert (loader.classes, labels.tolist()) == (["ant", "cat"], [0, 1, 1])
    assert pictures.shape == (3, 3, 224, 224)
    assert pictures.numpy()[:, 0, 0, 0].tolist() == [30, 10, 20]
    assert pictures[1].paths == [str(Path("set/cat/a.PNG").absolute())]


def test_a_folder_of_frames_is_a_clip(files):
    Path("set/run/100%").mkdir(parents=True)
    for i in range(12):
        Image.new("RGB", (8, 8), (i, 0, 0)).save(f"set/run/100%/frame{i}.png")
    Path("set/run/more").mkdir()
    shutil.copy(files[0], "set/run/more/video.mp4")
    [(clips, labels)] = Loader("set", frames=3, stride=4, shuffle=False, **SIZE)
    assert labels.tolist() == [0, 0]
    assert clips.numpy()[0, :, 0, 0, 0].tolist() == [2, 6, 10]


def test_crops_have_the_areas_and_shapes_that_were_asked_for():
    chance, augment = random.Random(1), Augment(area=(0.2, 0.5), ratio=(0.5, 2), flip=0.25)
    draws = [augment.draw(400, 400, chance) for _ in range(2000)]
    x0, y0, x1, y1 = np.array([draw.crop for draw in draws]).T
    areas, turns = (x1 - x0) * (y1 - y0) / 160000, np.log2((x1 - x0) / (y1 - y0))
    assert (min(x0), min(y0), max(x1), max(y1)) == (0, 0, 400, 400)
    assert np.allclose(np.quantile(areas, [0, 0.5, 1]), [0.2, 0.35, 0.5], atol=0.01)
    assert np.allclose(np.quantile(turns, [0, 0.5, 1]), [-1, 0, 1], atol=0.05)
    assert 450 < collections.Counter(draw.flip for draw in draws)[True] < 550
    assert Augment(area=(0.9, 1)).draw(1000, 30, chance).crop == (480, 0, 520, 30)


@pytest.mark.parametrize(
    ("steps", "theirs", "amount"),
    [
        ({"brightness": 1.3}, "adjust_brightness", 1.3),
        ({"saturation": 1.5}, "adjust_saturation", 1.5),
        ({"grayscale": True}, "rgb_to_grayscale", 3),
    ],
)
def test_colour_steps_are_those_of_torchvision(steps, theirs, amount):
    functional = pytest.importorskip("torchvision.transforms.v2.functional")
    picture = noise(9, 11, 3)
    ours = converted(picture, color=yuvfuse.color_matrix(**steps), dtype="f32", layout="chw")
    tensor = functional.to_image(picture) / 255
    assert abs(getattr(functional, theirs)(tensor, amount).numpy() - ours).max() < 5e-4


def test_contrast_is_about_mid_gray_and_a_third_of_a_turn_brings_red_near_green():
    picture = np.array([[[64, 128, 192], [200, 40, 40]]] * 2, np.uint8)
    flat = converted(picture, color=yuvfuse.color_matrix(contrast=0.5))
    assert flat[0, 0].tolist() == [96, 128, 160]
    assert converted(picture, color=yuvfuse.color_matrix(hue=1 / 3))[0, 1].argmax() == 1


def test_a_batch_is_not_overwritten_while_the_gpu_has_yet_to_read_it(files):
    torch = pytest.importorskip("torch")
    if not torch.cuda.is_available():
        pytest.skip("there is no NVIDIA GPU")
    options = {"batch": 2, "frames": 3, "augment": JITTER, **SIZE}
    copies = []
    for clips, _ in Loader(files * 2, device="cuda", **options):
        torch.cuda._sleep(50_000_000)
        copies.append(torch.from_dlpack(clips).int())
    for copy, (clips, _) in zip(copies, Loader(files * 2, **options), strict=True):
        assert abs(copy.cpu().numpy() - clips.numpy()).max() <= 1


def test_a_loop_that_is_left_leaves_no_thread(files):
    before = threading.active_count()
    for _ in Loader(files, batch=1, frames=2, **SIZE):
        break
    assert threading.active_count() == before


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"labels": [1]}, "7 files and 1 labels"),
        ({"width": None}, "give a width and a height"),
        ({"evenly": 3}, "the loader chooses the frames"),
        ({"augment": Augment(), "crop": (0, 0, 5, 5)}, "augment draws it"),
        ({"augment": Augment(), "flip": "vertical"}, "augment draws it"),
        ({"drop_last": True}, "drop_last leaves nothing of 7 files"),
        ({"rank": 2, "world_size": 2}, "rank is 2"),
        ({"fps": 2, "stride": 2}, "cannot be used together"),
        ({"widht": 3}, "did you mean 'width'"),
    ],
)
def test_mistakes_are_refused_at_once(files, options, words):
    with pytest.raises((TypeError, ValueError), match=words):
        Loader(files, **SIZE | options)
