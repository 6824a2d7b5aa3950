"""yuvfuse.Processor against the installed transformers, and within real models' processors."""

import copy
import json
import pickle
import random
from pathlib import Path

import numpy as np
import pytest
import twins
import yuvfuse
from helpers import ffmpeg, media
from PIL import Image
from twins import frames, image_inputs, picture, worst_of
from yuvfuse._processor import files
from yuvfuse._processor.classes import IMAGES, VIDEOS
from yuvfuse._processor.sampling import VideoMetadata

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

pytestmark = pytest.mark.filterwarnings("ignore")


def inputs_for(kind, name, sizes):
    if kind == "image":
        return [(each, {}) for each in image_inputs(name, sizes)]
    first, second, *others = (
        frames(*size, count) for size, count in zip(sizes, (7, 3, 2), strict=False)
    )
    metadata = {"total_num_frames": 7, "fps": 3.0, "duration": 7 / 3, "frames_indices": [*range(7)]}
    unsampled = [[second], *([each] for each in others), [first, second], [first[:3], first[3:6]]]
    return [([first], {"video_metadata": [metadata]})] + [
        (videos, {"do_sample_frames": False}) for videos in unsampled
    ]


@pytest.mark.parametrize("kind", ["image", "video"])
def test_nine_in_ten_classes_are_covered_and_the_rest_refused(kind):
    classes, refused, worst = twins.classes(kind), [], 0
    for name, theirs in classes.items():
        inputs = inputs_for(kind, name, [(640, 360), (161, 221), (1300, 900)])
        try:
            codes = worst_of(kind, name, theirs, inputs)
        except yuvfuse.UnsupportedError as error:
            assert name in str(error)
            refused.append(name)
            continue
        assert codes <= 1, name
        worst = max(worst, codes)
    print(f"{len(classes) - len(refused)} of {len(classes)}, within {worst:.2f}; not {refused}")
    assert len(refused) <= len(classes) / 10


def variations(family):
    """Each switch the other way, each number changed, and sizes of other forms."""
    for key, default in family.keys.items():
        if isinstance(default, bool) and key not in ("do_sample_frames", "default_to_square"):
            yield {key: not default} | ({"crop_size": 100} if key == "do_center_crop" else {})
        elif isinstance(default, int | float) and key not in ("fps", "num_frames"):
            yield {key: 5 - default if "resample" in key else type(default)(default / 2) or 2}
    if isinstance(family.keys.get("size"), dict):
        yield {"size": 112}
        yield {"size": {"height": 96, "width": 128}}
        yield {"size": {"shortest_edge": 96, "longest_edge": 160}}


@pytest.mark.parametrize(
    ("kind", "stem"), [*(("image", name) for name in IMAGES), *(("video", name) for name in VIDEOS)]
)
def test_other_values_of_its_keys_give_the_same_or_are_refused(kind, stem):
    name = f"{stem}{kind.title()}Processor"
    family, inputs = (
        (IMAGES if kind == "image" else VIDEOS)[stem],
        inputs_for(kind, name, [(330, 120), (91, 131)]),
    )
    if not (theirs := twins.classes(kind).get(name)):
        pytest.skip(f"transformers has no {name} of its own")
    usual = twins.OPTIONAL.get(name, {})
    for keys in {}, *variations(family):
        try:
            assert worst_of(kind, name, theirs, inputs[:2], least=0, **usual | keys) <= 1, keys
        except yuvfuse.UnsupportedError:
            assert keys


