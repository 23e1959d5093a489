"""Times a new Python process on each engine."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from importlib.metadata import version
from pathlib import Path

from bench.command import Outcome, add_engine_options, one_table, positive, runs_by_engine
from bench.process import LOOPBACK, ROOT, build_firesteel
from bench.runner import Measurement, Results, show_progress

HERE = Path(__file__).parent


def python(engine: str, threads: int, tests: int, *args: str) -> str:
    env = {
        "BENCH_ENGINE": engine,
        "BENCH_THREADS": str(threads),
        "BENCH_TESTS": str(tests),
        "PYTHONPATH": os.pathsep.join([str(ROOT), str(ROOT / "python")]),
        "PYSPARK_PYTHON": sys.executable,
        "SPARK_LOCAL_IP": LOOPBACK,
        "SAIL_EXECUTION__DEFAULT_PARALLELISM": str(threads),
        "AWS_EC2_METADATA_DISABLED": "true",
    }
    with tempfile.TemporaryDirectory(prefix="bench-") as folder:
        done = subprocess.run(
            [sys.executable, *args], cwd=folder, env=os.environ | env, capture_output=True
        )
    if done.returncode:
        raise RuntimeError((done.stdout or done.stderr).decode().strip().splitlines()[-1])
    return done.stdout.decode()


def first_answer(engine: str, threads: int, tests: int) -> float:
    return float(python(engine, threads, tests, str(HERE / "local.py")))


def suite(engine: str, threads: int, tests: int) -> float:
    flags = ["-p", "firesteel.pytest_plugin", "--firesteel"] if engine == "firesteel" else []
    command = ["-m", "pytest", "-p", "no:cacheprovider", *flags, str(HERE / "checks.py")]
    start = time.perf_counter()
    python(engine, threads, tests, *command)
    return time.perf_counter() - start


def measure(runs: dict[str, int], threads: int, tests: int) -> Results:
    packages = {"spark": "pyspark", "sail": "pysail"}
    if unknown := runs.keys() - {"firesteel", *packages}:
        sys.exit(f"{', '.join(unknown)} cannot run these tests")
    ours = subprocess.check_output([build_firesteel(), "version"], text=True).split()[1]
    versions = {name: version(packages[name]) if name in packages else ours for name in runs}
    results = Results("Start-up", threads, runs, versions, "plain Python")
    for name, case in {"first answer": first_answer, f"{tests} tests": suite}.items():
        row = results.queries[name] = {engine: Measurement() for engine in runs}
        for turn in range(max(runs.values())):
            for engine in (engine for engine in runs if turn < runs[engine]):
                try:
                    row[engine].seconds.append(case(engine, threads, tests))
                except RuntimeError as error:
                    row[engine].fault = str(error)
        show_progress(name, row)
    return results


def add_options(parser: argparse.ArgumentParser) -> None:
    add_engine_options(parser, "firesteel,sail,spark", 1)
    parser.add_argument("--tests", type=positive, default=200, help="default: %(default)s")


def main(args: argparse.Namespace) -> Outcome:
    return one_table(measure(runs_by_engine(args), args.threads, args.tests))
