"""No secret is shown, no input reaches what the user did not name, and servers are verified."""

from pathlib import Path

import pytest
from reading import H264, PATTERN, read
from servers import certify, playlist, serving
from tool import ffmpeg, run


@pytest.fixture(autouse=True)
def clip(in_empty_directory, monkeypatch):
    for name in ("http_proxy", "https_proxy", "SSL_CERT_FILE"):
        monkeypatch.delenv(name, raising=False)
    ffmpeg(PATTERN, "-frames:v 10", H264, "a.ts")


@pytest.mark.parametrize(
    ("secret", "shown"),
    [
        ("//me:hunter2@HOST/x.ts", "//me:***@HOST/x.ts"),
        ("//me:hun@ter2@HOST/x.ts", "//me:***@HOST/x.ts"),
        ("/me:hunter2@HOST/x.ts?a=hunter2", "http:/me:***@HOST/x.ts?a=***"),
        ("me:hunter2@HOST/x.ts", "http:me:***@HOST/x.ts"),
        ("//hunter2@HOST/x.ts", "//***@HOST/x.ts"),
        ("//HOST/x.ts?token=hunter2&b=hunter2", "//HOST/x.ts?token=***&b=***"),
        ("//HOST/x.ts?hunter2", "//HOST/x.ts?***"),
        ("//HOST/user=me_password=hunter2_x.ts", "//HOST/user=me_password=***"),
    ],
)
def test_a_url_is_shown_without_its_secrets(secret, shown):
    with serving() as (url, _):
        host = url.removeprefix("http://")
        said = run("probe", "http:" + secret.replace("HOST", host), status=1).stderr
    assert shown.replace("HOST", host) in said
    assert "ter2" not in said


@pytest.mark.parametrize(
    "name",
    ["rtsp:/URL", "rtsp:URL", "cache:http:/URL", "concat:a.ts|http://URL|http:/URL", "https:/URL"],
)
def test_so_is_any_other_name_that_ffmpeg_takes_for_one(name):
    with serving() as (url, _):
        name = name.replace("URL", f"me:hunter2@{url.removeprefix('http://')}/x")
        for arguments, status in [("probe --timeout 5", 1), ("convert a.ts -o a.npy --fit", 2)]:
            said = run(arguments, name, status=status).stderr
            assert "me:***@" in said
            assert "ter2" not in said


def test_a_path_with_a_colon_is_shown_whole():
    for name in ["12:30@home#1.ts", "clips:/a#1.ts"]:
        assert name in run("probe", name, status=1).stderr


@pytest.mark.parametrize("way", ["file", "pipe"])
def test_a_list_under_another_name_reaches_nothing(way):
    with serving() as (url, asked):
        for text in (
            "ffconcat version 1.0\nfile a.ts\n",
            playlist(Path("a.ts").resolve()),
            playlist(f"{url}/a.ts"),
        ):
            Path("movie.mp4").write_text(text)
            name = "movie.mp4" if way == "file" else "-"
            said = run("probe", name, stdin=text.encode(), status=1).stderr
            assert "other files" in said or "cannot read it as video" in said
    assert not asked


def test_a_list_that_is_named_as_one_is_read():
    Path("a.ffconcat").write_text("ffconcat version 1.0\nfile a.ts\nfile a.ts\n")
    Path("a.m3u8").write_text(playlist("a.ts"))
    assert len(read("a.ffconcat").pixels) == 20
    assert len(read("a.m3u8").pixels) == 10
    with serving() as (url, _):
        assert len(read(f"{url}/a.m3u8?key=1").pixels) == 10


def test_a_list_on_a_server_reaches_no_local_file():
    Path("a.m3u8").write_text(playlist(Path("a.ts").resolve().as_uri()))
    with serving() as (url, _):
        run("probe", f"{url}/a.m3u8", status=1)


def test_certificates_are_verified():
    certify("right", "localhost")
    certify("other", "camera.invalid")
    with serving("right") as (right, _), serving("other") as (other, asked):
        said = run("probe", f"{right}/a.ts", status=1).stderr
        assert "certificate" in said
        run("probe", f"{other}/a.ts --input-options ca_file=other.pem", status=1)
        by_number = other.replace("localhost", "127.0.0.1")
        run("probe", f"{by_number}/a.ts --input-options ca_file=other.pem", status=1)
        assert not asked
        run("probe", f"{other}/a.ts --input-options tls_verify=0")
        if "OpenSSL" not in said:  # which, before FFmpeg 8, cannot verify and so is refused
            run("probe", f"{right}/a.ts --input-options ca_file=right.pem")


def test_the_segments_of_a_list_are_verified_too():
    certify("right", "localhost")
    with serving() as (plain, _), serving("right") as (secure, asked):
        Path("a.m3u8").write_text(playlist(f"{secure}/a.ts"))
        run("probe", f"{plain}/a.m3u8", status=1)
        assert not asked
        run("probe", f"{plain}/a.m3u8 --input-options tls_verify=0")


def test_a_camera_with_an_unknown_certificate_is_told_nothing():
    certify("other", "camera.invalid")
    with serving("other") as (address, asked):
        url = address.replace("https:", "rtsps:") + "/door"
        done = run("convert -o out.npy --reconnect 0 --timeout 2", url, status=1)
    assert not asked
    assert "certificate" in done.stderr
