"""A standalone Spark on loopback: a master, workers and a Connect server, each a process."""

import contextlib
import json
import os
import secrets
import signal
import socket
import subprocess
import time
import urllib.request
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

HOST = "127.0.0.1"
# These halve the time that a JVM takes to start, and slow its long loops.
QUICK_START = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind((HOST, 0))
        return int(probe.getsockname()[1])


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0


def descendants(pid: int) -> list[int]:
    """Returns the processes below pid, parents first."""
    table = subprocess.check_output(["ps", "-A", "-o", "pid=,ppid="], text=True)
    pairs = [tuple(map(int, line.split())) for line in table.splitlines()]
    found = [pid]
    for parent in found:
        found += [child for child, its_parent in pairs if its_parent == parent]
    return found[1:]


def kill(process: subprocess.Popen[bytes]) -> None:
    """Ends a process and all that it started at once, as the loss of its machine would."""
    if process.poll() is None:
        for pid in [process.pid, *descendants(process.pid)]:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        process.wait()


@dataclass
class Cluster:
    """It runs the `pyspark` package of an interpreter. Its logs and files lie in folder."""

    python: str
    folder: Path
    worker_memory: str = "1g"
    token: str = field(default_factory=lambda: secrets.token_hex(16))
    master_port: int = field(default_factory=free_port)
    connect_port: int = field(default_factory=free_port)
    ui_port: int = field(default_factory=free_port)
    workers: list[subprocess.Popen[bytes]] = field(default_factory=list)
    processes: list[subprocess.Popen[bytes]] = field(default_factory=list)

    def __post_init__(self) -> None:
        find = "import importlib.util; print(importlib.util.find_spec('pyspark').origin)"
        self.home = Path(subprocess.check_output([self.python, "-c", find], text=True)).parent
        self.master = f"spark://{HOST}:{self.master_port}"
        self.address = f"sc://localhost:{self.connect_port}"

    def launch(self, name: str, script: str, *args: str) -> subprocess.Popen[bytes]:
        home = self.folder / name
        home.mkdir(parents=True)
        env = {
            key: value
            for key, value in os.environ.items()
            if not key.startswith(("SPARK_", "AWS_"))
        } | {
            "SPARK_HOME": str(self.home),
            "SPARK_LOCAL_IP": HOST,
            "SPARK_LOCAL_DIRS": str(home),
            "PYSPARK_PYTHON": self.python,
            "AWS_EC2_METADATA_DISABLED": "true",
        }
        if name != "connect":
            env["SPARK_DAEMON_MEMORY"] = "192m"
            env["SPARK_DAEMON_JAVA_OPTS"] = f"{QUICK_START} -Dspark.master.rest.enabled=false"
        elif self.token:
            env["SPARK_CONNECT_AUTHENTICATE_TOKEN"] = self.token
        with (home / "log").open("wb") as log:
            command = [str(self.home / "bin" / script), *args]
            process = subprocess.Popen(
                command, env=env, cwd=home, stdin=subprocess.DEVNULL, stdout=log, stderr=log
            )
        self.processes.append(process)
        return process

    def launch_daemon(self, name: str, kind: str, *args: str) -> subprocess.Popen[bytes]:
        return self.launch(
            name, "spark-class", f"org.apache.spark.deploy.{kind}", "--host", HOST, *args
        )

    def add_worker(self) -> None:
        name = f"worker-{len(self.processes)}"
        self.workers.append(
            self.launch_daemon(
                name,
                "worker.Worker",
                *("--webui-port", "0", "--cores", "1", "--memory", self.worker_memory),
                *("--work-dir", str(self.folder / name / "work"), self.master),
            )
        )

    def start(self, workers: int, conf: Mapping[str, str]) -> None:
        self.launch_daemon(
            "master", "master.Master", "--port", str(self.master_port), "--webui-port", "0"
        )
        self.wait_for(lambda: is_listening(self.master_port))
        for _ in range(workers):
            self.add_worker()
        settings = {
            "spark.connect.grpc.binding.address": HOST,
            "spark.connect.grpc.binding.port": str(self.connect_port),
            "spark.driver.host": HOST,
            "spark.driver.memory": "1g",
            "spark.ui.port": str(self.ui_port),
            "spark.executor.memory": self.worker_memory,
            **conf,
        }
        self.launch(
            "connect",
            "spark-submit",
            *(
                "--master",
                self.master,
                "--class",
                "org.apache.spark.sql.connect.service.SparkConnectServer",
            ),
            *(f"--conf={key}={value}" for key, value in settings.items()),
            "spark-internal",
        )
        self.wait_for(lambda: is_listening(self.connect_port) and self.executors() == workers)

    def wait_for(self, ready: Callable[[], bool], seconds: float = 900) -> None:
        deadline = time.monotonic() + seconds
        while not ready():
            if time.monotonic() > deadline or any(
                (process.poll() or 0) > 0 for process in self.processes
            ):
                raise RuntimeError(f"Spark is not ready; see the logs in {self.folder}")
            time.sleep(0.2)

    def page(self, path: str) -> bytes:
        """Returns a page of the Connect server's UI."""
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(f"http://{HOST}:{self.ui_port}/{path}") as answer:
            return bytes(answer.read())

    def status(self, path: str) -> Any:
        """Returns a part of the application's status, such as "jobs"."""
        application = json.loads(self.page("api/v1/applications"))[0]["id"]
        return json.loads(self.page(f"api/v1/applications/{application}/{path}"))

    def executors(self) -> int:
        return sum(executor["id"] != "driver" for executor in self.status("executors"))


@contextlib.contextmanager
def running(cluster: Cluster, conf: Mapping[str, str], workers: int = 2) -> Iterator[Cluster]:
    try:
        cluster.start(workers, conf)
        yield cluster
    finally:
        for process in reversed(cluster.processes):
            kill(process)
