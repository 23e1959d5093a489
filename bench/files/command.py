"""The command line of bench/run files."""

import argparse
import sys
from dataclasses import replace

from bench.command import (
    Outcome,
    add_data_option,
    add_engine_options,
    byte_count,
    positive,
    runs_by_engine,
    several_tables,
)
from bench.files.cases import groups
from bench.files.run import measure


def add_options(parser: argparse.ArgumentParser) -> None:
    add_engine_options(parser, "firesteel,duckdb,spark", 1)
    add_data_option(parser, "files")
    add = parser.add_argument
    add("--size", type=byte_count, default="1GB", help="of each input (default: %(default)s)")
    add("--files", type=positive, default=10_000, help="small files (default: %(default)s)")
    add("--cases", default="", help="parts of names, such as read-csv,orc,memory (default: all)")
    add("--generate", action="store_true", help="only make the inputs")


def main(args: argparse.Namespace) -> Outcome:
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
    runs = runs_by_engine(args)
    return several_tables([] if args.generate else measure(chosen, runs, args.threads))
