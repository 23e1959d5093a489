"""Fills in what a real Spark makes of the files in a format's testdata/spark.jsonl.

The server must share this machine's file system.
"""

import argparse
import json
import logging
import tempfile
from pathlib import Path
from typing import Any

from pyspark.errors import PySparkException
from pyspark.sql.connect.session import SparkSession

from tools import sql_cases

QUESTION = ("text", "schema", "options", "write")


def answer(spark: SparkSession, form: str, case: dict[str, Any], folder: Path) -> dict[str, Any]:
    (folder / "data").write_bytes(case["text"].encode())
    reader = spark.read.format(form).options(**case.get("options", {}))
    try:
        rows = reader.load(str(folder / "data"), schema=case.get("schema"))
        shown = [row[0] for row in rows.selectExpr("cast(struct(*) as string)").collect()]
    except PySparkException as error:
        return {"error": error.getCondition() or "*"}
    found = {"type": rows.schema.simpleString(), "rows": shown}
    if "write" in case:
        rows.coalesce(1).write.format(form).options(**case["write"]).save(str(folder / "out"))
        found["written"] = next(folder.glob("out/part-*")).read_bytes().decode()
    return found


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tools.record_files", description=__doc__)
    parser.add_argument("url", help="Apache Spark's server, such as sc://localhost:15002")
    parser.add_argument("format", help="json or xml")
    parser.add_argument("--all", action="store_true", help="also the cases that have an answer")
    args = parser.parse_args()
    logging.disable()
    path = Path("internal/codec", args.format, "testdata/spark.jsonl")
    cases = [json.loads(line) for line in path.read_bytes().splitlines()]
    with sql_cases.session(args.url) as spark:
        for i, case in enumerate(cases):
            if args.all or not case.keys() & {"rows", "error"}:
                question = {key: case[key] for key in QUESTION if key in case}
                with tempfile.TemporaryDirectory() as folder:
                    cases[i] = question | answer(spark, args.format, question, Path(folder))
    path.write_text("".join(json.dumps(case, ensure_ascii=False) + "\n" for case in cases))


if __name__ == "__main__":
    main()
