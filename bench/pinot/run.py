"""Times both builders, each in a new process, and checks that their segments hold the same rows."""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import time
from dataclasses import asdict, dataclass
from pathlib import Path

from bench import runner
from bench.command import Outcome, add_data_option, positive
from bench.files.datasets import quoted
from bench.pinot import events
from bench.process import ROOT, build_firesteel, peak_memory

HERE = Path(__file__).parent
OPENED = ["java.nio", "sun.nio.ch", "java.lang", "java.util", "jdk.internal.misc"]


@dataclass(frozen=True)
class Build:
    seconds: float
    cpu_seconds: float
    peak_bytes: int
    tar_bytes: int
    digest: str  # of the rows in the segments


def _java(threads: int) -> list[str | Path]:
    classes = ROOT / "bin" / "pinot-builder"
    classes.mkdir(parents=True, exist_ok=True)
    listing = classes / "classpath"
    goal = "org.apache.maven.plugins:maven-dependency-plugin:3.6.1:build-classpath"
    maven = ["mvn", "--batch-mode", "--quiet", f"-Dmdep.outputFile={listing}", goal]
    subprocess.run(maven, cwd=HERE, stdout=sys.stderr, check=True)
    jars = listing.read_text()
    subprocess.run(
        ["javac", "-proc:none", "-cp", jars, "-d", classes, HERE / "Build.java"], check=True
    )
    opens = [f"--add-opens=java.base/{name}=ALL-UNNAMED" for name in OPENED]
    return ["java", f"-Xmx{threads}g", *opens, "-cp", f"{classes}:{jars}", "Build"]


def _build(command: list[str | Path], output: Path, firesteel: Path) -> Build:
    shutil.rmtree(output, ignore_errors=True)
    output.mkdir()  # Pinot's threads would race to make it
    started = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    # The peak that wait4 gives would count this process's own.
    peak = ended = 0
    while not ended:
        peak = max(peak, peak_memory(process.pid) or 0)
        time.sleep(0.01)
        ended, status, usage = os.wait4(process.pid, os.WNOHANG)
    seconds = time.perf_counter() - started
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"{command[0]} failed")
    size = sum(tar.stat().st_size for tar in output.glob("*.tar.gz"))
    check = (
        f"CREATE TEMPORARY VIEW built USING pinot OPTIONS (path {quoted(output)}); "
        "SELECT count(*), count(referrer), sum(hash(*)) FROM built"
    )
    digest = subprocess.check_output([firesteel, "sql", "-e", check], text=True)
    shutil.rmtree(output)
    return Build(seconds, usage.ru_utime + usage.ru_stime, peak, size, digest)


def measure(data: Path, rows: int, runs: int, threads: int) -> dict[str, dict[str, Build]]:
    """Returns each builder's figures for each format: our median run, and Pinot's only one."""
    firesteel, java, home = build_firesteel(), _java(threads), data / f"rows-{rows}"
    events.make(home, rows, firesteel)
    schema, config, job, output = (home / n for n in ("schema", "config", "job", "segments"))
    schema.write_text(json.dumps(events.SCHEMA))
    config.write_text(json.dumps(events.CONFIG))
    table = {"tableName": "events", "schemaURI": str(schema), "tableConfigURI": str(config)}
    results = {}
    for name in "avro", "csv", "parquet":
        folders = {"inputDirURI": str(home / name), "outputDirURI": str(output)}
        specs = {"recordReaderSpec": {"dataFormat": name}, "tableSpec": table}
        job.write_text(json.dumps({"jobType": "SegmentCreation", **folders, **specs}))
        runner.read_into_page_cache((home / name).iterdir())
        ingest: list[str | Path] = [firesteel, "pinot", "ingest", job, f"--threads={threads}"]
        ours = [_build(ingest, output, firesteel) for _ in range(runs)]
        middle = statistics.median_low(build.seconds for build in ours)
        results[name] = {
            "Firesteel": next(build for build in ours if build.seconds == middle),
            "Pinot": _build(
                [*java, home / name, output, schema, config, str(threads)], output, firesteel
            ),
        }
    return results


def differing(results: dict[str, dict[str, Build]]) -> bool:
    return len({build.digest for pair in results.values() for build in pair.values()}) > 1


def markdown(results: dict[str, dict[str, Build]]) -> str:
    lines = [
        "| Input | Builder | Seconds | CPU seconds | Speed | Peak MB | Segments, MB |",
        "|---|---|--:|--:|--:|--:|--:|",
    ]
    for name, pair in results.items():
        lines += [
            f"| {name} | {builder} | {b.seconds:.2f} | {b.cpu_seconds:.2f} "
            f"| {pair['Pinot'].seconds / b.seconds:.1f}x "
            f"| {b.peak_bytes / 1e6:.0f} | {b.tar_bytes / 1e6:.2f} |"
            for builder, b in pair.items()
        ]
    verdict = "The segments' rows DIFFER." if differing(results) else "All hold the same rows."
    return "\n".join([*lines, "", verdict])


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--rows", type=positive, default=10_000_000, help="default: %(default)s")
    add("--runs", type=positive, default=3, help="of Firesteel; Pinot has one (default: 3)")
    add_data_option(parser, "pinot")


def main(args: argparse.Namespace) -> Outcome:
    builds = measure(args.data.resolve(), args.rows, args.runs, args.threads)
    figures = {name: {by: asdict(b) for by, b in pair.items()} for name, pair in builds.items()}
    return Outcome(markdown(builds), figures, differing(builds))
