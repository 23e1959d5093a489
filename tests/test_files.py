"""Listing, file metadata and writes. Every expected value is also Spark's."""

import gzip
import os

import pytest
from pyspark.errors import PySparkException
from pyspark.sql.connect import functions as F


def values(frame):
    return sorted(tuple(row) for row in frame.collect())


def condition(call):
    with pytest.raises(PySparkException) as caught:
        call()
    return caught.value.getCondition()


@pytest.fixture
def table(spark, tmp_path):
    """Rows 0 to 5 in the files 'p=0/a b' and 'p=1/a b'."""
    root = tmp_path / "t"
    spark.range(0, 6, 1, 1).selectExpr("id", "id % 2 p").write.partitionBy("p").parquet(str(root))
    for file in list(root.glob("*/part-*")):
        os.utime(file.rename(file.with_name("a b")), (0, 86400.5))
    return root


def test_metadata(spark, table):
    frame = spark.read.parquet(str(table))
    size = (table / "p=1" / "a b").stat().st_size
    fields = ["file_path", "file_name", "file_size", "file_block_start", "file_block_length"]
    last = frame.where("id = 5").select("id")
    assert values(last.select([f"_metadata.{name}" for name in [*fields, "row_index"]])) == [
        (f"file:{table}/p=1/a%20b", "a%20b", size, 0, size, 2)
    ]
    starred = last.select("_metadata.*")
    assert starred.columns == [*fields, "file_modification_time", "row_index"]
    assert (starred.first().file_size, starred.first().row_index) == (size, 2)
    assert values(last.selectExpr("unix_millis(_metadata.file_modification_time)")) == [(86400500,)]
    assert frame.withColumn("m", frame.metadataColumn("_metadata")).columns == ["id", "p", "m"]
    assert values(frame.where("_metadata.row_index = 1").select("id")) == [(2,), (3,)]
    pairs = spark.sql(
        f"""select a.id, max(b._metadata.row_index) from parquet.`{table}` a
        left join parquet.`{table}` b on a.id * 4 = b.id
        where a._metadata.row_index < 2 group by 1"""
    )
    assert values(pairs) == [(0, 0), (1, 2), (2, None), (3, None)]
    assert condition(frame.union(frame).select("_metadata").collect).startswith("UNRESOLVED_COLUMN")


def test_input_file_name(spark, table):
    frame, name = spark.read.parquet(str(table)), F.input_file_name()
    files = [f"file://{table}/p={p}/a%20b" for p in (0, 1)]
    assert sorted(frame.inputFiles()) == files
    frame.select((F.col("id") + 1).alias("n")).createOrReplaceTempView("v")
    counted = spark.sql("select input_file_name(), count(*) from v group by input_file_name()")
    assert values(counted) == [(file, 3) for file in files]
    both = frame.union(frame).withColumn("f", name).where(name.contains("p=1"))
    assert values(both.groupBy("f").count()) == [(files[1], 6)]
    assert values(frame.join(spark.range(1), "id").select(name)) == [(files[0],)]
    assert values(frame.groupBy().count().select(name, F.input_file_block_start())) == [("", -1)]
    joined = frame.join(spark.read.parquet(str(table)), "id")
    assert condition(lambda: joined.select(name).collect()) == (
        "MULTI_SOURCES_UNSUPPORTED_FOR_EXPRESSION"
    )


@pytest.mark.parametrize("copies", [0, 40])
def test_ignore_corrupt_files(spark, table, copies):
    good = (table / "p=0" / "a b").read_bytes()
    for copy in range(copies):
        (table / "p=0" / f"copy{copy}").write_bytes(good)
    (table / "p=1" / "footer").write_bytes(good[:-9])
    (table / "p=1" / "pages").write_bytes(good[:4] + b"\xff" * 30 + good[34:])
    total = F.sum("id")
    assert values(spark.read.parquet(str(table)).where("p = 0").agg(total)) == [(6 + 6 * copies,)]
    even = spark.read.parquet(str(table)).where("(p + 4) % 2 = 0 and id >= p")
    assert values(even.agg(total)) == [(6 + 6 * copies,)]
    failure = condition(spark.read.parquet(str(table)).agg(total).collect)
    assert failure.startswith("FAILED_READ_FILE")
    spark.conf.set("spark.sql.files.ignoreCorruptFiles", "true")
    assert values(spark.read.parquet(str(table)).agg(total)) == [(15 + 6 * copies,)]


@pytest.mark.parametrize("kind", ["json", "csv", "text"])
def test_ignore_corrupt_text(spark, tmp_path, kind):
    (tmp_path / "a.gz").write_bytes(gzip.compress(b'{"a":1}\n'))
    (tmp_path / "b.gz").write_bytes(gzip.compress(b'{"a":2}\n')[:11])
    reader = spark.read.format(kind).option("ignoreCorruptFiles", True)
    assert len(reader.load(str(tmp_path)).collect()) == 1


