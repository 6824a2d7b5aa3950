import os

import pytest
from helpers import ffmpeg

# Ray stays on the loopback address, and reports to nobody.
os.environ |= {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0", "RAY_USAGE_STATS_ENABLED": "0"}


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def clip(tmp_path_factory):
    """20 frames of 160x90, at 10 a second."""
    return ffmpeg(
        "-f lavfi -i testsrc2=s=160x90:r=10:d=2 -colorspace bt709 -color_range tv -pix_fmt yuv420p",
        tmp_path_factory.mktemp("clips") / "a clip é.mp4",
    )
