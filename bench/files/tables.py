"""The generated tables, and the query that touches every column of one."""

from dataclasses import dataclass
from itertools import cycle, islice

WORDS = "['amber', 'birch', 'copper', 'delta', 'ember', 'fjord', 'granite', 'harbour', 'iris']"


@dataclass(frozen=True)
class Kind:
    """A kind of column. Its type has one name in both dialects."""

    name: str
    type: str
    # DuckDB's SQL for a value, from the row's number i and a random number {r}.
    value: str
    # An aggregate of {c} that no file's statistics can answer, in Spark's SQL and DuckDB's.
    spark: str = "sum({c})"
    duckdb: str = "sum({c})::BIGINT"


TEXT = ("sum(octet_length({c}))", "sum(strlen({c}))::BIGINT")
KINDS = (
    Kind("id", "BIGINT", "i * 8 + {r} % 8"),
    Kind("quantity", "INT", "nullif({r} % 50, 0)"),
    Kind("price", "DECIMAL(12,2)", "({r} % 1000000)::INT * 0.01", duckdb="sum({c})"),
    Kind("ratio", "DOUBLE", "{r} % 1000000000 / 1000", duckdb="sum({c})"),
    Kind(
        "day",
        "DATE",
        "DATE '2015-01-01' + ({r} % 3650)::INT",
        "sum(unix_date({c}))",
        "sum({c} - DATE '1970-01-01')::BIGINT",
    ),
    Kind(
        "seen",
        "TIMESTAMP",
        "make_timestamp((1600000000 + i + {r} % 1000) * 1000000)",
        "sum(unix_seconds({c}))",
        "sum(epoch_us({c}) // 1000000)::BIGINT",
    ),
    Kind("paid", "BOOLEAN", "{r} % 3 = 0", "sum(int({c}))", "sum({c}::INT)::BIGINT"),
    Kind("region", "STRING", WORDS + "[1 + {r} % 9]", *TEXT),
    # One note in sixteen has a comma, which CSV must quote.
    Kind(
        "note",
        "STRING",
        "concat(" + WORDS + "[1 + {r} % 9], if({r} % 16 = 0, ', ', ' '), 'order ', {r} >> 28)",
        *TEXT,
    ),
)
WIDTHS = {"narrow": len(KINDS), "wide": 200}


def columns(shape: str) -> dict[str, Kind]:
    kinds = islice(cycle(KINDS), WIDTHS[shape])
    return {f"{kind.name}{n // len(KINDS)}": kind for n, kind in enumerate(kinds)}


def rows_sql(shape: str, start: int, end: int) -> str:
    """Returns DuckDB's query for some rows, which are the same each time."""
    values = (
        f"({kind.value.format(r=f'(hash(i * 256 + {n}) >> 1)::BIGINT')})::{kind.type} AS {name}"
        for n, (name, kind) in enumerate(columns(shape).items())
    )
    return f"SELECT {', '.join(values)} FROM range({start}, {end}) AS numbers(i)"


def summary_sql(shape: str, relation: str, *, duckdb: bool, extra: str = "") -> str:
    sums = (
        (kind.duckdb if duckdb else kind.spark).format(c=name)
        for name, kind in columns(shape).items()
    )
    return f"SELECT count(*), {', '.join(sums)}{extra} FROM {relation}"
