"""Writes the sample files here. Give it the URL of a real Spark Connect server on this machine."""

import datetime as dt
import decimal
import shutil
import sys
import tempfile
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from pyspark.sql import SparkSession

HERE = Path(__file__).parent


def by_spark(name: str, query: str, settings: dict[str, str]) -> None:
    spark = SparkSession.builder.remote(sys.argv[1]).create()
    for key, value in settings.items():
        spark.conf.set(f"spark.sql.parquet.{key}", value)
    with tempfile.TemporaryDirectory() as folder:
        spark.sql(query).coalesce(1).write.parquet(f"{folder}/out")
        shutil.copy(next(Path(folder).glob("out/*.parquet")), HERE / name)
    spark.stop()


def by_arrow() -> None:
    columns = {
        "u8": pa.array([255, None], pa.uint8()),
        "u16": pa.array([65535, 1], pa.uint16()),
        "u32": pa.array([2**32 - 1, 1], pa.uint32()),
        "u64": pa.array([2**64 - 1, 1], pa.uint64()),
        "millis": pa.array([dt.datetime(1969, 12, 31, 23, 59, 59, 1000), None], pa.timestamp("ms")),
        "d7": pa.array([decimal.Decimal("-1.25"), decimal.Decimal("2.50")], pa.decimal128(15, 2)),
        "d16": pa.array([decimal.Decimal(-5), decimal.Decimal(-(10**30))], pa.decimal128(38, 0)),
        "fixed": pa.array([b"abcdefghijklmn", None], pa.binary(14)),
        "half": pa.array([-1.5, 2.0**-24], pa.float32()).cast(pa.float16()),
        "nan": pa.array([1.0, float("nan")]),
    }
    pq.write_table(pa.table(columns), HERE / "arrow.parquet", store_schema=False)


by_spark(
    "legacy.parquet",
    """SELECT date(d) d, timestamp(d) ts, array(1, 2) a, array(named_struct('x', 1)) s,
              map('k', array(1, null)) m, 1.25 n, INTERVAL 2 DAYS i
       FROM VALUES '0001-01-01', '1000-03-01', '1582-10-04', '1582-10-15' t(d)""",
    {
        "datetimeRebaseModeInWrite": "LEGACY",
        "int96RebaseModeInWrite": "LEGACY",
        "writeLegacyFormat": "true",
    },
)
by_arrow()
