"""All that differs between Windows and other systems."""

import errno
import os
import signal
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn

if sys.platform == "win32":
    LIBRARY_SUFFIX, CUDA_DRIVER = ".dll", "nvcuda.dll"
    pread: Callable[[int, int, int], bytes] | None = None
    # The C library numbers these errors otherwise than Python, which takes Winsock's numbers.
    PYTHON_ERRNO = {107: errno.ECONNREFUSED, 108: errno.ECONNRESET, 138: errno.ETIMEDOUT}

    def after_fork(function: Callable[[], object]) -> None:
        """There are no forks."""

    def become(program: Path, arguments: list[str]) -> NoReturn:
        """Windows has no exec. Ctrl-C reaches both processes, and is left to the program."""
        import subprocess

        for number in (signal.SIGINT, signal.SIGBREAK):
            signal.signal(number, lambda *_: None)  # the program would inherit SIG_IGN
        status = subprocess.call([program.with_suffix(".exe"), *arguments], close_fds=False)
        sys.exit(status - (status >> 31 << 32))  # which takes the 32 bits as signed

else:
    LIBRARY_SUFFIX, CUDA_DRIVER = ".so", "libcuda.so.1"
    pread: Callable[[int, int, int], bytes] | None = os.pread
    PYTHON_ERRNO: dict[int, int] = {}

    def after_fork(function: Callable[[], object]) -> None:
        os.register_at_fork(after_in_child=function)

    def become(program: Path, arguments: list[str]) -> NoReturn:
        for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
            signal.signal(ignored_by_python, signal.SIG_DFL)
        os.execv(program, [program.name, *arguments])
