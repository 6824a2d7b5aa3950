"""Telling how far a read has come."""

import io
import time

import pytest
import yuvfuse


class SlowFile(io.BytesIO):
    """Once `is_slow`, a read takes longer than the library waits between two reports."""

    is_slow = False

    def read(self, size):
        time.sleep(0.06 * self.is_slow)
        return super().read(min(size, 4096))


def slow_video(clip):
    video = yuvfuse.open(file := SlowFile(clip.read_bytes()), threads=1)
    assert video.info
    file.is_slow = True
    return video


@pytest.mark.parametrize("settings", [{}, {"size": "8x8", "max_tiles": 2, "thumbnail": True}])
def test_a_video_reports_while_it_reads(clip, settings):
    heard = []
    slow_video(clip).read(progress=lambda *counts: heard.append(counts), **settings)
    assert heard == sorted(heard) and heard[-1] == (20, 20)
    assert any(0 < done < 20 for done, _ in heard) and {total for _, total in heard} == {20}


def test_an_exception_in_the_function_ends_the_read(clip):
    with pytest.raises(ZeroDivisionError):
        yuvfuse.read_clips([(slow_video(clip), range(20))], progress=lambda done, total: 1 / 0)


def test_a_reader_estimates_the_total_of_files_that_are_not_open_yet(clip):
    heard = []
    options = {"batch": 5, "fps": 5, "open_files": 1}
    list(yuvfuse.read([clip] * 3, progress=lambda *counts: heard.append(counts), **options))
    assert heard == [(done, 30) for done in (5, 10, 15, 20, 25, 30, 30)]


def test_the_bar_ends_its_line_once(clip, capsys):
    yuvfuse.open(clip).at([0, 1], progress=True)
    list(yuvfuse.read(clip, batch=8, progress=True))
    with yuvfuse.read(clip, batch=5, progress=True) as reader:
        next(reader)
    yuvfuse.open(clip).read(0)
    out, err = capsys.readouterr()
    assert not out and [line.split("\r")[-1].partition(",")[0] for line in err.split("\n")] == [
        "[########################] 2 of 2 frames",
        "[########################] 20 of 20 frames",
        "[######..................] 5 of 20 frames",
        "",
    ]
