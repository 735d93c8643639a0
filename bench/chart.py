#!/usr/bin/env python3
"""Draws bench-results.json as SVG on standard output.

usage: chart.py RESULTS.json TITLE
"""

import json
import math
import sys
from html import escape
from pathlib import Path

WIDTH, LEFT, RIGHT, TOP, ROW = 760, 170, 50, 56, 26
TICKS = [0.5, 1, 2, 4, 8, 16]


def x_of(ratio: float) -> float:
    low, high = math.log(TICKS[0]), math.log(TICKS[-1] * 1.25)
    share = (math.log(ratio) - low) / (high - low)
    return round(LEFT + min(max(share, 0), 1) * (WIDTH - LEFT - RIGHT), 1)


def text(x: float, y: float, anchor: str, words: str) -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}">{escape(words)}</text>'


def line(x: float, top: float, bottom: float, style: str) -> str:
    return f'<line x1="{x}" x2="{x}" y1="{top}" y2="{bottom}" {style}/>'


def draw_row(y: int, name: str, ratio: float) -> list[str]:
    """Draws a bar from 1, where both sides take the same time, to the ratio."""
    colour = "#4e8fc7" if ratio >= 1 else "#d9822b"
    left, right = sorted((x_of(1), x_of(ratio)))
    return [
        text(LEFT - 8, y + 17, "end", name),
        f'<rect x="{left}" y="{y + 5}" width="{right - left:.1f}" height="16" fill="{colour}"/>',
        text(right + 6, y + 17, "start", f"{ratio:.2f}"),
    ]


def draw(results: dict[str, float], title: str) -> str:
    bottom = TOP + ROW * len(results)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {bottom + 28}"'
        ' font-family="sans-serif" font-size="13">',
        '<rect width="100%" height="100%" fill="white"/>',
        text(LEFT, 22, "start", title),
        text(LEFT, 42, "start", "The baseline's time over gpuplex's: higher is better."),
    ]
    for tick in TICKS:
        parts.append(line(x_of(tick), TOP, bottom, 'stroke="#ddd"'))
        parts.append(text(x_of(tick), bottom + 18, "middle", f"{tick}"))
    for index, (name, ratio) in enumerate(results.items()):
        parts += draw_row(TOP + ROW * index, name, ratio)
    return "\n".join([*parts, "</svg>"])


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    print(draw(json.loads(Path(sys.argv[1]).read_text(encoding="utf-8")), sys.argv[2]))
