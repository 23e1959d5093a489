"""A server with its web UI, both on loopback."""

import contextlib
import json
import subprocess
import time
import urllib.error
import urllib.request
from dataclasses import dataclass

ENDLESS = "select max(id % 7) from range(1000000000000000)"


@dataclass
class Web:
    address: str  # of the page
    url: str  # for PySpark

    @property
    def token(self):
        return self.url.partition("token=")[2]

    def request(self, path, method="GET", **headers):
        """Returns the status, the headers and the text. It sends the token unless told another."""
        headers = {"Authorization": f"Bearer {self.token}"} | headers
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        request = urllib.request.Request(self.address + path, method=method, headers=headers)
        try:
            reply = urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request)
        except urllib.error.HTTPError as error:
            reply = error
        with reply:
            return reply.status, reply.headers, reply.read().decode()

    def api(self, path):
        return json.loads(self.request(f"api/{path}")[2])

    def newest(self):
        return self.api(f"queries/{self.api('overview')['queries'][0]['id']}")

    def wait_for_running(self):
        deadline = time.monotonic() + 30
        while not self.api("overview")["totals"]["running"] or not self.newest().get("plans"):
            assert time.monotonic() < deadline
            time.sleep(0.05)


def address_in(lines):
    return next(line.split()[-1] for line in lines if line.startswith("Web UI: "))


@contextlib.contextmanager
def serving(binary, folder, *flags, ui=("--ui", "127.0.0.1:0")):
    command = [binary, "serve", "--listen", "localhost:0", *ui, *flags]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=folder, **pipes) as process:
        try:
            yield Web(address_in(process.stderr), process.stdout.readline().strip())
        finally:
            process.kill()
