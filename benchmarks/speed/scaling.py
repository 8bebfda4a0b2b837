"""What ten times the input costs, for each shape."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks.speed import inputs, ours
from benchmarks.speed.measure import Measurement, measure

SIZES = (10**4, 10**5, 10**6)


class Series(NamedTuple):
    work: str
    sizes: tuple[int, ...]
    runs: list[Measurement]

    def cells(self) -> list[str]:
        small, large = self.runs[-2:]
        return [
            self.work,
            f"{self.sizes[-2]:,} to {self.sizes[-1]:,}",
            f"{large.seconds:.3g} s",
            f"{large.seconds / small.seconds:.1f}×",
            f"{large.megabytes:,.0f} MB",
            f"{large.megabytes / small.megabytes:.1f}×",
        ]


def all_series() -> Iterator[Series]:
    for shape, logic, sizes in (
        ("random digraph", "basic", SIZES),
        ("chain", "basic", SIZES),
        ("chain", "graded", SIZES),
        ("many relations", "basic", (2_500, 25_000, 250_000)),
        ("two hubs", "basic", SIZES),
        ("two hubs", "graded", SIZES),
        ("two hubs", "majority", (10**3, 10**4)),
    ):
        runs = [measure(ours.stable_classes, shape, n, logic) for n in sizes]
        yield Series(f"{shape}, `{logic}`", sizes, runs)
    chains = (10**3, 10**4, 10**5)
    yield Series("checked formula", chains, [measure(ours.witness, n) for n in chains])
    yield Series("`extension`", SIZES, [measure(ours.extension, n) for n in SIZES])
    with tempfile.TemporaryDirectory() as folder:
        lines = tuple(5 * n for n in SIZES)
        for n in lines:
            inputs.write_transitions(folder, n)
        yield Series("reading `.aut`", lines, [measure(ours.read_aut, folder, n) for n in lines])
    if inputs.DATA is not None:
        for name, logic in (("molhiv", "graded"), ("REDDIT-BINARY", "graded(2), majority")):
            graphs = inputs.data_set(name)
            sizes = tuple(int(graphs.sizes[::part].sum()) for part in (10, 1))
            runs = [measure(ours.table, name, logic, 10), measure(ours.table, name, logic)]
            yield Series(f"{name} table, `{logic}`", sizes, runs)


def plot(series: list[Series], path: Path) -> None:
    from matplotlib import colormaps
    from matplotlib.figure import Figure

    figure = Figure(figsize=(8.5, 4.6), layout="constrained")
    axes = figure.add_subplot(xscale="log", yscale="log")
    for i, line in enumerate(series):
        seconds, marker = [run.seconds for run in line.runs], "osD^vP"[i % 6]
        color, label = colormaps["tab20"]((2 * i + i // 10) % 20), line.work.replace("`", "")
        axes.plot(line.sizes, seconds, marker=marker, color=color, label=label)
    axes.axline((1e5, 1e-3), (1e6, 1e-2), color="gray", linestyle=":", label="linear growth")
    axes.set(xlabel="worlds (lines, for .aut)", ylabel="CPU seconds")
    figure.legend(loc="outside right center", frameon=False, fontsize=9)
    figure.savefig(path, dpi=110)
