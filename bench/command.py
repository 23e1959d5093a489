"""What the benchmarks' command lines share."""

import argparse
import re
from dataclasses import asdict, dataclass
from pathlib import Path

from bench import report
from bench.engines import ENGINES
from bench.process import ROOT
from bench.runner import Results


@dataclass(frozen=True)
class Outcome:
    text: str  # to print
    figures: object = None  # for --json
    failed: bool = False


def one_table(results: Results, cpu: bool = False) -> Outcome:
    return Outcome(report.markdown(results, cpu), asdict(results), bool(report.faults(results)))


def several_tables(tables: list[Results]) -> Outcome:
    figures = {results.title: asdict(results) for results in tables}
    text = "\n\n".join(map(report.markdown, tables))
    return Outcome(text, figures, any(map(report.faults, tables)))


def add_data_option(parser: argparse.ArgumentParser, name: str) -> None:
    parser.add_argument(
        "--data",
        type=Path,
        default=ROOT / "bench" / "data" / name,
        metavar="DIR",
        help="where the inputs are kept; made if absent",
    )


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def byte_count(text: str) -> int:
    found = re.fullmatch(r"(\d+(?:\.\d+)?) ?([MG])B?", text.upper())
    if not found or float(found[1]) == 0:
        raise argparse.ArgumentTypeError("must be a size such as 50MB or 1GB")
    return int(float(found[1]) * (1e6 if found[2] == "M" else 1e9))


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
