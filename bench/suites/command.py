"""The command line of a suite of queries."""

import argparse
import sys
from pathlib import Path

from bench import report, runner
from bench.command import Outcome, add_engine_options, byte_count, one_table, runs_by_engine
from bench.process import ROOT
from bench.suites import SUITES


def add_options(parser: argparse.ArgumentParser) -> None:
    suite = SUITES[parser.get_default("command")]
    add_engine_options(parser, suite.engines, None, suite.runs)
    add = parser.add_argument
    add("--scale", type=float, default=1, help="scale factor (default: 1)")
    add("--data", type=Path, metavar="DIR", help="the tables at that scale; made if absent")
    add("--cpu", action="store_true", help="also give CPU time, for a busy Linux machine")
    add(
        "--memory-limit",
        type=byte_count,
        default=suite.memory_limit,
        metavar="SIZE",
        help="of each engine, such as 1GB",
    )
    add("--queries", help="such as 1,6,q18 (default: all)")
    add(
        "--answers",
        type=Path,
        metavar="DIR",
        help="save Spark's answers here or, if Spark is not run, check against those here",
    )


def main(args: argparse.Namespace) -> Outcome:
    suite = SUITES[args.command]
    queries = suite.queries()
    if args.queries:
        by_name = {query.name: query for query in queries}
        names = [f"q{name}" if name[:1].isdigit() else name for name in args.queries.split(",")]
        if unknown := [name for name in names if name not in by_name]:
            sys.exit(f"{suite.title} has no query {', '.join(unknown)}")
        queries = [by_name[name] for name in names]
    folder = args.data or ROOT / "bench" / "data" / f"{args.command}-sf{args.scale:g}"
    tables = suite.tables(folder.resolve(), args.scale)
    title = f"{suite.title}, scale {args.scale:g}"
    if args.memory_limit:
        title += f", in {report.megabytes(args.memory_limit)} MB"
    runs = runs_by_engine(args)
    results = runner.measure(
        title, tables, queries, runs, args.threads, args.answers, args.memory_limit
    )
    return one_table(results, args.cpu)
