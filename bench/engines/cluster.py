"""Firesteel, Spark and Comet, each on a standalone cluster of one-core workers."""

import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from importlib.metadata import version

from bench.engines import comet, firesteel
from bench.engines.base import NO_PROCESS, Engine, Setup
from bench.engines.connect import client
from bench.process import build_firesteel, firesteel_version
from tools import standalone_spark

WORKER_BYTES = 2 << 30


def cluster(
    setup: Setup, more: dict[str, object] | None = None
) -> AbstractContextManager[standalone_spark.Cluster]:
    # The default of 200 partitions would slow so small a cluster.
    conf = {"spark.sql.shuffle.partitions": 4 * setup.threads} | (more or {})
    memory = f"{WORKER_BYTES >> 20}m"
    return standalone_spark.running(
        standalone_spark.Cluster(sys.executable, setup.folder / "spark", memory, token=""),
        {key: str(value) for key, value in conf.items()},
        workers=setup.threads,
    )


@contextmanager
def start_firesteel(setup: Setup) -> Iterator[Engine]:
    """Its process is the coordinator."""
    with cluster(setup) as spark:
        flags = ("--cluster", spark.address, "--conf=spark.firesteel.cluster.force=true")
        with (
            firesteel.server(build_firesteel(), setup.threads, setup.folder, *flags) as (pid, url),
            client(url, setup.tables) as run,
        ):
            yield Engine(pid, firesteel_version(), run, exact=True)


@contextmanager
def start_spark(setup: Setup, more: dict[str, object] | None = None) -> Iterator[Engine]:
    with cluster(setup, more) as spark, client(spark.address, setup.tables) as run:
        yield Engine(NO_PROCESS, version("pyspark"), run, exact=True)


@contextmanager
def start_comet(setup: Setup) -> Iterator[Engine]:
    heap = WORKER_BYTES // 3
    more = comet.settings(WORKER_BYTES - heap) | {
        "spark.executor.memory": f"{heap >> 20}m",
        "spark.executorEnv.COMET_WORKER_THREADS": 1,
    }
    with start_spark(setup, more) as engine:
        comet.require_native(engine, next(iter(setup.tables)))
        yield replace(engine, version=f"{comet.VERSION} on Spark {engine.version}", exact=False)
