"""The ABI as libabigail sees it. As a program, which `make abi` runs, it records the present one.

The libraries' own debug information would bring in every private type. So libabigail reads a small
library with a pointer to each function that they export, and to each type of the public headers.
"""

import re
import subprocess
import sys
import tempfile
import xml.etree.ElementTree as xml
from pathlib import Path

HERE = Path(__file__).resolve().parent
RECORD, INCLUDE = HERE / "yuvfuse.abi", HERE.parents[1] / "include"

# Callers pass the size of the first two, and the library owns the others.
GROWING = {"yf_job", "yf_items", "yf_format_info", "yf_preset", "yf_setting"}


def exported(build):
    libraries = [Path(build, name) for name in ("libyuvfuse.so", "libyuvfuse-video.so")]
    listing = subprocess.check_output(["nm", "--dynamic", "--defined-only", *libraries], text=True)
    return re.findall(r" T (\w+)", listing)


def describe(functions, include):
    headers = [h for h in sorted(include.glob("yuvfuse/*.h")) if not h.name.startswith("d3d")]
    types = re.findall(r"typedef (?:struct|enum) (\w+) {", "".join(map(Path.read_text, headers)))
    lines = [f"#include <yuvfuse/{header.name}>" for header in headers]
    lines += [f"__typeof__({name}) *abi_{name};" for name in sorted(functions + types)]
    build = "cc -g -shared -DCL_TARGET_OPENCL_VERSION=120 abi.c -o abi.so -I"
    read = "abidw --no-architecture --no-corpus-path --no-comp-dir-path --no-elf-needed"
    read += " --no-show-locs --type-id-style hash abi.so"
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "abi.c").write_text("\n".join(lines))
        subprocess.run([*build.split(), include], cwd=folder, check=True)
        return subprocess.check_output(read.split(), cwd=folder, text=True)


def fields_of(struct):
    return [m for m in struct.findall("data-member") if m[0].get("name") != "reserved"]


def without_growth(description, recorded):
    """Takes out reserved words, and the fields and bytes that a struct may have gained."""
    tree = xml.fromstring(description)
    before = {s.get("name"): s for s in xml.fromstring(recorded).iter("class-decl") if len(s)}
    for struct in tree.iter("class-decl"):
        if (old := before.get(struct.get("name"))) is not None:
            struct[:] = fields_of(struct)[: len(fields_of(old))]
            if struct.get("name") == "yf_error":  # whose message gives its last bytes to new fields
                struct[2][0].set("type-id", struct[1][0].get("type-id"))
            if struct.get("name") in GROWING:
                sizes = (each.get("size-in-bits") for each in (struct, old))
                struct.set("size-in-bits", min(sizes, key=int))
    return xml.tostring(tree, encoding="unicode")


def breaks(description):
    """Returns abidiff's report if a program built against the record could fail, or else ""."""
    recorded = RECORD.read_text()
    with tempfile.TemporaryDirectory() as folder:
        for name, text in [("old", recorded), ("new", description)]:
            Path(folder, name).write_text(without_growth(text, recorded))
        command = ["abidiff", "--no-added-syms", "--no-default-suppression", "old", "new"]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    return f"status {done.returncode}\n{done.stdout}{done.stderr}" if done.returncode else ""


if __name__ == "__main__":
    present = describe(exported(sys.argv[1]), INCLUDE)
    if RECORD.exists() and (report := breaks(present)):
        sys.exit(report)
    RECORD.write_text(present)
