"""Comparing an engine's answer with the reference, and keeping Spark's answers on disk."""

import math
from decimal import Decimal
from itertools import groupby
from pathlib import Path

import pyarrow as pa

from bench.workload import Query

Row = tuple[object, ...]


def save(folder: Path, query: Query, answer: pa.Table) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with pa.ipc.new_file(str(folder / f"{query.name}.arrow"), answer.schema) as writer:
        writer.write_table(answer)


def load(folder: Path, query: Query) -> pa.Table:
    return pa.ipc.open_file((folder / f"{query.name}.arrow").read_bytes()).read_all()


def difference(query: Query, want: pa.Table, got: pa.Table, *, exact: bool) -> str | None:
    """Describes the first difference that the query does not permit, if there is one."""
    if exact and _fields(want) != _fields(got):
        return f"columns {_fields(got)}, want {_fields(want)}"
    if not want.num_rows and not got.num_rows:
        return None
    if want.shape != got.shape:
        return f"(rows, columns) {got.shape}, want {want.shape}"
    want_rows, got_rows = _rows(want), _rows(_parsed(got, want.schema))
    keys = _key_columns(query, want)

    def key(row: Row) -> Row:
        return tuple(row[i] for i in keys)

    start = 0
    for _, tied in groupby(want_rows, key):
        want_tied = list(tied)
        end = start + len(want_tied)
        got_tied = got_rows[start:end]
        if end == query.limit and len(want_tied) > 1:
            # LIMIT may cut through a tie, and then any of the tied rows is right.
            want_tied, got_tied = [key(r) for r in want_tied], [key(r) for r in got_tied]
        pairs = zip(sorted(want_tied, key=_rank), sorted(got_tied, key=_rank), strict=True)
        for wanted, found in pairs:
            if not all(_same(a, b, exact) for a, b in zip(wanted, found, strict=True)):
                return f"near row {start + 1}: {found}, want {wanted}"
        start = end
    return None


def _parsed(got: pa.Table, want: pa.Schema) -> pa.Table:
    """Reads the numbers and times that a command line printed as text."""

    def parse(column: pa.ChunkedArray, kind: pa.DataType) -> pa.ChunkedArray:
        if column.type != pa.string():
            return column
        return column.cast(pa.float64() if pa.types.is_decimal(kind) else kind)

    return pa.table(list(map(parse, got.columns, want.types)), names=got.column_names)


def _key_columns(query: Query, table: pa.Table) -> list[int]:
    """If a key is no column of the answer, ties cannot be told, so each row must be in place."""
    names = [name.lower() for name in table.column_names]
    keys = [key.lower() for key in query.order_by]
    if all(key.isdigit() or names.count(key) == 1 for key in keys):
        return [int(key) - 1 if key.isdigit() else names.index(key) for key in keys]
    return list(range(len(names)))


def _fields(table: pa.Table) -> list[str]:
    return [f"{f.name}: {f.type}{'' if f.nullable else ' not null'}" for f in table.schema]


def _rows(table: pa.Table) -> list[Row]:
    return list(zip(*(column.to_pylist() for column in table.columns), strict=True))


def _rank(row: Row) -> list[tuple[bool, object]]:
    return [(value is None, value) for value in row]


def _same(want: object, got: object, exact: bool) -> bool:
    if not (isinstance(want, int | float | Decimal) and isinstance(got, int | float | Decimal)):
        return want == got
    if isinstance(want, int) and isinstance(got, int):
        return want == got
    if exact and not isinstance(want, float):
        return want == got
    if math.isnan(want):
        return math.isnan(got)
    # Sums of doubles depend on their order, and a quotient may differ in its sixth place.
    return math.isclose(want, got, rel_tol=1e-9, abs_tol=0 if exact else 1.5e-6)
