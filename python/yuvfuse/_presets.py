"""The list of presets."""

from dataclasses import dataclass, field
from typing import Any

from . import _core
from ._core import library
from ._keywords import Preset


@dataclass(frozen=True)
class PresetInfo:
    """A preset. `settings` are the keywords that it stands for, and `points` is how many `align`
    takes for it: 5 landmarks, 4 corners, or 0.
    """

    name: Preset
    description: str
    points: int
    settings: dict[str, Any] = field(default_factory=dict, compare=False, repr=False)


def presets() -> list[PresetInfo]:
    """Lists the presets, each of which makes the input of a well-known model.

    >>> yuvfuse.presets()[0].name, yuvfuse.presets()[0].settings["fit"]
    ('yolo', 'letterbox')
    """
    found = []
    for row in (each[0] for each in _core.rows(library.yf_preset_at)):
        words = [word.decode() for word in _core.rows(row.settings.__getitem__)]
        settings = dict(zip(words[::2], words[1::2], strict=True))
        found.append(PresetInfo(row.name.decode(), row.description.decode(), row.points, settings))
    return found
