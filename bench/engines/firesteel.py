"""Firesteel, built from this checkout."""

import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from pathlib import Path

from bench.engines.base import Engine, Setup
from bench.engines.connect import client
from bench.process import build_firesteel, firesteel_version, running


@contextmanager
def server(
    binary: Path, threads: int, folder: Path, *flags: str, env: dict[str, str] | None = None
) -> Iterator[tuple[int, str]]:
    """Runs a server, and yields its process id and URL."""
    command = [str(binary), "serve", "--listen", "localhost:0", "--threads", str(threads)]
    env = {"PYSPARK_PYTHON": sys.executable} | (env or {})
    with running([*command, *flags], folder, env) as process:
        url = process.stdout.readline().strip() if process.stdout else ""
        if not url.startswith("sc://"):
            raise RuntimeError("firesteel serve printed no URL")
        yield process.pid, url


@contextmanager
def start(setup: Setup, env: dict[str, str] | None = None) -> Iterator[Engine]:
    flags = [f"--memory-limit={setup.memory_limit}"] if setup.memory_limit else []
    with (
        server(build_firesteel(), setup.threads, setup.folder, *flags, env=env) as (pid, url),
        client(url, setup.tables) as run,
    ):
        yield Engine(pid, firesteel_version(), run, exact=True)


def start_on_one_thread(setup: Setup) -> AbstractContextManager[Engine]:
    return start(replace(setup, threads=1))


def start_without_avx512(setup: Setup) -> AbstractContextManager[Engine]:
    return start(setup, {"FIRESTEEL_SIMD": "avx2", "GODEBUG": "cpu.avx512f=off"})


def start_without_assembly(setup: Setup) -> AbstractContextManager[Engine]:
    return start(setup, {"FIRESTEEL_SIMD": "plain", "GODEBUG": "cpu.avx512f=off"})
