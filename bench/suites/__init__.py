"""The suites, by their name on the command line."""

from bench.suites import tpch
from bench.workload import Suite

SUITES: dict[str, Suite] = {"tpch": tpch.SUITE}
