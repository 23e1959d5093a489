"""Runs each query on every engine in turn, and checks the answers."""

import re
import resource
import statistics
import sys
import tempfile
import time
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

import pyarrow as pa

from bench import answers
from bench.engines import starter
from bench.engines.base import NO_PROCESS, Engine, Setup
from bench.process import cpu_seconds, peak_memory, reset_peak_memory
from bench.workload import Query


@dataclass
class Measurement:
    """One query on one engine."""

    seconds: list[float] = field(default_factory=list)
    # Of the engine's process, on Linux.
    cpu_seconds: list[float] = field(default_factory=list)
    peak_bytes: int | None = None
    # The error it raised, or how its answer differs from the reference.
    fault: str | None = None

    @property
    def median(self) -> float | None:
        return statistics.median(self.seconds) if self.seconds and not self.fault else None


@dataclass
class Results:
    title: str
    threads: int
    runs: dict[str, int]
    versions: dict[str, str]
    # Whose answers the others were checked against.
    reference: str | None
    # By query, then by engine.
    queries: dict[str, dict[str, Measurement]] = field(default_factory=dict)


def measure(
    title: str,
    tables: dict[str, Path],
    queries: list[Query],
    runs: dict[str, int],
    threads: int,
    saved: Path | None,
    memory_limit: int | None = None,
) -> Results:
    """Measures the engines that runs names. All stay up, so that drift touches them alike."""
    with ExitStack() as stack:
        engines = {}
        for name in runs:
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="bench-")))
            engine = stack.enter_context(
                starter(name)(Setup(tables, threads, folder, memory_limit))
            )
            engines[name] = _locating(engine, tables, folder)
        read_into_page_cache(tables.values())
        versions = {name: engine.version for name, engine in engines.items()}
        reference = next(
            (name for name in ("spark", "spark-cluster", "duckdb") if name in runs), None
        )
        reference = "spark" if saved else reference
        results = Results(title, threads, runs, versions, reference)
        for query in queries:
            row, given = take_turns(query, engines, runs)
            want = given[reference][0] if reference and given.get(reference) else None
            if saved and "spark" not in runs:
                want = answers.load(saved, query)
            elif want is None and reference == "duckdb" and memory_limit:
                want = answer_without_limit(query, tables, threads)
            elif saved and want is not None:
                answers.save(saved, query, want)
            for name, tables_given in given.items() if want is not None else ():
                exact = reference != "duckdb" and engines[name].exact
                for got in tables_given:
                    fault = row[name].fault or answers.difference(query, want, got, exact=exact)
                    row[name].fault = fault
            results.queries[query.name] = row
            show_progress(query.name, row)
        return results


def _locating(engine: Engine, tables: dict[str, Path], folder: Path) -> Engine:
    data = next((path.parent for path in tables.values()), folder)
    return replace(engine, run=lambda query: engine.run(query.located(data, folder)))


def answer_without_limit(query: Query, tables: dict[str, Path], threads: int) -> pa.Table:
    """Asks a DuckDB that has all the memory, so that the others are checked although it failed."""
    with (
        tempfile.TemporaryDirectory(prefix="bench-") as folder,
        starter("duckdb")(Setup(tables, threads, Path(folder))) as engine,
    ):
        return _locating(engine, tables, Path(folder)).run(query)[0]


def show_progress(name: str, row: dict[str, Measurement]) -> None:
    progress = (f"{n} {m.fault or format(m.median, '.3f')}" for n, m in row.items())
    print(f"{name}:", ", ".join(progress), file=sys.stderr, flush=True)


def take_turns(
    query: Query, engines: dict[str, Engine], runs: dict[str, int]
) -> tuple[dict[str, Measurement], dict[str, list[pa.Table]]]:
    row = {name: Measurement() for name in engines}
    given: dict[str, list[pa.Table]] = {name: [] for name in engines}
    for turn in range(max(runs.values())):
        for name, engine in engines.items():
            measurement = row[name]
            if turn >= runs[name] or measurement.fault:
                continue
            if turn == 0:
                with suppress(OSError):
                    reset_peak_memory(engine.pid)
            try:
                spent = _cpu_seconds(engine)
                answer, seconds = _run(engine, query)
                measurement.cpu_seconds.append(_cpu_seconds(engine) - spent)
            except Exception as error:
                measurement.fault = f"{type(error).__name__}: {str(error)[:300]}".splitlines()[0]
                continue
            given[name].append(answer)
            measurement.seconds.append(seconds)
            measurement.peak_bytes = None if engine.pid == NO_PROCESS else peak_memory(engine.pid)
    return row, given


def _cpu_seconds(engine: Engine) -> float:
    if engine.pid == NO_PROCESS:
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        return children.ru_utime + children.ru_stime
    return cpu_seconds(engine.pid) if sys.platform == "linux" else 0


def _run(engine: Engine, query: Query) -> tuple[pa.Table, float]:
    if not query.fails:
        return engine.run(query)
    start = time.perf_counter()
    try:
        engine.run(query)
    except Exception as error:
        if re.search(query.fails, str(error)):
            return pa.table({}), time.perf_counter() - start
        raise
    raise RuntimeError("the query was meant to fail")


def check(
    query: Query, want: pa.Table, row: dict[str, Measurement], given: dict[str, list[pa.Table]]
) -> None:
    """Records in row the first of each engine's answers whose values differ."""
    for name, tables in given.items():
        for got in tables:
            row[name].fault = row[name].fault or answers.difference(query, want, got, exact=False)


def read_into_page_cache(paths: Iterable[Path]) -> None:
    """Spares whichever engine goes first the wait for the disk."""
    for path in paths:
        with path.open("rb") as file:
            while file.read(1 << 24):
                pass
