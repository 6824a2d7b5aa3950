"""Holding yuvfuse.Processor to the classes of the installed transformers."""

import copy
import functools
import importlib
import json
from pathlib import Path

import numpy as np
import yuvfuse
from PIL import Image

# What some classes need to run at all, or without another program.
NEEDED = {
    "PeVideoVideoProcessor": {"do_resize": True, "size": {"height": 96, "width": 96}},
    "NemotronH_Omni_Reasoning_V3VideoProcessor": {"norm_mean": [0.5] * 3, "norm_std": [0.3] * 3},
    "TimmWrapperImageProcessor": {
        "pretrained_cfg": {
            "input_size": [3, 224, 224],
            "interpolation": "bicubic",
            "crop_pct": 0.95,
            "mean": [0.485, 0.456, 0.406],
            "std": [0.229, 0.224, 0.225],
        }
    },
}
# What others need for us to support them.
OPTIONAL = {
    "LayoutLMv2ImageProcessor": {"apply_ocr": False},
    "LayoutLMv3ImageProcessor": {"apply_ocr": False},
    "Ernie4_5_VLMoeVideoProcessor": {"draw_on_frames": False},
    "VideoLlama3VideoProcessor": {"use_token_compression": False},
}
PAIRS = ("EfficientLoFTR", "LightGlue", "SuperGlue")


@functools.cache
def classes(kind):
    """One for each module of that kind, "image" or "video". Those for Pillow are their twins."""
    models = Path(importlib.import_module("transformers").__file__).parent / "models"
    found = {}
    for path in sorted(models.glob(f"*/{kind}_processing_*.py")):
        if path.parent.name != "auto" and "_pil_" not in path.name:
            module = importlib.import_module(f"transformers.models.{path.parent.name}.{path.stem}")
            name = min((n for n in module.__all__ if n.endswith("Processor")), key=len)
            found[name] = getattr(module, name)
    return found


def picture(width, height, seed=0):
    """Colours that change at several scales, so that a shift of one pixel shows."""
    random = np.random.default_rng(seed)
    layers = (
        Image.fromarray(random.integers(0, 256, (height // n + 2, width // n + 2, 3), np.uint8))
        for n in (3, 9, 60)
    )
    mixed = sum(np.asarray(each.resize((width, height), Image.BICUBIC), int) for each in layers)
    return (mixed // 3).astype(np.uint8)


def frames(width, height, count):
    whole = picture(width + 5 * count, height, count)
    return np.stack([whole[:, 5 * i : 5 * i + width] for i in range(count)])


def saved_config(theirs):
    """What save_pretrained would write."""
    if hasattr(theirs, "data_config"):
        return {"image_processor_type": type(theirs).__name__} | NEEDED[type(theirs).__name__]
    return json.loads(theirs.to_json_string())


def bare_config(kind, name, keys):
    """One that leaves all else to the defaults of the class."""
    return {f"{kind}_processor_type": name, **NEEDED.get(name, {}), **keys}


def difference(ours, theirs, name=""):
    """The mean difference of the floats. All else must be equal, from the types on."""
    if hasattr(theirs, "keys") and not hasattr(theirs, "frames_indices"):
        assert set(ours) == set(theirs), f"the keys are {set(ours)}, not {set(theirs)}"
        return max(difference(ours[key], theirs[key], key) for key in theirs)
    if hasattr(theirs, "frames_indices"):
        assert list(ours.frames_indices) == [int(index) for index in theirs.frames_indices]
        return 0
    if isinstance(theirs, list | tuple):
        assert isinstance(ours, list) and len(ours) == len(theirs), f"{name}: {ours} != {theirs}"
        return max((difference(*pair, name) for pair in zip(ours, theirs, strict=True)), default=0)
    assert type(ours) is type(theirs), f"{name} is a {type(ours)}, not a {type(theirs)}"
    if not hasattr(theirs, "dtype"):
        assert ours == theirs, f"{name} is {ours}, not {theirs}"
        return 0
    assert (ours.shape, ours.dtype) == (theirs.shape, theirs.dtype), (
        f"{name} is {ours.shape} of {ours.dtype}, not {theirs.shape} of {theirs.dtype}"
    )
    if "pixel_values" not in name and name != "images":
        assert (ours == theirs).all(), f"{name} is {ours}, not {theirs}"
        return 0
    shown = (ours != 0) | (theirs != 0)  # so that padding does not thin the mean out
    return float((ours.float() - theirs.float()).abs_().sum() / shown.sum())


def one_code(theirs):
    """How much the values change with one code, in the channel where that is least."""
    scale = getattr(theirs, "rescale_factor", 1) if getattr(theirs, "do_rescale", None) else 1
    std = getattr(theirs, "image_std", 1) if getattr(theirs, "do_normalize", None) else 1
    if other := getattr(theirs, "norm_std", None) or getattr(theirs, "data_config", {}).get("std"):
        scale, std = 1 / 255, other
    return scale / np.max(std) ** (1 + getattr(theirs, "include_top", False))


def image_inputs(name, sizes):
    """Each size alone, and then two that differ together, if the class can stack them."""
    pictures = [Image.fromarray(picture(*size)) for size in sizes]
    if name.startswith(PAIRS):
        return [pictures[:2], [pictures[:2], pictures[-2:]]]
    return [*([each] for each in pictures), pictures[:2], [pictures[:1], pictures[:2]]]


def worst_of(kind, name, theirs_class, inputs, least=2, **keys):
    """The largest mean difference, in codes. What transformers itself fails on is left out, but
    `least` of the inputs must remain. Our config is in turn a bare one and a saved one."""
    keys = NEEDED.get(name, {}) | keys
    ours, codes = yuvfuse.Processor.from_config(bare_config(kind, name, keys)), []
    for each, asked in inputs:
        try:
            theirs = theirs_class(**copy.deepcopy(keys))
            wanted = theirs(each, return_tensors="pt", **copy.deepcopy(asked))
        except Exception:
            continue
        wanted = wanted if hasattr(wanted, "keys") else {"pixel_values": wanted}
        given = ours(**{f"{kind}s": each}, return_tensors="pt", **asked)
        codes.append(difference(given, wanted) / one_code(theirs))
        ours = yuvfuse.Processor.from_config(saved_config(theirs) | keys)
    assert len(codes) >= least, f"transformers' {name} took only {len(codes)} of the inputs"
    return max(codes, default=0)
