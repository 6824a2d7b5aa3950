"""yuvfuse.Processor, without transformers. test_processor_models.py holds it to that."""

import io
import json
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import yuvfuse
from helpers import converted, ffmpeg, served
from PIL import Image
from twins import frames, picture
from yuvfuse import Processor, UnsupportedError
from yuvfuse._processor.classes import IMAGES, VIDEOS

IMAGENET = {"image_mean": [0.485, 0.456, 0.406], "image_std": [0.229, 0.224, 0.225]}
RESNET = {"feature_extractor_type": "ConvNextFeatureExtractor", "size": 224, "crop_pct": 0.875}


def for_images(name, **keys):
    return Processor.from_config({"image_processor_type": f"{name}ImageProcessor", **keys})


def for_videos(name, **keys):
    return Processor.from_config({"video_processor_type": f"{name}VideoProcessor", **keys})


def folder_with(**files):
    Path("model").mkdir()
    for name, keys in files.items():
        Path("model", f"{name}.json").write_text(json.dumps(keys))
    return "model"


def test_resnets_input_is_pillows():
    processor = Processor.from_pretrained(folder_with(preprocessor_config=RESNET | IMAGENET))
    source = Image.fromarray(picture(640, 360))
    wanted = np.asarray(source.resize((455, 256), Image.BICUBIC).crop((115, 16, 339, 240)))
    ours = processor(source).pixel_values
    codes = (np.moveaxis(ours[0], 0, 2) * IMAGENET["image_std"] + IMAGENET["image_mean"]) * 255
    assert ours.shape == (1, 3, 224, 224) and ours.dtype == np.float32
    assert np.abs(codes - wanted).mean() < 0.5


def test_every_kind_of_picture_gives_the_same():
    rgb, processor = picture(70, 50), for_images("CLIP", size=32, crop_size=32)
    Image.fromarray(rgb).save("a.png")
    data, wanted = Path("a.png").read_bytes(), processor(rgb).pixel_values
    with served(data) as address:
        kinds = ["a.png", Path("a.png"), data, io.BytesIO(data), f"http://{address}/a.mp4"]
        kinds += [yuvfuse.open("a.png"), Image.open("a.png"), np.moveaxis(rgb, 2, 0).copy()]
        kinds += [yuvfuse.Frame(rgb[..., ::-1].copy(), "bgr"), rgb[None]]
        assert np.allclose(processor(kinds).pixel_values, wanted.repeat(len(kinds), 0), atol=1e-4)
    floats = processor(rgb.astype(np.float32)).pixel_values
    unit = processor(rgb.astype(np.float32) / 255, do_rescale=False).pixel_values
    assert np.allclose(unit, floats, atol=1e-4)
    # Bytes are filtered in fixed point, so they and floats agree only as the pixel rules promise.
    assert np.allclose(floats, wanted, atol=1 / 1024)
    unit = processor(rgb.astype(np.float32) / 255, do_rescale=False, do_resize=False).pixel_values
    assert np.allclose(unit, processor(rgb, do_resize=False).pixel_values, atol=1e-4)
    assert processor(rgb, dtype="f16").pixel_values.dtype == np.float16
    clear = processor(np.zeros((40, 40, 4), np.uint8), do_normalize=False).pixel_values
    assert np.allclose(clear, 1)


def test_every_kind_of_video_gives_the_same(clip):
    processor, video = for_videos("Qwen3VL"), yuvfuse.open(clip)
    wanted = processor(videos=clip)
    assert wanted.video_grid_thw.tolist() == [[2, 10, 16]]
    assert wanted.video_metadata[0].frames_indices == [0, 6, 13, 19]
    assert wanted.video_metadata[0].timestamps == [0, 0.6, 1.3, 1.9]
    assert np.array_equal(wanted.pixel_values_videos, video.read([0, 6, 13, 19], preset="qwen3-vl"))
    decoded = next(yuvfuse.read(clip, batch=20))
    metadata = {"total_num_frames": 20, "fps": 10}
    for kind in clip.read_bytes(), video, [str(clip)], decoded.frames:
        ours = processor(videos=kind, video_metadata=metadata).pixel_values_videos
        assert np.array_equal(ours, wanted.pixel_values_videos)
    rgb = decoded.numpy()
    wanted = processor(videos=rgb, video_metadata=metadata).pixel_values_videos
    for kind in rgb[None], [rgb], list(rgb), [[Image.fromarray(each) for each in rgb]], decoded:
        ours = processor(videos=kind, video_metadata=metadata).pixel_values_videos
        assert np.array_equal(ours, wanted)


