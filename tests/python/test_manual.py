"""The manual and the docstrings: their examples run, and a type checker accepts them."""

import doctest
import inspect
import json
import os
import pydoc
import re
import shutil
import subprocess
import sys
import warnings
from pathlib import Path

import numpy as np
import pytest
import yuvfuse
from helpers import ROOT, table_of
from yuvfuse._settings import TABLE

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
EXAMPLES = {
    f"{page.stem.replace('-', '_')}_{number}": code
    for page in PAGES
    for number, code in enumerate(re.findall(r"```python\n(.*?)```", page.read_text(), re.S))
}
PUBLIC = {name: getattr(yuvfuse, name) for name in yuvfuse.__all__}
DOCTESTS = [
    test
    for name, thing in {"yuvfuse": yuvfuse, **PUBLIC}.items()
    for test in doctest.DocTestFinder(recurse=thing is not yuvfuse).find(thing, name, False)
    if test.examples
]
LEFT_TO_THE_READER = "model", "name", "prompt", "data"


def model(tensor):
    """Finds two boxes in each frame."""
    return tensor.reshape(len(tensor), -1)[:, :12].reshape(-1, 2, 6) * 99


@pytest.fixture
def files(clip):
    """A clip, and a folder under a model's name."""
    shutil.copy(clip, "clip.mp4")
    (folder := Path("Qwen/Qwen3-VL-2B-Instruct")).mkdir(parents=True)
    config = {"video_processor_type": "Qwen3VLVideoProcessor"}
    (folder / "video_preprocessor_config.json").write_text(json.dumps(config))
    with warnings.catch_warnings(action="error", category=yuvfuse.Notice):
        yield


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_runs(files, name):
    code = EXAMPLES[name]
    if "yuvfuse.ray" in code or "AutoProcessor" in code:
        pytest.skip("test_ray.py or test_processor_models.py does what it does")
    if re.search(r'torch\b|"pt"', re.sub("#.*", "", code)):
        pytest.importorskip("torch")
    if not any(device.usable and "cuda" in device.name for device in yuvfuse.devices()):
        code = code.replace('"cuda"', '"cpu"')
    exec(code, {"model": model})


@pytest.mark.parametrize("test", DOCTESTS, ids=lambda test: test.name)
def test_a_docstrings_example_runs(files, test):
    test.globs |= {"yuvfuse": yuvfuse, "np": np}
    for example in test.examples:  # a file can stand in for a camera
        example.source = re.sub(r"rtsp://[\w./]+", "clip.mp4", example.source)
    assert not doctest.DocTestRunner().run(test).failed


@pytest.mark.parametrize("peer", ["torchcodec", "decord", "dali"])
def test_our_side_of_each_table_runs(files, peer):
    """test_peers.py compares the results with the other side's."""
    path, rows = "clip.mp4", table_of(f"from-{peer}.md", "")
    names = {"yuvfuse": yuvfuse, "video": yuvfuse.open(path), "path": path}
    names["data"] = Path(path).read_bytes()
    calls = [ours for _, ours in rows if re.match(r"(len\(|video\b|yuvfuse\.\w+\()", ours)]
    for call in calls:
        eval(call, names)
    assert len(calls) >= 4


def test_the_loader_takes_the_arguments_that_stand_for_dalis(clip):
    rows = [ours for _, ours in table_of("from-dali.md", "Call by call")]
    assert len(rows) > 10
    for ours in rows:
        options = {"batch": 1, "frames": 2, "size": "8x8"} | eval(f"dict({ours})")
        clips, labels = next(iter(yuvfuse.Loader([clip] * 2, **options)))
        assert len(clips) == len(labels) > 0


@pytest.mark.parametrize("name", [name for name in PUBLIC if inspect.isfunction(PUBLIC[name])])
def test_help_has_a_short_signature_an_example_and_the_settings(name):
    function = PUBLIC[name]
    signature, text = pydoc.plain(pydoc.render_doc(function)).split("\n", 3)[2:]
    assert len(signature) < 190 and ":" not in signature and ">>> " in text
    for annotation in function.__annotations__.values():
        if "Unpack" in str(annotation):
            assert set(annotation.__args__[0].__annotations__) <= set(re.findall(r"\w+", text))


