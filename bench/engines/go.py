"""Firesteel's Go API, timed inside the small program in the folder embedded."""

import json
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager

import pyarrow as pa

from bench.engines.base import Engine, Setup
from bench.process import build, firesteel_version
from bench.workload import Query


@contextmanager
def start(setup: Setup) -> Iterator[Engine]:
    program = str(build("bench/engines/embedded"))
    command = [program, f"-threads={setup.threads}", f"-memory-limit={setup.memory_limit or 0}"]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, cwd=setup.folder, stdin=pipe, stdout=pipe, text=True) as process:

        def send(*statements: str) -> float:
            assert process.stdin and process.stdout
            print(json.dumps(statements), file=process.stdin, flush=True)
            reply = json.loads(process.stdout.readline())
            if "error" in reply:
                raise RuntimeError(reply["error"])
            return float(reply["seconds"])

        def run(query: Query) -> tuple[pa.Table, float]:
            seconds = send(*query.before, query.select)
            answer = pa.ipc.open_stream((setup.folder / "answer.arrow").read_bytes()).read_all()
            for statement in query.after:
                send(statement)
            return answer, seconds

        for name, path in setup.tables.items():
            send(f"CREATE TEMPORARY VIEW {name} USING parquet OPTIONS (path '{path}')")
        yield Engine(process.pid, firesteel_version(), run, exact=True)
