"""The released manuals' Python, against today's wheel. `make test-python` runs this."""

import shutil
import sys
from pathlib import Path

import pytest
from manual import RELEASED, blocks
from shell import run

# The examples leave the model to the reader. This one finds two boxes in each frame.
MODEL = "def model(x): return x.reshape(len(x), -1)[:, :12].reshape(-1, 2, 6) * 99\n"
RAY = "import ray\nray.init('local', include_dashboard=False, object_store_memory=200 << 20)\n"


def programs():
    for release in sorted(RELEASED.iterdir()):
        for number, (_, code) in enumerate(blocks(release / "examples.md", "python")):
            yield pytest.param(code, id=f"{release.name}-{number}")
        if (names := release / "names.py").exists():
            yield pytest.param(names.read_text(), id=f"{release.name}-names")


@pytest.mark.parametrize("code", list(programs()))
def test_released_programs_run(clip, code):
    if "import torch" in code:
        torch = pytest.importorskip("torch")
        code = MODEL + (code if torch.cuda.is_available() else code.replace('"cuda"', '"cpu"'))
    if "yuvfuse.ray" in code:
        pytest.importorskip("ray")
        code = RAY + code
    shutil.move(clip, "clip.mp4")
    Path("app.py").write_text(code)
    said = run('"$1" -W error::UserWarning:__main__ app.py', sys.executable)
    assert ("broken.mp4" in said) == ("broken.mp4" in code)
