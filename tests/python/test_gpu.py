"""Arrays on an NVIDIA GPU. Where a test needs work to be late, a kernel first spins for 50 ms."""

import pickle
import subprocess
import sys

import numpy as np
import pytest
import yuvfuse
from helpers import converted, ffmpeg, media, noise, nv12, read_all

torch = pytest.importorskip("torch")
pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no NVIDIA GPU")

FRAMES = noise(2, 540, 640)
SETTINGS = {"preset": "yolo", "width": 320, "height": 320}


def spin():
    torch.cuda._sleep(100_000_000)


def assert_right(result, frames=FRAMES):
    assert np.allclose(
        torch.from_dlpack(result).cpu(), converted(nv12(frames), **SETTINGS), atol=2e-3
    )


@pytest.fixture
def frames():
    on_gpu = torch.from_numpy(FRAMES).cuda()
    assert_right(yuvfuse.convert(nv12(on_gpu), **SETTINGS))  # and so it is warm
    return on_gpu


def test_results_are_views_on_the_gpu(frames):
    batch = yuvfuse.convert(nv12(frames), **SETTINGS)
    assert batch.device == "cuda:0"
    assert torch.from_dlpack(batch).data_ptr() == torch.from_dlpack(batch[0]).data_ptr()
    assert_right(batch.numpy())
    assert_right(pickle.loads(pickle.dumps(batch)))
    assert_right(yuvfuse.convert(nv12(FRAMES), device=torch.device("cuda"), **SETTINGS))
    assert_right(yuvfuse.convert(nv12(frames.repeat_interleave(2, -1)[..., ::2]), **SETTINGS))
    wide = torch.zeros(2, 540, 1000, dtype=torch.uint8, device="cuda")
    wide[..., 3:643] = frames
    out = torch.empty(2, 3, 320, 320, device="cuda").to(memory_format=torch.channels_last)
    yuvfuse.convert(nv12(wide[..., 3:643]), out=out, preset="yolo")
    assert_right(out)


def test_torchs_side_stream_is_used_with_no_wait(frames):
    side, late = torch.cuda.Stream(), torch.zeros_like(frames)
    out = torch.zeros(2, 3, 320, 320, device="cuda")
    torch.cuda.synchronize()
    with torch.cuda.stream(side):
        spin()
        late.copy_(frames)
        yuvfuse.convert(nv12(late), out=out, **SETTINGS)
        assert not side.query()
        batch = yuvfuse.convert(nv12(late), **SETTINGS)
    assert_right(batch)  # on the default stream
    assert_right(out)


def test_a_given_stream_waits_for_the_source(frames):
    late = torch.zeros_like(frames)
    spin()
    late.copy_(frames)
    assert_right(yuvfuse.convert(nv12(late), stream=torch.cuda.Stream(), **SETTINGS))


def test_memory_that_another_stream_still_reads_is_not_reused(frames):
    other, side = torch.zeros_like(frames), torch.cuda.Stream()
    copy = torch.empty(2, 3, 320, 320, device="cuda")
    batch = yuvfuse.convert(nv12(frames), **SETTINGS)
    with torch.cuda.stream(side):
        tensor = torch.from_dlpack(batch)
        spin()
        copy.copy_(tensor)
    del batch, tensor
    for _ in range(3):
        yuvfuse.convert(nv12(other), **SETTINGS)
    torch.cuda.synchronize()
    assert_right(copy)


@pytest.mark.parametrize("kind", [torch.cuda.Stream, torch.Stream])
def test_record_stream_protects_a_result(frames, kind):
    other, side = torch.zeros_like(frames), kind(torch.device("cuda"))
    copy = torch.empty(3, 320, 320, device="cuda")
    tensor = torch.from_dlpack(yuvfuse.convert(nv12(frames), **SETTINGS)[1:])[0]
    torch.cuda.synchronize()
    with side:
        spin()
        copy.copy_(tensor)
    tensor.record_stream(side)
    del tensor
    for _ in range(3):
        yuvfuse.convert(nv12(other), **SETTINGS)
    assert kind is torch.Stream or not side.query()  # so the host has not waited
    torch.cuda.synchronize()
    assert_right(copy, FRAMES[1])
    other.record_stream(side)


@pytest.mark.parametrize("decoder", ["hardware", "software"])
def test_an_ordinary_loop_does_not_wait_for_the_gpu(clip, decoder):
    reader = yuvfuse.read(clip, batch=2, device="cuda", decoder=decoder)
    for batch in reader:
        yuvfuse.crop(batch.frames[0], [0, 0, 9, 9], width=8, height=8)
        tensor = torch.from_dlpack(batch)
        if batch.indices[0] == 10:
            torch.cuda._sleep(2_000_000_000)
        if batch.indices[0] == 12:
            break
    assert tensor.is_cuda and not torch.cuda.current_stream().query()


