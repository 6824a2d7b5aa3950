"""What is said beside a result, as Python's warnings."""

import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from . import _core, _video


class Notice(UserWarning):
    """A result is valid, but may not be what was meant, or is slower than it could be."""


class GuessNotice(Notice):
    """A source does not say what its samples mean, so that was guessed."""


class DamageNotice(Notice):
    """Frames were lost or damaged, or one input of several has failed."""


class StreamNotice(Notice):
    """A live stream is dropping frames, has been lost, or is back."""


_KINDS = {
    _video.NOTICE_GUESSED: GuessNotice,
    _video.NOTICE_DAMAGED: DamageNotice,
    _video.NOTICE_FAILED: DamageNotice,
    _video.NOTICE_DROPPED: StreamNotice,
    _video.NOTICE_DISCONNECTED: StreamNotice,
    _video.NOTICE_RECONNECTED: StreamNotice,
}


def notice_of(kind: int, message: bytes) -> Notice:
    """From a yf_notice_kind."""
    return _KINDS.get(kind, Notice)(_core.text(message))


_gathered = ContextVar[list[Notice] | None]("gathered", default=None)


@contextmanager
def gathering() -> Iterator[list[Notice]]:
    """Within it, this thread's notices go into a list, to be told elsewhere."""
    notices: list[Notice] = []
    token = _gathered.set(notices)
    try:
        yield notices
    finally:
        _gathered.reset(token)


def tell(notice: Notice) -> None:
    """Warns at the line that called this package, or that dropped a reader."""
    if (gathered := _gathered.get()) is not None:
        return gathered.append(notice)
    frame = sys._getframe()
    while frame.f_back and (
        frame.f_globals.get("__package__") == __package__
        or frame.f_globals.get("__name__") == "weakref"
    ):
        frame = frame.f_back
    # By its registry, Python shows a text only once for each line. Events are shown every time.
    is_event = isinstance(notice, DamageNotice | StreamNotice)
    warnings.warn_explicit(
        notice,
        type(notice),
        frame.f_code.co_filename,
        frame.f_lineno,
        frame.f_globals.get("__name__", "<string>"),
        None if is_event else frame.f_globals.setdefault("__warningregistry__", {}),
    )
