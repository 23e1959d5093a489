"""PySpark against a real Pinot: the guide, and each spelling of a write. See tests/pinot."""

import json
import os
import re
import subprocess
import urllib.request
import uuid
from pathlib import Path

import pytest
from pyspark.errors import AnalysisException
from pyspark.sql.connect import functions as F

CONTROLLER = os.environ.get("PINOT_CONTROLLER")
pytestmark = pytest.mark.skipif(not CONTROLLER, reason="needs tools/with-pinot")


def post(address, body):
    request = urllib.request.Request(
        f"http://{address}", json.dumps(body).encode(), {"Content-Type": "application/json"}
    )
    with urllib.request.urlopen(request) as response:
        return json.load(response)


def ids(table):
    answer = post(f"{os.environ['PINOT_BROKER']}/query/sql", {"sql": f"SELECT id FROM {table}"})
    assert not answer["exceptions"]
    return sorted(row[0] for row in answer.get("resultTable", {}).get("rows", []))


def writer(df, table, **options):
    return df.write.format("pinot").options(table=table, controller=CONTROLLER, **options)


@pytest.fixture
def table(spark):
    """A Pinot table that holds the ids 0 and 1, and has the same name in the catalog."""
    name = f"t{uuid.uuid4().hex[:8]}"
    columns = [{"name": "id", "dataType": "LONG"}]
    post(f"{CONTROLLER}/schemas", {"schemaName": name, "dimensionFieldSpecs": columns})
    config = {"tableName": name, "tableType": "OFFLINE", "segmentsConfig": {"replication": "1"}}
    post(f"{CONTROLLER}/tables", config | {"tenants": {}, "tableIndexConfig": {}, "metadata": {}})
    writer(spark.range(2), name, push=True).save()
    spark.sql(
        f"CREATE TABLE {name} USING pinot "
        f"OPTIONS (table '{name}', controller '{CONTROLLER}', push 'true', authToken 'hush')"
    )
    yield name
    spark.sql(f"DROP TABLE {name}")


def test_each_spelling_appends_or_overwrites(spark, table):
    def row(id):
        return spark.range(id, id + 1)

    for write, want in [
        (lambda: writer(row(2), table, push=True).mode("ignore").save(), [0, 1]),
        (lambda: writer(row(2), table, push=True).mode("append").save(), [0, 1, 2]),
        (lambda: row(3).writeTo(table).append(), [0, 1, 2, 3]),
        (lambda: writer(row(4), table, push=True).mode("overwrite").save(), [4]),
        (lambda: row(5).write.format("pinot").mode("append").saveAsTable(table), [4, 5]),
        (lambda: row(6).writeTo(table).overwrite(F.lit(True)), [6]),
        (lambda: row(7).write.insertInto(table, overwrite=True), [7]),
        (lambda: spark.sql(f"INSERT OVERWRITE {table} SELECT id + 1 FROM {table}"), [8]),
    ]:
        write()
        assert ids(table) == want
        assert sorted(r.id for r in spark.table(table).collect()) == want
    for statement in ["DESCRIBE EXTENDED", "SHOW CREATE TABLE", "EXPLAIN EXTENDED TABLE"]:
        assert "hush" not in str(spark.sql(f"{statement} {table}").collect())


def test_overwrite_replaces_the_copy_at_the_path_too(spark, table, tmp_path):
    for start in [10, 20]:
        rows = spark.range(start, start + 1)
        writer(rows, table, push=True).mode("overwrite").save(str(tmp_path))
    assert [row.id for row in spark.read.format("pinot").load(str(tmp_path)).collect()] == [20]
    assert ids(table) == [20]


def test_each_refusal_comes_before_any_work(spark, table, tmp_path):
    # Any work would raise another error.
    df = spark.range(3).select(F.expr("bigint(raise_error(string(id)))").alias("id"))
    df.createOrReplaceTempView("failing")
    rows, path = "SELECT * FROM failing", str(tmp_path / "out")

    def overwrite(**options):
        return writer(df, table, **options).mode("overwrite")

    for write in [
        lambda: overwrite().save(path),
        lambda: overwrite(push=True, replaceWhere="id = 1").save(),
        lambda: overwrite(push=True, partitionOverwriteMode="dynamic").save(),
        lambda: overwrite(push=True).partitionBy("id").save(),
        lambda: overwrite(push=True).saveAsTable(table),
        lambda: df.writeTo(table).overwrite(F.col("id") == 1),
        lambda: df.writeTo(table).overwritePartitions(),
        lambda: df.writeTo(table).option("push", "false").overwrite(F.lit(True)),
        lambda: df.writeTo(f"{table}_new").using("pinot").option("table", table).create(),
        lambda: spark.sql(f"INSERT OVERWRITE {table} PARTITION (id) {rows}"),
        lambda: spark.sql(f"INSERT OVERWRITE {table} WITH (push = 'false') {rows}"),
        lambda: spark.sql(f"INSERT INTO {table} WITH (push = 'false') {rows}"),
        lambda: spark.sql(
            f"INSERT OVERWRITE DIRECTORY '{path}' USING pinot OPTIONS (table '{table}') {rows}"
        ),
    ]:
        with pytest.raises(AnalysisException, match="PINOT_UNSUPPORTED_WRITE"):
            write()
    for write, message in [
        (lambda: writer(df, table, push=True).save(), "PINOT_TABLE_NOT_EMPTY"),
        (lambda: df.writeTo(table).using("pinot").createOrReplace(), "REPLACE TABLE"),
        (lambda: spark.sql(f"INSERT INTO {table} REPLACE WHERE id = 1 {rows}"), "REPLACE"),
        (lambda: spark.sql(f"TRUNCATE TABLE {table}"), "TRUNCATE"),
    ]:
        with pytest.raises(Exception, match=message):
            write()
    spark.conf.set("spark.sql.sources.partitionOverwriteMode", "dynamic")
    with pytest.raises(AnalysisException, match="PINOT_UNSUPPORTED_WRITE"):
        spark.sql(f"INSERT OVERWRITE {table} {rows}")
    assert ids(table) == [0, 1]
    assert not list(tmp_path.iterdir())


def test_the_guide(spark, binary, capsys, request):
    """Runs the guide's commands, and looks for each of its outputs in what they print."""
    drop = urllib.request.Request(f"http://{CONTROLLER}/tableConfigs/visits", method="DELETE")
    request.addfinalizer(lambda: urllib.request.urlopen(drop).close())
    guide = (Path(__file__).parent.parent / "docs" / "pinot.md").read_text()
    scope, printed = {"spark": spark}, ""
    environment = os.environ | {"PATH": f"{binary.parent}:{os.environ['PATH']}"}
    for language, code in re.findall(r"```(\w+)[^\n]*\n(.*?)```", guide, re.DOTALL):
        if language == "python":
            exec(code, scope)
            printed = capsys.readouterr().out
        elif language == "sh":
            printed = subprocess.check_output(["sh", "-ec", code], env=environment, text=True)
        else:
            assert code.strip() in printed
