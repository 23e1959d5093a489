"""A full read of a Pinot table, and who spends the CPU time: Firesteel or Pinot."""

import argparse
import json
import os
import statistics
import sys
import tempfile
import time
import urllib.request
from dataclasses import asdict, dataclass
from pathlib import Path

from bench.command import Outcome, positive
from bench.engines.connect import client
from bench.engines.firesteel import server
from bench.process import ROOT, build_firesteel, cpu_seconds
from bench.report import table
from bench.workload import Query

# Each column's type in Pinot, its values, and a sum that needs every one of them.
COLUMNS = {
    "id": ("LONG", "id", "sum(id)"),
    "amount": ("INT", "nullif(int(id * 7919 % 1000), 7)", "sum(amount)"),
    "price": ("DOUBLE", "double(id * 31 % 100000) / 4", "sum(price)"),
    "shipped": ("BOOLEAN", "id % 3 = 0", "count_if(shipped)"),
    "city": ("STRING", "concat('city-', id * 13 % 200)", "sum(length(city))"),
    "note": ("STRING", "concat('a longer remark, number ', id % 50000)", "sum(length(note))"),
}
ROWS_PER_SEGMENT = 500_000


@dataclass(frozen=True)
class Read:
    """Medians, in seconds."""

    rows: int
    wall: float
    firesteel_cpu: float
    pinot_cpu: float


def restart_beside_pinot() -> None:
    """Runs this command again under tools/with-pinot, unless it is there already."""
    if "PINOT_CONTROLLER" not in os.environ:
        build_firesteel()  # while modules can still be fetched
        os.environ.setdefault("PINOT_JAVA_OPTIONS", "-Xmx6g")
        launcher = str(ROOT / "tools" / "with-pinot")
        os.execv(launcher, [launcher, sys.executable, "-m", "bench", *sys.argv[1:]])


def measure(rows: int, runs: int, threads: int) -> Read:
    name = _create_table()
    values = ", ".join(f"{value} AS {column}" for column, (_, value, _) in COLUMNS.items())
    source = f"SELECT {values} FROM range(0, {rows}, 1, {-(-rows // ROWS_PER_SEGMENT)})"
    sums = "SELECT " + ", ".join(total for _, _, total in COLUMNS.values())
    view = (
        f"CREATE TEMPORARY VIEW t USING pinot OPTIONS (table '{name}', push 'true', "
        f"controller '{os.environ['PINOT_CONTROLLER']}', usePushDownFilters 'false')"
    )
    with (
        tempfile.TemporaryDirectory(prefix="bench-") as folder,
        server(build_firesteel(), threads, Path(folder)) as (pid, url),
        client(url, {}) as run,
    ):
        load = (view, f"INSERT INTO t BY NAME {source}")
        want, _ = run(Query("load", f"{sums} FROM ({source})", before=load))
        pids, samples = [pid, int(os.environ["PINOT_PID"])], []
        for _ in range(runs + 2):
            before = [cpu_seconds(p) for p in pids]
            got, seconds = run(Query("read", f"{sums} FROM t"))
            spent = [cpu_seconds(p) - start for p, start in zip(pids, before, strict=True)]
            if got.to_pylist() != want.to_pylist():
                raise RuntimeError(f"read {got.to_pylist()}, but wrote {want.to_pylist()}")
            samples.append([seconds, *spent])
            time.sleep(0.2)
    # The first two runs warm Pinot's JVM.
    return Read(rows, *map(statistics.median, zip(*samples[2:], strict=True)))


def _create_table() -> str:
    name = f"bench{time.time_ns()}"
    fields = [{"name": column, "dataType": kind} for column, (kind, _, _) in COLUMNS.items()]
    config = {
        "tableName": name,
        "tableType": "OFFLINE",
        "segmentsConfig": {"replication": "1"},
        "tableIndexConfig": {"nullHandlingEnabled": True},
        "tenants": {},
        "metadata": {},
    }
    for path, body in [
        ("schemas", {"schemaName": name, "dimensionFieldSpecs": fields}),
        ("tables", config),
    ]:
        address = f"http://{os.environ['PINOT_CONTROLLER']}/{path}"
        headers = {"Content-Type": "application/json"}
        urllib.request.urlopen(
            urllib.request.Request(address, json.dumps(body).encode(), headers)
        ).close()
    return name


def markdown(read: Read) -> str:
    share = read.firesteel_cpu / (read.firesteel_cpu + read.pinot_cpu)
    row = [f"{seconds:.2f} s" for seconds in (read.wall, read.firesteel_cpu, read.pinot_cpu)]
    return table(
        ["rows", "time", "Firesteel's CPU", "Pinot's CPU", "Firesteel's share"],
        [[f"{read.rows:,}", *row, f"{share:.0%}"]],
    )


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--rows", type=positive, default=10_000_000, help="default: 10 million")
    parser.add_argument("--runs", type=positive, default=3, help="default: 3")


def main(args: argparse.Namespace) -> Outcome:
    restart_beside_pinot()
    figures = measure(args.rows, args.runs, args.threads)
    return Outcome(markdown(figures), asdict(figures))
