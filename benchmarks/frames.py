"""Prints what each `with` costs, and what variables tell apart."""

import argparse
import json
import resource
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from typing import Any

import qlogic as ql
from benchmarks.speed import inputs, ours
from benchmarks.speed.__main__ import print_table
from benchmarks.speed.measure import measure
from qlogic.formats import load_graphs

MILLION = 10**6
BREC = ["basic", "regular", "extension", "cfi", "str", "4vtx", "dr"]


def classes_of_system(name: str, logic: str) -> Callable[[], Any]:
    model = ql.load(inputs.DATA / "lts" / name)
    ql.refine(inputs.chain(MILLION // 10), "basic")  # so that the kernels run compiled
    return lambda: ql.refine(model, logic).count()


def costs() -> Iterator[list[str]]:
    def row(work: str, job: Any, *arguments: Any) -> list[str]:
        logic = arguments[-1]
        extended = measure(job, *arguments)
        plain = measure(job, *arguments[:-1], logic.partition(" with")[0])
        ratios = extended.seconds / plain.seconds, extended.megabytes / plain.megabytes
        return [work, f"`{logic}`", f"{extended.seconds:.2g} s", *(f"{r:.1f}×" for r in ratios)]

    for shape in ("random digraph", "chain"):
        for clause in ("global", "converse"):
            logic = f"graded with {clause}"
            yield row(f"{shape} of 10⁶", ours.stable_classes, shape, MILLION, logic)
    yield row("vasy_18_73", classes_of_system, "vasy_18_73.aut.gz", "basic with weak")


def audits() -> Iterator[list[str]]:
    """Whole commands. Memory is the most that any of them has used so far."""
    for part in BREC:
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        path, logic = inputs.DATA / f"expressivity/brec/{part}.g6", "graded with 3 variables"
        command = [sys.executable, "-m", "qlogic", "audit", path, "--pairs", "--logic", logic]
        [answer] = json.loads(subprocess.check_output([*command, "--json"]))
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
        found = f"{answer['told_apart']} of {answer['pairs']}"
        yield [part, found, f"{seconds:.0f} s", f"{after.ru_maxrss / 1e6:.1f} GB"]


def sentences() -> Iterator[list[str]]:
    """`compare` returns no sentence that the model checker has not confirmed."""
    for part in ("str", "4vtx", "dr"):
        graphs, start = (
            load_graphs(inputs.DATA / f"expressivity/brec/{part}.g6"),
            time.process_time(),
        )
        results = [
            ql.compare(graphs[i], graphs[i + 1], "graded with 4 variables").formula
            for i in range(0, len(graphs), 2)
        ]
        found = [formula for formula in results if formula is not None]
        ranks, sizes = [f.depth for f in found], [f.size for f in found]
        spans = [f"{min(values)} to {max(values)}" if found else "" for values in (ranks, sizes)]
        seconds = time.process_time() - start
        yield [part, f"{len(found)} of {len(results)}", *spans, f"{seconds:.0f} s"]


TABLES = {
    "costs": (["Model", "Logic", "Time", "Against the plain logic", "In memory"], costs),
    "audits": (["Part of BREC", "Told apart with 3 variables", "CPU time", "Peak memory"], audits),
    "sentences": (["Part", "Told apart with 4 variables", "Rank", "Size", "CPU time"], sentences),
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.frames", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=TABLES, default=list(TABLES))
    for name in parser.parse_args().only:
        header, rows = TABLES[name]
        print_table(header, rows())
