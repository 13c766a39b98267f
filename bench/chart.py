#!/usr/bin/env python3
"""Draws the ratios in reports of `run.py --json` as an SVG bar chart, on standard output.

Usage: chart.py LABEL=REPORT.json ...
"""

import json
import math
import sys
from html import escape
from pathlib import Path

COLOURS = ["#2a6fb0", "#d9822b", "#3a9a5b"]
LEFT, TOP, BAR, DOUBLING = 110, 44, 11, 80
TICKS = [0.5, 1, 2, 4, 8, 16, 32, 64]


def x_of(ratio: float) -> float:
    return LEFT + DOUBLING * math.log2(ratio / TICKS[0])


def text(x: float, y: float, words: str, anchor: str = "start", colour: str = "#222") -> str:
    place = f'x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}"'
    return f'<text {place} fill="{colour}">{escape(words)}</text>'


def chart(series: dict[str, dict[str, float]]) -> list[str]:
    names = sorted({name for ratios in series.values() for name in ratios})
    row = BAR * len(series) + 8
    bottom, width = TOP + row * len(names), x_of(TICKS[-1]) + 30
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0f}" height="{bottom + 24}"'
        ' font-family="sans-serif" font-size="11">',
        '<rect width="100%" height="100%" fill="white"/>',
    ]
    for tick in TICKS:
        colour = "#222" if tick == 1 else "#ddd"
        parts.append(f'<path d="M{x_of(tick):.0f} {TOP - 4}V{bottom}" stroke="{colour}"/>')
        parts.append(text(x_of(tick), bottom + 14, f"{tick:g}x", "middle"))
    for at, name in enumerate(names):
        parts.append(text(LEFT - 10, TOP + row * at + row / 2, name, "end"))
    for order, (label, ratios) in enumerate(series.items()):
        colour = COLOURS[order % len(COLOURS)]
        parts.append(text(LEFT, 14 * (order + 1), label, colour=colour))
        for name, ratio in ratios.items():
            y = TOP + row * names.index(name) + BAR * order
            start, end = sorted([x_of(1), x_of(ratio)])
            box = f'x="{start:.0f}" y="{y}" width="{end - start:.0f}" height="{BAR - 1}"'
            parts.append(f'<rect {box} fill="{colour}"/>')
            parts.append(text(end + 4, y + BAR - 2, f"{ratio:.1f}"))
    return [*parts, "</svg>"]


def main() -> None:
    series = {}
    for argument in sys.argv[1:]:
        label, _, path = argument.rpartition("=")
        workloads = json.loads(Path(path).read_text())["workloads"]
        series[label] = {each["name"]: each["ratio"] for each in workloads if each["ratio"]}
    if not series:
        sys.exit(__doc__)
    print(*chart(series), sep="\n")


if __name__ == "__main__":
    main()
