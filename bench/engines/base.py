"""What the runner needs of an engine."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from bench.workload import Query

# The pid of an engine that starts a new process for each query.
NO_PROCESS = 0


@dataclass(frozen=True)
class Setup:
    tables: dict[str, Path]
    threads: int
    # An empty folder for the engine's log and spill files.
    folder: Path
    # In bytes; by default, each engine's own.
    memory_limit: int | None = None


@dataclass(frozen=True)
class Engine:
    """A started engine, which has a process to itself."""

    pid: int
    version: str
    # Returns the answer, and the seconds from sending the query to holding it as Arrow.
    run: Callable[[Query], tuple[pa.Table, float]]
    # Whether it must give Spark's names, types and digits.
    exact: bool = False


Starter = Callable[[Setup], AbstractContextManager[Engine]]
