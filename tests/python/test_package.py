"""The installed package as a whole."""

import ctypes
import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import yuvfuse
from helpers import ROOT, read_all
from yuvfuse import _core

COMMAND = Path(sys.executable).with_name("yuvfuse")
if sys.platform == "win32":  # where the tests install the wheel without its script
    COMMAND = Path(yuvfuse.__file__).with_name("yuvfuse.exe")
HEADERS = "draw", "lenses", "presets", "sheet", "tags", "video"


def command(*arguments):
    return subprocess.check_output([COMMAND, *arguments], text=True)


def test_structs_are_those_of_the_headers():
    lines = [f"#include <yuvfuse/{name}.h>" for name in HEADERS]
    modules = [module for name, module in sys.modules.items() if name.startswith("yuvfuse._")]
    for kind in [thing for module in modules for thing in vars(module).values()]:
        if isinstance(kind, type) and hasattr(kind, "_fields_") and kind.__name__[:3] == "yf_":
            name = kind.__name__
            lines.append(f'_Static_assert(sizeof({name}) == {ctypes.sizeof(kind)}, "");')
            for field in {field for field, _ in kind._fields_} - {"rest"}:
                offset = getattr(kind, field).offset
                lines.append(f'_Static_assert(offsetof({name}, {field}) == {offset}, "");')
    assert len(lines) > 150
    Path("check.c").write_text("\n".join(lines))
    subprocess.run(["cc", "-fsyntax-only", "-I", ROOT / "include", "check.c"], check=True)


def test_lists_are_those_of_the_command():
    assert [p.name for p in yuvfuse.presets()] == [
        p["name"] for p in json.loads(command("presets", "--json"))
    ]
    assert [d.name for d in yuvfuse.devices()] == [
        d["name"] for d in json.loads(command("devices", "--json"))
    ]
    assert yuvfuse.__version__ in command("--version")


@pytest.mark.parametrize("preset", [preset.name for preset in yuvfuse.presets()])
def test_the_command_gives_the_same_tensors(clip, preset):
    command("convert", clip, "-o", "a.npy", "-q", "--device=cpu", "--frames=:2", "--preset", preset)
    assert np.array_equal(np.load("a.npy"), read_all(clip, frames=slice(2), preset=preset))


def test_without_the_video_library_only_reading_fails():
    shutil.copytree(_core.FOLDER, "yuvfuse", ignore=shutil.ignore_patterns("lib*-video.*"))
    program = """import yuvfuse
print(yuvfuse.convert(memoryview(bytes(4)).cast("B", (2, 2))))
yuvfuse.read("a.mp4")"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert "(2, 2, 3)" in done.stdout
    assert "ImportError" in done.stderr and "libavformat-dev" in done.stderr
