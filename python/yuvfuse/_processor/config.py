"""What a family of processors is, and the keys of one processor, checked against its family's."""

import dataclasses
import math
from collections.abc import Callable, Mapping
from typing import Any

from .._quoting import brief
from .._settings import Frozen, freeze
from .pictures import Fill, Picture, Size
from .tensors import PLANES

NEAREST, LANCZOS, BILINEAR, BICUBIC = range(4)  # Pillow's numbers

ANY = object()
"""The default of a key that has no bearing on what is made of a picture."""

# Keys that any config may have, and that bear on nothing here. A picture always becomes RGB.
_INERT = {
    *("image_processor_type", "video_processor_type", "feature_extractor_type", "processor_class"),
    *("_processor_class", "_valid_processor_keys", "_valid_kwargs_names", "image_seq_length"),
    *("model_valid_processing_keys", "disable_grouping", "input_data_format", "do_convert_rgb"),
    *("device", "return_tensors"),
}
_SIZES = ("size", "crop_size", "pad_size", "high_res_size")
_SIZE_KEYS = [
    {"height", "width"},
    {"shortest_edge"},
    {"longest_edge"},
    {"shortest_edge", "longest_edge"},
    {"max_height", "max_width"},
    {"min_pixels", "max_pixels"},
]


class UnsupportedError(ValueError):
    """A processor's class, or a key or a value of its config, is not understood."""


@dataclasses.dataclass(frozen=True)
class Only:
    """A key that is supported with one value only, which need not be its default."""

    value: Any
    default: Any = None


class Pictures(list[Picture]):
    """The inputs of a call. `nesting` has the length of each inner list, if they were nested."""

    nesting: tuple[int, ...] | None = None

    def samples(self, items: list[Any] | None = None) -> list[list[Any]]:
        """The pictures, or an item for each, in their inner lists. A flat list is one sample."""
        rest = iter(self if items is None else items)
        return [[next(rest) for _ in range(count)] for count in self.nesting or [len(self)]]


Step = Callable[["Config", Picture], Picture]


@dataclasses.dataclass(frozen=True)
class Family:
    """Each picture goes through `steps`, and `collect` makes the outputs of them all."""

    steps: tuple[Step, ...]
    collect: Callable[["Config", Pictures], dict[str, Any]]
    keys: Mapping[str, Any]  # all that are understood, with their defaults
    upgrade: Callable[[dict[str, Any]], None] | None = None  # rewrites a config's older keys
    sample: Callable[["Config", Any], Any] | None = None  # which only videos have
    output: str = "pixel_values"
    layout: str = PLANES
    antialias: bool = True
    values: Callable[["Config", dict[str, Any]], None] | None = None  # amends Config.values

    def but(self, **changes: Any) -> "Family":
        """Those that are no field are keys. One that becomes `...` is no longer understood."""
        fields = {name: changes.pop(name) for name in vars(self) if name in changes}
        keys = {key: value for key, value in {**self.keys, **changes}.items() if value is not ...}
        return dataclasses.replace(self, **fields, keys=keys)


def sides(size: Any) -> Size:
    """Of a square, or of a dict with a width and a height."""
    if isinstance(size, int):
        return size, size
    if not size or "height" not in size:
        raise UnsupportedError(f"a size of {size} has no height and width")
    return size["width"], size["height"]


def size_dict(key: str, size: Any, is_square: bool) -> dict[str, int]:
    if isinstance(size, int):
        size = {"height": size, "width": size} if is_square else {"shortest_edge": size}
    elif isinstance(size, list | tuple) and len(size) == 2:
        size = {"height": size[0], "width": size[1]}
    elif hasattr(size, "shortest_edge"):  # transformers' own SizeDict
        size = vars(size)
    if isinstance(size, Mapping):
        size = {name: side for name, side in size.items() if side is not None}
        if set(size) in _SIZE_KEYS and all(isinstance(side, int) for side in size.values()):
            return dict(size)
    raise UnsupportedError(f"{key} is {brief(size)}, which is not a size")


