"""The processor that users hold."""

import functools
import os
from collections.abc import Mapping
from typing import Any, Literal, Self

from .._access import running_of
from .._arrays import Call, Stream
from .._keywords import DType
from .._quoting import brief
from .._settings import text_of
from .config import Config, UnsupportedError
from .features import Features, exported
from .files import Keys, class_of, config_for, configs_of, reader_of, video_config
from .program import program_for
from .sources import read_images, read_videos
from .stand_in import stand_in

_HUB_KEYS = ("revision", "subfolder", "token", "cache_dir", "local_files_only", "force_download")


class Overrides(dict[str, Any]):
    """The keys of a call, as the key of a cache."""

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(repr(self))


@functools.lru_cache(128)
def overridden(c: Config, keys: Overrides) -> Config:
    c = c.but(keys) if keys else c
    c.check()
    return c


def copied(value: Any) -> Any:
    """With lists in place of arrays, and nothing that its owner could change later."""
    if isinstance(value, Mapping):
        return {key: copied(each) for key, each in value.items()}
    value = value.tolist() if hasattr(value, "tolist") else value
    return [*map(copied, value)] if isinstance(value, list | tuple) else value


def shares(configs: list[Config], keys: Keys) -> list[Overrides]:
    """Of two configs, a key goes to the one that has it, or else to both."""
    return [
        Overrides(
            {
                k: copied(v)
                for k, v in keys.items()
                if k in c.family.keys or k not in other.family.keys
            }
        )
        for c, other in zip(configs, configs[::-1], strict=True)
    ]


class Processor:
    """Makes a model's inputs as its processor in transformers does. Threads may share it.

    >>> processor = yuvfuse.Processor.from_pretrained("Qwen/Qwen3-VL-2B-Instruct")
    >>> inputs = processor(videos="clip.mp4", fps=2)
    >>> sorted(inputs)
    ['pixel_values_videos', 'video_grid_thw']
    """

    def __init__(self, image: Keys | None, video: Keys | None, device: object, keys: Keys) -> None:
        self._made_of, self.device = (image, video, device, keys), device
        configs = [config_for(class_of(image), image, "Image")] if image else []
        self._why_no_video = ""  # which matters only once a video comes
        try:
            configs.append(video_config(configs[0] if image else None, video))
        except UnsupportedError as error:
            if not image:
                raise
            self._why_no_video = str(error)
        self._configs = {
            "videos" if c.is_video else "images": c.but(own) if own else c
            for c, own in zip(configs, shares(configs, keys), strict=True)
        }
        next(iter(self._configs.values())).check()

    @classmethod
    def from_config(
        cls, config: Keys, video_config: Keys | None = None, *, device: object = None, **keys: Any
    ) -> Self:
        """From what preprocessor_config.json, its video twin or processor_config.json holds.
        `keys` override theirs."""
        if not isinstance(config, Mapping):
            raise TypeError(f"config must be a dict, not {type(config).__name__}")
        if "image_processor" in config or "video_processor" in config:
            return cls(config.get("image_processor"), config.get("video_processor"), device, keys)
        if config.get("video_processor_type") and not video_config:
            return cls(None, config, device, keys)
        if not config:
            raise UnsupportedError("the config is empty")
        return cls(config, video_config, device, keys)

    @classmethod
    def from_pretrained(
        cls, model: str | os.PathLike[str], *, device: object = None, **keys: Any
    ) -> Self:
        """From a folder, or a model's name. `keys` override those of its configs, but `revision`,
        `subfolder`, `token`, `cache_dir` and `local_files_only` are huggingface_hub's."""
        hub = {key: keys.pop(key) for key in _HUB_KEYS if key in keys}
        image, video = configs_of(reader_of(model, hub))
        if not image and not video:
            raise FileNotFoundError(f"{model} has no preprocessor_config.json")
        return cls(image, video, device, keys)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self._made_of

    def __repr__(self) -> str:
        return f"<yuvfuse.Processor for {' and '.join(c.name for c in self._configs.values())}>"

    def _configs_for(self, keys: Keys, **inputs: Any) -> list[Config]:
        if not (kinds := [kind for kind, given in inputs.items() if given is not None]):
            raise TypeError("a processor needs images or videos")
        if any(kind not in self._configs for kind in kinds):
            raise UnsupportedError(self._why_no_video or "a video processor takes no images")
        configs = [self._configs[kind] for kind in kinds]
        return [*map(overridden, configs, shares(configs, keys))]

    def __call__(
        self,
        images: Any = None,
        videos: Any = None,
        *,
        device: object = None,
        dtype: DType | None = None,
        return_tensors: Literal["pt", "np"] | None = None,
        video_metadata: Any = None,
        stream: Stream = None,
        threads: int | None = None,
        gpu_memory: int | None = None,
        **keys: Any,
    ) -> Features:
        """`images` and `videos` are paths, URLs, bytes, files, open videos, Pillow's pictures or
        arrays, or lists of those. `keys` override those of the config.

        The work runs on `device`, or else on the processor's, or else where the inputs are. The
        results are NumPy's, but for pixels on a GPU, which are a Batch; or PyTorch's with "pt".
        """
        if return_tensors not in (None, "pt", "np"):
            raise ValueError(f"return_tensors is {brief(return_tensors)}, but must be 'pt' or 'np'")
        features, word = Features(), None if dtype is None else text_of("dtype", dtype)
        for c in self._configs_for(keys, images=images, videos=videos):
            work = Call(stream)
            inputs = (
                read_videos(c, work, videos, video_metadata)
                if c.is_video
                else read_images(work, images)
            )
            if not (sources := inputs.sources):
                raise ValueError(f"the list of {'videos' if c.is_video else 'images'} is empty")

            asked = self.device if device is None else device
            running = running_of(inputs.files, asked, threads, None, gpu_memory)
            context = work.begin(running.device, running.threads)
            shapes = tuple(tuple(image for image, _ in source) for source in sources)
            program = program_for(c, shapes, inputs.nesting, word, context.place)
            tensors = program.run(work, running, sources)

            if clash := features.keys() & program.outputs.keys():
                raise ValueError(f"images and videos would both give {min(clash)}: use two calls")
            for name, output in program.outputs.items():
                features[name] = exported(output, tensors, return_tensors)
            features._pictures = [*features._pictures, *program.pictures]
            features.video_metadata = inputs.metadata
            if c.is_video and c.return_metadata:
                features["video_metadata"] = features.video_metadata
        return features

    @classmethod
    def stand_in(cls, theirs: Any, *, device: object = None) -> Any:
        """Returns a copy of a processor of transformers, such as AutoProcessor gives, whose pixels
        are made here. All else about it stays, from its tokenizer to its post-processing."""
        return stand_in(theirs, cls, device)
