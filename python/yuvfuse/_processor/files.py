"""Finding a model's configs, and the classes that they are for."""

import json
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from .._quoting import brief
from .classes import IMAGES, VIDEOS
from .config import Config, UnsupportedError

Keys = Mapping[str, Any]
Reader = Callable[[str], Keys | None]  # of a file, by its name

# The oldest configs name no class, and then the model's type does. Most types are their class's
# name. These have another's.
_BORROWERS = {
    "ViT": "dinat nat swin swinv2 vit_mae vit_msn",
    "ConvNext": "convnextv2 cvt regnet resnet van",
    "Bit": "dinov2",
    "Detr": "table-transformer",
    "CLIP": "git groupvit",
    "Beit": "data2vec-vision",
    "Segformer": "upernet",
}


_LONGEST_NAME = 2 * 96 + 1  # the Hub's limit for an owner, and for a model


def from_hub(model: str, name: str, hub: dict[str, Any]) -> Path | None:
    """None for a file that the model lacks. One that just cannot be reached is an error, since
    without it another config would silently apply."""
    try:
        import huggingface_hub
    except ImportError:
        raise ImportError(
            f"{model} is no folder, and a model's name needs huggingface_hub: "
            "pip install 'yuvfuse[hub]'"
        ) from None
    try:
        return Path(huggingface_hub.hf_hub_download(model, name, **hub))
    except huggingface_hub.errors.LocalEntryNotFoundError as error:
        answer = getattr(error.__cause__, "response", None)  # a mirror's is a plain 404
        is_offline = hub.get("local_files_only") or huggingface_hub.constants.HF_HUB_OFFLINE
        if not is_offline and getattr(answer, "status_code", None) != 404:
            raise
    except huggingface_hub.errors.EntryNotFoundError:
        pass
    return None


def reader_of(model: str | os.PathLike[str], hub: dict[str, Any]) -> Reader:
    def find(name: str) -> Path | None:
        if not os.path.isdir(model):
            return from_hub(os.fspath(model), name, hub)
        path = Path(model, hub.get("subfolder") or "", name)
        return path if path.exists() else None

    def read(name: str) -> Keys | None:
        path = find(name)
        try:
            keys = json.loads(path.read_bytes()) if path else None
        except ValueError as error:
            raise ValueError(f"{path} is not JSON: {error}") from None
        if path and not isinstance(keys, dict):
            raise ValueError(f"{path} does not hold a config")
        return keys

    is_name = isinstance(model, str) and not os.path.isabs(model) and len(model) <= _LONGEST_NAME
    if not is_name and not os.path.isdir(model):
        raise NotADirectoryError(f"{brief(os.fspath(model))} is no folder")
    return read


def class_by_type(model_type: str) -> str:
    names = {name.lower().replace("_", ""): name for name in reversed(IMAGES)}
    names |= {each: name for name, types in _BORROWERS.items() for each in types.split()}
    name = names.get(model_type) or names.get(model_type.replace("_", ""))
    if not name:
        raise UnsupportedError(
            f"the config names no class, and the model's type is {brief(model_type)}"
        )
    return f"{name}ImageProcessor"


def configs_of(read: Reader) -> tuple[Keys | None, Keys | None]:
    """Of the image processor and the video processor, from where transformers looks for them."""
    both = read("processor_config.json") or {}
    image = both.get("image_processor") or read("preprocessor_config.json")
    video = both.get("video_processor") or read("video_preprocessor_config.json")
    if class_of(image or {}) or (video and not image):
        return image, video
    model = read("config.json") or {}
    if not image and "pretrained_cfg" in model:
        keys = {"pretrained_cfg": model["pretrained_cfg"]}
        return keys | {"image_processor_type": "TimmWrapperImageProcessor"}, video
    if image and (model.get("image_processor_type") or model.get("model_type")):
        name = model.get("image_processor_type") or class_by_type(model["model_type"])
        image = {**image, "image_processor_type": name}
    return image, video


def class_of(keys: Keys) -> str | None:
    legacy = keys.get("feature_extractor_type") or ""
    return keys.get("image_processor_type") or legacy.replace("FeatureExtractor", "ImageProcessor")


def config_for(name: str | None, keys: Keys, kind: str) -> Config:
    """`kind` is "Image" or "Video"."""
    if not name:
        raise UnsupportedError(f"the config has no {kind.lower()}_processor_type")
    keys = dict(keys)
    if any(
        "ImageProcessor" in each or "VideoProcessor" in each for each in keys.pop("auto_map", ())
    ):
        raise UnsupportedError(f"{name} is the model's own code, by its auto_map")
    stem, found, _ = name.removesuffix("Fast").removesuffix("Pil").partition(f"{kind}Processor")
    family = (IMAGES if kind == "Image" else VIDEOS).get(stem)
    if not family or not found or _:
        raise UnsupportedError(f"{name} is not supported")
    return Config(f"{stem}{kind}Processor", family, keys)


def video_config(image: Config | None, keys: Keys | None) -> Config:
    """Without a config of its own, a video processor has the keys that it shares with its twin."""
    twin = image.name.replace("ImageProcessor", "VideoProcessor") if image else None
    if keys:
        return config_for(keys.get("video_processor_type") or twin, keys, "Video")
    family = VIDEOS.get(image.name.removesuffix("ImageProcessor")) if image else None
    if not image or not family:
        raise UnsupportedError(f"{image.name if image else 'the config'} has no video processor")
    only_for_images = image.family.keys.keys() - family.keys.keys() - {"video_sampling"}
    shared = {key: value for key, value in image.layers[0].items() if key not in only_for_images}
    return config_for(twin, shared, "Video")
