"""Taking the place of the image and video processors within transformers' own objects. Each object
becomes one of a subclass of its class, so that all else about it stays."""

import copy
import functools
import importlib
from typing import Any

from .._access import Video, open
from .config import UnsupportedError
from .sources import is_file, is_list


class Disguised(str):
    """Bytes, a file or an open video, for code that counts only paths and arrays as videos."""

    source: Any


def disguised(videos: Any) -> Any:
    if is_list(videos):
        return [disguised(each) for each in videos]
    if not is_file(videos) or isinstance(videos, str):
        return videos
    name = Disguised("<video>")
    name.source = videos
    return name


def revealed(videos: Any) -> Any:
    if is_list(videos):
        return [revealed(each) for each in videos]
    return videos.source if isinstance(videos, Disguised) else videos


class StandIn:
    def __reduce__(self) -> tuple[Any, ...]:
        state = {name: value for name, value in vars(self).items() if name != "_ours"}
        return blank, type(self).__bases__, state


class Whole(StandIn):
    """Of a processor that has a tokenizer too."""

    def __call__(self, *inputs: Any, **keys: Any) -> Any:
        if "videos" in keys:
            keys["videos"] = disguised(keys["videos"])
        return type(self).__bases__[1].__call__(self, *inputs, **keys)


class Part(StandIn):
    """Of an image processor or a video processor."""

    _yuvfuse: Any  # the class Processor, and a device
    _ours: Any = None  # the attributes that it was last made of, and a Processor

    def _processor(self) -> Any:
        """Follows the attributes, since a program may set `size` and the like at any time."""
        keys = self.to_dict()
        if "return_row_col_info" in vars(self):  # which to_dict leaves out
            keys["return_row_col_info"] = vars(self)["return_row_col_info"]
        if not self._ours or self._ours[0] != keys:
            config = keys
            if "data_config" in keys:  # timm's
                config = {"image_processor_type": type(self).__name__}
                config["pretrained_cfg"] = keys["data_config"]
            self._ours = keys, self._yuvfuse[0].from_config(config, device=self._yuvfuse[1])
        return self._ours[1]

    def to_dict(self) -> dict[str, Any]:
        theirs: Any = object.__new__(type(self).__bases__[1])
        vars(theirs).update(
            item for item in vars(self).items() if item[0] not in ("_yuvfuse", "_ours")
        )
        return dict(theirs.to_dict())

    def fetch_images(self, images: Any) -> Any:
        """The whole processor needs arrays, to count the pictures."""
        if is_list(images):
            return [self.fetch_images(each) for each in images]
        if not is_file(images):
            return images
        video = images if isinstance(images, Video) else open(images, self._yuvfuse[1])
        return importlib.import_module("torch").from_dlpack(video.read(0, layout="chw"))

    def preprocess(self, *inputs: Any, **keys: Any) -> Any:
        processor = self._processor()
        name, c = next(iter(processor._configs.items()))
        if len(inputs) > 1:
            raise UnsupportedError(f"{c.name} is supported with no input but {name}")
        keys[name] = revealed(inputs[0] if inputs else keys[name])
        keys["return_tensors"] = "np" if keys.get("return_tensors") == "np" else "pt"
        if c.is_video and keys.get("do_sample_frames") is None:
            keys["do_sample_frames"] = c.do_sample_frames
        features = processor(**keys)
        if "video_metadata" in features:
            theirs = importlib.import_module("transformers.video_utils").VideoMetadata
            features["video_metadata"] = [theirs(**vars(each)) for each in features.video_metadata]
        if c.name == "IdeficsImageProcessor":  # which gives a bare tensor
            return features["pixel_values"]
        return importlib.import_module("transformers").BatchFeature(dict(features))


@functools.cache
def class_for(ours: Any, theirs: Any) -> Any:
    return type(theirs.__name__, (ours, theirs), {})


def blank(ours: Any, theirs: Any) -> Any:
    return object.__new__(class_for(ours, theirs))


def stand_in(theirs: Any, processor_class: type, device: object) -> Any:
    """Each part is checked at once, so that one that is not understood is refused now."""
    parts = [name for name in ("image_processor", "video_processor") if vars(theirs).get(name)]
    if not parts and not hasattr(theirs, "preprocess"):
        raise TypeError(f"{type(theirs).__name__} has no image processor and no video processor")
    ours = copy.copy(theirs)
    if not isinstance(theirs, StandIn):
        ours.__class__ = class_for(Whole if parts else Part, theirs.__class__)
    for name in parts:
        setattr(ours, name, stand_in(getattr(theirs, name), processor_class, device))
    if not parts:
        ours._yuvfuse, ours._ours = (processor_class, device), None
        ours._processor()
    return ours
