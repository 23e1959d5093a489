"""The command line: python -m bench SUITE, files or latency."""

import argparse
import json
import os
import sys
from dataclasses import asdict
from pathlib import Path

from bench import chart, report, runner
from bench.engines import ENGINES
from bench.files import command as files
from bench.process import ROOT, confine_to_cores
from bench.startup import run as startup
from bench.suites import SUITES


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def engine_list(text: str) -> list[str]:
    names = text.split(",")
    if unknown := [name for name in names if name not in ENGINES]:
        raise argparse.ArgumentTypeError(f"no engine is named {', '.join(unknown)}")
    return names


def add_engine_options(
    parser: argparse.ArgumentParser, engines: str, spark_runs: int | None, runs: int = 3
) -> None:
    add = parser.add_argument
    add(
        "--engines",
        type=engine_list,
        default=engines,
        help=f"any of {','.join(ENGINES)}; firesteel-1 has one thread (default: %(default)s)",
    )
    add("--runs", type=positive, default=runs, help="runs of each query (default: %(default)s)")
    add(
        "--spark-runs",
        type=positive,
        default=spark_runs,
        metavar="RUNS",
        help=f"default: {spark_runs or 'as --runs'}",
    )


def runs_by_engine(args: argparse.Namespace) -> dict[str, int]:
    return {
        name: (name in ("spark", "spark-cluster") and args.spark_runs) or args.runs
        for name in args.engines
    }


