"""Decoders that stay warm from call to call."""

import ctypes

from . import _core, _video
from ._core import call, library
from ._devices import Context
from ._settings import Values, freeze


def pool_of(context: Context, decoder: str | None, threads: int) -> int:
    """A yf_decoder_pool, which stays open as its context does."""
    key = decoder or "auto", threads
    if pool := context.pools.get(key):
        return pool
    video, options = _video.load(), _video.ReaderOptions()
    values = Values(freeze({"decoder": decoder}), _core.SCOPE_RUN)
    library.yf_settings_to_reader(values, ctypes.byref(options))
    with context.beside_capture():
        opened = call(
            video.yf_decoder_pool_open, context.handle, _video.PoolOptions(options.decoder, threads)
        )
        if (pool := context.pools.setdefault(key, opened)) != opened:
            video.yf_decoder_pool_close(opened)
    return pool
