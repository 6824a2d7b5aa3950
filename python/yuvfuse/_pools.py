"""Where a read runs, and the decoders that stay warm there from call to call."""

import ctypes
from typing import NamedTuple

from . import _core, _video
from ._core import call, library
from ._devices import Context
from ._settings import Values, freeze


class Running(NamedTuple):
    """The device is opened by the first read, so that a parent that only forks leaves it alone."""

    device: str | None = None
    threads: int = 0
    decoder: str | None = None
    gpu_memory: int | None = None

    def values(self) -> Values:
        settings = {"decoder": self.decoder, "gpu_memory": self.gpu_memory}
        return Values(freeze(settings), _core.SCOPE_RUN)

    def pool(self, context: Context) -> int:
        """A yf_decoder_pool, which stays open as its context does."""
        key = self.threads, self.decoder or "auto", self.gpu_memory
        if pool := context.pools.get(key):
            return pool
        video, given = _video.load(), _video.ReaderOptions()
        library.yf_settings_to_reader(self.values(), ctypes.byref(given))
        options = _video.PoolOptions(given.decoder, self.threads, given.gpu_memory)
        with context.beside_capture():
            opened = call(video.yf_decoder_pool_open, context.handle, options)
            if (pool := context.pools.setdefault(key, opened)) != opened:
                video.yf_decoder_pool_close(opened)
        return pool


def running_on(
    device: object, threads: int | None, decoder: str | None, gpu_memory: int | None
) -> Running:
    """Checks a caller's arguments."""
    threads = _core.whole("threads", threads or 0, 0, 1024)
    running = Running(None if device is None else str(device), threads, decoder, gpu_memory)
    if decoder is not None or gpu_memory is not None:
        running.values()
    return running
