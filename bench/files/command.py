"""The options of bench/run files."""

import argparse
import re
import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from bench.process import ROOT
from bench.runner import Results


def byte_count(text: str) -> int:
    found = re.fullmatch(r"(\d+(?:\.\d+)?) ?([MG])B?", text.upper())
    if not found or float(found[1]) == 0:
        raise argparse.ArgumentTypeError("must be a size such as 50MB or 1GB")
    return int(float(found[1]) * (1e6 if found[2] == "M" else 1e9))


def add_options(parser: argparse.ArgumentParser, positive: Callable[[str], int]) -> None:
    add = parser.add_argument
    add("--size", type=byte_count, default="1GB", help="of each input (default: %(default)s)")
    add("--files", type=positive, default=10_000, help="small files (default: %(default)s)")
    add(
        "--data",
        type=Path,
        default=ROOT / "bench" / "data" / "files",
        metavar="DIR",
        help="where the inputs are kept; made if absent",
    )
    add("--cases", default="", help="parts of names, such as read-csv,orc,memory (default: all)")
    add("--generate", action="store_true", help="only make the inputs")


def run(args: argparse.Namespace, runs: dict[str, int]) -> list[Results]:
    # Imported late: DuckDB's process loads this module again.
    from bench.files.cases import groups
    from bench.files.run import measure

    def wanted(name: str) -> bool:
        return any(part in name for part in args.cases.split(","))

    chosen = [
        replace(group, cases=[case for case in group.cases if wanted(case.name)])
        for group in groups(args.data.resolve(), args.size, args.files)
    ]
    cases = [case for group in chosen for case in group.cases]
    if not cases:
        sys.exit(f"no case's name contains {args.cases}")
    for case in cases:
        case.data.answer()
        case.rehearsal.data.answer()
    return [] if args.generate else measure(chosen, runs, args.threads)
