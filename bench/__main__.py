"""The command line: python -m bench NAME [OPTIONS]."""

import argparse
import json
import os
import sys
from importlib import import_module
from pathlib import Path

from bench.command import Outcome, positive
from bench.process import confine_to_cores
from bench.suites import SUITES

# Each module has add_options(parser) and main(args), which returns an Outcome.
# Only the chosen one is imported, so that no other's libraries are in its processes.
COMMANDS = {name: ("bench.suites.command", suite.title) for name, suite in SUITES.items()} | {
    "files": ("bench.files.command", "reading and writing each format"),
    "avro": ("bench.avro.run", "Avro files"),
    "functions": ("bench.functions.command", "each built-in function"),
    "startup": ("bench.startup.run", "a first answer; small tests"),
    "latency": ("bench.latency", "start-up, select 1 and idle memory"),
    "chain": ("bench.chain", "chained withColumn"),
    "cluster-costs": ("bench.cluster_costs", "a stage, a task, a byte"),
    "pinot": ("bench.pinot.run", "building segments"),
    "pinot-read": ("bench.pinot.read", "reading a cluster"),
    "chart": ("bench.chart", "print an SVG of earlier runs"),
}


def main() -> int:
    common = argparse.ArgumentParser(add_help=False)
    common.add_argument("--threads", type=positive, default=os.cpu_count(), help="default: all")
    common.add_argument("--json", type=Path, metavar="FILE", help="also write the figures here")
    names = argparse.ArgumentParser(prog="bench/run")
    commands = names.add_subparsers(dest="command", required=True)
    for name, (_, summary) in COMMANDS.items():
        commands.add_parser(name, parents=[common], help=summary, add_help=False)
    args, rest = names.parse_known_args()
    confine_to_cores(args.threads)

    module = import_module(COMMANDS[args.command][0])
    options = argparse.ArgumentParser(prog=f"bench/run {args.command}", parents=[common])
    options.set_defaults(command=args.command)
    module.add_options(options)
    outcome: Outcome = module.main(options.parse_args(rest, args))
    print(outcome.text)
    if args.json:
        args.json.write_text(json.dumps(outcome.figures, indent=2) + "\n")
    return int(outcome.failed)


if __name__ == "__main__":
    sys.exit(main())
