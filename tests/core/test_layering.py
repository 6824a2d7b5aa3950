"""The shape of src/: dependencies run one way, and a type's name has one meaning."""

import re
from collections import defaultdict
from graphlib import CycleError, TopologicalSorter
from pathlib import Path, PurePosixPath

SRC = Path(__file__).resolve().parents[2] / "src"
TEXTS = {
    PurePosixPath(path.relative_to(SRC)): path.read_text() for path in sorted(SRC.rglob("*.[ch]"))
}
CODE = {path: re.sub(r"/\*.*?\*/", "", text, flags=re.DOTALL) for path, text in TEXTS.items()}

# A function or a table that a .c file defines for others to use.
EXPORT = re.compile(
    r"^(?!static|typedef|YF_INLINE)\w[\w *]*?\b(\w+)(?:\([^;{]*\)\s*\{|(?:\[\])? =)", re.M
)
STRING = re.compile(r'"(?:\\.|[^"\\\n])*"')
TYPE = re.compile(r"^(?:typedef )?(?:struct|union|enum) (\w+) \{", re.M)


def in_video(path):
    """That is a library of its own, so its internal names do not meet the core's."""
    return path.parts[0] == "video"


def uses(code):
    """For each file, those that it includes, or whose exports it names."""
    definers = defaultdict(set)
    for path, text in code.items():
        for name in EXPORT.findall(text) if path.suffix == ".c" else []:
            definers[name].add(path)
    graph = {}
    for path, text in code.items():
        included = re.findall(r'#include "(.+?)"', text)
        roots = [path.parent, *path.parents[1:]]
        graph[path] = {root / name for name in included for root in roots} & code.keys()
        if path.suffix == ".c":
            unquoted = STRING.sub("", text)  # a message may name a function
            names = set(re.findall(r"\byf_\w+|(?<![.>\w])\w+(?=\()", unquoted))
            called = set().union(*(definers[name] for name in names if path not in definers[name]))
            graph[path] |= {other for other in called if in_video(other) == in_video(path)}
    return graph


def cycle_among(graph, group):
    """A cycle among the groups that `group` puts the files in, or None."""
    merged = defaultdict(set)
    for path, used in graph.items():
        merged[group(path)] |= {group(other) for other in used} - {group(path)}
    try:
        TopologicalSorter(merged).prepare()
    except CycleError as error:
        return " -> ".join(map(str, reversed(error.args[1])))
    return None


def test_folders_have_no_cycle():
    assert cycle_among(uses(CODE), lambda path: path.parts[0]) is None


def test_files_have_no_cycle():
    assert cycle_among(uses(CODE), str) is None


def test_a_cycle_of_calls_is_found():
    a, b = PurePosixPath("a.c"), PurePosixPath("b.c")
    code = {a: "void yf_a(void) { yf_b(); }", b: "int yf_b(int n)\n{\n    yf_a();\n}"}
    assert cycle_among(uses(code), str) in ("a.c -> b.c -> a.c", "b.c -> a.c -> b.c")


def test_the_core_names_no_back_end():
    """YF_MEMORY_OPENCL is the API's name for memory that has handles."""
    named = re.compile(r"cuda|(?<![a-z])hip|(?<!YF_MEMORY_)opencl|yf_\w+_backend\b", re.I)
    found = {str(p): named.findall(text) for p, text in TEXTS.items() if p.parts[0] == "core"}
    assert {path: words for path, words in found.items() if words} == {}


def test_each_type_is_defined_once():
    places = defaultdict(set)
    for path, text in CODE.items():
        for name in TYPE.findall(text):
            places[name].add(str(path))
    repeated = {name: paths for name, paths in places.items() if len(paths) > 1}
    assert repeated == {}


def test_only_one_folder_reaches_the_system():
    """The rest could not be built for Windows, or would there misread a path."""
    native = re.compile(r"<(?:dirent|dlfcn|fcntl|glob|poll|pthread|unistd|sys/\w+)\.h>|\bfopen\(")
    folders = [SRC, *(SRC.parent / name for name in ("cli", "common", "player"))]
    files = [path for folder in folders for path in folder.rglob("*.[ch]")]
    found = [path for path in files if native.search(path.read_text())]
    assert [path for path in found if SRC / "system" not in path.parents] == []
