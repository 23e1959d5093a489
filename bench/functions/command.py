"""The command line of bench/run functions."""

import argparse
from dataclasses import asdict

from bench.command import Outcome, add_data_option, add_engine_options, positive, runs_by_engine
from bench.functions import report
from bench.functions.run import measure


def add_options(parser: argparse.ArgumentParser) -> None:
    add_engine_options(parser, "firesteel,duckdb,spark", 1, runs=1)
    add_data_option(parser, "functions")
    add = parser.add_argument
    add("--rows", type=positive, default=1_000_000, help="default: a million")
    add("--only", default=".*", metavar="REGEX", help="such as 'regexp_.*|split' (default: all)")
    add("--cpu", action="store_true", help="measure CPU time, for a busy Linux machine")


def main(args: argparse.Namespace) -> Outcome:
    runs = {"firesteel": args.runs} | runs_by_engine(args)
    timed = measure(args.data.resolve(), args.rows, args.only, runs, args.threads, args.cpu)
    return Outcome(report.markdown(timed), asdict(timed), bool(report.faults(timed)))
