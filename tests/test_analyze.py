"""Questions about a DataFrame that run nothing, and the text of show."""

import pytest
from pyspark.sql import types as T


def test_schema(spark, capsys):
    spark.sql("select 1 as a, 1.50 as b, cast(null as array<struct<c: date>>) as d").printSchema()
    assert capsys.readouterr().out.splitlines() == [
        "root",
        " |-- a: integer (nullable = false)",
        " |-- b: decimal(3,2) (nullable = false)",
        " |-- d: array (nullable = true)",
        " |    |-- element: struct (containsNull = true)",
        " |    |    |-- c: date (nullable = true)",
        "",
    ]


def test_properties(spark):
    assert spark.version.startswith("4.")
    assert spark.sql("set my.key=1").isLocal()
    assert not spark.range(1).isLocal()
    assert not spark.range(1).isStreaming
    assert spark.range(1)._explain_string().startswith("== Physical Plan ==")


def test_ddl(spark):
    schema = T.StructType().add("a b", "long", False).add("c", T.ArrayType(T.StringType()))
    assert spark._to_ddl(schema) == "`a b` BIGINT NOT NULL,c ARRAY<STRING>"
    assert spark._parse_ddl(spark._to_ddl(schema)) == schema
    assert spark._parse_ddl("decimal(5,2)") == T.DecimalType(5, 2)


@pytest.fixture
def df(spark):
    return spark.createDataFrame([(1, "你好 world\n"), (None, "a<b>")], "a int, `b c` string")


@pytest.mark.parametrize(
    ("options", "lines"),
    [
        (
            {"n": 1},
            [
                "+---+------------+",
                "|  a|         b c|",
                "+---+------------+",
                "|  1|你好 world\\n|",
                "+---+------------+",
                "only showing top 1 row",
            ],
        ),
        (
            {"truncate": 3},
            [
                "+---+-----+",
                "|  a|  b c|",
                "+---+-----+",
                "|  1|你好 |",
                "|NUL|  a<b|",
                "+---+-----+",
                "",
            ],
        ),
        (
            {"truncate": False},
            [
                "+----+------------+",
                "|a   |b c         |",
                "+----+------------+",
                "|1   |你好 world\\n|",
                "|NULL|a<b>        |",
                "+----+------------+",
                "",
            ],
        ),
        (
            {"truncate": 6, "vertical": True},
            [
                "-RECORD 0-------",
                " a   | 1        ",
                " b c | 你好 ... ",
                "-RECORD 1-------",
                " a   | NULL     ",
                " b c | a<b>     ",
                "",
            ],
        ),
        ({"n": 0, "vertical": True}, ["(0 rows)"]),
    ],
)
def test_show(df, capsys, options, lines):
    df.show(**options)
    assert capsys.readouterr().out.splitlines() == lines


def test_html_escapes_its_cells(spark, df):
    spark.conf.set("spark.sql.repl.eagerEval.enabled", True)
    assert df.where("a is null")._repr_html_() == (
        "<table border='1'>\n<tr><th>a</th><th>b c</th></tr>\n"
        "<tr><td>NULL</td><td>a&lt;b&gt;</td></tr>\n</table>\n"
    )
