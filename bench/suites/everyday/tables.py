"""The everyday suite's files. DuckDB makes the rows; it, PyArrow and Polars each write some."""

import random
from pathlib import Path

import duckdb

EVENTS = 20_000_000
COMMON = (
    "the and it was to a of is for this not with but very I my on great good after delivery price "
    "quality really works broken refund quickly finally arrived late would recommend again"
)
SYLLABLES = "an ber cho dal el fi gor hu in ja kel lo mar ne or pa qui ros sa tu ul ven wi ing ly"
FOREIGN = "café naïve Müller señor façade Zürich Łódź привет 東京 São"

MACROS = """
CREATE MACRO draw(i, salt, n) AS (hash(hash(i) // 2 + salt) % n::UBIGINT)::BIGINT;
CREATE MACRO unit(i, salt) AS draw(i, salt, 1000000007) / 1000000007;
CREATE MACRO skewed(i, salt, n) AS floor(pow(unit(i, salt), 3) * n)::BIGINT;
CREATE MACRO pick(i, salt, items) AS items[1 + skewed(i, salt, len(items))];
CREATE MACRO sparse(i, salt, percent, x) AS if(draw(i, salt, 100) >= percent, x, NULL);
CREATE MACRO word(i, salt) AS pick(i, salt, getvariable('words'));
CREATE MACRO rare(i, salt) AS getvariable('words')[40 + draw(i, salt, 4900)];
CREATE MACRO title(w) AS upper(w[1]) || w[2:];
CREATE MACRO shuffled(i, n) AS i * 2654435761 % n;
CREATE MACRO sku(n) AS 'SKU-' || upper(md5(n::TEXT)[:6]) || '-' || n;
CREATE MACRO email(n) AS rare(n, 1) || '.' || rare(n, 2) || n || '@' ||
    pick(n, 3, ['mail.example', 'post.example', 'corp.example.org', 'uni.example.edu']);
CREATE MACRO moment(i, salt) AS TIMESTAMP '2023-01-01' + to_seconds(draw(i, salt, 730 * 86400));
CREATE MACRO money(i, salt) AS ((99 + skewed(i, salt, 500000)) * 0.01)::DECIMAL(12, 2);
CREATE MACRO country(i, salt) AS
    pick(i, salt, ['US', 'DE', 'GB', 'IN', 'BR', 'FR', 'JP', 'CA', 'ES', 'MX', 'PL', 'NG', 'SE']);
"""

