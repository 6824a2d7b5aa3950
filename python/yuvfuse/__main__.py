"""The command line, which is the C program."""

import sys

from . import _video
from ._core import FOLDER
from ._system import become


def main() -> None:
    try:
        _video.load()
    except ImportError as error:
        sys.exit(f"yuvfuse: {error}")
    become(FOLDER / "yuvfuse", sys.argv[1:])


if __name__ == "__main__":
    main()
