"""Which column a DataFrame expression means. Spark 4.1.2 gave every expected answer."""

import pytest
from pyspark.errors import AnalysisException
from pyspark.sql.connect import functions as F


@pytest.fixture
def frames(spark):
    return (
        spark.createDataFrame([(1, 2), (3, 4)], "k int, v int"),
        spark.createDataFrame([(1, 5), (7, 8)], "k int, w int"),
    )


def answer(df):
    return " ".join(df.columns), sorted((tuple(row) for row in df.collect()), key=str)


ANSWERS = {
    "filter on a replaced column": (
        lambda a, b: a.withColumn("v", a.v + 1).filter(a.v > 2),
        ("k v", [(3, 5)]),
    ),
    "filter on a dropped column": (
        lambda a, b: a.select(a.k + 1).drop("x").filter("v > 2"),
        ("(k + 1)", [(4,)]),
    ),
    "sort through distinct": (
        lambda a, b: a.select("k").distinct().orderBy(F.desc("v")).limit(1),
        ("k", [(3,)]),
    ),
    "filter on a further aggregate": (
        lambda a, b: a.groupBy("k").count().filter(F.sum("v") > 2),
        ("k count", [(3, 1)]),
    ),
    "hidden join key": (
        lambda a, b: a.join(b, "k", "full").select(b.k, a.k, "k"),
        ("k k k", [(1, 1, 1), (7, None, 7), (None, 3, 3)]),
    ),
    "star of one side": (
        lambda a, b: a.join(b, "k", "left").select(b["*"]),
        ("k w", [(1, 5), (None, None)]),
    ),
    "drop one side's column": (
        lambda a, b: a.join(b, a.k == b.k).drop(b.k),
        ("k v w", [(1, 2, 5)]),
    ),
    "self-join with a derived frame": (
        lambda a, b: a.join(big := a.filter("k > 1"), a.k < big.k).select(big.v),
        ("v", [(4,)]),
    ),
    "new column reads another": (
        lambda a, b: a.withColumns({"x": a.k + 1, "y": F.col("x") + 1}),
        ("k v x y", [(1, 2, 2, 3), (3, 4, 4, 5)]),
    ),
    "chain of new columns": (
        lambda a, b: (
            a.withColumn("x", a.k + 1)
            .withColumn("K", a.v * 10)
            .withColumn("y", F.col("x") + F.col("k"))
            .withColumn("z", a.v)
            .filter(a.k > 1)
        ),
        ("K v x y z", [(40, 4, 4, 44, 4)]),
    ),
    "renames apply in turn": (
        lambda a, b: a.withColumnsRenamed({"k": "x", "x": "y"}),
        ("y v", [(1, 2), (3, 4)]),
    ),
    "union with missing columns": (
        lambda a, b: a.unionByName(b, allowMissingColumns=True),
        ("k v w", [(1, 2, None), (1, None, 5), (3, 4, None), (7, None, 8)]),
    ),
    "union by name within structs": (
        lambda a, b: a.select(F.struct("k", "v").alias("s")).unionByName(
            a.select(F.struct("v", "k").alias("s"))
        ),
        ("s", [((1, 2),), ((1, 2),), ((3, 4),), ((3, 4),)]),
    ),
}

ERRORS = {
    "AMBIGUOUS_COLUMN_REFERENCE": lambda a, b: a.join(a, "k").select(a.v),
    "AMBIGUOUS_REFERENCE": lambda a, b: a.join(b, a.k == b.k).drop(F.col("k")),
    "CANNOT_RESOLVE_DATAFRAME_COLUMN": lambda a, b: a.select(b.k),
    "COLUMN_ALREADY_EXISTS": lambda a, b: a.withColumns({"x": a.k, "X": a.k}),
    "MISSING_GROUP_BY": lambda a, b: a.withColumn("z", F.sum("k")),
    "UNRESOLVED_COLUMN.WITH_SUGGESTION": lambda a, b: a.withColumn("v", a.v + 1).select(a.v),
}


@pytest.mark.parametrize("case", ANSWERS)
def test_answer(frames, case):
    build, expected = ANSWERS[case]
    assert answer(build(*frames)) == expected


@pytest.mark.parametrize("condition", ERRORS)
def test_error(frames, condition):
    with pytest.raises(AnalysisException) as raised:
        ERRORS[condition](*frames).collect()
    assert raised.value.getCondition() == condition


def test_only_a_sql_view_follows_the_view_that_it_reads(spark):
    spark.range(1).createOrReplaceTempView("base")
    spark.table("base").createOrReplaceTempView("from_frame")
    spark.sql("CREATE TEMP VIEW from_sql AS SELECT id FROM base")
    spark.range(3).createOrReplaceTempView("base")
    assert (spark.table("from_frame").count(), spark.table("from_sql").count()) == (1, 3)


def test_view_replaces_the_view_that_it_reads(spark):
    spark.range(3).createOrReplaceTempView("t")
    spark.sql("SELECT id + 1 AS id FROM t").createOrReplaceTempView("t")
    assert answer(spark.table("t")) == ("id", [(1,), (2,), (3,)])


@pytest.mark.parametrize(("ansi", "for_null"), [("true", False), ("false", None)])
def test_isin_nothing(spark, ansi, for_null):
    spark.conf.set("spark.sql.ansi.enabled", ansi)
    df = spark.range(2).select(F.col("id").isin([]), F.expr("nullif(id, 1)").isin([]))
    assert [field.nullable for field in df.schema] == [False, True]
    assert [tuple(row) for row in df.collect()] == [(False, False), (False, for_null)]