@pytest.mark.parametrize("stem", VIDEOS)
def test_the_same_frames_are_sampled(stem):
    name, rng, compared = f"{stem}VideoProcessor", random.Random(18), 0
    keys = twins.NEEDED.get(name, {}) | twins.OPTIONAL.get(name, {})
    theirs = twins.classes("video")[name](**keys)
    config = yuvfuse.Processor.from_config(twins.saved_config(theirs))._configs["videos"]
    for _ in range(300):
        total, rate = int(2 ** rng.uniform(2, 15)), rng.choice([1, 10, 24, 25, 30000 / 1001, 60])
        asked = rng.choice(
            [{}, {"fps": rng.choice([0.5, 2, 3])}, {"num_frames": rng.randrange(2, 40)}]
        )
        if stem in ("SmolVLM", "MuseGlimmer"):
            asked = {"fps": 1, "num_frames": 64} | asked
        video = {"total_num_frames": total, "fps": rate, "duration": total / rate}
        merged = theirs._merge_and_standardize_kwargs(
            **{"fps": None, "num_frames": None} | asked if asked else {}
        )
        try:
            wanted = theirs.sample_frames(transformers.video_utils.VideoMetadata(**video), **merged)
            c = config.but(asked)
        except (ValueError, TypeError, ZeroDivisionError):
            continue
        # Its Gemma ignores a rate. With thousands of steps, PyTorch's rounding depends on the CPU.
        if (stem.startswith("Gemma4") and "fps" in asked) or len(wanted) > 2000:
            continue
        if wanted := [int(index) for index in wanted if index < total]:
            assert [*map(int, c.family.sample(c, VideoMetadata(**video)))] == wanted, (video, asked)
            compared += 1
    assert compared > 40


def test_types_of_models_have_the_classes_that_transformers_gives_them():
    names, known = transformers.models.auto.image_processing_auto.IMAGE_PROCESSOR_MAPPING_NAMES, 0
    for model_type, theirs in names.items():
        try:
            assert files.class_by_type(model_type) in {
                n.removesuffix("Pil") for n in theirs.values() if n
            }, model_type
            known += 1
        except yuvfuse.UnsupportedError:
            pass
    assert known > 100


def test_a_file_gives_what_its_decoded_frames_give_theirs():
    """swscale, which transformers' decoders use, is itself up to a code or so off in its RGB."""
    av = pytest.importorskip("av")
    path, theirs = media("h264_720p_person.mp4"), transformers.Qwen2VLVideoProcessor()
    ours = yuvfuse.Processor.from_config(theirs.to_dict())
    features = ours(videos=path, num_frames=4, return_tensors="pt")
    taken = features.video_metadata[0].frames_indices
    exact = yuvfuse.open(path).read(taken, chroma="repeat").numpy()
    with av.open(path) as container:
        decoded = (frame for i, frame in enumerate(container.decode(video=0)) if i in taken)
        usual = np.stack([f.to_ndarray(format="rgb24", src_colorspace="ITU709") for f in decoded])
    codes = [
        twins.difference(features, theirs(rgb, return_tensors="pt")) / twins.one_code(theirs)
        for rgb in (exact, usual)
    ]
    print(f"from exact RGB {codes[0]:.2f} codes, and from swscale's {codes[1]:.2f}")
    assert codes[0] <= 0.5 and codes[1] <= np.abs(usual - exact.astype(int)).mean() + 0.5


# ---- Real models ----


