"""Other builds of the source. They are not optimised, which makes them quick."""

import re
import shutil
from pathlib import Path

from shell import BUILD, RENDITIONS, ROOT, copy_consumer, need, run

DEBUG = "-DCMAKE_BUILD_TYPE=Debug -DYF_WERROR=ON"
BACK_ENDS = ("cuda", "hip", "opencl")


def test_fetch_content_with_only_a_c_compiler():
    need("git")
    shutil.copytree(ROOT, "origin", ignore=shutil.ignore_patterns(".*", "build*"))
    run("""cd origin && git init --initial-branch main && git add .
           git -c user.name=test -c user.email= commit --no-gpg-sign --message Source""")
    copy_consumer()

    # Every search for a header, a library or a package now looks in a folder that does not exist.
    bare = " ".join(f"-DCMAKE_FIND_ROOT_PATH_MODE_{m}=ONLY" for m in ("INCLUDE", "LIBRARY"))
    said = run(
        f'cmake -S consumer -B out {DEBUG} {bare} -DCMAKE_FIND_ROOT_PATH="$PWD/nothing" '
        '-DCMAKE_DISABLE_FIND_PACKAGE_PkgConfig=ON -DGIT_URL="$1"',
        Path("origin").resolve().as_uri(),
    )
    assert "leaving out libyuvfuse-video" in said
    run("cmake --build out")
    assert run("out/renditions") == run("out/renditions-static") == RENDITIONS
    assert "built without cuda: it needs nv-codec-headers" in run("out/renditions cuda", fails=True)


def test_each_part_of_the_libraries_builds_alone():
    config = (BUILD / "yuvfuse-config.cmake").read_text()
    parts = re.findall(r"yuvfuse_(?!core)(\w+)_FOUND ON", config)
    assert "video" in parts
    for part in parts:
        switches = [f"-DYF_{each.upper()}={'ON' if each == part else 'OFF'}" for each in parts]
        run(
            f'cmake -B out {DEBUG} -DYF_PARTS=OFF -DYF_EXAMPLES=ON -S "$@" '
            "-DCMAKE_SHARED_LINKER_FLAGS=-Wl,--no-undefined && cmake --build out",
            ROOT,
            *switches,
        )
        assert run("out/examples/renditions cpu") == RENDITIONS
        for other in set(BACK_ENDS) - {part}:
            said = run("out/examples/renditions $1", other, fails=True)
            assert f"YF_{other.upper()} was off" in said
