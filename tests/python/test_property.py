"""Every way to a frame gives that of a whole read. YF_TEST_SEED and YF_TEST_JOBS draw others."""

import io
import os
import pickle
import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import yuvfuse
from helpers import ffmpeg

SEED, JOBS = (int(os.environ.get(f"YF_TEST_{name}", n)) for name, n in (("SEED", 1), ("JOBS", 6)))
ENCODINGS = [
    ("libx264 -preset veryfast -bf 3", "mp4 mkv ts h264"),
    ("libx264 -preset veryfast -x264-params open-gop=1", "mp4 mkv ts"),
    ("libx265 -preset ultrafast -x265-params log-level=none", "mp4 mkv"),
    ("libvpx-vp9 -deadline realtime -cpu-used 8", "webm"),
    ("mpeg2video -bf 2", "ts mkv"),
    ("mpeg4 -bf 1", "avi mp4"),
]
GEOMETRY = [{}, {"crop": (3, 5, 40, 30)}, {"flip": "horizontal"}, {"fit": "cover"}, {"rotate": 90}]
SHAPE = {"size": "24x16", "dtype": "f16", "layout": "chw"}


class Case:
    def __init__(self, number, device):
        self.device = device
        self.chance = chance = random.Random(f"{SEED} {number}")
        encoder, containers = ENCODINGS[number % len(ENCODINGS)]
        self.length, size = chance.randint(20, 60), chance.choice(["176x144", "192x160"])
        self.path = ffmpeg(
            f"-f lavfi -i testsrc2=s={size} -frames:v {self.length} -pix_fmt yuv420p "
            f"-c:v {encoder} -g {chance.randint(2, 25)} -colorspace bt709 -color_range tv",
            f"{number}.{chance.choice(containers.split())}",
        )
        self.wholes = [
            next(
                yuvfuse.read(self.path, batch=99, device=device, decoder="software", **SHAPE, **own)
            )
            for own in GEOMETRY
        ]
        assert len(self.wholes[0]) == self.length

    def source(self):
        with open(self.path, "rb") as file:
            data = file.read()
        return self.chance.choice([self.path, data, io.BytesIO(data)])

    def video(self):
        video = yuvfuse.open(self.source(), self.device, threads=self.chance.choice([1, 2, 5]))
        return self.chance.choice([video, pickle.loads(pickle.dumps(video))])

    def indices(self, count):
        chance, length = self.chance, self.length
        start, step = chance.randrange(length), chance.choice([1, 2, 4, -1, -3])
        return chance.choice(
            [
                [chance.randrange(-length, length) for _ in range(count)],
                [(start + i * step) % length for i in range(count)],
            ]
        )

    def check(self, batch, indices, geometry=0):
        whole, indices = self.wholes[geometry], [index % self.length for index in indices]
        assert batch.indices == indices
        assert not any(batch.damaged)
        assert batch.times == [whole.times[index] for index in indices]
        assert batch._transforms == [whole._transforms[index] for index in indices]
        assert np.array_equal(batch.numpy(), whole.numpy()[indices])


@pytest.mark.filterwarnings("ignore::yuvfuse.GuessNotice")
@pytest.mark.parametrize("device", ["cpu", "cuda"])
@pytest.mark.parametrize("number", range(JOBS))
def test_every_way_gives_the_frames_of_a_whole_read(number, device):
    if not any(each.usable and each.name.startswith(device) for each in yuvfuse.devices()):
        pytest.skip("there is no NVIDIA GPU")
    case = Case(number, device)
    chance, video, times = case.chance, case.video(), case.wholes[0].times
    assert len(video) == case.length and video.times.tolist() == times

    def read(indices, geometry):
        case.check(video.read(indices, **SHAPE, **GEOMETRY[geometry]), indices, geometry)

    lists = [case.indices(chance.randint(1, 9)) for _ in range(12)]
    with ThreadPoolExecutor(3) as threads:
        list(threads.map(read, lists, chance.choices(range(len(GEOMETRY)), k=len(lists))))

    indices, out = case.indices(5), np.empty((5, 3, 16, 24), "f2")[::-1]
    case.check(video.at([times[index] + 0.01 for index in indices], out=out), indices)

    drawn = [(case.indices(4), chance.randrange(len(GEOMETRY))) for _ in range(6)]
    sources = [chance.choice([video, case.source()]) for _ in drawn]
    clips = [(source, own, GEOMETRY[g]) for source, (own, g) in zip(sources, drawn, strict=True)]
    for batch, wanted in zip(yuvfuse.read_clips(clips, device=device, **SHAPE), drawn, strict=True):
        case.check(batch, *wanted)

    for selection in {}, {"key_frames": True}, {"evenly": 7}, {"start": 0.3, "fps": 9}:
        indices, got = video.select(**selection).tolist(), []
        case.check(video.read(**selection, **SHAPE), indices)
        case.check(
            next(yuvfuse.read(case.source(), device=device, batch=99, **selection, **SHAPE)),
            indices,
        )
        for batch in yuvfuse.read(
            case.source(), device=device, batch=5, ordered=False, threads=3, **selection, **SHAPE
        ):
            case.check(batch, batch.indices)
            got += batch.indices
        assert sorted(got) == indices
