"""A private server: a child process that ends when this process does, however that ends."""

import contextlib
import json
import os
import signal
import sys
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from types import ModuleType

PATH_SETTING = "spark.firesteel.python.path"
# These say nothing to a server, so a change in them is no reason for a new one.
IGNORED_VARIABLES = ("SPARK_REMOTE", "PYTEST_CURRENT_TEST", "FIRESTEEL_TOKEN")


def load_sessions() -> ModuleType:
    """Imports the module that needs PySpark, or says what to install."""
    # PySpark 4.3 takes a program without a file, as under `python -c`, for its own doctests.
    program = vars(sys.modules["__main__"])
    lent = program.setdefault("__file__", "") == ""
    try:
        import_module("pyspark.sql.connect.session")
    except ImportError as error:
        package = "'pyspark[connect]'" if "pyspark" in sys.modules else "pyspark-client"
        raise ImportError(
            f"Firesteel needs PySpark 4.1 or later, with its Connect client ({error}). "
            f"Install it: {sys.executable} -m pip install --upgrade {package}"
        ) from None
    finally:
        if lent:
            del program["__file__"]
    found = sys.modules["pyspark"].__version__
    if tuple(map(int, found.split(".")[:2])) < (4, 1):
        raise ImportError(f"Firesteel needs PySpark 4.1 or later, and this is {found}. Upgrade it.")
    return import_module("firesteel.sessions")


def find_binary() -> str:
    """Every way to install puts the command in the bin of a folder above the package."""
    for folder in Path(__file__).resolve().parents[1:5]:
        if (binary := folder / "bin" / "firesteel").is_file():
            return str(binary)
    raise FileNotFoundError("The firesteel command is missing. Install the package again.")


def module_path() -> str:
    return json.dumps([os.path.abspath(folder) for folder in sys.path])


def environment() -> dict[str, str]:
    kept = {name: value for name, value in os.environ.items() if name not in IGNORED_VARIABLES}
    return kept | {"PYSPARK_PYTHON": sys.executable}


@dataclass
class Launch:
    """All that a server takes from this process as it starts, and cannot change later."""

    command: list[str]
    env: dict[str, str] = field(default_factory=environment)
    folder: str = field(default_factory=os.getcwd)


class Server:
    def __init__(self, launch: Launch) -> None:
        self.launch = launch
        binary, *flags = launch.command
        private = ["--private", "--listen=127.0.0.1:0", f"--conf={PATH_SETTING}={module_path()}"]
        # A bare descriptor, because PySpark still makes calls as Python clears objects at exit.
        their_input, self.lifeline = os.pipe()
        self.output, their_output = os.pipe()
        streams = [(os.POSIX_SPAWN_DUP2, their_input, 0), (os.POSIX_SPAWN_DUP2, their_output, 1)]
        with open(self.output, closefd=False) as lines:
            try:
                # In a session of its own, it is out of reach of Ctrl-C and a notebook's interrupt.
                self.pid = os.posix_spawn(
                    binary,
                    [binary, "serve", *private, *flags],
                    launch.env,
                    file_actions=streams,
                    setsid=True,
                )
            finally:
                os.close(their_input)
                os.close(their_output)
            self.url = lines.readline().strip()
        if not self.url:
            self.stop()
            raise RuntimeError("The Firesteel server did not start. Standard error says why.")

    def yield_ui(self) -> None:
        """Returns once the web UI's port is free for another server."""
        with contextlib.suppress(ProcessLookupError):
            os.kill(self.pid, signal.SIGUSR1)
        os.read(self.output, 1)

    def stop(self) -> None:
        with contextlib.suppress(BrokenPipeError):
            os.write(self.lifeline, b"\n")  # a fork of this process may hold the pipe open
        os.close(self.lifeline)
        os.close(self.output)
        with contextlib.suppress(ChildProcessError):
            os.waitpid(self.pid, 0)
