"""The example job prints what it prints on Spark."""

import os
import subprocess
import sys
from pathlib import Path

import pyarrow.parquet as pq

TESTS = Path(__file__).parent


def test_monthly_revenue(binary, tmp_path):
    job = TESTS.parent / "examples" / "monthly_revenue.py"
    env = os.environ | {"PYSPARK_PYTHON": sys.executable}
    result = subprocess.run(
        [binary, "submit", job, tmp_path], env=env, cwd=tmp_path, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr
    assert result.stdout == (TESTS / "recorded" / "monthly_revenue.txt").read_text()
    assert pq.read_table(tmp_path / "report").num_rows == 12
