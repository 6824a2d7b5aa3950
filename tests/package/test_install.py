"""An installed copy works from wherever it lies."""

import re
from pathlib import Path

import pytest
from shell import BUILD, RENDITIONS, copy_consumer, need, run

VIDEO_HEADERS = ("cameras", "clips", "reader", "video", "writer")


def assert_examples_work(folder, suffix, clip):
    assert run('"$1" cpu', f"{folder}/renditions{suffix}") == RENDITIONS
    run('"$1" "$2" cpu', f"{folder}/detect_and_crop{suffix}", clip)
    assert "224,224" in run("ffprobe -v error -show_entries stream=width,height -of csv crop.png")
    Path("crop.png").unlink()
    for name in ("renditions", "detect_and_crop"):
        needs = run('readelf --dynamic "$1"', f"{folder}/{name}{suffix}")
        assert bool(re.search(r"\[libyuvfuse(-video)?\.so\.0]", needs)) == (not suffix)


def test_the_command_finds_its_libraries(prefix, clip):
    assert "h264" in run('"$1" probe "$2"', prefix / "bin" / "yuvfuse", clip)


@pytest.mark.parametrize("library", ["libyuvfuse", "libyuvfuse-video"])
def test_both_kinds_of_library_export_the_headers_and_no_more(prefix, libdir, library):
    declared = set()
    for header in (prefix / "include" / "yuvfuse").iterdir():
        if (header.stem in VIDEO_HEADERS) == library.endswith("video"):
            declared |= set(re.findall(r"^YF_API [^(]*\b(yf_\w+)\(", header.read_text(), re.M))
    for option, suffix in [("--dynamic", ".so"), ("--extern-only", ".a")]:
        names = run('nm --defined-only --portability "$@"', option, libdir / (library + suffix))
        assert set(re.findall(r"^(\S+) [A-Za-z] ", names, re.M)) == declared


def test_find_package(prefix, clip):
    copy_consumer()
    configure = 'cmake -S consumer -B out -DCMAKE_PREFIX_PATH="$1" -DCOMPONENTS=$2'
    assert "built without metal" in run(configure, prefix, "metal", fails=True)
    run(configure + " && cmake --build out", prefix, "video")
    assert_examples_work("out", "", clip)
    assert_examples_work("out", "-static", clip)


def test_pkg_config(on_the_paths, clip):
    copy_consumer()
    for name, package in [("renditions", "yuvfuse"), ("detect_and_crop", "yuvfuse-video")]:
        run("cc consumer/$1.c -o $1 $(pkg-config --cflags --libs $2)", name, package)
        flags = run("pkg-config --cflags --libs --static $1", package)
        archives = re.sub(r"-l(yuvfuse\S*)", r"-l:lib\1.a", flags)
        run("cc consumer/$1.c -o $1-static $2", name, archives)
    assert_examples_work(".", "", clip)
    assert_examples_work(".", "-static", clip)


def test_the_debian_package(clip):
    need("dpkg-shlibdeps", "file")
    run('cpack --config "$1" -B .', BUILD / "CPackConfig.cmake")
    assert "libavcodec" in run("dpkg-deb --field yuvfuse_*.deb Depends")
    run("dpkg-deb --raw-extract yuvfuse_*.deb root")
    assert "ldconfig" in run("cat root/DEBIAN/*")
    assert "h264" in run('root/usr/bin/yuvfuse probe "$1"', clip)
    assert "yf_sample" in Path("root/usr/share/yuvfuse/yuvfuse.glsl").read_text()
    assert Path("root/usr/share/man/man1/yuvfuse.1").exists()

    assert "gstreamer" not in run("dpkg-deb --field yuvfuse_*.deb Depends")
    if (BUILD / "gstreamer-1.0").exists():
        depends = run("dpkg-deb --field gstreamer1.0-yuvfuse_*.deb Depends")
        assert "yuvfuse (= " in depends and "libgstreamer1.0-0" in depends
        run("dpkg-deb --extract gstreamer1.0-yuvfuse_*.deb root")
        plugin = "root$(pkg-config --variable=pluginsdir gstreamer-1.0)/libgstyuvfuse.so"
        assert re.search(r"libyuvfuse\S* => \S*root/usr/", run(f"ldd {plugin}"))
