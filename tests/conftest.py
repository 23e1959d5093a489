"""Fixtures: the built command, a server on loopback, and a session on that server."""

import os
import subprocess
from pathlib import Path

import pytest

from tools import sql_cases

ROOT = Path(__file__).resolve().parent.parent


@pytest.fixture(scope="session")
def binary():
    """The path of the firesteel command, built from this checkout."""
    path = ROOT / "bin" / "firesteel"
    command = ["go", "build", "-o", path, "./cmd/firesteel"]
    subprocess.run(command, cwd=ROOT, env=os.environ | {"CGO_ENABLED": "0"}, check=True)
    return path


@pytest.fixture(scope="session")
def server(binary, tmp_path_factory):
    """The URL, with its token, of a server that all tests share."""
    folder = tmp_path_factory.mktemp("server")
    command = [binary, "serve", "--listen", "localhost:0", "--warehouse", folder / "warehouse"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as process:
        try:
            url = process.stdout.readline().strip()
            assert url.startswith("sc://"), "the server printed no URL"
            yield url
            assert process.poll() is None, "the server died during the tests"
        finally:
            process.kill()


@pytest.fixture
def spark(server):
    """A fresh session, in UTC."""
    with sql_cases.session(server) as session:
        yield session
