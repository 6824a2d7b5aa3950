"""A system that has only glibc 2.28 and a newer Python: no FFmpeg, compiler or shell."""

import os
from pathlib import Path

import pytest
from servers import certify, playlist, serving
from shell import need, run

STORES = [
    "/etc/ssl/certs/ca-certificates.crt",
    "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",
    "/etc/pki/tls/certs/ca-bundle.crt",
    "/etc/ssl/ca-bundle.pem",
    "/etc/ssl/cert.pem",
    "/etc/ssl/certs/company.pem",
]


@pytest.fixture(scope="module")
def python(wheel, tmp_path_factory):
    need("bwrap", "micromamba")
    folder = tmp_path_factory.mktemp("bare") / "python"
    packages = "python=3.13 pip sysroot_linux-64=2.28 libstdcxx"  # the last is for NumPy
    run(f'micromamba create --yes --quiet --no-pyc -p "$1" -c conda-forge {packages}', folder)
    said = run('"$1/bin/pip" install --no-compile --only-binary :all: "$2"', folder, wheel)
    installed = said.partition("Successfully installed")[2].splitlines()[0].split()
    assert [name.partition("-")[0] for name in installed] == ["numpy", "yuvfuse"]
    return folder


@pytest.fixture
def bare(python):
    def run_there(program, *arguments, options=(), fails=False):
        Path("hosts").write_text("127.0.0.1 localhost\n")
        root = ["--ro-bind", python / "x86_64-conda-linux-gnu/sysroot/lib64", "/lib64"]
        root += ["--ro-bind", python, python, "--ro-bind", "hosts", "/etc/hosts"]
        root += ["--bind", os.getcwd(), "/home", "--chdir", "/home"]
        command = [*root, *options, python / "bin" / program, *arguments]
        return run('bwrap --clearenv --proc /proc --dev /dev "$@"', *command, fails=fails)

    return run_there


def test_python_reads_and_writes(bare, clip):
    program = """import os, yuvfuse
video = yuvfuse.open("in.mp4")
with yuvfuse.write("out.mp4", like=video) as writer:
    writer.write(video.read(range(5)))
shape = yuvfuse.open("out.mp4").read(slice(None), preset="yolo").numpy().shape
print(os.confstr("CS_GNU_LIBC_VERSION"), os.path.exists("/usr"), shape)"""
    assert bare("python", "-c", program) == "glibc 2.28 False (5, 3, 640, 640)\n"


def test_the_command_line_has_every_back_end(bare, clip):
    bare("yuvfuse", "convert", clip, "-o", "a.npy")
    for device in ("cuda", "hip", "opencl"):
        said = bare("yuvfuse", "convert", clip, "-o", "b.npy", "--device", device, fails=True)
        assert ".so" in said and "built without" not in said


@pytest.mark.parametrize("store", STORES)
def test_https_trusts_the_systems_authorities_and_no_others(bare, clip, store):
    certify("right", "localhost")
    certify("other", "camera.invalid")
    certify("stranger", "localhost")
    unreadable = "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n"
    Path("store").write_text(unreadable + run("cat other.pem right.pem"))
    options = ["--ro-bind", "store", store]
    with serving("right") as (url, _):
        assert "320x240" in bare("yuvfuse", "probe", f"{url}/{clip}", options=options)
        assert "certificate" in bare("yuvfuse", "probe", f"{url}/{clip}", fails=True)
        by_number = url.replace("localhost", "127.0.0.1")
        bare("yuvfuse", "probe", f"{by_number}/{clip}", options=options, fails=True)
    for name in ("other", "stranger"):
        with serving(name) as (url, asked):
            bare("yuvfuse", "probe", f"{url}/{clip}", options=options, fails=True)
        assert not asked


def test_so_do_the_parts_of_hls_and_dash(bare, clip):
    certify("right", "localhost")
    run("ffmpeg -i in.mp4 -c copy a.ts -c copy a.mpd")
    options = ["--ro-bind", "right.pem", STORES[2]]
    with serving() as (plain, _), serving("right") as (secure, _):
        Path("a.m3u8").write_text(playlist(f"{secure}/a.ts"))
        for url in (f"{plain}/a.m3u8", f"{secure}/a.mpd"):
            assert "320x240" in bare("yuvfuse", "probe", url, options=options)
            bare("yuvfuse", "probe", url, fails=True)
