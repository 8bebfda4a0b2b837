"""qlogic against its peers, as ratios between two measurements of one run."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.speed import inputs, ours, peers
from benchmarks.speed.measure import Measurement, measure

WIDTH_1_LOGICS = [
    *("basic", "graded(2)", "doubling", "ratio", "ratio(10)", "all", "atleast(2)", "atmost(2)"),
    *("exactly(2)", "majority", "morethan(1/3)", "even", "odd", "prime"),
]
MIXED = "graded(2), majority"
MILLION = 10**6


class Row(NamedTuple):
    work: str
    ours: Measurement
    peer_name: str
    peer: Measurement

    def cells(self) -> list[str]:
        ratio = self.ours.seconds / self.peer.seconds
        sides = [_figures(self.ours), f"{self.peer_name}: {_figures(self.peer)}"]
        return [self.work, *sides, _in_words(ratio)]


def _figures(measurement: Measurement) -> str:
    memory = f", {measurement.megabytes:,.0f} MB" if measurement.megabytes else ""
    return f"{measurement.seconds:.3g} s{memory}"


def _in_words(ratio: float) -> str:
    return f"{1 / ratio:.3g}× faster" if ratio < 1 else f"{ratio:.3g}× the time"


def _agree(work: str, first: Any, second: Any) -> None:
    if first != second:
        raise SystemExit(f"{work}: qlogic found {first}, and an exact peer {second}")


def tables() -> Iterator[Row]:
    if inputs.DATA is None:
        print("QLOGIC_DATA is not set, so the tables are skipped", file=sys.stderr)
        return
    for name in ("NCI1", "molhiv"):
        graded, grakel = measure(ours.table, name, "graded"), measure(peers.grakel_features, name)
        _agree(name, measure(ours.table, name, "graded", 1, False).result, grakel.result)
        yield Row(f"{name} table, `graded`", graded, "GraKeL", grakel)
        if name == "molhiv":
            yield Row("the same", graded, "RDKit", measure(peers.morgan_counts))
        else:
            yield Row("the same", graded, "networkx", measure(peers.networkx_hashes, name))
        slowest = max(WIDTH_1_LOGICS, key=lambda logic: measure(ours.table, name, logic).seconds)
        work = f"{name}, slowest of {len(WIDTH_1_LOGICS)} logics of width 1: `{slowest}`"
        yield Row(work, measure(ours.table, name, slowest), "`graded`", graded)
        yield Row(f"{name}, `more`", measure(ours.table, name, "more"), "`graded`", graded)
    mixed, graded = (measure(ours.table, "REDDIT-BINARY", lg) for lg in (MIXED, "graded"))
    yield Row(f"REDDIT-BINARY, `{MIXED}`", mixed, "`graded`", graded)


def stability() -> Iterator[Row]:
    for shape, logics in ("random digraph", ["basic"]), ("chain", ["basic", "graded"]):
        runs = [measure(peers.storm_classes, shape, MILLION, flag) for flag in (False, True)]
        for logic in logics:
            work, mine = (
                f"{shape} of 10⁶, `{logic}`",
                measure(ours.stable_classes, shape, MILLION, logic),
            )
            _agree(work, [mine.result] * 2, [run.result for run in runs])
            yield Row(work, mine, "Storm", min(runs))
    mine, bispy = (
        measure(ours.stable_classes, "chain", 10**5, "basic"),
        measure(peers.bispy_classes, "chain", 10**5),
    )
    _agree("chain", mine.result, bispy.result)
    yield Row("chain of 10⁵, `basic`", mine, "BisPy", bispy)


def formulas() -> Iterator[Row]:
    long, short = measure(ours.witness, 10**5), measure(ours.witness, 10**4)
    yield Row("checked formula, chains of 10⁵ and 10⁵ + 1", long, "10⁴", short)
    for job, as_set in ((ours.extension, True), (ours.truth_values, False)):
        mine, by_hand = measure(job, MILLION), measure(peers.numpy_extension, MILLION, as_set)
        _agree(job.__name__, mine.result, by_hand.result)
        yield Row(f"`{job.__name__}`, depth 3, 10⁶ worlds", mine, "numpy", by_hand)


def reading() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        inputs.write_transitions(folder, lines := 5 * MILLION)
        mine, pandas = (measure(job, folder, lines) for job in (ours.read_aut, peers.read_csv))
    yield Row("reading 5·10⁶ lines of `.aut`", mine, "`pandas.read_csv`", pandas)


def start_up() -> Iterator[Row]:
    examples = Path(__file__).parents[2] / "examples"
    files = [examples / "choose_late.json", examples / "choose_early.json"]
    mine, peer = (
        _cold_run(1, "-m", "qlogic", "compare", *files),
        _cold_run(0, "-c", "import networkx"),
    )
    yield Row("the README's `compare`, no numba cache", mine, "`import networkx`", peer)


def _cold_run(status: int, *arguments: Any) -> Measurement:
    times = []
    for _ in range(7):
        with tempfile.TemporaryDirectory() as cache:
            environment, start = os.environ | {"NUMBA_CACHE_DIR": cache}, time.perf_counter()
            run = subprocess.run([sys.executable, *arguments], env=environment, capture_output=True)
            times.append(time.perf_counter() - start)
        if run.returncode != status:
            raise SystemExit(run.stderr.decode())
    return Measurement(min(times), 0, None)


GROUPS = {group.__name__: group for group in (tables, stability, formulas, reading, start_up)}
