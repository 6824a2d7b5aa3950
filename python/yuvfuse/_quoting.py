"""Arguments as messages quote them."""

import reprlib

_LONGEST = 80

_shortener = reprlib.Repr()
_shortener.maxstring = _shortener.maxother = _LONGEST
_shortener.maxlevel = 3


def shortened(text: str, longest: int = _LONGEST) -> str:
    """Its two ends, if it is too long."""
    return text if len(text) <= longest else f"{text[: longest // 2]}...{text[-longest // 2 :]}"


def brief(value: object) -> str:
    """A repr of about a line, even for the bytes of a whole video."""
    return shortened(_shortener.repr(value))


def outline(value: object) -> str:
    """An array's type and shape, in place of its values."""
    if not hasattr(value, "shape"):
        return brief(value)
    dtype = str(getattr(value, "dtype", "bytes")).removeprefix("torch.")
    return f"{type(value).__name__} {tuple(value.shape)} of {dtype}"
