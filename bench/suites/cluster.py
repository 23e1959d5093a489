"""TPC-H on a Spark cluster, beside Firesteel on one machine."""

from dataclasses import replace

from bench.suites import tpch

SUITE = replace(
    tpch.SUITE,
    title="TPC-H on a cluster",
    engines="firesteel-cluster,spark-cluster,comet-cluster,firesteel",
)