@pytest.fixture(scope="module")
def photos():
    names = ["h264_720p_person.mp4", "h264_432p_cars_bt601.mp4"]
    videos = [yuvfuse.open(media(name)) for name in names]
    return [Image.fromarray(video[len(video) // 2].numpy()) for video in videos]


def answers(name, kind, photos):
    """The processor that stands in, and the model's outputs: with its own processor, with ours, and
    as a yardstick with its own on floats, which it then does not round to 8 bits."""
    theirs = transformers.AutoProcessor.from_pretrained(name)
    ours = yuvfuse.Processor.stand_in(theirs)
    model = getattr(transformers, kind).from_pretrained(name).eval()
    inputs = [each(images=photos, return_tensors="pt") for each in (theirs, ours)]
    alone = yuvfuse.Processor.from_pretrained(name)(photos, return_tensors="pt")
    assert isinstance(ours, type(theirs)) and twins.difference(alone, inputs[1]) == 0
    assert twins.difference(alone, inputs[0]) <= twins.one_code(theirs)
    inputs.append(theirs([np.asarray(photo, np.float32) for photo in photos], return_tensors="pt"))
    with torch.no_grad():
        return ours, *(model(**each) for each in inputs)


@pytest.mark.parametrize("name", ["google/vit-base-patch16-224", "microsoft/resnet-50"])
def test_classifiers_give_the_same_answers(name, photos):
    _, *outputs = answers(name, "AutoModelForImageClassification", photos)
    theirs, ours, unrounded = (each.logits.softmax(-1) for each in outputs)
    distance, yardstick = ((theirs - other).abs().sum(-1).max() / 2 for other in (ours, unrounded))
    print(f"{name}: total variation {distance:.3f}, and {yardstick:.3f} without its own rounding")
    assert torch.equal(theirs.argmax(-1), ours.argmax(-1)) and distance <= 1.25 * yardstick


def test_a_timm_model_has_its_own_config(photos):
    pytest.importorskip("timm")
    theirs = transformers.AutoImageProcessor.from_pretrained("timm/resnet18.a1_in1k")
    named = yuvfuse.Processor.from_pretrained("timm/resnet18.a1_in1k")
    for ours in named, yuvfuse.Processor.stand_in(theirs):
        given = ours(photos, return_tensors="pt")
        assert twins.difference(given, theirs(photos)) <= twins.one_code(theirs)


def test_dinov2_gives_the_same_embeddings(photos):
    _, theirs, ours, _ = answers("facebook/dinov2-small", "AutoModel", photos)
    likeness = torch.cosine_similarity(theirs.pooler_output, ours.pooler_output).min()
    print(f"dinov2: cosine {likeness:.5f}")
    assert likeness > 0.999


def test_detr_finds_the_same_objects(photos):
    processor, theirs, ours, _ = answers(
        "facebook/detr-resnet-50", "AutoModelForObjectDetection", photos
    )
    sizes = [photo.size[::-1] for photo in photos]
    sure = processor.post_process_object_detection(theirs, 0.9, sizes)
    found = processor.post_process_object_detection(ours, 0.8, sizes)
    for wanted, given in zip(sure, found, strict=True):
        distances, nearest = torch.cdist(wanted["boxes"], given["boxes"], p=np.inf).min(1)
        print(f"detr: {len(nearest)} objects, within {distances.max():.2f} pixels")
        assert torch.equal(given["labels"][nearest], wanted["labels"]) and distances.max() < 2


def test_it_stands_in_within_a_vision_language_models_processor(photos):
    theirs = transformers.AutoProcessor.from_pretrained("HuggingFaceTB/SmolVLM-256M-Instruct")
    ours = pickle.loads(pickle.dumps(yuvfuse.Processor.stand_in(theirs)))
    chat = [
        {
            "role": "user",
            "content": [{"type": "image", "image": photos[0]}, {"type": "text", "text": "Who?"}],
        }
    ]
    inputs = [
        each.apply_chat_template(
            copy.deepcopy(chat), tokenize=True, return_dict=True, return_tensors="pt"
        )
        for each in (ours, theirs)
    ]
    assert 0 < twins.difference(*inputs) <= twins.one_code(theirs.image_processor)
    ours.save_pretrained("saved")
    with open("saved/processor_config.json") as file:
        assert json.load(file)["image_processor"] == twins.saved_config(theirs.image_processor)


def test_it_stands_in_for_a_video_processor():
    """Qwen3-VL's prompt has the frames' times, and so needs the metadata too."""
    tokenizer = transformers.AutoTokenizer.from_pretrained("distilbert/distilgpt2")
    marks = ["<|vision_start|>", "<|video_pad|>", "<|vision_end|>", "<|image_pad|>"]
    tokenizer.add_special_tokens({"additional_special_tokens": marks})
    theirs = transformers.Qwen3VLProcessor(
        transformers.Qwen2VLImageProcessor(), tokenizer, transformers.Qwen3VLVideoProcessor()
    )
    ours, rgb = yuvfuse.Processor.stand_in(theirs), frames(160, 90, 20)
    asked = {"text": "".join(marks[:3]), "return_tensors": "pt"}
    wanted = theirs(videos=[rgb], video_metadata=[{"total_num_frames": 20, "fps": 5}], **asked)
    rgb.tofile("a.rgb")
    path = ffmpeg("-f rawvideo -pix_fmt rgb24 -s 160x90 -r 5 -i a.rgb -c:v png", "a.mov")
    assert twins.difference(
        ours(videos=[Path(path).read_bytes()], **asked), wanted
    ) <= twins.one_code(theirs.video_processor)
    ours.image_processor.size = {"shortest_edge": 784, "longest_edge": 3136}
    assert ours.image_processor(picture(90, 90)).image_grid_thw.tolist() == [[1, 4, 4]]