def arguments() -> argparse.Namespace:
    common = argparse.ArgumentParser(add_help=False)
    common.add_argument("--threads", type=positive, default=os.cpu_count(), help="default: all")
    common.add_argument("--json", type=Path, metavar="FILE", help="also write the figures here")
    parser = argparse.ArgumentParser(prog="bench/run")
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("latency", parents=[common], help="start-up, select 1 and idle memory")
    add = commands.add_parser("chart", help="print an SVG of earlier runs").add_argument
    add("files", type=Path, nargs="+", metavar="FILE", help="what a suite's --json wrote")
    add = commands.add_parser("chain", parents=[common], help="chained withColumn").add_argument
    add("--calls", type=positive, default=1000, help="default: %(default)s")
    command = commands.add_parser("files", parents=[common], help="reading and writing each format")
    add_engine_options(command, "firesteel,duckdb,spark", 1)
    files.add_options(command, positive)
    command = commands.add_parser("functions", parents=[common], help="each built-in function")
    add_engine_options(command, "firesteel,duckdb,spark", 1, runs=1)
    add = command.add_argument
    add("--rows", type=positive, default=1_000_000, help="default: a million")
    add("--only", default=".*", metavar="REGEX", help="such as 'regexp_.*|split' (default: all)")
    add("--cpu", action="store_true", help="measure CPU time, for a busy Linux machine")
    add("--data", type=Path, default=ROOT / "bench" / "data" / "functions", metavar="DIR")
    add = commands.add_parser(
        "cluster-costs", parents=[common], help="a stage, a task, a byte"
    ).add_argument
    add("--runs", type=positive, default=5, help="default: 5")
    add = commands.add_parser("pinot-read", parents=[common], help="reading a cluster").add_argument
    add("--rows", type=positive, default=10_000_000, help="default: 10 million")
    add("--runs", type=positive, default=3, help="default: 3")
    add = commands.add_parser("pinot", parents=[common], help="building segments").add_argument
    add("--rows", type=positive, default=10_000_000, help="default: %(default)s")
    add("--runs", type=positive, default=3, help="of Firesteel; Pinot has one (default: 3)")
    add("--data", type=Path, default=ROOT / "bench" / "data" / "pinot", metavar="DIR")
    add = commands.add_parser("avro", parents=[common], help="Avro files").add_argument
    add("--size", type=files.byte_count, default="1GB", help="of each input (default: 1GB)")
    add(
        "--engines",
        type=lambda text: text.split(","),
        default="firesteel,sail,polars,spark",
        help="default: %(default)s",
    )
    add("--runs", type=positive, default=3, help="default: 3")
    add("--spark-runs", type=positive, default=1, metavar="RUNS", help="default: 1")
    add("--data", type=Path, default=ROOT / "bench" / "data" / "avro", metavar="DIR")
    command = commands.add_parser("startup", parents=[common], help="a first answer; small tests")
    add_engine_options(command, "firesteel,sail,spark", 1)
    command.add_argument("--tests", type=positive, default=200, help="default: %(default)s")
    for name, suite in SUITES.items():
        command = commands.add_parser(name, parents=[common], help=suite.title)
        add_engine_options(command, suite.engines, None, suite.runs)
        add = command.add_argument
        add("--scale", type=float, default=1, help="scale factor (default: 1)")
        add("--data", type=Path, metavar="DIR", help="the tables at that scale; made if absent")
        add("--cpu", action="store_true", help="also give CPU time, for a busy Linux machine")
        add(
            "--memory-limit",
            type=files.byte_count,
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
    return parser.parse_args()


def run_suite(args: argparse.Namespace) -> runner.Results:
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
    return runner.measure(
        title, tables, queries, runs, args.threads, args.answers, args.memory_limit
    )


def run_avro(args: argparse.Namespace) -> list[runner.Results]:
    from bench.avro.run import measure

    return measure(args.data.resolve(), args.size, runs_by_engine(args), args.threads)


def main() -> int:
    args = arguments()
    if args.command == "chart":
        print(chart.svg(args.files))
        return 0
    confine_to_cores(args.threads)
    if args.command == "latency":
        # Imported late: DuckDB's process loads this module again, and must not hold PySpark.
        from bench import latency

        costs = latency.measure(args.threads)
        print(latency.markdown(costs))
        figures, failed = asdict(costs), False
    elif args.command == "chain":
        from bench import chain

        times = chain.measure(args.calls, args.threads)
        print(chain.markdown(times))
        figures, failed = asdict(times), False
    elif args.command == "cluster-costs":
        from bench import cluster_costs

        added = cluster_costs.measure(args.threads, args.runs)
        print(cluster_costs.markdown(added))
        figures, failed = asdict(added), False
    elif args.command == "pinot":
        from bench.pinot import run as pinot

        builds = pinot.measure(args.data.resolve(), args.rows, args.runs, args.threads)
        print(pinot.markdown(builds))
        figures = {name: {by: asdict(b) for by, b in pair.items()} for name, pair in builds.items()}
        failed = pinot.differing(builds)
    elif args.command == "pinot-read":
        from bench.pinot import read

        read.restart_beside_pinot()
        spent = read.measure(args.rows, args.runs, args.threads)
        print(read.markdown(spent))
        figures, failed = asdict(spent), False
    elif args.command == "functions":
        from bench.functions import report as timings
        from bench.functions import run as functions

        runs = {"firesteel": args.runs} | runs_by_engine(args)
        timed = functions.measure(
            args.data.resolve(), args.rows, args.only, runs, args.threads, args.cpu
        )
        print(timings.markdown(timed))
        figures, failed = asdict(timed), bool(timings.faults(timed))
    elif args.command in ("files", "avro"):
        tables = run_avro(args) if args.command == "avro" else files.run(args, runs_by_engine(args))
        print("\n\n".join(map(report.markdown, tables)))
        figures = {results.title: asdict(results) for results in tables}
        failed = any(map(report.faults, tables))
    else:
        if args.command == "startup":
            results = startup.measure(runs_by_engine(args), args.threads, args.tests)
        else:
            results = run_suite(args)
        print(report.markdown(results, getattr(args, "cpu", False)))
        figures, failed = asdict(results), bool(report.faults(results))
    if args.json:
        args.json.write_text(json.dumps(figures, indent=2) + "\n")
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
