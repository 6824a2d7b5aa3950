"""Draws the chart of the kernels in docs/performance.md.

    python3 bench/chart.py gpu.json peers.json cpu.json > docs/speed.svg

The files come from `yuvfuse-bench --json` and bench/python/peers.py. Each peer has the time of its
fastest chain, and where files overlap, the first one counts.
"""

import html
import json
import re
import sys
from pathlib import Path

COLUMNS = {
    "GPU, µs a batch": {
        "G1-interpolate": "32 x 1080p NV12 to RGB",
        "G2-1080p": "32 x 1080p to a 640 letterbox, fp16",
        "G4": "32 x 1080p to 224x224, antialiased",
        "G5": "256 turned crops of 112x112",
    },
    "One CPU thread, µs a frame": {
        "C1i-rgb24": "1080p NV12 to RGB",
        "C2-1080p": "1080p to a 640 letterbox, fp32",
        "C3-1t": "1080p to 224x224, antialiased",
        "C6-1t": "32 turned crops of 112x112",
    },
}
NAMES = {"npp": "NPP", "opencv": "OpenCV", "copy": "a plain copy"}
COLORS = {"yuvfuse": "#d9480f", "a plain copy": "#ced4da"}
WIDTH, LABEL, LONGEST, LINE = 450, 115, 270, 17


def read_times(paths: list[str]) -> dict[str, dict[str, float]]:
    times: dict[str, dict[str, float]] = {}
    for path in paths:
        for work in json.loads(Path(path).read_bytes())["workloads"]:
            timed = [c for c in work["contenders"] if c["microseconds"] is not None]
            for contender in sorted(timed, key=lambda c: c["microseconds"]):
                peer = re.sub(r"^(CV-CUDA) .*|^([a-z]+)-.*", r"\1\2", contender["name"])
                own = times.setdefault(work["name"], {})
                own.setdefault(NAMES.get(peer, peer), contender["microseconds"])
    return times


def text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}"{style}>{html.escape(words)}</text>'


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:#.3g}"


def draw(columns: dict[str, dict[str, dict[str, float]]], more_is_better: bool) -> str:
    """Each column's heading has titles, and each title has the contenders' figures."""
    shapes, bottom = [], 0
    for column, (heading, groups) in enumerate(columns.items()):
        x, y = 15 + column * WIDTH, 25
        shapes.append(text(x, y, heading, ' font-size="16" font-weight="bold"'))
        for title, values in groups.items():
            y += LINE + 12
            shapes.append(text(x, y, title, ' font-weight="bold"'))
            for peer in sorted(values, key=values.__getitem__, reverse=more_is_better):
                y += LINE
                length = LONGEST * values[peer] / max(values.values())
                shapes += [
                    text(x + LABEL - 6, y, peer, ' text-anchor="end"'),
                    f'<rect x="{x + LABEL}" y="{y - 11}" width="{length:.1f}" height="13" '
                    f'fill="{COLORS.get(peer, "#748ca3")}"/>',
                    text(x + LABEL + length + 5, y, figure(values[peer])),
                ]
        bottom = max(bottom, y + 15)
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{len(columns) * WIDTH}" height="{bottom}" '
        'font-family="sans-serif" font-size="12"><rect width="100%" height="100%" fill="white"/>'
    )
    return "\n".join([opening, *shapes, "</svg>\n"])


if __name__ == "__main__":
    times = read_times(sys.argv[1:])
    columns = {
        heading: {title: times[name] for name, title in titles.items()}
        for heading, titles in COLUMNS.items()
    }
    sys.stdout.buffer.write(draw(columns, more_is_better=False).encode())
