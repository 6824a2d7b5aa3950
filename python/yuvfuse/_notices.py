"""What is said beside a result, as Python's warnings."""

import sys
import warnings


class Notice(UserWarning):
    """A result is valid, but may not be what was meant, or is slower than it could be."""


class GuessNotice(Notice):
    """A source does not say what its samples mean, so that was guessed."""


class DamageNotice(Notice):
    """Frames were lost or damaged, or one input of several has failed."""


def tell(notice: Notice) -> None:
    """Warns at the line that called this package, or that dropped a reader."""
    frame = sys._getframe()
    while frame.f_back and (
        frame.f_globals.get("__package__") == __package__
        or frame.f_globals.get("__name__") == "weakref"
    ):
        frame = frame.f_back
    # By its registry, Python shows a text only once for each line. Damage is shown every time.
    is_damage = isinstance(notice, DamageNotice)
    warnings.warn_explicit(
        notice,
        type(notice),
        frame.f_code.co_filename,
        frame.f_lineno,
        frame.f_globals.get("__name__", "<string>"),
        None if is_damage else frame.f_globals.setdefault("__warningregistry__", {}),
    )
