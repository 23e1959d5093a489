"""What a cluster adds to Firesteel's own work: for a job, a stage, a task and a shuffled byte."""

import argparse
import sys
import tempfile
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from bench import report
from bench.command import Outcome, positive
from bench.engines import cluster, firesteel
from bench.engines.base import Setup
from bench.engines.connect import client
from bench.process import build_firesteel
from bench.workload import Query
from tools import standalone_spark


@dataclass
class Costs:
    """In CPU seconds of all the cluster's processes."""

    job: float
    stage: float
    task: float
    gigabyte: float


def cpu_seconds(pids: list[int]) -> float:
    """Counts some processes and all below them, with the children that they have outlived."""
    ticks = 0
    for pid in {pid for top in pids for pid in [top, *standalone_spark.descendants(top)]}:
        with suppress(OSError):
            fields = Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()
            ticks += sum(map(int, fields[11:15]))
    return ticks / 100


def shuffling(rows: int, stages: int) -> str:
    """Returns a query of 32 random bytes a row, which it shuffles so many times."""
    sql = (
        f"SELECT id, {', '.join(f'xxhash64(id, {i}) AS c{i}' for i in range(4))} FROM range({rows})"
    )
    for i in range(stages):
        window = f"max(c{i}) OVER (PARTITION BY c{i} % 1000) AS c{i}"
        sql = f"SELECT * EXCEPT (c{i}), {window} FROM ({sql})"
    return f"SELECT max(c0 ^ c1 ^ c2 ^ c3) FROM ({sql})"


def measure(threads: int, runs: int) -> Costs:
    if sys.platform != "linux":
        sys.exit("This needs Linux.")
    with tempfile.TemporaryDirectory(prefix="bench-") as name:
        setup = Setup({}, threads, Path(name))
        with (
            cluster.cluster(setup) as spark,
            firesteel.server(
                build_firesteel(), 1, setup.folder, "--cluster", spark.address
            ) as server,
            client(server[1], {}) as run,
        ):
            pids = [server[0], *(process.pid for process in spark.processes)]

            def cost(sql: str, tasks: int = 2, force: bool = True) -> float:
                settings = {"force": force, "tasks": tasks, "minBytes": "1t"}
                sets = tuple(f"SET spark.firesteel.cluster.{k} = {v}" for k, v in settings.items())
                spent = []
                for _ in range(runs):
                    before = cpu_seconds(pids)
                    run(Query("cost", sql, before=sets))
                    spent.append(cpu_seconds(pids) - before)
                return min(spent)

            cost(shuffling(1000, 4), tasks=10)  # warms the JVMs
            job, rows = cost(shuffling(1000, 0)), 8_000_000
            task = (cost(shuffling(1000, 0), tasks=22) - job) / 20
            stage = (cost(shuffling(1000, 4)) - job) / 4
            shuffle = cost(shuffling(rows, 1)) - cost(shuffling(rows, 1), force=False) - job - stage
            return Costs(job, stage, task, shuffle / (32 * rows) * 1e9)


def markdown(costs: Costs) -> str:
    rows = {
        "A query of one stage of two tasks": costs.job,
        "Each further stage of two tasks": costs.stage,
        "Each further task": costs.task,
        "A gigabyte shuffled, which does not compress": costs.gigabyte,
    }
    return report.table(["", "CPU seconds"], ([name, f"{s:.3f}"] for name, s in rows.items()))


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--runs", type=positive, default=5, help="default: 5")


def main(args: argparse.Namespace) -> Outcome:
    figures = measure(args.threads, args.runs)
    return Outcome(markdown(figures), asdict(figures))