SELECTS = {
    "events": """
SELECT shuffled(i, {events}) AS id,
  sparse(i, 1, 3, skewed(i, 2, {users})) AS user_id,
  md5(draw(i, 3, {events} // 8)::TEXT)[:16] AS session,
  moment(i, 4) AS ts,
  pick(i, 5, ['view', 'click', 'search', 'add_to_cart', 'purchase', 'refund']) AS kind,
  sparse(i, 6, 5, country(i, 7)) AS country,
  sku(skewed(i, 8, {products})) AS sku,
  sparse(i, 9, 10, money(i, 10)) AS amount,
  (1 + skewed(i, 11, 20))::INT AS quantity,
  sparse(i, 12, 2, exp(2 + 6 * unit(i, 13) * unit(i, 14))) AS latency,
  draw(i, 15, 4294967296) AS ip,
  'https://' || pick(i, 16, ['www', 'shop', 'm', 'blog']) || '.example.com/' || word(i, 17) || '/'
    || draw(i, 18, 100000) || if(draw(i, 19, 3) = 0, '?utm_source=' || word(i, 20) || '&page='
    || draw(i, 21, 50), '') AS url
FROM range({events}) t(i)""",
    "users": """
SELECT shuffled(i, {users}) AS id,
  sparse(i, 4, 2, repeat(' ', skewed(i, 5, 3)) || if(draw(i, 6, 5) = 0, upper(rare(i, 7)),
    title(rare(i, 7))) || repeat(' ', 1 + skewed(i, 8, 2)) || title(rare(i, 9))
    || repeat(' ', skewed(i, 10, 3))) AS name,
  if(draw(i, 11, 4) = 0, title(email(id)), email(id)) AS email,
  sparse(i, 12, 15, format(pick(i, 13, ['({{}}) {{}}-{{}}', '{{}}-{{}}-{{}}', '+1 {{}}.{{}}.{{}}']),
    200 + draw(i, 14, 800), 100 + draw(i, 15, 900), 1000 + draw(i, 16, 9000))) AS phone,
  (1 + draw(i, 17, 9999)) || ' ' || title(rare(i, 18)) || pick(i, 19, [' St', ' Ave', ' Road'])
    || ', ' || title(word(i, 20)) || ', ' || (10000 + draw(i, 21, 89999)) AS address,
  sparse(i, 22, 5, strftime(DATE '1950-01-01' + draw(i, 23, 20000)::INT, '%d/%m/%Y')) AS born,
  moment(i, 24)::TEXT AS joined,
  if(draw(i, 25, 50) = 0, 'n/a', money(i, 26)::TEXT) AS balance,
  if(draw(i, 27, 50) = 0, '', skewed(i, 28, 100000)::TEXT) AS points,
  unit(i, 29) * 140 - 70 AS latitude, unit(i, 30) * 360 - 180 AS longitude,
  country(i, 31) AS country
FROM range({users}) t(i)""",
    "orders": """
SELECT shuffled(i, {orders}) AS id, email(skewed(i, 4, {users})) AS email, moment(i, 5) AS ts,
  money(i, 6) AS total, (0.5 + unit(i, 7))::DECIMAL(18, 6) AS rate,
  sparse(i, 8, 5, [word(i * 16 + n, 9) FOR n IN range(draw(i, 10, 8))]) AS tags,
  [draw(i * 16 + n, 11, 100)::INT FOR n IN range(1 + draw(i, 12, 12))] AS scores,
  sparse(i, 13, 2, to_json({{
    'device': {{'os': pick(i, 14, ['android', 'ios', 'linux']), 'build': draw(i, 15, 900)}},
    'coupon': sparse(i, 16, 70, upper(rare(i, 17))),
    'note': word(i, 18) || ' ' || word(i, 19) || if(draw(i, 20, 20) = 0, ' "urgent"', ''),
    'items': [{{'sku': sku(skewed(i * 4 + n, 21, {products})), 'count': 1 + skewed(i + n, 22, 9)}}
      FOR n IN range(1 + skewed(i, 23, 4))],
    'channel': pick(i, 24, ['web', 'app', 'store']), 'shipping': draw(i, 25, 2000) / 100
  }})::TEXT) AS payload
FROM range({orders}) t(i)""",
    "reviews": """
SELECT shuffled(i, {reviews}) AS id, sku(skewed(i, 1, {products})) AS sku,
  sparse(i, 2, 3, array_to_string([word(i * 512 + n, 3) || CASE draw(i * 512 + n, 4, 300)
    WHEN 0 THEN ' #' || draw(i, 5, 1000000) WHEN 1 THEN ' <br>' WHEN 2 THEN ' ' || email(i)
    ELSE pick(i * 512 + n, 6, ['', '', '', '', '', '', ',', '.']) END
    FOR n IN range(10 + skewed(i, 7, 250))], ' ')) AS body
FROM range({reviews}) t(i)""",
    "products": """
SELECT sku(shuffled(i, {products})) AS sku, title(word(i, 1)) AS category, money(i, 2) AS cost
FROM range({products}) t(i)""",
    "networks": """
SELECT shuffled(i, {networks}) * (4294967296 // {networks}) AS low,
  low + draw(i, 1, 4294967296 // {networks}) AS high, rare(i, 2) AS provider
FROM range({networks}) t(i)""",
    "campaigns": """
SELECT i AS id, country(i, 1) AS country, moment(i, 2) AS opens,
  opens + to_hours(12 + draw(i, 3, 240)) AS closes
FROM range(60) t(i)""",
}
# The same rows as text, for the queries that convert formats.
EXPORTS = {"users.csv": "users", "orders.json": "orders"}


def words() -> list[str]:
    chance = random.Random(1)
    made = [
        chance.choice(FOREIGN.split())
        if chance.random() < 0.01
        else "".join(chance.choices(SYLLABLES.split(), k=chance.randint(2, 4)))
        for _ in range(5000)
    ]
    return COMMON.split() + made


def write(name: str, rows: duckdb.DuckDBPyRelation, path: Path) -> None:
    """Each writer has its default settings."""
    if name in ("orders", "reviews"):
        import pyarrow.parquet

        pyarrow.parquet.write_table(rows.to_arrow_table(), path)
    elif name in ("users", "products"):
        rows.pl().write_parquet(path)
    else:
        rows.write_parquet(str(path))


def tables(folder: Path, scale: float) -> dict[str, Path]:
    events = round(EVENTS * scale)
    shares = {"events": 1, "users": 5, "orders": 10, "reviews": 40, "products": 200}
    counts = {name: max(events // share, 20) for name, share in shares.items()}
    counts["networks"] = 200
    paths = {name: folder / f"{name}.parquet" for name in SELECTS}
    folder.mkdir(parents=True, exist_ok=True)
    partial = folder / "partial"
    with duckdb.connect() as database:
        database.execute("SET enable_progress_bar = false")
        database.execute("SET VARIABLE words = ?", [words()])
        database.execute(MACROS)
        for name, path in paths.items():
            if not path.exists():
                write(name, database.sql(SELECTS[name].format(**counts)), partial)
                partial.rename(path)
        for file, name in EXPORTS.items():
            if not (folder / file).exists():
                copy = f"COPY (FROM read_parquet($1)) TO $2 (FORMAT {file.split('.')[1]})"
                database.execute(copy, [str(paths[name]), str(partial)])
                partial.rename(folder / file)
    return paths
