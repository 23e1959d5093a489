"""What is timed, in Spark's SQL and in DuckDB's."""

from dataclasses import dataclass, replace
from pathlib import Path

from bench.files.datasets import PARTITION_SUM, Dataset, SmallFiles, quoted
from bench.files.tables import WIDTHS, columns, summary_sql
from bench.workload import Query

SPARK_OPTIONS = {"csv": "header 'true', ", "xml": "rowTag 'ROW', "}


@dataclass(frozen=True)
class Case:
    name: str
    data: Dataset
    # read sums the files, write makes them from Parquet, and copy makes them from themselves.
    action: str = "read"

    @property
    def input(self) -> tuple[str, Path]:
        if self.action == "write":
            return "parquet", self.data.source
        return self.data.format, self.data.folder

    @property
    def rehearsal(self) -> "Case":
        """The same on a sliver of the data, so that a JVM has compiled its code when timed."""
        return replace(self, data=replace(self.data, size=max(1, self.data.size // 200)))

    def query(self, output: Path, *, duckdb: bool) -> Query:
        form, shape = self.data.format, self.data.shape
        before: tuple[str, ...] = ()
        if duckdb:
            relation = duckdb_relation(*self.input, shape)
        else:
            relation, before = "input", (_spark_view(*self.input, shape),)
        if self.action == "read":
            extra = PARTITION_SUM if isinstance(self.data, SmallFiles) else ""
            select = summary_sql(shape, relation, duckdb=duckdb, extra=extra)
        elif duckdb:
            # Like the others, it may then write several files at once.
            options = f"FORMAT {form}, PER_THREAD_OUTPUT"
            select = f"COPY (SELECT * FROM {relation}) TO {quoted(output)} ({options})"
        else:
            target = f"USING {form} OPTIONS ({SPARK_OPTIONS.get(form, '')}path {quoted(output)})"
            select = f"INSERT OVERWRITE DIRECTORY {target} SELECT * FROM {relation}"
        return Query(self.name, select, before)


def _spark_view(form: str, folder: Path, shape: str) -> str:
    schema = ", ".join(f"{name} {kind.type}" for name, kind in columns(shape).items())
    options = f"{SPARK_OPTIONS.get(form, '')}path {quoted(folder)}"
    return f"CREATE OR REPLACE TEMPORARY VIEW input ({schema}) USING {form} OPTIONS ({options})"


def duckdb_relation(form: str, folder: Path, shape: str) -> str:
    files = quoted(folder / "**" / f"*.{form}")
    if form == "parquet":
        return f"read_parquet({files})"
    schema = ", ".join(f"{name}: '{kind.type}'" for name, kind in columns(shape).items())
    if form == "json":
        return f"read_json({files}, format = 'newline_delimited', columns = {{{schema}}})"
    return f"read_csv({files}, header = true, auto_detect = false, columns = {{{schema}}})"


@dataclass(frozen=True)
class Group:
    """The cases of one table of the report, and the peers that take part."""

    title: str
    peers: tuple[str, ...]
    cases: list[Case]
    # Whether each case gets a new process, so that its peak memory is its own.
    fresh: bool = False


def groups(cache: Path, size: int, files: int) -> list[Group]:
    def formats(names: tuple[str, ...], actions: tuple[str, ...]) -> list[Case]:
        return [
            Case(f"{action}-{form}-{shape}", Dataset(cache, form, shape, size), action)
            for form in names
            for shape in WIDTHS
            for action in actions
        ]

    small = [
        Case(f"small-files-{count}", SmallFiles(cache, "parquet", "narrow", count))
        for count in (files, 10 * files)
    ]
    memory = [
        Case(f"memory-{label}-{form}-{part}", Dataset(cache, form, "narrow", amount), action)
        for form in ("csv", "parquet")
        for label, action in (("scan", "read"), ("copy", "copy"))
        for part, amount in (("tenth", size // 10), ("whole", size))
    ]
    common = formats(("csv", "json", "parquet"), ("read", "write"))
    each = f"{size / 1e6:,.0f} MB"
    return [
        Group(f"CSV, JSON and Parquet, {each}", ("duckdb", "spark"), common),
        Group(f"ORC and XML, {each}", ("spark",), formats(("orc", "xml"), ("read",))),
        Group("Small Parquet files, ten in a partition", ("duckdb",), small),
        Group(f"A new process for a tenth of {each} and for all", (), memory, fresh=True),
    ]
