"""A data set that is laid out with a folder for each class."""

import os

_KINDS = (
    "3gp avi avif bmp flv gif heic jpeg jpg m2ts m4v mkv mov mp4 mpeg mpg mts mxf ogv pgm png ppm "
    "tif tiff ts webm webp wmv y4m"
)
_SUFFIXES = tuple(f".{kind}" for kind in _KINDS.split())


def entries_of(folder: str) -> list[os.DirEntry[str]]:
    with os.scandir(folder) as entries:
        shown = [entry for entry in entries if not entry.name.startswith(".")]
    return sorted(shown, key=lambda entry: entry.name)


def samples_in(folder: str, folders_are_clips: bool) -> list[str]:
    found = []
    for entry in entries_of(folder):
        if entry.is_dir():
            found += [entry.path] if folders_are_clips else samples_in(entry.path, False)
        elif entry.name.lower().endswith(_SUFFIXES):
            found.append(entry.path)
    return found


def list_classes(root: str, folders_are_clips: bool) -> tuple[list[str], list[str], list[int]]:
    """The names of the classes, the files, and each file's class. A folder that has no others in it
    has no classes."""
    folders = [entry for entry in entries_of(root) if entry.is_dir()]
    groups = [samples_in(entry.path, folders_are_clips) for entry in folders]
    files = [path for group in groups for path in group] if folders else samples_in(root, False)
    if not files:
        raise ValueError(f"{root} has no videos and no pictures")
    labels = [label for label, group in enumerate(groups) for _ in group]
    return [entry.name for entry in folders], files, labels
