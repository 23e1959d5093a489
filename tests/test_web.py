"""The web UI's server: who may use it, where it listens, and what it knows of a job."""

import json
import os
import pty
import re
import socket
import ssl
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPSConnection
from urllib.parse import urlsplit

import pyspark
import pytest
from pyspark.sql import functions as F
from web_server import ENDLESS, Web, address_in, serving

from tools import sql_cases

PRIVATE = ["api/overview", "api/sessions", "api/queries/1", "metrics"]


@pytest.fixture(scope="module")
def web(binary, tmp_path_factory):
    with serving(binary, tmp_path_factory.mktemp("web"), "-c", "my.secret=hunter2") as server:
        yield server


@pytest.fixture
def spark(web):
    with sql_cases.session(web.url) as session:
        yield session


def test_only_the_health_check_and_the_empty_page_need_no_token(web):
    assert web.token not in web.address and "#" not in web.address
    assert web.request("healthz", Authorization="")[::2] == (200, "ok\n")
    assert web.request("", Authorization="")[0] == 200
    for wrong in ["", "Bearer ", f"Bearer {web.token}x"]:
        for path in PRIVATE:
            assert web.request(f"{path}?token={web.token}", Authorization=wrong)[0] == 401
        for path in ["api/login", "api/queries/1/cancel"]:
            assert web.request(path, "POST", Authorization=wrong)[0] == 401


def test_other_sites_are_refused_even_without_a_token(binary, tmp_path):
    with serving(binary, tmp_path, "--no-auth") as web:
        status, headers, _ = web.request("api/overview", Origin=web.address.rstrip("/"))
        assert status == 200 and "Access-Control-Allow-Origin" not in headers
        assert "frame-ancestors 'none'" in web.request("")[1]["Content-Security-Policy"]
        for path, method in [*((p, "GET") for p in PRIVATE), ("api/queries/1/cancel", "POST")]:
            assert web.request(path, method, Host="rebound.example")[0] == 421
            assert web.request(path, method, Origin="http://127.0.0.1:1")[0] == 403
            assert web.request(path, method, Sec_Fetch_Site="same-site")[0] == 403


def test_a_terminal_gets_a_link_that_works_once(binary, tmp_path):
    screen, terminal = pty.openpty()
    command = [binary, "serve", "--listen", "localhost:0", "--ui", "127.0.0.1:0"]
    process = subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.DEVNULL, stderr=terminal)
    os.close(terminal)
    with process, open(screen) as lines:
        try:
            address, _, ticket = address_in(lines).partition("#ticket=")
            web = Web(address, f"token={ticket}")
            assert web.request("api/overview")[0] == 401
            key = json.loads(web.request("api/login", "POST")[2])["key"]
            assert web.request("api/overview", Authorization=f"Bearer {key}")[0] == 200
            assert web.request("api/login", "POST")[0] == 401
        finally:
            process.kill()


