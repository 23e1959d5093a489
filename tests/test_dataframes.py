"""The DataFrame form of each kind of query."""

from datetime import date
from decimal import Decimal

import pytest
from pyspark.errors import AnalysisException
from pyspark.sql.connect import functions as F


@pytest.fixture
def staff(spark):
    rows = [(1, "ann", None, 10), (2, "bob", 1, 10), (3, "cy", 1, 20), (4, "di", 3, None)]
    return spark.createDataFrame(rows, "id int, name string, boss int, team int")


@pytest.fixture
def teams(spark):
    return spark.createDataFrame([(10, "red"), (30, "blue")], "team int, colour string")


def rows(df):
    return [tuple(row) for row in df.collect()]


def column(df):
    """The values of the first column, in any order."""
    return sorted((row[0] for row in df.collect()), key=lambda value: (value is None, value))


def test_columns(staff):
    df = (
        staff.where((staff.id > 1) & staff.team.isNotNull() & staff.name.isin("bob", "cy"))
        .withColumn("id", F.col("id") * 2)
        .withColumnRenamed("name", "a.b")
        .drop("boss", staff.team)
        .select("*", F.col("`a.b`").substr(1, 1), -F.col("id"), F.expr("id + 1 as next"))
    )
    assert df.columns == ["id", "a.b", "substr(a.b, 1, 1)", "negative(id)", "next"]
    assert rows(df) == [(4, "bob", "b", -4, 5), (6, "cy", "c", -6, 7)]


def test_literals(spark):
    values = [None, True, 2**40, Decimal("1.50"), b"\x01", date(2024, 2, 29)]
    df = spark.range(1).select(*map(F.lit, values))
    names = ["void", "boolean", "bigint", "decimal(10,2)", "binary", "date"]
    assert [name for _, name in df.dtypes] == names
    assert rows(df) == [tuple(values)]


def test_grouping(staff):
    df = staff.groupBy((staff.team + 1).alias("t")).agg(F.count("*"), F.count_distinct("boss"))
    assert df.columns == ["t", "count(1)", "count(DISTINCT boss)"]
    assert rows(df.orderBy(F.desc_nulls_first("t"))) == [(None, 1, 1), (21, 1, 1), (11, 2, 1)]
    assert rows(staff.groupBy(F.lit(7).alias("k")).count()) == [(7, 4)]
    assert rows(staff.agg({"id": "sum"})) == [(10,)]


def test_order_and_limits(staff):
    ordered = staff.select("name").orderBy(staff.id.desc())
    assert rows(ordered.offset(1).limit(2)) == [("cy",), ("bob",)]
    assert ordered.tail(1)[0].name == "ann"
    assert column(staff.select("team").distinct()) == [10, 20, None]
    assert staff.repartition(3, "team").dropDuplicates(["boss"]).coalesce(1).count() == 3


@pytest.mark.parametrize(
    ("how", "keys"),
    [
        ("inner", [10, 10]),
        ("left", [10, 10, 20, None]),
        ("right", [10, 10, 30]),
        ("full", [10, 10, 20, 30, None]),
        ("semi", [10, 10]),
        ("anti", [20, None]),
    ],
)
def test_joins(staff, teams, how, keys):
    assert column(staff.join(teams.hint("broadcast"), "team", how)) == keys


def test_a_small_right_join_follows_its_right_side(spark, teams):
    right = spark.createDataFrame([(30,), (20,), (10,)], "team int")
    assert rows(teams.join(right, "team", "right")) == [(30, "blue"), (20, None), (10, "red")]


def test_self_joins(staff):
    pairs = [("bob", "ann"), ("cy", "ann"), ("di", "cy")]
    a, b = staff.alias("a"), staff.alias("b")
    assert sorted(rows(a.join(b, a.boss == b.id).select(a.name, b.name))) == pairs
    by_name = a.join(b, F.col("a.boss") == F.col("b.id")).select("a.name", "b.name")
    assert sorted(rows(by_name)) == pairs
    heads = staff.where("boss is null").select("id")
    assert column(a.join(heads, a.boss == heads.id).select(a.name)) == ["bob", "cy"]
    with pytest.raises(AnalysisException, match="AMBIGUOUS_COLUMN_REFERENCE"):
        staff.join(staff, staff.boss == staff.id).collect()


def test_set_operations(staff, teams):
    left, right = staff.select("team"), teams.select("team")
    assert left.union(right).count() == 6
    assert column(left.intersect(right)) == [10]
    assert column(left.exceptAll(right)) == [10, 20, None]
    assert column(left.subtract(right)) == [20, None]
    assert rows(right.unionByName(teams, allowMissingColumns=True))[1:3] == [
        (30, None),
        (10, "red"),
    ]


def test_subqueries(staff, teams):
    s, t = staff.alias("s"), teams.alias("t")
    own = t.where(F.col("t.team") == F.col("s.team").outer())
    assert column(s.where(own.exists())) == [1, 2]
    assert column(s.where(s.team.isin(teams.select("team")))) == [1, 2]
    assert column(s.select(own.select(F.count("*")).scalar())) == [0, 0, 1, 1]
    assert column(s.lateralJoin(own, how="left").select("colour")) == ["red", "red", None, None]


def test_sql_arguments(spark, staff):
    assert rows(spark.sql("select :a + :b", {"a": 1, "b": 2})) == [(3,)]
    assert rows(spark.sql("select ?, ?", ["'; --", None])) == [("'; --", None)]
    df = spark.sql("select {id} from {df} where boss = :boss", {"boss": 1}, df=staff, id=staff.id)
    assert column(df) == [2, 3]


def test_a_long_chain(spark):
    df = spark.range(2)
    for _ in range(200):
        df = df.withColumn("id", F.col("id") + 1)
    assert column(df) == [200, 201]


def test_compressed_plans(spark):
    spark.client._plan_compression_threshold = 1
    spark.client._plan_compression_algorithm = "ZSTD"
    assert rows(spark.sql(f"select length('{'a' * 5000}')")) == [(5000,)]


def test_save_modes(spark, tmp_path):
    path = str(tmp_path / "t")
    spark.range(1).write.parquet(path)
    with pytest.raises(AnalysisException, match="PATH_ALREADY_EXISTS"):
        spark.range(1).write.parquet(path)
    for mode, want in [("ignore", [0]), ("append", [0, 5]), ("overwrite", [5])]:
        spark.range(5, 6).write.mode(mode).option("path", path).save()
        assert column(spark.read.schema("id long").option("path", path).load()) == want
