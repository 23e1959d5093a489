"""The input files, each made once by DuckDB or PyArrow and kept with its right answer."""

import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

import duckdb
import pyarrow as pa
from pyarrow import orc

from bench import answers
from bench.files.tables import WIDTHS, columns, rows_sql, summary_sql
from bench.workload import Query

SAMPLE_VALUES = 2_000_000
# Spark reads each XML file on one core.
XML_FILES = 8
FILES_IN_PARTITION = 10
SMALL_FILE_ROWS = 50
PARTITION_SUM = ", CAST(sum(part) AS BIGINT)"
ANSWER = Query("answer", "")


def quoted(path: Path) -> str:
    if "'" in str(path) or "\\" in str(path):
        sys.exit(f"{path} has a character that the engines quote differently")
    return f"'{path}'"


def database() -> duckdb.DuckDBPyConnection:
    connection = duckdb.connect(config={"autoinstall_known_extensions": False})
    return connection.execute("SET enable_progress_bar = false")


def size_of(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*.*"))


@dataclass(frozen=True)
class Dataset:
    """A folder of about size bytes in one format."""

    cache: Path
    format: str
    shape: str
    size: int

    @property
    def home(self) -> Path:
        return self.cache / f"{self.format}-{self.shape}-{self.size}"

    @property
    def folder(self) -> Path:
        return self.home / "data"

    @property
    def source(self) -> Path:
        """The same rows as Parquet, which is where a write takes them from."""
        return self.folder if self.format == "parquet" else self.home / "source"

    def answer(self) -> pa.Table:
        """Returns the right answer, after making the files if they are absent."""
        if not self.home.exists():
            print(f"making {self.home.name}", file=sys.stderr, flush=True)
            # Made under another name, so that an interrupted run leaves nothing half done.
            draft = self.cache / f"{self.home.name}.draft"
            shutil.rmtree(draft, ignore_errors=True)
            with database() as connection:
                query = self._generate(connection, draft)
                answers.save(draft, ANSWER, connection.sql(query).to_arrow_table())
            draft.rename(self.home)
        return answers.load(self.home, ANSWER)

    def _generate(self, connection: duckdb.DuckDBPyConnection, home: Path) -> str:
        """Writes the files, and returns the query for their answer."""
        sample = min(SAMPLE_VALUES, self.size // 4) // WIDTHS[self.shape] + 1
        _write(connection, self.format, self.shape, sample, home / "data")
        rows = max(1, self.size * sample // size_of(home / "data"))
        _write(connection, self.format, self.shape, rows, home / "data")
        if self.format in ("csv", "json"):
            _write(connection, "parquet", self.shape, rows, home / "source")
        return summary_sql(self.shape, f"({rows_sql(self.shape, 0, rows)})", duckdb=True)


@dataclass(frozen=True)
class SmallFiles(Dataset):
    """As many Parquet files as size says, in partition folders."""

    @property
    def home(self) -> Path:
        return self.cache / f"small-files-{self.size}"

    def _generate(self, connection: duckdb.DuckDBPyConnection, home: Path) -> str:
        first, partitions = home / "data" / "part=0", max(1, self.size // FILES_IN_PARTITION)
        first.mkdir(parents=True)
        for n in range(FILES_IN_PARTITION):
            query = rows_sql(self.shape, n * SMALL_FILE_ROWS, (n + 1) * SMALL_FILE_ROWS)
            connection.execute(f"COPY ({query}) TO {quoted(first / f'{n}.parquet')}")
        contents = {path.name: path.read_bytes() for path in first.iterdir()}
        for partition in range(1, partitions):
            (folder := first.with_name(f"part={partition}")).mkdir()
            for name, content in contents.items():
                (folder / name).write_bytes(content)
        query = rows_sql(self.shape, 0, FILES_IN_PARTITION * SMALL_FILE_ROWS)
        relation = f"({query}), range({partitions}) AS partitions(part)"
        return summary_sql(self.shape, relation, duckdb=True, extra=PARTITION_SUM)


def _write(
    connection: duckdb.DuckDBPyConnection, form: str, shape: str, rows: int, folder: Path
) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    query, path = rows_sql(shape, 0, rows), folder / f"0.{form}"
    if form == "orc":
        # These are the defaults of Spark's writer.
        with orc.ORCWriter(
            path,
            compression="zstd",
            compression_block_size=256 << 10,
            dictionary_key_size_threshold=0.8,
        ) as writer:
            for batch in connection.sql(query).to_arrow_reader(20_000):
                writer.write(pa.Table.from_batches([batch]))
    elif form == "xml":
        for n in range(XML_FILES):
            query = rows_sql(shape, rows * n // XML_FILES, rows * (n + 1) // XML_FILES)
            _write_xml(connection, shape, query, folder / f"{n}.xml")
    else:
        connection.execute(f"COPY ({query}) TO {quoted(path)}")


def _write_xml(connection: duckdb.DuckDBPyConnection, shape: str, query: str, path: Path) -> None:
    # A null leaves its element out. No value holds a character that XML escapes.
    elements = ", ".join(f"'<{name}>' || {name} || '</{name}>'" for name in columns(shape))
    lines = f"SELECT concat('<ROW>', {elements}, '</ROW>') FROM ({query})"
    options = "FORMAT csv, HEADER false, QUOTE '', DELIMITER '|'"
    whole = f"SELECT '<ROWS>' UNION ALL {lines} UNION ALL SELECT '</ROWS>'"
    connection.execute(f"COPY ({whole}) TO {quoted(path)} ({options})")
