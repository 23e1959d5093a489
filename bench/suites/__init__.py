"""The suites, by their name on the command line."""

from bench.suites import cluster, collations, everyday, python, sequences, spill, tpcds, tpch
from bench.workload import Suite

SUITES: dict[str, Suite] = {
    "cluster": cluster.SUITE,
    "collations": collations.SUITE,
    "everyday": everyday.SUITE,
    "python": python.SUITE,
    "sequences": sequences.SUITE,
    "spill": spill.SUITE,
    "tpcds": tpcds.SUITE,
    "tpch": tpch.SUITE,
}
