"""Results as Markdown."""

from collections.abc import Callable, Iterable
from statistics import geometric_mean, median

from bench.runner import Measurement, Results


def table(header: list[str], rows: Iterable[list[str]]) -> str:
    lines = [header, ["---"] + ["---:"] * (len(header) - 1), *rows]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def megabytes(count: int | None) -> str:
    return f"{count / 1e6:,.0f}" if count else "-"


def faults(results: Results) -> list[str]:
    return [
        f"- {query} on {engine}: {measurement.fault}"
        for query, row in results.queries.items()
        for engine, measurement in row.items()
        if measurement.fault
    ]


def markdown(results: Results, cpu: bool = False) -> str:
    engines = ", ".join(
        f"{name} {version} (runs: {results.runs[name]})"
        for name, version in results.versions.items()
    )
    if problems := faults(results):
        verdict = "Failed or different (left out of every mean):\n\n" + "\n".join(problems)
    elif results.reference:
        verdict = f"All answers agree with those of {results.reference}."
    else:
        verdict = "Answers were not checked: add spark, duckdb or --answers."
    sections = [
        f"## {results.title}, {results.threads} threads",
        f"{engines}.",
        "Median seconds. A ratio above 1 means that the first engine is faster.",
        _times(results, lambda m: m.median),
    ]
    if cpu:
        spent = _times(results, lambda m: m.median and median(m.cpu_seconds))
        sections += ["Median CPU seconds of the engine's process.", spent]
    if any(m.peak_bytes for row in results.queries.values() for m in row.values()):
        legend = "Peak resident memory, in MB, including what earlier queries left resident."
        sections += [legend, _memory(results)]
    return "\n\n".join([*sections, verdict])


def _times(results: Results, time: Callable[[Measurement], float | None]) -> str:
    first, *others = names = list(results.runs)

    def line(label: str, times: list[float | None]) -> list[str]:
        ratios = [f"{t / times[0]:.2f}" if t and times[0] else "-" for t in times[1:]]
        return [label, *(f"{t:.3f}" if t else "failed" for t in times), *ratios]

    medians = {query: [time(row[n]) for n in names] for query, row in results.queries.items()}
    rows = [line(query, times) for query, times in medians.items()]
    complete = [[t for t in times if t] for times in medians.values() if all(times)]
    if columns := list(zip(*complete, strict=True)):
        rows.append(line("**total**", [sum(column) for column in columns]))
        label = f"**geometric mean** of {len(complete)}"
        rows.append(line(label, [geometric_mean(column) for column in columns]))
    return table(["query", *names, *(f"{name} / {first}" for name in others)], rows)


def _memory(results: Results) -> str:
    names = list(results.runs)
    peaks = {q: [row[n].peak_bytes or 0 for n in names] for q, row in results.queries.items()}
    peaks["**highest**"] = [max(column) for column in zip(*peaks.values(), strict=True)]
    return table(["query", *names], ([q, *map(megabytes, row)] for q, row in peaks.items()))
