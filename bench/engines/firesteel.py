"""Firesteel, built from this checkout."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from pathlib import Path

from bench.engines.base import Engine, Setup
from bench.engines.connect import client
from bench.process import ROOT, build_firesteel, running


@contextmanager
def server(binary: Path, threads: int, folder: Path, *flags: str) -> Iterator[tuple[int, str]]:
    """Runs a server, and yields its process id and URL."""
    command = [str(binary), "serve", "--listen", "localhost:0", "--threads", str(threads)]
    with running([*command, *flags], folder, {"PYSPARK_PYTHON": sys.executable}) as process:
        url = process.stdout.readline().strip() if process.stdout else ""
        if not url.startswith("sc://"):
            raise RuntimeError("firesteel serve printed no URL")
        yield process.pid, url


@contextmanager
def start(setup: Setup) -> Iterator[Engine]:
    describe = ["git", "describe", "--always", "--dirty"]
    version = subprocess.run(describe, cwd=ROOT, capture_output=True, text=True).stdout.strip()
    flags = [f"--memory-limit={setup.memory_limit}"] if setup.memory_limit else []
    with (
        server(build_firesteel(), setup.threads, setup.folder, *flags) as (pid, url),
        client(url, setup.tables) as run,
    ):
        yield Engine(pid, version, run, exact=True)


def start_on_one_thread(setup: Setup) -> AbstractContextManager[Engine]:
    return start(replace(setup, threads=1))
