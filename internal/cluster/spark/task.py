"""What Spark's Python workers run: it passes a task's blocks to `firesteel worker`, and back.

It travels as text, in a pickle that evaluates it, so it suits any Python that PySpark does.
"""

import contextlib
import gc
import os
import platform
import struct
import subprocess
import sys
import zipimport
from collections.abc import Callable, Iterator
from typing import IO, Any

import pyarrow as pa
from pyspark import SparkFiles, TaskContext
from pyspark.sql.types import BinaryType, IntegerType, StructType

# Every frame is a number, a length, and so many bytes. These numbers are no task's.
BLOCK, FAILED, DONE = -1, -2, -3
FRAME = struct.Struct("<ii")
BATCH_BYTES = 1 << 20


def batch(targets: list[int], blocks: list[bytes]) -> Any:
    return pa.record_batch(
        [pa.array(targets, pa.int32()), pa.array(blocks, pa.binary())], ["target", "block"]
    )


def describe(batches: Iterator[Any]) -> Iterator[Any]:
    """Says what kind of machine this is."""
    for _ in batches:
        pass
    yield batch([0], [f"{platform.system()} {platform.machine()} {os.cpu_count()}".encode()])


def feed(pipe: IO[bytes], stage: bytes, batches: Iterator[Any]) -> None:
    """Sends the stage, the blocks, and the task's number: the target of the row without a block."""
    pipe.write(FRAME.pack(BLOCK, len(stage)) + stage)
    numbers = []
    for rows in batches:
        for target, block in zip(*rows.columns, strict=True):
            if block.is_valid:
                data = block.as_buffer()
                pipe.write(FRAME.pack(BLOCK, data.size))
                pipe.write(data)
            else:
                numbers.append(target.as_py())
    [number] = numbers
    pipe.write(FRAME.pack(number, 0))
    pipe.flush()


def collect(worker: "subprocess.Popen[bytes]", pipe: IO[bytes]) -> Iterator[Any]:
    targets, blocks, size = [], [], 0
    while len(head := pipe.read(FRAME.size)) == FRAME.size:
        target, length = FRAME.unpack(head)
        data = pipe.read(length)
        if target == FAILED:
            raise RuntimeError(data.decode())
        if target != DONE:
            targets.append(target)
            blocks.append(data)
        if (size := size + length) >= BATCH_BYTES or target == DONE:
            yield batch(targets, blocks)
            targets, blocks, size = [], [], 0
        if target == DONE:
            return
    raise RuntimeError(
        f"Firesteel's worker ended with status {worker.wait()}; -9 may mean too little memory"
    )


def hasten_the_next_task() -> None:
    """Spares this process, which serves only our session, most of PySpark's cost for a task.

    Before each, it reads an archive's index again for every package that was imported from it.
    After each, it collects garbage among all that was imported.
    """
    for path, finder in list(sys.path_importer_cache.items()):
        if isinstance(finder, zipimport.zipimporter):
            del sys.path_importer_cache[path]
    if not gc.get_freeze_count():
        gc.freeze()


def run(stage: bytes, batches: Iterator[Any]) -> Iterator[Any]:
    context = TaskContext.get()
    env = os.environ | {
        "GOMAXPROCS": str(context.cpus() if context else 1),
        "PYSPARK_PYTHON": sys.executable,
    }
    command = [SparkFiles.get("firesteel"), "worker", SparkFiles.getRootDirectory()]
    # The worker ends when its input does, so it never outlives this process.
    worker = subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=env, pipesize=BATCH_BYTES
    )
    assert worker.stdin and worker.stdout
    try:
        with contextlib.suppress(BrokenPipeError):  # its output says why
            feed(worker.stdin, stage, batches)
        yield from collect(worker, worker.stdout)
    finally:
        worker.stdout.close()
        with contextlib.suppress(BrokenPipeError):
            worker.stdin.close()
        worker.wait()
        hasten_the_next_task()


def command(stage: bytes) -> tuple[Callable[[Iterator[Any]], Iterator[Any]], StructType]:
    """Returns what PySpark expects of a mapInArrow. Without a stage, it describes the machine."""
    schema = StructType().add("target", IntegerType()).add("block", BinaryType())
    return (lambda batches: run(stage, batches)) if stage else describe, schema