def test_help_describes_every_setting_in_the_words_of_the_table():
    places = yuvfuse.Settings, yuvfuse.read, yuvfuse.write
    text = " ".join(" ".join(each.__doc__ for each in places).split())
    missing = {name for name, row in TABLE.items() if row.help.decode() not in text}
    assert missing == {"device", "threads"}  # which are arguments, with words of Python's own


def test_every_class_has_a_docstring_and_a_repr(clip):
    for name, kind in PUBLIC.items():
        if inspect.isclass(kind):
            assert kind.__doc__ and not kind.__doc__.startswith(f"{name}("), name
            assert kind.__repr__ is not object.__repr__, name
    reader, planes = yuvfuse.read([clip] * 2, batch=3), (np.zeros((2, 2), "u1"),) * 3
    shown = [repr(each) for each in (reader, next(reader).frames, yuvfuse.cameras())]
    assert shown == [
        "<yuvfuse.Reader of 2 inputs in batches of 3>",
        "<yuvfuse.Decoded: 3 of 160x90 yuv420p on cpu>",
        "<yuvfuse.Cameras: none>",
    ]
    assert repr(yuvfuse.Frame(planes, "yuv444p", range="full")).endswith("of uint8, range='full'>")


# Strict mode fails for an ignored error that is not there, so each of these must be caught.
MISTAKES = """
import numpy as np
import yuvfuse

video = yuvfuse.open("clip.mp4")
video.read(0, preset="yolov8")  # type: ignore[arg-type]
video.read(0, dtype="fp16")  # type: ignore[arg-type]
video.read(0, dtype=np.float64)  # type: ignore[arg-type]
video.read(0, dtype=float)  # type: ignore[arg-type]
video.read(0, size=(224, 224))  # type: ignore[arg-type]
video.read(0, widht=224)  # type: ignore[call-arg]
video.read(0, track=1)  # type: ignore[call-arg]
yuvfuse.open("clip.mp4", preset="yolo")  # type: ignore[call-arg]
yuvfuse.Loader(["clip.mp4"], fit="contain")  # type: ignore[arg-type]
yuvfuse.Processor.from_config({})(videos=video, dtype="half")  # type: ignore[arg-type]

for preset in yuvfuse.presets():
    video.read(np.arange(2), preset=preset.name, dtype=np.float16, crop=[0, 0, 8, 8], width=None)
for batch in yuvfuse.read("clip.mp4", dtype=np.dtype("f2"), mean=np.ones(3), ffmpeg_options=None):
    yuvfuse.convert(batch.frames[0], dtype="float16")
    print([frame.shape for frame in batch], [len(frame) for frame in batch.frames])
"""
LENIENT = (
    "# mypy: allow-untyped-defs, allow-untyped-calls, warn-return-any=False\n"
    '# mypy: disable-error-code="import-not-found, import-untyped"\n'
)


def test_the_types_accept_the_manual_and_catch_mistakes():
    pytest.importorskip("mypy")
    stubs = "import typing\n" + "".join(f"{name}: typing.Any\n" for name in LEFT_TO_THE_READER)
    imports = "import numpy as np\nimport yuvfuse\n"
    programs = {"mistakes": MISTAKES}
    programs |= {f"page_{name}": LENIENT + stubs + code for name, code in EXAMPLES.items()}
    programs |= {f"example_{p.stem}": LENIENT + p.read_text() for p in ROOT.glob("examples/*.py")}
    for number, test in enumerate(DOCTESTS):
        programs[f"doc_{number}"] = imports + "".join(each.source for each in test.examples)
    for name, code in programs.items():
        Path(f"{name}.py").write_text(code)
    command = [sys.executable, "-m", "mypy", "--config-file", ROOT / "pyproject.toml", "."]
    environment = os.environ | {"MYPYPATH": str(ROOT / "python")}
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
