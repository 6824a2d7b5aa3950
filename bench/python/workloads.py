"""The work from file to tensor, and the clips that it is done on."""

import random
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

FOOTAGE = 247  # frames, which a long clip repeats
THREADS, CLIPS_A_CALL, FRAMES_A_CALL = 14, 56, 256


class Clip(NamedTuple):
    size: str
    encoding: str
    repeats: int
    copies: int  # the files that calls go through in turn, so that no cache of pixels helps

    @property
    def length(self) -> int:
        return FOOTAGE * self.repeats


H264 = "-c:v libx264 -sc_threshold 0"
HEVC = "-c:v libx265 -x265-params log-level=error:scenecut=0"
CLIPS = {
    "small": Clip("456:256", H264, 1, 2 * CLIPS_A_CALL),
    "hd": Clip("1280:720", H264, 1, 2 * CLIPS_A_CALL),
    "long": Clip("1920:1080", f"{H264} -crf 26", 12, 4),
    "robot": Clip("640:480", f"{H264} -g 10 -crf 28", 12, 4),
    "hd_hevc": Clip("1280:720", HEVC, 1, 2 * CLIPS_A_CALL),
    "robot_av1": Clip("640:480", "-c:v libsvtav1 -g 2 -crf 30", 12, 4),
    "robot_hevc": Clip("640:480", f"{HEVC} -g 2 -crf 30", 12, 4),
}


def make_clip(name: str, video: Path, path: Path) -> None:
    """From the start of any video, which is repeated if it is too short."""
    clip, once, whole = CLIPS[name], path.with_suffix(".once.mp4"), path.with_suffix(".part.mp4")
    ffmpeg = ["ffmpeg", "-nostdin", "-v", "error", "-y", "-stream_loop"]
    options = (
        f"-an -frames:v {FOOTAGE} -vf scale={clip.size},setsar=1 -pix_fmt yuv420p {clip.encoding} "
        "-colorspace bt709 -color_primaries bt709 -color_trc bt709 -color_range tv"
    )
    subprocess.run([*ffmpeg, "-1", "-i", video, *options.split(), once], check=True)
    subprocess.run([*ffmpeg, str(clip.repeats - 1), "-i", once, "-c", "copy", whole], check=True)
    once.unlink()
    whole.rename(path)


class Workload(NamedTuple):
    clip: str
    side: int  # of the result
    kind: str  # "clip", "even", "frame" or "all"
    title: str


WORKLOADS = {
    "F1": Workload("small", 224, "clip", "16 frames of 456x256 H.264"),
    "F2": Workload("hd", 224, "clip", "16 frames of 720p H.264"),
    "F3": Workload("long", 448, "even", "32 even frames of 1080p H.264"),
    "F4": Workload("robot", 224, "frame", "Random frames of 640x480 H.264"),
    "F5": Workload("long", 640, "all", "Every frame of 1080p H.264"),
    "F6": Workload("hd_hevc", 224, "clip", "16 frames of 720p HEVC"),
    "F7": Workload("robot_av1", 224, "frame", "Random frames of 640x480 AV1"),
    "F8": Workload("robot_hevc", 224, "frame", "Random frames of 640x480 HEVC"),
}
UNITS = {"clip": "clips/s", "even": "videos/s", "frame": "frames/s", "all": "frames/s"}

ONE_CALLER, MANY_THREADS, ONE_CALL = "one caller", f"{THREADS} threads", f"{CLIPS_A_CALL} a call"
SINGLY, IN_BULK = "1 a call", f"{FRAMES_A_CALL} a call"
IN_ORDER, UNORDERED = "in order", "in any order"
ONE_THREAD, ALL_CORES = "one thread", "all cores"
WAYS = {
    "cuda": {
        "clip": [ONE_CALLER, MANY_THREADS, ONE_CALL],
        "even": [ONE_CALLER],
        "frame": [SINGLY, IN_BULK],
        "all": [IN_ORDER, UNORDERED],
    },
    "cpu": {"clip": [ONE_THREAD], "even": [ONE_THREAD, ALL_CORES], "frame": [ONE_THREAD]},
}


@dataclass(frozen=True)
class Row:
    name: str
    device: str
    way: str

    @property
    def workload(self) -> Workload:
        return WORKLOADS[self.name]

    def draw_indices(self, chance: random.Random) -> list[int]:
        """The frames that are wanted of one file."""
        kind, length = self.workload.kind, CLIPS[self.workload.clip].length
        if kind == "clip":
            start = chance.randrange(length - 60)
            return list(range(start, start + 64, 4))
        if kind == "even":
            return [round(i * (length - 1) / 31) for i in range(32)]
        if kind == "frame":
            return chance.sample(range(length), FRAMES_A_CALL if self.way == IN_BULK else 1)
        return list(range(length))


def rows(devices: list[str], names: list[str]) -> list[Row]:
    return [
        Row(name, device, way)
        for device in devices
        for name in names
        for way in WAYS[device].get(WORKLOADS[name].kind, [])
    ]