@pytest.mark.parametrize("rate", [10, 12.5, 25, 30])
def test_a_files_rate_and_duration_are_exact(rate):
    path = ffmpeg(
        f"-f lavfi -i testsrc2=s=32x32:r={rate}:d=6 -colorspace bt709 -color_range tv",
        "a.mkv",
    )
    [video] = for_videos("Qwen3VL", size={"shortest_edge": 1, "longest_edge": 99999})(
        videos=path
    ).video_metadata
    assert (video.fps, video.duration, len(video.frames_indices)) == (rate, 6, 12)


def test_a_turned_video_is_upright(clip):
    processor = for_videos("VideoMAE", do_resize=False, do_center_crop=False, do_normalize=False)
    video = yuvfuse.open(clip, rotate=90, flip="horizontal")
    wanted = video.read([0, 10], dtype="f32", layout="chw", chroma="repeat").numpy()
    assert np.allclose(processor(videos=video, num_frames=2).pixel_values, wanted[None], atol=1e-6)


@pytest.mark.parametrize(
    ("name", "total", "keys", "wanted"),
    [
        ("Qwen2VL", 100, {"fps": 2}, [0, 16, 33, 50, 66, 83]),
        ("Qwen2VL", 230, {"num_frames": 14}, [i * 230 // 14 for i in range(14)]),
        ("Qwen3VL", 100, {}, [0, 20, 40, 59, 79, 99]),
        ("Qwen3VL", 100, {"num_frames": 2}, [0, 99]),
        ("InternVL", 100, {"num_frames": 4, "size": 8}, [12, 37, 62, 87]),
    ],
)
def test_frames_are_sampled_by_the_models_rule(name, total, keys, wanted):
    video, metadata = np.zeros((total, 32, 32, 3), np.uint8), {"total_num_frames": total, "fps": 30}
    features = for_videos(name)(
        videos=video, video_metadata=metadata, do_sample_frames=True, **keys
    )
    assert features.video_metadata[0].frames_indices == wanted


def test_a_batch_is_padded_and_its_boxes_map_back():
    processor = for_images("Detr", size=80, max_size=133)
    features = processor([picture(768, 432), picture(50, 100)])
    assert features.pixel_values.shape == (2, 3, 133, 133)
    assert features.pixel_mask.sum((1, 2)).tolist() == [133 * 75, 66 * 133]
    assert not features.pixel_values[0, :, 75:].any()
    boxes = features.to_source([[[0, 0, 133, 75]], [[33, 0, 133, 66.5]]])
    assert np.allclose(boxes, [[[0, 0, 768, 432]], [[25, 0, 50, 50]]])
    cropped = for_images("CLIP")(picture(448, 224))
    assert np.allclose(cropped.points_to_source([[0, 0]]), [[112, 0]])
    twice = for_images("Idefics3", size={"longest_edge": 60}, max_image_size={"longest_edge": 32})
    assert np.allclose(twice(picture(200, 50)).to_source([[32, 16, 64, 32]]), [[100, 25, 200, 50]])


def test_presets_are_what_the_classes_give():
    rgb = picture(500, 300)
    internvl = for_images("GotOcr2", size=448, crop_to_patches=True, **IMAGENET)
    for preset, ours in (
        ("detr", for_images("Detr")(rgb).pixel_values[0]),
        ("qwen2-vl-image", for_images("Qwen2VL")(rgb).pixel_values),
        ("qwen2-vl", for_videos("Qwen2VL")(videos=[rgb]).pixel_values_videos),
        ("siglip2-naflex", for_images("Siglip2")(rgb).pixel_values[0]),
        ("internvl", internvl(rgb).pixel_values),
    ):
        assert np.allclose(converted(rgb, preset=preset), ours, atol=1e-5), preset


@pytest.mark.parametrize(
    ("config", "named"),
    [
        ({"image_processor_type": "Owlv2ImageProcessor"}, "Owlv2ImageProcessor is not supported"),
        ({"image_processor_type": "ViTImageProcessor", "do_blur": True}, "the key 'do_blur'"),
        ({"image_processor_type": "Qwen2VLImageProcessor", "do_pad": True}, "the key 'do_pad'"),
        ({"image_processor_type": "LayoutLMv3ImageProcessor"}, "only with apply_ocr=False"),
        ({"image_processor_type": "ViTImageProcessor", "size": {"width": 3}}, "size is"),
        ({"image_processor_type": "ViTImageProcessor", "do_resize": "no"}, "do_resize is 'no'"),
        (RESNET | {"auto_map": {"AutoImageProcessor": "own.Class"}}, "the model's own code"),
        ({"video_processor_type": "NewVideoProcessor"}, "NewVideoProcessor is not supported"),
        ({"size": 224}, "no image_processor_type"),
    ],
)
def test_what_is_not_understood_is_refused_by_name(config, named):
    with pytest.raises(UnsupportedError, match=named):
        Processor.from_config(config)


def test_bad_calls_are_named():
    processor, rgb = for_images("ViT"), picture(20, 20)
    for error, named, arguments in (
        (UnsupportedError, "'annotations'", {"images": rgb, "annotations": [{}]}),
        (UnsupportedError, "resample=4", {"images": rgb, "resample": 4}),
        (UnsupportedError, "has no video processor", {"videos": rgb[None]}),
        (FileNotFoundError, r"missing\.jpg", {"images": "missing.jpg"}),
        (OSError, "<bytes>", {"images": b"no picture"}),
        (ValueError, "must be f16, bf16 or f32", {"images": rgb, "dtype": "u8"}),
        (ValueError, "is empty", {"images": []}),
        (TypeError, "needs images or videos", {}),
    ):
        with pytest.raises(error, match=named):
            processor(**arguments)


def test_configs_are_found_where_transformers_finds_them():
    older = {"image_processor_type": "Qwen2VLImageProcessor", "min_pixels": 784, "max_pixels": 3136}
    processor = Processor.from_pretrained(folder_with(preprocessor_config=older))
    both = pickle.loads(pickle.dumps(processor))(picture(90, 90), frames(90, 90, 4))
    assert (both.image_grid_thw.tolist(), both.video_grid_thw.tolist()) == (
        [[1, 4, 4]],
        [[2, 4, 4]],
    )
    larger = Processor.from_pretrained("model", max_pixels=7056, max_frames=8)
    assert larger(picture(90, 90)).image_grid_thw.tolist() == [[1, 6, 6]]
    Path("model/preprocessor_config.json").write_text('{"size": 16}')
    Path("model/config.json").write_text('{"model_type": "swin"}')
    assert repr(Processor.from_pretrained("model")) == "<yuvfuse.Processor for ViTImageProcessor>"
    Path("model/processor_config.json").write_text(json.dumps({"image_processor": older}))
    assert "Qwen2VLVideoProcessor" in repr(Processor.from_pretrained(Path("model")))
    with pytest.raises(FileNotFoundError, match=r"has no preprocessor_config\.json"):
        Processor.from_pretrained(".")


@pytest.mark.parametrize(
    "name",
    ["Detr", "Qwen2VL", "Siglip2", "Idefics3", "MiniCPMV4_6", "Llama4", "SuperPoint", "Inkling"],
)
def test_a_gpu_gives_what_the_cpu_gives(name, clip):
    gpu = yuvfuse.devices()[0]
    if not gpu.usable or not gpu.name.startswith(("cuda", "hip")):
        pytest.skip("there is no GPU")
    processor, inputs = for_images(name), {"images": [picture(333, 200), clip]}
    if name in ("Qwen2VL", "MiniCPMV4_6"):
        inputs["videos"] = clip
    wanted, ours = (processor(**inputs, device=each, dtype="f32") for each in ("cpu", gpu.name))
    for key, value in ours.items():
        on_host = value.numpy() if isinstance(value, yuvfuse.Batch) else value
        differences = np.abs(np.subtract(on_host, wanted[key], dtype=np.float32))
        # Idefics3 keeps 8 bits between two resizes, and a rare tie there falls the other way.
        assert differences.max() <= (2 / 127.5 if name == "Idefics3" else 2e-3), key
        assert differences.mean() <= 1e-4, key


def test_results_share_nothing():
    processor = for_images("Siglip2")
    first = processor(picture(40, 30))
    kept = {name: value.copy() for name, value in first.items()}
    for value in processor(picture(40, 30, seed=1)).values():
        value[...] = 7
    for features in first, processor(picture(40, 30)):
        assert all(np.array_equal(features[name], kept[name]) for name in kept)


def test_the_manual_names_every_class_that_is_refused_by_default():
    manual = (Path(__file__).parents[2] / "docs" / "processor.md").read_text()
    for kind, table in (("image", IMAGES), ("video", VIDEOS)):
        for name in table:
            try:
                (for_images if kind == "image" else for_videos)(name)
            except UnsupportedError:
                assert name in manual


def test_it_needs_neither_transformers_nor_torch():
    program = f"""import sys, numpy, yuvfuse
yuvfuse.Processor.from_config({RESNET})(numpy.zeros((8, 8, 3), "u1"))
assert not {{"torch", "transformers", "huggingface_hub", "PIL"}} & set(sys.modules)"""
    subprocess.run([sys.executable, "-c", program], check=True)
