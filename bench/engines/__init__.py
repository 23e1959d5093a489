"""The engines, by their name on the command line."""

from importlib import import_module

from bench.engines.base import Starter

# Imported on demand, so that no engine's process holds another's libraries.
ENGINES = {
    "firesteel": ("firesteel", "start"),
    "firesteel-1": ("firesteel", "start_on_one_thread"),
    "firesteel-avx2": ("firesteel", "start_without_avx512"),
    "firesteel-plain": ("firesteel", "start_without_assembly"),
    "firesteel-cli": ("shells", "start_firesteel"),
    "firesteel-go": ("go", "start"),
    "firesteel-cluster": ("cluster", "start_firesteel"),
    "comet": ("comet", "start"),
    "comet-cluster": ("cluster", "start_comet"),
    "duckdb": ("duckdb", "start"),
    "duckdb-cli": ("shells", "start_duckdb"),
    "polars": ("polars", "start"),
    "sail": ("sail", "start"),
    "spark": ("spark", "start"),
    "spark-cluster": ("cluster", "start_spark"),
}


def starter(name: str) -> Starter:
    module, function = ENGINES[name]
    found: Starter = getattr(import_module(f"{__name__}.{module}"), function)
    return found
