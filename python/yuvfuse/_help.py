"""What `help` shows of the public names. The settings in it come from the C library's table."""

import functools
import inspect
import textwrap
from collections.abc import Iterable
from types import FunctionType
from typing import Any, Unpack, get_args, get_origin

from . import _core
from ._keywords import Settings
from ._settings import TABLE

# Of a conversion's many settings, a function's help describes these, and only names the rest.
_COMMON = {"preset", "crop", "size", "fit", "dtype", "layout", "channels", "mean", "std", "format"}
_FORMS = {
    _core.TYPE_SWITCH: "True",
    _core.TYPE_SIZE: '"WxH"',
    _core.TYPE_RECT: "(x0, y0, x1, y1)",
    _core.TYPE_FRAMES: "slice | list",
}
_MOST_WORDS, _WIDTH = 32, 92


def wrapped(text: str, first: int, later: int) -> str:
    """The numbers are the indents of the first line and of the later ones."""
    return textwrap.fill(
        text,
        _WIDTH,
        initial_indent=" " * first,
        subsequent_indent=" " * later,
        break_on_hyphens=False,
    )


@functools.cache
def entry_for(name: str) -> str:
    row = TABLE[name]
    words = [word.decode() for word in _core.rows(lambda i: _core.library.yf_setting_word(row, i))]
    quoted = " | ".join(word if word.isdigit() else f'"{word}"' for word in words)
    form = _FORMS.get(row.type) or (quoted if 0 < len(words) <= _MOST_WORDS else row.form.decode())
    default = f" (default: {row.fallback.decode()})" if row.fallback else ""
    return f"{wrapped(f'{name}={form}', 2, 4)}\n{wrapped(row.help.decode() + default, 6, 6)}"


def listing(names: Iterable[str]) -> str:
    lines, section = [], None
    for name in names:
        if TABLE[name].section != section:
            section = TABLE[name].section
            lines.append(f"\n{section.decode()}:")
        lines.append(entry_for(name))
    return "\n".join(lines)


@functools.cache
def settings_in(keywords: type) -> str:
    """`keywords` is a TypedDict."""
    names = [name for name in TABLE if name in keywords.__annotations__]
    rare = [name for name in names if name in Settings.__annotations__ and name not in _COMMON]
    text = listing(name for name in names if name not in rare)
    if rare:
        text += f"\n\nhelp(yuvfuse.Settings) describes these too:\n{wrapped(', '.join(rare), 2, 2)}"
    return text


def present_function(function: Any) -> None:
    """The annotations stay for type checkers, but would make the signature fill a screen."""
    signature = inspect.signature(function)
    bare = [each.replace(annotation=each.empty) for each in signature.parameters.values()]
    function.__signature__ = inspect.Signature(bare)
    for annotation in function.__annotations__.values():
        if get_origin(annotation) is Unpack and function.__doc__:
            function.__doc__ = f"{inspect.getdoc(function)}\n{settings_in(*get_args(annotation))}"


def present(public: Iterable[Any]) -> None:
    for thing in public:
        if isinstance(thing, FunctionType):
            present_function(thing)
            thing.__module__ = "yuvfuse"
        elif thing is Settings:
            names = [name for name in TABLE if name in Settings.__annotations__]
            thing.__doc__ = f"{inspect.getdoc(thing)}\n{listing(names)}"
        elif isinstance(thing, type):
            for name, member in vars(thing).items():
                function = getattr(member, "__func__", member)  # of a class method
                if isinstance(function, FunctionType) and (name[0] != "_" or name[1] == "_"):
                    present_function(function)
