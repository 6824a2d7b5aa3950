"""What is said beside a result, as Python's warnings."""

import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from . import _core, _video


class Notice(UserWarning):
    """A result is valid, but may not be what was meant, or is slower than it could be."""

    _topic: int | None = None  # shared by notices that differ only in the file that they name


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
    notice = _KINDS.get(kind, Notice)(_core.text(message))
    if kind in (_video.NOTICE_GUESSED, _video.NOTICE_SOFTWARE, _video.NOTICE_SWSCALE):
        notice._topic = kind
    return notice


_NOT_CALLERS = "yuvfuse", "weakref"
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
    while frame.f_back and str(frame.f_globals.get("__name__")).split(".")[0] in _NOT_CALLERS:
        frame = frame.f_back
    kind, line, module = type(notice), frame.f_lineno, frame.f_globals.get("__name__", "<string>")
    where = frame.f_code.co_filename, line, module
    if isinstance(notice, DamageNotice | StreamNotice):  # an event, which is shown every time
        return warnings.warn_explicit(notice, kind, *where)
    # By default Python shows a text once for each line, and notes that in this registry. A loop
    # over files gives a new text for each, so we keep that note by the topic instead.
    registry = frame.f_globals.setdefault("__warningregistry__", {})
    by_text = str(notice), kind, line
    by_topic = by_text if notice._topic is None else (notice._topic, kind, line)
    if by_topic in registry:
        registry[by_text] = True
    try:
        warnings.warn_explicit(notice, kind, *where, registry)
    except Notice:  # a filter has made it an error, which it is to be for the next file too
        registry.pop(by_text, None)
        raise
    if registry.pop(by_text, None):
        registry[by_topic] = True
