"""Writes the results of bench/python/race.py into docs/performance.md and docs/reading.svg.

    python3 bench/report.py race.json...

Where files have the same row, the last one counts.
"""

import json
import re
import sys
from pathlib import Path
from typing import Any

from chart import draw, figure

DOCS = Path(__file__).parents[1] / "docs"
OURS = "yuvfuse"
HEADINGS = {"cuda": "One GPU", "cpu": "One CPU thread"}
CHARTED = {
    "cuda": ["F1 56 a call", "F3 one caller", "F4 256 a call", "F5 in any order"],
    "cpu": ["F1 one thread", "F3 one thread", "F4 one thread", "F7 one thread"],
}
STAND_INS = {"56 a call": "14 threads", "in any order": "in order"}

Row = dict[str, Any]


def read_rows(paths: list[str]) -> list[Row]:
    """A peer that does better in the nearest way, as with no call for this one, borrows that."""
    rows = {}
    for results in (json.loads(Path(path).read_bytes()) for path in paths):
        for row in results["rows"]:
            rows[row["name"], row["device"], row["way"]] = row | {"machine": results["machine"]}
    for (name, device, way), row in rows.items():
        if OURS in row["failures"]:
            sys.exit(f"{name} on {device}, {way}: {row['failures'][OURS]}")
        other = rows.get((name, device, STAND_INS.get(way)), {"rates": {}})["rates"]
        row["borrowed"] = {
            peer: rate
            for peer, rate in other.items()
            if peer != OURS and rate > row["rates"].get(peer, 0)
        }
    return list(rows.values())


def cell(row: Row, name: str) -> str:
    if name in row["borrowed"]:
        return f"({figure(row['borrowed'][name])})"
    return figure(row["rates"][name]) if name in row["rates"] else "fails"


def table(rows: list[Row]) -> str:
    machine = rows[-1]["machine"]
    names = list(dict.fromkeys(name for row in rows for name in row["rates"]))
    gpu = f"{machine['gpu']} and " if rows[0]["device"] == "cuda" else "the CPU alone: "
    lines = [
        f"On {gpu}{machine['cores']} cores of {machine['cpu']}, with PyTorch {machine['torch']}:\n",
        "| | Way | Unit | "
        + " | ".join(f"{n} {machine[n]}" if n != OURS else n for n in names)
        + " | Ratio |",
        "|---" * (len(names) + 4) + "|",
    ]
    for row in rows:
        rates = row["rates"] | row["borrowed"]
        ours, best = rates.pop(OURS), max(rates.values(), default=0)
        cells = [row["name"], row["way"], row["unit"], *(cell(row, name) for name in names)]
        lines.append(f"| {' | '.join(cells)} | {f'{ours / best:.2f}' if best else ''} |")
    return "\n".join(lines) + "\n"


def bars(rows: list[Row]) -> dict[str, dict[str, float]]:
    groups = {}
    for row in rows:
        if f"{row['name']} {row['way']}" in CHARTED[row["device"]]:
            way = "" if row["way"].startswith("one ") else f", {row['way']}"
            groups[f"{row['title']}{way}: {row['unit']}"] = row["rates"] | row["borrowed"]
    return groups


def main(paths: list[str]) -> None:
    rows = read_rows(paths)
    groups = {d: own for d in HEADINGS if (own := [row for row in rows if row["device"] == d])}
    page, tables = DOCS / "performance.md", "\n".join(map(table, groups.values()))
    before, _, after = re.split(
        r"(?<=from here -->\n)(.*)(?=<!-- to here)", page.read_text(), flags=re.S
    )
    page.write_text(f"{before}\n{tables}\n{after}")
    columns = {f"{HEADINGS[device]}; more is better": bars(own) for device, own in groups.items()}
    (DOCS / "reading.svg").write_text(draw(columns, more_is_better=True))


if __name__ == "__main__":
    main(sys.argv[1:] or sys.exit(__doc__))
