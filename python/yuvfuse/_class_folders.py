"""A data set that is laid out with a folder for each class."""

import os

from ._quoting import shortened


def suffixes(kinds: str) -> tuple[str, ...]:
    return tuple(f".{kind}" for kind in kinds.split())


_VIDEOS = suffixes("3gp avi flv m2ts m4v mkv mov mp4 mpeg mpg mts mxf ogv ts webm wmv y4m")
_PICTURES = suffixes(
    "apng avif bmp dpx exr gif heic heif jfif jp2 jpeg jpg jxl pbm pgm png pnm ppm qoi tga tif "
    "tiff webp"
)


def entries_of(folder: str) -> list[os.DirEntry[str]]:
    with os.scandir(folder) as entries:
        shown = [entry for entry in entries if not entry.name.startswith(".")]
    return sorted(shown, key=lambda entry: entry.name)


def holds_frames(folder: str) -> bool:
    names = [entry.name.lower() for entry in entries_of(folder)]
    return any(n.endswith(_PICTURES) for n in names) and not any(n.endswith(_VIDEOS) for n in names)


def samples_in(folder: str, for_clips: bool) -> list[str]:
    found = []
    for entry in entries_of(folder):
        if not entry.is_dir():
            found += [entry.path] * entry.name.lower().endswith(_VIDEOS + _PICTURES)
        elif for_clips and holds_frames(entry.path):
            found.append(entry.path)
        else:
            found += samples_in(entry.path, for_clips)
    return found


def list_classes(root: str, for_clips: bool) -> tuple[list[str], list[str], list[int]]:
    """The names of the classes, the files, and each file's class. A folder that has no others in it
    has no classes."""
    if not os.path.isdir(root):
        kind = NotADirectoryError if os.path.exists(root) else FileNotFoundError
        raise kind(f"{shortened(root)} is no folder: give a folder of classes, or a list of files")
    folders = [entry for entry in entries_of(root) if entry.is_dir()]
    groups = [samples_in(entry.path, for_clips) for entry in folders]
    files = [path for group in groups for path in group] if folders else samples_in(root, False)
    if not files:
        raise ValueError(f"{root} has no videos and no pictures")
    labels = [label for label, group in enumerate(groups) for _ in group]
    return [entry.name for entry in folders], files, labels
