"""Holes in Ogg and ASF, whose demuxers pass over bad data in silence."""

from pathlib import Path

import pytest
from reading import read
from test_losses import SOUND, assert_told, make, packets

KINDS = [("a.ogv", f"{SOUND} -g 12 -q:v 8"), ("a.wmv", f"{SOUND} -c:v wmv2 -g 12 -q:v 2")]


@pytest.mark.parametrize("filler", [b"", bytes(7000)], ids=["dropped", "zeros"])
@pytest.mark.parametrize(("name", "options"), KINDS)
def test_a_hole_is_told(name, options, filler):
    whole = make(name, options)
    data, start = Path(name).read_bytes(), packets(name)[40][0] + 100
    Path(name).write_bytes(data[:start] + filler + data[start + 7000 :])
    got = read(name)
    assert_told(got, whole, exactly=False)
    assert not any(got.flags[:24] + got.flags[-12:])
    assert got.times[-12:] == whole.times[-12:]


@pytest.mark.parametrize(("name", "options"), KINDS)
def test_a_pause_is_no_hole(name, options):
    whole = make(name, rf"{options} -vf select=lt(mod(n\,20)\,15) -fps_mode vfr")
    assert (whole.said, any(whole.flags)) == ("", False)
