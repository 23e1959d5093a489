"""Fills in the expected answers in tests/sql from a real Spark Connect server."""

import argparse
import logging
from pathlib import Path

from tools import sql_cases


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tools.record_sql", description=__doc__)
    parser.add_argument("url", help="Apache Spark's server, such as sc://localhost:15002")
    parser.add_argument("files", nargs="*", type=Path, help="default: every file")
    args = parser.parse_args()
    # The client would log every expected error, with its JVM stack trace.
    logging.disable()
    for path in args.files or sorted(sql_cases.FOLDER.glob("*.test")):
        cases = sql_cases.read(path)
        with sql_cases.session(args.url) as spark:
            for case in cases:
                if case.sql:
                    case.expected = sql_cases.answer(spark, case)
        sql_cases.write(path, cases)
        print(path, flush=True)


if __name__ == "__main__":
    main()