@pytest.mark.parametrize("decoder", ["hardware", "software"])
def test_frames_outlast_their_reader_and_late_work(clip, decoder):
    wanted, side = read_all(clip), torch.cuda.Stream()
    kept = [b.frames for b in yuvfuse.read(clip, batch=2, device="cuda", decoder=decoder)]
    assert np.allclose(np.concatenate([converted(frames) for frames in kept]), wanted, atol=1)

    out = torch.zeros(wanted[:1].shape, dtype=torch.uint8, device="cuda")
    reader = yuvfuse.read(clip, device="cuda", decoder=decoder)
    frames = next(reader).frames
    next(reader), next(reader)
    with torch.cuda.stream(side):
        torch.cuda._sleep(1_000_000_000)
        yuvfuse.convert(frames, out=out)
    del frames
    assert len(list(reader)) == 17
    assert np.allclose(out.cpu(), wanted[:1], atol=1)


def test_clips_keep_the_order_of_their_stream(clip):
    shape = {"size": "32x24", "dtype": "f32", "layout": "chw"}
    wanted = read_all(clip, device="cuda", decoder="software", **shape)
    video, clips = yuvfuse.open(clip, decoder="hardware"), [[9, 2], [19, 19]]
    out = torch.empty(3, 3, 2, 24, 32, device="cuda")
    for _ in range(2):  # cold, and then warm
        with torch.cuda.stream(torch.cuda.Stream()), pytest.warns(yuvfuse.DamageNotice):
            spin()
            out.fill_(7)
            listed = [(video, clips[0]), (clip.read_bytes(), clips[1]), ("absent.mp4", [0, 1])]
            yuvfuse.read_clips(listed, out=out.transpose(1, 2), on_error="zeros")
            assert np.array_equal(out[:2].transpose(1, 2).cpu(), wanted[clips]) and not out[2].any()
    batch = yuvfuse.read_clips([(yuvfuse.open(clip, "cuda"), clips[0])], **shape)
    assert np.array_equal(torch.from_dlpack(batch).cpu(), wanted[clips[:1]])
    assert np.array_equal(pickle.loads(pickle.dumps(batch)), wanted[clips[:1]])


def test_pinned_and_managed_memory(frames):
    assert_right(yuvfuse.convert(nv12(frames.cpu().pin_memory()), **SETTINGS))
    cupy = pytest.importorskip("cupy")
    managed = cupy.ndarray(FRAMES.shape, "uint8", cupy.cuda.malloc_managed(FRAMES.size))
    managed.set(FRAMES)
    assert_right(yuvfuse.convert(nv12(managed), **SETTINGS))


def test_a_graph_replays_conversions_and_crops(frames):
    out, crops = (
        torch.zeros(2, 3, 320, 320, device="cuda"),
        torch.zeros(2, 3, 32, 32, device="cuda"),
    )
    boxes, index = (
        torch.zeros(2, 6, device="cuda"),
        torch.tensor([1, 0], dtype=torch.int32, device="cuda"),
    )

    def work():
        yuvfuse.convert(nv12(frames), out=out, **SETTINGS)
        yuvfuse.crop(nv12(frames), boxes, frame=index, out=crops)

    work()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        work()
    other, found = noise(2, 540, 640, seed=5), [[10, 20, 74, 84, 0, 0], [300, 0, 640, 200, 0, 0]]
    frames.copy_(torch.from_numpy(other))
    boxes.copy_(torch.tensor(found))
    graph.replay()
    assert_right(out, other)
    wanted = yuvfuse.crop(
        nv12(other), found, frame=[1, 0], out=np.empty((2, 3, 32, 32), np.float32)
    )
    assert np.allclose(crops.cpu(), wanted, atol=2e-3)


def test_cupy_on_its_own_stream_and_in_a_graph(frames):
    cupy = pytest.importorskip("cupy")
    source, side = cupy.asarray(FRAMES), cupy.cuda.Stream(non_blocking=True)
    late, out = cupy.zeros_like(source), cupy.zeros((2, 3, 320, 320), "float32")
    cupy.cuda.Device().synchronize()
    with side:
        with torch.cuda.stream(torch.cuda.ExternalStream(side.ptr)):
            spin()
        late[...] = source
        batch = yuvfuse.convert(nv12(late), **SETTINGS)
    assert_right(cupy.from_dlpack(batch))
    with side:
        side.begin_capture()
        yuvfuse.convert(nv12(late), out=out, **SETTINGS)
        side.end_capture().launch(side)
    side.synchronize()
    assert_right(out)
    boxes = cupy.asarray([[0, 70, 320, 250]], "float32")
    assert np.allclose(batch.to_source(boxes).get(), [[0, 0, 640, 360]])
    crops = yuvfuse.crop(nv12(source), [boxes, boxes], seen_in=batch, **SETTINGS)
    assert_right(crops)


