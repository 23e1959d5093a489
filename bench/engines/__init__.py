"""The engines, by their name on the command line."""

from importlib import import_module

from bench.engines.base import Starter

# Imported on demand, so that no engine's process holds another's libraries.
ENGINES = {
    "firesteel": ("firesteel", "start"),
    "firesteel-1": ("firesteel", "start_on_one_thread"),
    "duckdb": ("duckdb", "start"),
    "sail": ("sail", "start"),
    "spark": ("spark", "start"),
}


def starter(name: str) -> Starter:
    module, function = ENGINES[name]
    found: Starter = getattr(import_module(f"{__name__}.{module}"), function)
    return found
