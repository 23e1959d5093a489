"""Makes the files, times each engine on them, and checks the answers."""

import argparse
import os
import shutil
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path

import pyarrow as pa

from bench import answers, runner
from bench.avro import polars
from bench.avro.shapes import SHAPES
from bench.command import (
    Outcome,
    add_data_option,
    byte_count,
    positive,
    runs_by_engine,
    several_tables,
)
from bench.engines.base import Engine
from bench.files.datasets import ANSWER, database, quoted, size_of
from bench.files.run import started
from bench.runner import Measurement, Results
from bench.workload import Query

FILES = 8
SAMPLE_ROWS = 20_000
# PySpark ships this class, but not the short name for it.
SPARK_FORMAT = "org.apache.spark.sql.avro.AvroFileFormat"


@dataclass(frozen=True)
class Data:
    """Some rows as Avro, and as the Parquet that a write takes them from."""

    shape: str
    home: Path

    def summary(self, folder: Path, form: str = "avro") -> Query:
        return Query(self.shape, SHAPES[self.shape].spark.format(relation=f"`{form}`.`{folder}`"))

    def copy(self, folder: Path, form: str = "avro", options: str = "") -> Query:
        target = f"USING {form} OPTIONS ({options}path {quoted(folder)})"
        rows = f"SELECT * FROM parquet.`{self.home / 'source.parquet'}`"
        return Query(self.shape, f"INSERT OVERWRITE DIRECTORY {target} {rows}")

    def generate(self, rows: int, firesteel: Engine) -> None:
        self.home.mkdir(parents=True, exist_ok=True)
        shape, source = SHAPES[self.shape], quoted(self.home / "source.parquet")
        with database() as connection:
            connection.execute(f"COPY ({shape.rows(rows)}) TO {source}")
            answer = connection.sql(shape.duckdb.format(relation=source)).to_arrow_table()
        options = f"maxRecordsPerFile {rows // FILES + 1}, "
        firesteel.run(self.copy(self.home / "data", options=options))
        answers.save(self.home, ANSWER, answer)


def prepared(cache: Path, shape: str, size: int, firesteel: Engine) -> Data:
    data = Data(shape, cache / f"{shape}-{size}")
    if not data.home.exists():
        draft = Data(shape, cache / "draft")
        draft.generate(SAMPLE_ROWS, firesteel)
        draft.generate(max(1, size * SAMPLE_ROWS // size_of(draft.home / "data")), firesteel)
        draft.home.rename(data.home)
    return data


def measure(cache: Path, size: int, runs: dict[str, int], threads: int) -> list[Results]:
    os.environ["TZ"] = "UTC"
    with ExitStack() as stack:
        engines = {
            name: stack.enter_context(
                polars.started(threads) if name == "polars" else started(name, threads)
            )
            for name in {"firesteel": 0} | runs
        }
        firesteel, tables = engines["firesteel"], []
        for action in ("read", "write"):
            names = [name for name in runs if action == "read" or name not in ("sail", "polars")]
            results = Results(
                f"Avro {action}s, {size / 1e6:,.0f} MB",
                threads,
                {name: runs[name] for name in names},
                {name: engines[name].version for name in names},
                "DuckDB over the generated rows",
            )
            for shape in SHAPES:
                # The first is a rehearsal, so that a JVM has compiled its code when timed.
                for part, turns in ((size // 100, dict.fromkeys(names, 1)), (size, results.runs)):
                    data = prepared(cache, shape, part, firesteel)
                    bound = {n: _bound(data, action, n, engines[n], firesteel) for n in names}
                    results.queries[shape] = _checked(data, bound, turns)
                runner.show_progress(f"{action}-{shape}", results.queries[shape])
            tables.append(results)
    return tables


def _checked(
    data: Data, engines: dict[str, Engine], runs: dict[str, int]
) -> dict[str, Measurement]:
    runner.read_into_page_cache(data.home.rglob("*.*"))
    want = answers.load(data.home, ANSWER)
    row, given = runner.take_turns(ANSWER, engines, runs)
    runner.check(ANSWER, want, row, given)
    return row


def _bound(data: Data, action: str, name: str, engine: Engine, checker: Engine) -> Engine:
    """Returns an engine that runs one case. A write's answer is what its output holds."""
    form, folder = SPARK_FORMAT if name == "spark" else "avro", data.home / "data"

    def read(_: Query) -> tuple[pa.Table, float]:
        if name == "polars":
            return engine.run(Query(data.shape, str(folder)))
        return engine.run(data.summary(folder, form))

    def write(_: Query) -> tuple[pa.Table, float]:
        output = data.home.parent / f"output-{os.getpid()}"
        try:
            seconds = engine.run(data.copy(output, form))[1]
            return checker.run(data.summary(output))[0], seconds
        finally:
            shutil.rmtree(output, ignore_errors=True)

    return replace(engine, run=read if action == "read" else write)


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--size", type=byte_count, default="1GB", help="of each input (default: 1GB)")
    add(
        "--engines",
        type=lambda text: text.split(","),
        default="firesteel,sail,polars,spark",
        help="default: %(default)s",
    )
    add("--runs", type=positive, default=3, help="default: 3")
    add("--spark-runs", type=positive, default=1, metavar="RUNS", help="default: 1")
    add_data_option(parser, "avro")


def main(args: argparse.Namespace) -> Outcome:
    runs = runs_by_engine(args)
    return several_tables(measure(args.data.resolve(), args.size, runs, args.threads))
