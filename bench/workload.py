"""What a suite gives the runner: tables and queries."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Query:
    """One timed unit: a SELECT, with any statements that surround it."""

    name: str
    select: str
    before: tuple[str, ...] = ()
    after: tuple[str, ...] = ()
    # The keys that fix the order of rows; empty if any order will do.
    order_by: tuple[str, ...] = ()
    limit: int | None = None
    # All of it in DuckDB's dialect, if that differs.
    duckdb: str | None = None
    # A pattern that the query's error must match, if it is meant to fail.
    fails: str | None = None
    # Runs instead of the SQL, given a SparkSession and the tables. Returns an answer and its time.
    program: Callable[[Any, dict[str, Path]], tuple[Any, float]] | None = None

    def located(self, data: Path, out: Path) -> "Query":
        """Fills in $DATA, the folder of the tables, and $OUT, where an engine may write."""

        def fill(sql: str) -> str:
            return sql.replace("$DATA", str(data)).replace("$OUT", str(out))

        duckdb = self.duckdb and fill(self.duckdb)
        before = tuple(map(fill, self.before))
        return replace(self, select=fill(self.select), before=before, duckdb=duckdb)


@dataclass(frozen=True)
class Suite:
    """A data set and its queries."""

    title: str
    # Given a folder and a scale, makes what is missing and maps table names to Parquet paths.
    tables: Callable[[Path, float], dict[str, Path]]
    queries: Callable[[], list[Query]]
    engines: str = "firesteel,duckdb,sail,spark"
    runs: int = 3
    memory_limit: int | None = None
