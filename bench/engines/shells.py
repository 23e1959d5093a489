"""The command lines of Firesteel and DuckDB. A time is that of a whole process, for one query."""

import json
import re
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.metadata import version
from importlib.resources import files

import pyarrow as pa

from bench.engines.base import NO_PROCESS, Engine, Setup
from bench.engines.duckdb import settings
from bench.process import build_firesteel, firesteel_version
from bench.workload import Query


def _runner(
    setup: Setup, command: list[str], view: str, statements: Callable[[Query], list[str]]
) -> Callable[[Query], tuple[pa.Table, float]]:
    def run(query: Query) -> tuple[pa.Table, float]:
        sql = ";\n".join(statements(query))
        views = "".join(
            f"CREATE TEMPORARY VIEW {name} {view.format(path)};\n"
            for name, path in setup.tables.items()
            if re.search(rf"\b{name}\b", sql)
        )
        start = time.perf_counter()
        done = subprocess.run(
            [*command, views + sql], cwd=setup.folder, capture_output=True, text=True
        )
        seconds = time.perf_counter() - start
        if done.returncode:
            raise RuntimeError(done.stderr)
        rows = [
            json.loads(line, parse_float=str, parse_int=str)
            for line in done.stdout.split("\n")
            if line
        ]
        return pa.Table.from_pylist(rows), seconds

    return run


@contextmanager
def start_firesteel(setup: Setup) -> Iterator[Engine]:
    command = [str(build_firesteel()), "sql", f"--threads={setup.threads}", "--format=json"]
    if setup.memory_limit:
        command.append(f"--memory-limit={setup.memory_limit}")
    view = "USING parquet OPTIONS (path '{}')"
    run = _runner(setup, [*command, "-e"], view, lambda query: [*query.before, query.select])
    yield Engine(NO_PROCESS, firesteel_version(), run)


@contextmanager
def start_duckdb(setup: Setup) -> Iterator[Engine]:
    def statements(query: Query) -> list[str]:
        return settings(setup) + ([query.duckdb] if query.duckdb else [*query.before, query.select])

    # The program itself, and not the Python script that pip puts before it.
    command = [str(files("duckdb_cli") / "duckdb"), "-jsonlines", "-c"]
    run = _runner(setup, command, "AS FROM '{}'", statements)
    yield Engine(NO_PROCESS, version("duckdb-cli"), run)
