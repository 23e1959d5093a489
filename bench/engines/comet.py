"""Spark with DataFusion Comet, set up as its installation and tuning guides advise."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from bench.engines import spark
from bench.engines.base import Engine, Setup
from bench.process import ROOT
from bench.workload import Query

ARTIFACT, VERSION = "comet-spark-spark4.1_2.13", "1.2.0"


def jar() -> Path:
    path = ROOT / "bench" / "data" / f"{ARTIFACT}-{VERSION}.jar"
    if not path.exists():
        goal = "org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy"
        artifact = f"-Dartifact=org.apache.datafusion:{ARTIFACT}:{VERSION}"
        maven = ["mvn", "--batch-mode", "--quiet", artifact, f"-DoutputDirectory={path.parent}"]
        subprocess.run([*maven, goal], stdout=sys.stderr, check=True)
    return path


def settings(off_heap_bytes: int) -> dict[str, object]:
    """Returns what turns Spark into Comet, in local mode or on a cluster."""
    return {
        "spark.driver.extraClassPath": jar(),
        "spark.executor.extraClassPath": jar(),
        "spark.plugins": "org.apache.spark.CometPlugin",
        "spark.shuffle.manager": "org.apache.spark.sql.comet.execution.shuffle.CometShuffleManager",
        "spark.memory.offHeap.enabled": "true",
        "spark.memory.offHeap.size": f"{off_heap_bytes >> 20}m",
        "spark.comet.exec.forceShuffledHashJoin": "true",
    }


def require_native(engine: Engine, table: str) -> None:
    """Comet silently leaves the work to Spark if its library does not load."""
    plan = engine.run(Query("plan", f"EXPLAIN SELECT count(*) FROM {table}"))[0][0][0].as_py()
    if "CometHashAggregate" not in plan:
        raise RuntimeError(f"Comet's plan is not native:\n{plan}")


@contextmanager
def start(setup: Setup) -> Iterator[Engine]:
    # It has as much memory as Spark, and most of it off the heap, where its operators work.
    third = spark.memory(setup) // 3
    heap = replace(setup, memory_limit=third)
    env = {"COMET_WORKER_THREADS": str(setup.threads)}
    with spark.start(heap, settings(2 * third), env) as engine:
        require_native(engine, next(iter(setup.tables)))
        yield replace(engine, version=f"{VERSION} on Spark {engine.version}", exact=False)
