"""The suites, by their name on the command line."""

from bench.suites import collations, everyday, python, sequences, spill, tpcds, tpch
from bench.workload import Suite

SUITES: dict[str, Suite] = {
    "collations": collations.SUITE,
    "everyday": everyday.SUITE,
    "python": python.SUITE,
    "sequences": sequences.SUITE,
    "spill": spill.SUITE,
    "tpcds": tpcds.SUITE,
    "tpch": tpch.SUITE,
}
