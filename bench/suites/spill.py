"""A sort, a group, a join and a window, each over ten times the memory limit."""

from pathlib import Path

import duckdb

from bench.workload import Query, Suite

MEMORY_LIMIT = 200_000_000
# A row is 68 bytes: three BIGINTs, two INTs, and text that averages 36.
ROWS = 30_000_000


def tables(folder: Path, scale: float) -> dict[str, Path]:
    folder.mkdir(parents=True, exist_ok=True)
    path, count = folder / "events.parquet", max(1, int(ROWS * scale))
    query = f"""SELECT i AS id, (hash(i) % {count})::BIGINT AS other,
        (hash(i, 1) % 100000000)::BIGINT AS amount, (hash(i, 2) % 100000)::INT AS account,
        (hash(i, 3) % 3650)::INT AS day,
        ['orders', 'returns', 'payments', 'shipments'][1 + (hash(i, 4) % 4)::INT]
            || '/customer/' || left(md5(other::TEXT), 12 + (other % 12)::INT) AS label
        FROM range({count}) t(i)"""
    if not path.exists():
        duckdb.execute(f"COPY ({query}) TO $path", {"path": str(path)})
    return {"events": path}


def checksum(rows: str, *numbers: str) -> str:
    """Mixes each row's numbers with each other and with its label, and adds the rows up."""
    mixed = "length(label) + 64 * ascii(right(label, 1))"
    for number in numbers:
        mixed = f"(({mixed}) * 31 + {number}) % 1000003"
    total = f"sum(({mixed}) * (1 + {numbers[0]} % 1009))"
    return f"SELECT count(*) AS n, CAST({total} AS BIGINT) AS checksum FROM ({rows}) t"


def queries() -> list[Query]:
    columns = ("id", "other", "amount", "account", "day")

    def sort(place: str) -> str:
        rows = "SELECT * FROM events ORDER BY day DESC, amount, id"
        return checksum(f"SELECT *, {place} AS place FROM ({rows}) s", "place", *columns)

    group = """SELECT label, count(*) AS c, min(id) AS i, max(other) AS o,
        CAST(sum(amount) AS BIGINT) AS m, max(account) AS a, min(day) AS d
        FROM events GROUP BY label"""
    join = """SELECT coalesce(a.label, b.label) AS label,
        coalesce(a.id + a.amount + a.account + a.day, 0) AS l,
        coalesce(b.other + b.amount + b.account + b.day, 0) AS r
        FROM events a FULL JOIN events b ON a.other = b.id"""
    window = """SELECT *, row_number() OVER w AS place, CAST(sum(amount) OVER w AS BIGINT) AS total
        FROM events WINDOW w AS (PARTITION BY account ORDER BY day, id)"""
    return [
        Query(
            "sort", sort("monotonically_increasing_id()"), duckdb=sort("row_number() OVER () - 1")
        ),
        Query("group", checksum(group, "c", "i", "o", "m", "a", "d")),
        Query("join", checksum(join, "l", "r")),
        Query("window", checksum(window, "place", "total", *columns)),
    ]


SUITE = Suite("Spilling", tables, queries, "firesteel,duckdb", runs=1, memory_limit=MEMORY_LIMIT)
