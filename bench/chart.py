"""An SVG chart of the figures that runs wrote with --json: a panel for each run."""

import argparse
import json
from html import escape
from pathlib import Path
from statistics import geometric_mean, median
from typing import Any

from bench.command import Outcome

WIDTH, LABELS, BARS, LINE = 720, 130, 390, 24
STYLE = """
text { font: 13px system-ui, sans-serif; fill: #1f2328 }
.title { font-weight: 600 } .label { text-anchor: end }
rect { fill: #8c959f } .ours { fill: #d9480f } .paper { fill: #fff }
"""


def means(run: dict[str, Any]) -> tuple[dict[str, float], int]:
    """Returns each engine's geometric mean, and the number of queries that all got right."""
    rows = [row for row in run["queries"].values() if not any(m["fault"] for m in row.values())]
    return {
        engine: geometric_mean(median(row[engine]["seconds"]) for row in rows)
        for engine in run["runs"]
    }, len(rows)


def panel(run: dict[str, Any], top: int) -> list[str]:
    seconds, count = means(run)
    first, longest = next(iter(seconds.values())), max(seconds.values())
    title = f"{run['title']}, {run['threads']} threads: geometric mean of {count} queries"
    shapes = [f'<text class="title" x="12" y="{top}">{escape(title)}</text>']
    for n, engine in enumerate(sorted(seconds, key=lambda engine: seconds[engine]), 1):
        time, y = seconds[engine], top + n * LINE
        width = max(round(BARS * time / longest), 1)
        kind = ' class="ours"' if engine.startswith("firesteel") else ""
        figure = f"{time:.3g} s" + ("" if time == first else f", {time / first:.1f} times as long")
        shapes += [
            f'<text class="label" x="{LABELS - 8}" y="{y}">{escape(engine)}</text>',
            f'<rect{kind} x="{LABELS}" y="{y - 13}" width="{width}" height="17"/>',
            f'<text x="{LABELS + width + 6}" y="{y}">{figure}</text>',
        ]
    return shapes


def svg(paths: list[Path]) -> str:
    shapes, top = [], LINE
    for path in paths:
        run = json.loads(path.read_text())
        shapes += panel(run, top)
        top += (len(run["runs"]) + 2) * LINE
    size = f'width="{WIDTH}" height="{top - LINE}"'
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" {size} role="img">',
            "<title>Seconds for a query on each engine; shorter is faster</title>",
            f'<style>{STYLE}</style><rect class="paper" {size}/>',
            *shapes,
            "</svg>",
        ]
    )


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("files", type=Path, nargs="+", metavar="FILE", help="what a suite's --json wrote")


def main(args: argparse.Namespace) -> Outcome:
    return Outcome(svg(args.files))