def test_failfast_is_not_ignored(spark, tmp_path):
    (tmp_path / "a").write_text("1\nx\n")
    frame = spark.read.options(ignoreCorruptFiles=True, mode="FAILFAST").csv(str(tmp_path), "a int")
    assert condition(frame.collect).startswith("FAILED_READ_FILE")


def test_dynamic_overwrite_of_its_own_input(spark, table):
    spark.conf.set("spark.sql.sources.partitionOverwriteMode", "dynamic")
    changed = spark.read.parquet(str(table)).where("p = 1").withColumn("id", -F.col("id"))
    changed.write.mode("overwrite").partitionBy("p").parquet(str(table))
    ids = spark.read.parquet(str(table)).select("id")
    assert values(ids) == [(-5,), (-3,), (-1,), (0,), (2,), (4,)]


def test_large_writes_keep_their_order_and_file_count(spark, tmp_path):
    rows = spark.range(600_000).orderBy(F.desc("id"))
    rows.write.parquet(str(tmp_path / "cut"))
    rows.coalesce(1).write.parquet(str(tmp_path / "one"))
    assert len(list(tmp_path.glob("one/part-*"))) == 1
    files = sorted(tmp_path.glob("cut/part-*"))
    firsts = [spark.read.parquet(str(file)).first().id for file in files]
    assert len(files) == 2 and firsts[0] == 599_999 and firsts[1] < firsts[0]
    assert spark.read.parquet(str(tmp_path / "cut")).count() == 600_000


def test_s3_secrets_stay_hidden(spark):
    """Stricter than Spark, by our own choice."""
    key = "spark.hadoop.fs.s3a.secret.key"
    for statement in [f"set {key}=hush", f"set {key}", "set", f"select '${{{key}}}'"]:
        shown = str(spark.sql(statement).collect())
        assert "(redacted)" in shown and "hush" not in shown


def test_larger_files_come_first(spark, tmp_path):
    (tmp_path / "a.csv").write_text("x,y\n1,2\n")
    (tmp_path / "b.csv").write_text("p,q\n3,4\n5,6\n")
    frame = spark.read.csv(str(tmp_path), header=True)
    assert [row.p for row in frame.collect()] == ["3", "5", "1"]


def test_a_changed_file_is_inferred_again(spark, tmp_path):
    file = tmp_path / "a.json"
    for second, (text, value) in enumerate([("123", 123), ('"x"', "x"), ("1.5", 1.5)]):
        file.write_text(f'{{"a":{text}}}')
        os.utime(file, (0, second))
        for _ in range(2):
            assert values(spark.read.json(str(file))) == [(value,)]
    assert values(spark.read.json(str(file), primitivesAsString=True)) == [("1.5",)]


@pytest.mark.parametrize(
    ("form", "text", "want"),
    [
        ("csv", "1\n2,\n3,7\n4,x\n", [42, None, 7, 42]),
        ("json", '{"a":1}\n{"b":null}\n{"b":7}\n{"b":"x"}\n{bad\n', [42, None, 7, None, None]),
    ],
)
def test_a_default_stands_in_for_what_a_record_lacks(spark, tmp_path, form, text, want):
    (tmp_path / "a").write_text(text)
    spark.sql(f"create table lacking (a int, b int default 42) using {form} location '{tmp_path}'")
    try:
        assert [row.b for row in spark.sql("select b from lacking").collect()] == want
    finally:
        spark.sql("drop table lacking")


def test_partition_values_may_stay_text(spark, table):
    spark.conf.set("spark.sql.sources.partitionColumnTypeInference.enabled", "false")
    assert values(spark.read.parquet(str(table)).select("p").distinct()) == [("0",), ("1",)]


def test_a_readers_schema_has_no_lengths(spark, table):
    frame = spark.read.schema("id char(3)").parquet(str(table))
    assert condition(frame.collect) == "UNSUPPORTED_CHAR_OR_VARCHAR_AS_STRING"


def test_a_format_may_go_by_its_package(spark, tmp_path):
    spark.range(1).write.format("com.databricks.spark.csv").save(str(tmp_path / "t"))
    assert values(spark.read.load(str(tmp_path / "t"), "com.databricks.spark.csv")) == [("0",)]


def test_no_option_is_ignored(spark, tmp_path):
    file = tmp_path / "a"
    file.write_text("<r><b>1</b></r>")
    assert condition(spark.read.csv(str(file), inferSchema=True, samplingRatio=0).collect)
    by_line = spark.read.options(rowTag="r", multiLine=False).xml(str(file))
    assert condition(by_line.collect) == "NOT_IMPLEMENTED"  # Spark reads a row from each line
