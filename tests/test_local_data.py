"""createDataFrame, and the ways that rows come back."""

import subprocess
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

import pandas as pd
import pyarrow as pa
import pytest
from pyspark.sql import Row
from pyspark.sql import types as T

from tools import sql_cases

VALUES = {
    "boolean": True,
    "tinyint": -128,
    "smallint": 32767,
    "int": -1,
    "bigint": 2**63 - 1,
    "float": 1.5,
    "double": float("inf"),
    "decimal(5,2)": Decimal("-123.45"),
    "decimal(38,0)": Decimal(10**38 - 1),
    "string": "long enough to leave its view: 你好",
    "binary": b"\x00\xff",
    "date": date(1, 1, 1),
    "timestamp": datetime(2024, 2, 29, 1, 2, 3, 456789),
    "timestamp_ntz": datetime(1969, 12, 31, 23, 59, 59, 999999),
    "interval day to second": timedelta(days=-1, microseconds=1),
    "array<array<int>>": [[1, None], None, []],
    "map<string,array<string>>": {"a": ["b"], "c": None},
    "struct<a:int,b:struct<c:string>>": Row(a=1, b=Row(c=None)),
}


@pytest.fixture(params=["inline", "uploaded"])
def sender(request, spark):
    """A session that sends its data in the plan, or as artifacts."""
    if request.param == "uploaded":
        spark.conf.set("spark.sql.session.localRelationCacheThreshold", 1)
        spark.conf.set("spark.sql.session.localRelationChunkSizeBytes", 100_000)
    return spark


def test_every_type(sender):
    schema = ", ".join(f"c{i} {name}" for i, name in enumerate(VALUES))
    rows = [tuple(VALUES.values()), (None,) * len(VALUES)]
    df = sender.createDataFrame(rows, schema)
    assert [name for _, name in df.dtypes] == list(VALUES)
    assert [tuple(row) for row in df.collect()] == rows


def test_many_rows_keep_their_order(sender):
    table = pa.table({"n": range(300_000), "text": [f"row number {n}" for n in range(300_000)]})
    assert sender.createDataFrame(table).toArrow().equals(table)


def test_pandas(sender):
    frame = pd.DataFrame(
        {
            "x": [1.5, None],
            "kind": pd.Categorical(["a", "b"]),
            "at": pd.to_datetime(["2024-01-02 03:04:05", None]),
        }
    )
    df = sender.createDataFrame(frame)
    assert df.dtypes == [("x", "double"), ("kind", "string"), ("at", "timestamp")]
    back = df.toPandas()
    assert back.isna().equals(frame.isna())
    assert list(back.iloc[0]) == list(frame.iloc[0])


def test_other_arrow_encodings(spark):
    instant = datetime(2024, 1, 2, tzinfo=UTC)
    table = pa.table(
        {
            "large": pa.array(["a"], pa.large_string()),
            "coded": pa.array(["b"]).dictionary_encode(),
            "seconds": pa.array([instant], pa.timestamp("s", "UTC")),
        }
    )
    assert spark.createDataFrame(table).toArrow().to_pylist() == table.to_pylist()


def test_nullability_and_metadata(sender):
    schema = T.StructType([T.StructField("a b", T.ArrayType(T.LongType(), False), False, {"k": 1})])
    assert sender.createDataFrame([([1],)], schema).schema == schema


def test_empty_results_keep_their_schema(spark):
    for df in [spark.createDataFrame([], "id bigint"), spark.range(5).where("id < 0")]:
        assert df.collect() == []
        assert df.toArrow().schema.types == [pa.int64()]
        assert list(df.toPandas().columns) == ["id"]
    assert spark.range(2).select().collect() == [Row(), Row()]


def test_very_wide_rows(spark):
    texts = spark.range(3).selectExpr("repeat(cast(id as string), 8000000)").collect()
    assert [row[0] for row in texts] == [digit * 8_000_000 for digit in "012"]


def test_uploads_count_against_the_memory_limit(binary):
    command = [binary, "serve", "--listen", "localhost:0", "--memory-limit", "8MB"]
    rows = pa.table({"x": pa.array(range(700_000))})
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            url = process.stdout.readline().strip()
            for _ in range(2):  # the first session's end frees its data
                with sql_cases.session(url) as spark:
                    assert spark.createDataFrame(rows).count() == 700_000
                    with pytest.raises(Exception, match="MEMORY_LIMIT_EXCEEDED"):
                        spark.createDataFrame(pa.table({"y": pa.array(range(1, 700_000))})).count()
        finally:
            process.kill()


def test_wide_rows_come_back_in_small_batches(spark):
    table = spark.sql(
        "SELECT id, space(300000) AS s, array(space(300000)) FROM range(60)"
    ).toArrow()
    assert table["id"].to_pylist() == list(range(60))
    assert max(batch.nbytes for batch in table.to_batches()) < 5 << 20
