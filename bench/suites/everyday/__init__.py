"""A data engineer's daily queries, over messy data: 20 million events at scale 1.

A query in the SQL files here starts with `-- query NAME: KIND COLUMN, ...`. What follows a line
`-- duckdb` is its form in that dialect. The last statement's rows are reduced to checksums, by each
column's kind, so that all the work is forced and the client's speed does not count.
"""

import re
from pathlib import Path

from bench.suites.everyday.tables import tables
from bench.suites.tpc import statements
from bench.workload import Query, Suite

CHECKSUMS = {
    "text": ("count({0})", "sum({bytes}({0}))", "max({0})"),
    "number": ("count({0})", "sum({0})"),
    # Weighted by the row's id, so that a value on the wrong row shows.
    "placed": ("sum({0} * (id % 97))",),
    "time": ("count({0})", "min({0})", "max({0})"),
    "flag": ("count_if({0})",),
}


def reduced(select: str, columns: str, byte_length: str) -> str:
    sums = [
        checksum.format(column, bytes=byte_length)
        for kind, column in map(str.split, columns.split(","))
        for checksum in CHECKSUMS[kind]
    ]
    named = ", ".join(f"{checksum} AS c{n}" for n, checksum in enumerate(sums))
    return f"SELECT count(*) AS n, {named} FROM ({select}) AS result"


def parse(name: str, columns: str, text: str) -> Query:
    spark, _, duckdb = text.partition("\n-- duckdb\n")
    *before, select = statements(spark)
    *duckdb_before, duckdb_select = statements(duckdb or spark)
    return Query(
        name,
        reduced(select, columns, "octet_length"),
        before=tuple(before),
        duckdb=";\n".join([*duckdb_before, reduced(duckdb_select, columns, "strlen")]),
    )


def queries() -> list[Query]:
    text = "".join(path.read_text() for path in sorted(Path(__file__).parent.glob("*.sql")))
    parts = re.split(r"(?m)^-- query (\w+): (.*)$", text)[1:]
    return [parse(*parts[at : at + 3]) for at in range(0, len(parts), 3)]


SUITE = Suite("Everyday queries", tables, queries, "firesteel,duckdb,spark")