def test_jax(frames, monkeypatch):
    monkeypatch.setenv("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    jnp = pytest.importorskip("jax.numpy")
    batch = yuvfuse.convert(nv12(jnp.asarray(FRAMES)), device="cuda", **SETTINGS)
    assert_right(np.array(jnp.from_dlpack(batch)))


@pytest.mark.filterwarnings("ignore::yuvfuse.Notice")
def test_a_detector_and_a_classifier_stay_on_the_gpu():
    clip = media("h264_720p_person.mp4")
    found = torch.tensor([[100, 150, 300, 400, 0.9]], device="cuda").expand(4, 1, 5)
    with yuvfuse.read(clip, batch=4, preset="yolo", device="cuda", decoder="hardware") as reader:
        batch = next(reader)
        with torch.cuda.stream(torch.cuda.Stream()):
            crops = yuvfuse.crop(batch.frames, found, seen_in=batch, preset="imagenet")
        kept = [torch.from_dlpack(each) for each in (batch, next(reader), next(reader))]
    assert np.allclose(
        torch.cat(kept).cpu(), read_all(clip, frames=slice(12), preset="yolo"), atol=2e-3
    )
    assert batch.to_source(found).is_cuda
    assert np.allclose(batch.to_source(found)[0].cpu(), [[200, 20, 600, 520, 0.9]])
    wanted = read_all(clip, frames=slice(4), preset="imagenet", crop=(200, 20, 600, 520))
    assert np.allclose(crops.numpy(), wanted, atol=1e-2)


@pytest.mark.parametrize(
    "first", ["import torch; torch.zeros(1).cuda()", ""], ids=["before", "after"]
)
def test_torch_may_start_before_or_after_us(first):
    clip = str(media("h264_720p_person.mp4"))
    program = f"""{first}
import yuvfuse
batch = next(yuvfuse.read({clip!r}, preset="yolo", device="cuda", decoder="hardware"))
import torch
assert abs(torch.from_dlpack(batch).mean().item() - batch.numpy().mean()) < 1e-3
"""
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.parametrize("preset", ["yolo", "qwen3-vl"])
def test_a_batch_on_the_gpu_is_shown(clip, preset):
    on_gpu, on_host = (
        yuvfuse.open(clip, on).read(evenly=3, preset=preset) for on in ("cuda", "cpu")
    )
    assert on_gpu.torch().is_cuda and on_gpu.torch().data_ptr() == on_gpu.torch().data_ptr()
    assert np.abs(on_gpu.contact_sheet().astype(int) - on_host.contact_sheet()).max() <= 2


def test_gpu_memory_bounds_the_decoders(tmp_path):
    """Each bound has a pool of its own, which keeps what its call has made."""
    source = (
        "-f lavfi -i testsrc2=s=1280x720:d=2 -colorspace bt709 -color_range tv -pix_fmt yuv420p"
    )
    path, kept = ffmpeg(f"{source} -preset ultrafast", tmp_path / "a.mp4"), []
    yuvfuse.open(path, "cuda").read(0, size="32x32")
    for bound in 1, 1 << 32:
        before = torch.cuda.mem_get_info()[0]
        clips = [(path.read_bytes(), [0, 30]) for _ in range(8)]
        yuvfuse.read_clips(clips, size="32x32", device="cuda", gpu_memory=bound)
        kept.append(before - torch.cuda.mem_get_info()[0])
    assert kept[1] > 2 * max(kept[0], 0)


def test_a_map_may_be_on_the_host_or_on_the_gpu(frames):
    y, x = np.mgrid[:200, :300].astype(np.float32) * 1.3
    flow = torch.from_numpy(np.stack([x, y])).cuda()
    for remap in (
        (x, y),
        yuvfuse.Remap(x, y),
        (flow[0], flow[1]),
        flow.permute(1, 2, 0).contiguous(),
    ):
        batch = yuvfuse.convert(nv12(frames), remap=remap, **SETTINGS)
        assert np.allclose(
            batch.numpy(), converted(nv12(FRAMES), remap=(x, y), **SETTINGS), atol=2e-3
        )
    in_place = yuvfuse.Remap(flow[0], flow[1])
    flow += 5
    batch = yuvfuse.convert(nv12(frames), remap=in_place, **SETTINGS)
    moved = yuvfuse.convert(nv12(FRAMES), remap=(x + 5, y + 5), **SETTINGS)
    assert np.allclose(batch.numpy(), moved.numpy(), atol=2e-3)
    box = np.array([[40.0, 80, 100, 120]])
    assert np.allclose(batch[0].to_source(box), moved[0].to_source(box))
