"""Usage: manual.py LIBRARY [--check]

Writes what follows from the table of settings in LIBRARY, a built libyuvfuse.so: the tables of
docs/settings.md, the options of the man page, and Python's typed keywords. With --check it changes
nothing, and fails if one of them is out of date."""

import ctypes
import itertools
import re
import sys
import textwrap
from ctypes import c_char_p, c_int32
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
JOB, SOURCE, INPUT, FRAMES, OUTPUT, RUN = (1 << bit for bit in range(6))

# By yf_setting_type. A word's type lists its words.
PYTHON_TYPES = [
    "bool",
    None,
    "str",
    "int",
    "float",
    "Numbers",
    "str | Numbers",
    "float | str",
    "float | Fraction | str",
    "str",
    "Sequence[int]",
    "slice | Sequence[int] | NDArray[Any]",
]
OWN_TYPES = {
    "preset": "Preset",
    "dtype": "DType",
    "input_dtype": "DType",
    "remap": "Remap | str | Sequence[Any] | NDArray[Any]",
    "ffmpeg_options": "Mapping[str, object] | str",
    "encoder_options": "Mapping[str, object] | str",
}


class Setting(ctypes.Structure):
    _fields_ = (
        *((name, c_char_p) for name in ("name", "option", "section")),
        *((name, c_int32) for name in ("scope", "type")),
        *((name, c_char_p) for name in ("form", "fallback", "help")),
    )


class Row:
    def __init__(self, library: ctypes.CDLL, setting: Setting) -> None:
        self.name, self.option = setting.name.decode(), setting.option.decode()
        self.section, self.scope, self.type = setting.section.decode(), setting.scope, setting.type
        self.help, self.fallback = setting.help.decode(), (setting.fallback or b"").decode()
        words = (library.yf_setting_word(ctypes.byref(setting), i) for i in itertools.count())
        self.words = [word.decode() for word in itertools.takewhile(bool, words)]
        self.form = "|".join(self.words) if setting.form is None else setting.form.decode()
        self.lists_words = setting.form is None
        self.summary = self.help + (f" (default: {self.fallback})" if self.fallback else "")


def read_table(path: str) -> list[Row]:
    library = ctypes.CDLL(path)
    library.yf_setting_at.argtypes = [ctypes.c_size_t]
    library.yf_setting_at.restype = ctypes.POINTER(Setting)
    library.yf_setting_word.argtypes = [ctypes.c_void_p, ctypes.c_size_t]
    library.yf_setting_word.restype = c_char_p
    found = itertools.takewhile(bool, map(library.yf_setting_at, itertools.count()))
    return [Row(library, setting.contents) for setting in found]


def markdown(rows: list[Row]) -> str:
    lines = []
    for section, members in itertools.groupby(rows, lambda row: row.section):
        lines += [
            f"\n### {section}\n",
            "| Setting | Value | Meaning | Default |",
            "|---|---|---|---|",
        ]
        for row in members:
            name = f"`{row.name}`"
            name += "" if row.option == row.name.replace("_", "-") else f", `--{row.option}`"
            forms = (
                ", ".join(f"`{form}`" for form in row.form.split("|")) if row.form else "a switch"
            )
            lines.append(f"| {name} | {forms} | {row.help} | {row.fallback} |")
    return "\n".join(lines) + "\n\n"


def roff(rows: list[Row]) -> str:
    lines = []
    for section, members in itertools.groupby(rows, lambda row: row.section):
        lines.append(f".SS {section}")
        for row in members:
            lines += [".TP", f'.BI "--{row.option} " {row.form}'.rstrip(), row.summary]
    return "\n".join(lines).replace("-", "\\-") + "\n"


def literal(row: Row) -> str:
    return (
        "Literal[" + ", ".join(word if word.isdigit() else f'"{word}"' for word in row.words) + "]"
    )


def python_type(row: Row) -> str:
    plain = literal(row) if row.lists_words else PYTHON_TYPES[row.type] or "str"
    return f"{OWN_TYPES.get(row.name, plain)} | None"


def typed_dict(head: str, purpose: str, rows: list[Row]) -> str:
    lines = [f"\n\nclass {head}, total=False):", f'    """{purpose}"""', ""]
    for row in rows:
        corners = "x0, y0, x1 and y1: " if row.form == "X,Y,W,H" else ""
        lines.append(f"    {row.name}: {python_type(row)}")
        lines += textwrap.wrap(
            f'"""{corners}{row.summary}"""', 100, initial_indent="    ", subsequent_indent="    "
        )
    return "\n".join(lines) + "\n"


def python(rows: list[Row]) -> str:
    def of(scopes: int) -> list[Row]:
        return [row for row in rows if row.scope & scopes and row.name not in ("device", "threads")]

    named = {row.name: row for row in rows}
    return (
        f"Preset = {literal(named['preset'])}\n"
        + f"DType = {literal(named['dtype'])} | ForeignDType\n"
        + typed_dict("Tags(TypedDict", "What a source's samples mean.", of(SOURCE))
        + typed_dict(
            "Settings(Tags",
            "The keywords that every conversion takes, as a typed dict. None is as if not given.",
            of(JOB),
        )
        + typed_dict("Opening(Tags", "How a file or a stream is opened.", of(INPUT))
        + typed_dict("Selection(TypedDict", "Which frames are read.", of(FRAMES))
        + typed_dict("Reading(Settings, Opening, Selection", "All that `read` takes.", of(RUN))
        + typed_dict("Writing(Settings", "All that `write` takes.", of(OUTPUT))
    )


def main(library: str, *flags: str) -> str | None:
    rows, stale = read_table(library), []
    parts = {
        "docs/settings.md": markdown,
        "cli/yuvfuse.1": roff,
        "python/yuvfuse/_keywords.py": python,
    }
    for name, write in parts.items():
        old = (ROOT / name).read_text()
        start, end = re.finditer(r"^.*(`make manual` writes|End of what is written).*\n", old, re.M)
        new = old[: start.end()] + write(rows) + old[end.start() :]
        if new != old and "--check" in flags:
            stale.append(name)
        elif new != old:
            (ROOT / name).write_text(new)
    return f"`make manual` would change {', '.join(stale)}" if stale else None


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) > 1 else __doc__)
