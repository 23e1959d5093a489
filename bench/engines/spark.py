"""Apache Spark's own Connect server, in local mode."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from importlib.resources import files

from bench.engines.base import Engine, Setup
from bench.engines.connect import client
from bench.process import LOOPBACK, await_port, free_port, running


def memory(setup: Setup) -> int:
    """The rest is for the other engines and for the files in the page cache."""
    return setup.memory_limit or os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // 3


@contextmanager
def start(
    setup: Setup, more: dict[str, object] | None = None, more_env: dict[str, str] | None = None
) -> Iterator[Engine]:
    port = free_port()
    settings = {
        "spark.connect.grpc.binding.address": LOOPBACK,
        "spark.connect.grpc.binding.port": port,
        "spark.driver.bindAddress": LOOPBACK,
        "spark.driver.host": LOOPBACK,
        "spark.driver.memory": f"{memory(setup) >> 20}m",
        "spark.driver.maxResultSize": 0,
        "spark.local.dir": setup.folder,
        # The default of 200 suits a cluster, and would slow a single machine.
        "spark.sql.shuffle.partitions": 4 * setup.threads,
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
    }
    home = files("pyspark")
    command = [str(home / "bin" / "spark-submit"), "--master", f"local[{setup.threads}]"]
    for key, value in (settings | (more or {})).items():
        command += ["--conf", f"{key}={value}"]
    command += ["--class", "org.apache.spark.sql.connect.service.SparkConnectServer"]
    env = {"SPARK_HOME": str(home), "SPARK_LOCAL_IP": LOOPBACK, "PYSPARK_PYTHON": sys.executable}
    # The launch scripts end in exec, so this process is the JVM.
    with running([*command, "spark-internal"], setup.folder, env | (more_env or {})) as process:
        await_port(process, port)
        with client(f"sc://{LOOPBACK}:{port}", setup.tables) as run:
            yield Engine(process.pid, version("pyspark"), run, exact=True)