def test_the_next_port_is_tried_unless_one_was_chosen(binary, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with serving(binary, tmp_path, "-c", f"spark.ui.port={port}", ui=()) as web:
            assert port < urlsplit(web.address).port <= port + 16
        command = [binary, "serve", "--listen", "localhost:0", "--ui", f"127.0.0.1:{port}"]
        result = subprocess.run(command, capture_output=True, text=True, timeout=30)
        assert result.returncode == 1 and "--ui" in result.stderr


def test_the_rule_for_tls_holds(binary, tmp_path):
    command = [binary, "serve", "--listen", "localhost:0", "--ui", "0.0.0.0:0"]
    result = subprocess.run(command, capture_output=True, text=True, timeout=30)
    assert result.returncode == 1 and "need TLS" in result.stderr
    make = "openssl req -x509 -newkey rsa:2048 -nodes -keyout key -out cert -subj /CN=localhost"
    subprocess.run([*make.split(), "-addext", "subjectAltName=IP:127.0.0.1"], cwd=tmp_path)
    with serving(binary, tmp_path, "--tls-cert", "cert", "--tls-key", "key") as web:
        trust = ssl.create_default_context(cafile=tmp_path / "cert")
        with closing(HTTPSConnection(urlsplit(web.address).netloc, context=trust)) as connection:
            connection.request("GET", "/metrics", headers={"Host": "its.name"})
            assert web.address.startswith("https:") and connection.getresponse().status == 401


@pytest.mark.parametrize(
    "flags", [["--private"], ["--ui=off"], ["--ui=auto", "-c", "spark.ui.enabled=false"]]
)
def test_it_can_be_off(binary, flags):
    command = [binary, "serve", "--listen", "localhost:0", "--private", *flags]
    result = subprocess.run(command, input="", capture_output=True, text=True, timeout=30)
    assert result.stdout.startswith("sc://") and result.stderr == ""


def test_a_dataframe_shows_its_calls_and_their_lines(web, spark):
    line = sys._getframe().f_lineno + 1
    spark.range(100).filter(F.col("id") % 2 == 0).select(F.col("id") + 1).collect()
    query, place = web.newest(), f"{__file__}:{line}"
    assert query["text"].startswith(f"spark.range(0, 100)\n  .filter(…)  # test_web.py:{line}\n")
    assert query["places"] == [place]
    (plan,) = query["plans"]
    assert [(o["name"], o["rows"], o.get("places")) for o in plan] == [
        ("Range", 100, None),
        ("Filter", 50, [place]),
        ("Project", 50, [place]),
    ]


def test_sql_is_recorded_once_and_can_be_canceled(web, spark):
    before = web.api("overview")["totals"]
    with ThreadPoolExecutor() as pool:
        rows = pool.submit(spark.sql(ENDLESS).collect)
        web.wait_for_running()
        query = web.newest()
        web.request(f"api/queries/{query['id']}/cancel", "POST")
        with pytest.raises(Exception, match="OPERATION_CANCELED"):
            rows.result()
    assert (query["text"], query["session"]) == (ENDLESS, spark.session_id)
    assert web.api("overview")["totals"] == before | {"canceled": before["canceled"] + 1}


def test_sessions_show_their_cache_and_no_secret(web, spark):
    spark.sql("set spark.hadoop.fs.s3a.secret.key=hunter2")
    assert "hunter2" not in json.dumps(web.newest())
    spark.range(1000).cache().count()
    sessions = web.api("sessions")
    (mine,) = (s for s in sessions["open"] if s["id"] == spark.session_id)
    assert [(c["rows"], c["columns"]) for c in mine["cached"]] == [(1000, ["id"])]
    assert "my.secret" in sessions["settings"]
    assert "spark.hadoop.fs.s3a.secret.key" in mine["settings"]
    assert "hunter2" not in json.dumps([sessions, web.api("overview")])


def test_metrics_are_in_the_text_format(web, spark):
    spark.range(3).collect()
    _, headers, text = web.request("metrics")
    assert headers["Content-Type"].startswith("text/plain; version=0.0.4")
    family = r"# HELP (\w+) .+\n# TYPE \1 (?:counter|gauge|histogram)\n"
    samples = r'(?:\1\w*(?:{\w+="[^"]+"})? \S+\n)+'
    assert re.fullmatch(f"(?:{family}{samples})+", text)
    values = {name: float(value) for name, value in re.findall(r"(?m)^([^#\s]+) (.+)", text)}
    buckets = [value for name, value in values.items() if "_bucket" in name]
    ended = sum(value for name, value in values.items() if "queries_total" in name)
    assert buckets == sorted(buckets)
    assert buckets[-1] == values["firesteel_query_duration_seconds_count"] == ended > 0
    assert values["firesteel_sessions"] == 1 and values["process_open_fds"] > 3


JOB = """import os, sys
from pyspark.sql import SparkSession
os.environ["CHANGED"] = "so the job needs a second server"
SparkSession.builder.getOrCreate().sql("select 42").collect()
print(flush=True)
sys.stdin.read()
"""


def test_a_submitted_job_keeps_its_page_on_one_port(binary, tmp_path):
    (tmp_path / "job.py").write_text(JOB)
    (tmp_path / "token").write_text("sesame")
    with socket.create_server(("127.0.0.1", 0)) as free:
        where = f"127.0.0.1:{free.getsockname()[1]}"
    command = [binary, "submit", "--ui", where, "--token-file", "token", "job.py"]
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen(command, cwd=tmp_path, text=True, **pipes) as job:
        assert job.stdout.readline() == "\n", job.stderr.read()
        query = Web(address_in(job.stderr), "token=sesame").newest()
    assert query["text"] == "select 42"
    if not pyspark.__version__.startswith("4.1."):
        assert query["places"] == [f"{tmp_path / 'job.py'}:4"]