def is_like(key: str, value: Any, default: Any) -> bool:
    """Whether a switch is given for a switch, and for a number one that can work."""
    if isinstance(default, bool):
        return isinstance(value, bool)
    if not isinstance(default, int | float):
        return True
    may_be_zero = not default or key.endswith(("resample", "size_divisor", "padding_value"))
    return isinstance(value, int | float) and (0 < value < math.inf or (may_be_zero and not value))


class Config:
    """The keys of a processor, as attributes. A call's own are laid over them by `but`."""

    # What a family has no key for, it does not do.
    do_center_crop = do_pad = do_resize = do_rescale = do_normalize = do_sample_frames = False
    pad_size: Any = None

    def __init__(self, name: str, family: Family, *layers: Mapping[str, Any]) -> None:
        self.name, self.family, self.layers = name, family, layers
        self.is_video = bool(family.sample)
        for key, default in family.keys.items():
            if isinstance(default, Only):
                default = default.value if default.default is None else default.default
            setattr(self, key, None if default is ANY else default)
        for layer in layers:
            self._take({key: value for key, value in layer.items() if value is not None})

    def check(self) -> None:
        """Comes once all its layers are there, since a later one may put an earlier one right."""
        for key, default in self.family.keys.items():
            if isinstance(default, Only) and getattr(self, key) != default.value:
                raise UnsupportedError(
                    f"{self.name} is supported only with {key}={brief(default.value)}, "
                    f"not {brief(getattr(self, key))}"
                )

    def __getattr__(self, key: str) -> Any:
        raise AttributeError(key)

    def __setattr__(self, key: str, value: Any) -> None:
        vars(self)[key] = value

    def _take(self, keys: dict[str, Any]) -> None:
        known = self.family.keys
        if self.family.upgrade:
            keys["defaults"] = vars(self)
            self.family.upgrade(keys)
            del keys["defaults"]
        for key, value in keys.items():
            if key in _INERT or known.get(key) is ANY:
                continue
            if key not in known and value is False and getattr(Config, key, None) is False:
                continue
            if key not in known:
                raise UnsupportedError(f"{self.name} is not supported with the key {brief(key)}")
            if key not in _SIZES and not is_like(key, value, known[key]):
                raise UnsupportedError(
                    f"{key} is {brief(value)}, but must be like {brief(known[key])}"
                )
            setattr(self, key, value)
        for key in _SIZES:
            if key in keys and known.get(key, ANY) is not ANY:
                is_square = self.default_to_square or key in ("crop_size", "pad_size")
                setattr(self, key, size_dict(key, keys[key], is_square))

    def but(self, keys: Mapping[str, Any]) -> "Config":
        return Config(self.name, self.family, *self.layers, keys)

    # ---- What the keys of all families mean ----

    def filter_for(self, resample: int) -> str:
        filters = ["nearest", "lanczos-aa", "linear-aa", "cubic-aa"]
        if not self.family.antialias:
            filters = ["nearest", "", "linear", "cubic"]
        if resample not in range(4) or not filters[resample]:
            raise UnsupportedError(f"{self.name} is not supported with resample={brief(resample)}")
        return filters[resample]

    @property
    def filter(self) -> str:
        return self.filter_for(self.resample)

    @property
    def values(self) -> Frozen:
        """The settings that turn a colour into a tensor's numbers."""
        values: dict[str, Any] = {"scale": 255 * (self.rescale_factor if self.do_rescale else 1)}
        if self.do_normalize:
            values |= {"mean": self.image_mean, "std": self.image_std}
        elif not self.do_rescale:
            values["dtype"] = "u8"
        if self.family.values:
            self.family.values(self, values)
        return freeze(values)


def triple(value: Any) -> tuple[float, ...]:
    return tuple(value) if isinstance(value, list | tuple) else (value,) * 3


def mean_colour(mean: Any) -> Fill:
    return "pad", tuple(int(each * 255) for each in triple(mean))
