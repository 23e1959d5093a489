"""Polars' SQL on its streaming engine, timed inside its own process."""

import functools
import os
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from importlib.metadata import version
from multiprocessing import get_context
from typing import Any

import pyarrow as pa

from bench.engines.base import Engine, Setup
from bench.workload import Query


@functools.cache
def _context() -> Any:
    import polars  # only now, because it reads its number of threads on import

    return polars.SQLContext()


def _prepare(setup: Setup) -> int:
    os.environ["POLARS_MAX_THREADS"] = str(setup.threads)
    import polars

    for name, path in setup.tables.items():
        _context().register(name, polars.scan_parquet(path))
    return os.getpid()


def _run(query: Query) -> tuple[pa.Table, float]:
    start = time.perf_counter()
    for statement in query.before:
        _context().execute(statement)
    answer = _context().execute(query.select).collect(engine="streaming").to_arrow()
    seconds = time.perf_counter() - start
    for statement in query.after:
        _context().execute(statement)
    return answer, seconds


@contextmanager
def start(setup: Setup) -> Iterator[Engine]:
    with ProcessPoolExecutor(1, get_context("spawn")) as worker:
        pid = worker.submit(_prepare, setup).result()
        yield Engine(pid, version("polars"), lambda query: worker.submit(_run, query).result())
