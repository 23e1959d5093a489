"""Sail, a Spark Connect server built on DataFusion."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version

from bench.engines.base import Engine, Setup
from bench.engines.connect import client
from bench.process import LOOPBACK, await_port, free_port, running, script


@contextmanager
def start(setup: Setup) -> Iterator[Engine]:
    port = free_port()
    command = [script("sail"), "spark", "server", "--ip", LOOPBACK, "--port", str(port)]
    env = {
        "SAIL_EXECUTION__DEFAULT_PARALLELISM": str(setup.threads),
        "AWS_EC2_METADATA_DISABLED": "true",
    }
    if setup.memory_limit:
        env["SAIL_RUNTIME__MEMORY_POOL__TYPE"] = "fair"
        env["SAIL_RUNTIME__MEMORY_POOL__FAIR__MAX_SIZE"] = str(setup.memory_limit)
    with running(command, setup.folder, env) as process:
        await_port(process, port)
        with client(f"sc://{LOOPBACK}:{port}", setup.tables) as run:
            yield Engine(process.pid, version("pysail"), run)
