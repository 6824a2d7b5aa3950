"""The wheel of `make wheel`, as its users meet it. scripts/test-wheel runs these."""

import sys
from pathlib import Path

import pytest
from shell import ROOT

sys.path += [str(ROOT / "tests" / folder) for folder in ("cli", "sources")]  # for their helpers


@pytest.fixture(scope="session")
def wheel():
    (path,) = Path(ROOT, "dist").glob("yuvfuse-*linux*.whl")
    return path
