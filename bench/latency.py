"""Firesteel's fixed costs: starting, answering a trivial query, and sitting idle."""

import argparse
import statistics
import subprocess
import tempfile
import time
import uuid
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path

import grpc
from pyspark.sql.connect import proto
from pyspark.sql.connect.client import DefaultChannelBuilder
from pyspark.sql.connect.proto.base_pb2_grpc import SparkConnectServiceStub

from bench.command import Outcome
from bench.engines.firesteel import server
from bench.process import build_firesteel, resident_memory
from bench.report import megabytes, table


@dataclass(frozen=True)
class Latency:
    """Medians, in milliseconds."""

    process_ms: float
    execute_ms: float
    trivial_call_ms: float
    idle_bytes: int | None


def measure(threads: int) -> Latency:
    binary = build_firesteel()

    def whole_process() -> None:
        command = [str(binary), "sql", "-e", "select 1"]
        if subprocess.check_output(command, stdin=subprocess.DEVNULL) != b"1\n":
            raise RuntimeError("select 1 did not print 1")

    (process_ms,) = _medians(50, whole_process)
    with (
        tempfile.TemporaryDirectory(prefix="bench-") as folder,
        server(binary, threads, Path(folder)) as (pid, url),
    ):
        time.sleep(1)
        idle_bytes = resident_memory(pid)
        execute_ms, trivial_call_ms = round_trips(url)
    return Latency(process_ms, execute_ms, trivial_call_ms, idle_bytes)


def round_trips(url: str) -> list[float]:
    """Times ExecutePlan of `select 1`, and a call that does no work, over bare gRPC."""
    address = DefaultChannelBuilder(url)
    metadata = [("authorization", f"Bearer {address.token}")] if address.token else []
    session = str(uuid.uuid4())
    plan = proto.Plan(root=proto.Relation(sql=proto.SQL(query="select 1")))
    execute = proto.ExecutePlanRequest(session_id=session, plan=plan)
    trivial = proto.AnalyzePlanRequest(
        session_id=session, spark_version=proto.AnalyzePlanRequest.SparkVersion()
    )
    with grpc.insecure_channel(address.endpoint) as channel:
        stub = SparkConnectServiceStub(channel)

        def select_one() -> None:
            replies = stub.ExecutePlan(execute, metadata=metadata)
            if sum(reply.arrow_batch.row_count for reply in replies) != 1:
                raise RuntimeError("select 1 did not return one row")

        return _medians(1000, select_one, lambda: stub.AnalyzePlan(trivial, metadata=metadata))


def _medians(count: int, *actions: Callable[[], object]) -> list[float]:
    samples: list[list[float]] = [[] for _ in actions]
    for _ in range(count):
        for action, times in zip(actions, samples, strict=True):
            start = time.perf_counter()
            action()
            times.append((time.perf_counter() - start) * 1000)
    return [statistics.median(times) for times in samples]


def markdown(latency: Latency) -> str:
    own_ms = latency.execute_ms - latency.trivial_call_ms
    rows = [
        ["`firesteel sql -e 'select 1'`, whole process", f"{latency.process_ms:.1f} ms"],
        ["`select 1`, gRPC round trip", f"{latency.execute_ms:.3f} ms"],
        ["A trivial call, gRPC round trip", f"{latency.trivial_call_ms:.3f} ms"],
        ["The difference: the server's time for `select 1`", f"{own_ms:.3f} ms"],
        ["Idle server, resident", f"{megabytes(latency.idle_bytes)} MB"],
    ]
    return table(["what", "median"], rows)


def add_options(parser: argparse.ArgumentParser) -> None:
    """It has none."""


def main(args: argparse.Namespace) -> Outcome:
    figures = measure(args.threads)
    return Outcome(markdown(figures), asdict(figures))
