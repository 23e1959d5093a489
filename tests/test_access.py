"""TLS, the token's file, and how the server stops."""

import contextlib
import os
import signal
import subprocess
import sys
import time


@contextlib.contextmanager
def serving(binary, folder, *flags):
    command = [binary, "serve", "--listen", "localhost:0", *flags]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process, process.stdout.readline().strip()
        finally:
            process.kill()


def client(folder, url, code, **environment):
    """Starts a process that runs code with a session called spark."""
    start = "from pyspark.sql import SparkSession; spark = SparkSession.builder.getOrCreate()\n"
    (folder / "job.py").write_text(start + code)
    return subprocess.Popen(
        [sys.executable, folder / "job.py"],
        env=os.environ | environment | {"SPARK_REMOTE": url},
        stdout=subprocess.PIPE,
        text=True,
    )


def test_tls_and_a_token_from_a_file(binary, tmp_path):
    make = "openssl req -x509 -newkey rsa:2048 -nodes -keyout key -out cert -subj /CN=localhost"
    subprocess.run([*make.split(), "-addext", "subjectAltName=DNS:localhost"], cwd=tmp_path)
    (tmp_path / "token").write_text("s3cret\r\n", encoding="utf-16")  # as PowerShell saves it
    flags = "--tls-cert", "cert", "--tls-key", "key", "--token-file", "token"
    with serving(binary, tmp_path, *flags) as (_, url):
        assert url.endswith("/;use_ssl=true;token=s3cret")
        roots = str(tmp_path / "cert")
        job = client(
            tmp_path, url, "print(spark.range(3).count())", GRPC_DEFAULT_SSL_ROOTS_FILE_PATH=roots
        )
        assert job.communicate(timeout=60)[0] == "3\n"


def test_sigterm_lets_a_running_query_finish(binary, tmp_path):
    code = (
        "import time; from pyspark.sql import functions as F\n"
        "slow = F.udf(lambda: open('started', 'w').close() or time.sleep(1) or 'done')\n"
        "print(spark.range(1).select(slow()).first()[0], flush=True)"
    )
    with serving(binary, tmp_path) as (server, url):
        job = client(tmp_path, url, code)
        while not (tmp_path / "started").exists() and job.poll() is None:
            time.sleep(0.01)
        server.send_signal(signal.SIGTERM)
        assert job.stdout.readline() == "done\n"
        assert server.wait(timeout=60) == 0
        job.kill()
        job.communicate()
