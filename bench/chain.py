"""A long chain of withColumn calls, asking for the columns after each: who spends the CPU time?"""

import argparse
import os
import sys
import tempfile
import time
from dataclasses import asdict, dataclass
from pathlib import Path

from pyspark.sql.connect import functions
from pyspark.sql.connect.session import SparkSession

from bench.command import Outcome, positive
from bench.engines.firesteel import server
from bench.process import build_firesteel
from bench.report import table


@dataclass(frozen=True)
class Chain:
    """User and system time, in seconds. The server's includes its start."""

    calls: int
    client_seconds: float
    server_seconds: float


def measure(calls: int, threads: int) -> Chain:
    binary = build_firesteel()
    sys.setrecursionlimit(max(sys.getrecursionlimit(), 10 * calls))  # PySpark recurses on a plan
    before = _ended_children_seconds()
    with (
        tempfile.TemporaryDirectory(prefix="bench-") as folder,
        server(binary, threads, Path(folder)) as (_, url),
    ):
        spark = SparkSession.builder.remote(url).create()
        frame, start = spark.range(3), time.process_time()
        for n in range(calls):
            frame = frame.withColumn(f"c{n}", functions.col("id") + n)
            if len(frame.columns) != n + 2:
                raise RuntimeError("a column is missing")
        client_seconds = time.process_time() - start
        spark.stop()
    return Chain(calls, client_seconds, _ended_children_seconds() - before)


def _ended_children_seconds() -> float:
    times = os.times()
    return times.children_user + times.children_system


def markdown(chain: Chain) -> str:
    client, served = chain.client_seconds, chain.server_seconds
    row = [str(chain.calls), f"{client:.1f} s", f"{served:.1f} s", f"{served / client:.1%}"]
    return table(["calls", "client's CPU", "server's CPU", "server / client"], [row])


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--calls", type=positive, default=1000, help="default: %(default)s")


def main(args: argparse.Namespace) -> Outcome:
    figures = measure(args.calls, args.threads)
    return Outcome(markdown(figures), asdict(figures))
