"""Times whole commands, each in a fresh process with warm caches, and prints a table."""

import argparse
import importlib
import pkgutil
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.commands import Case
from benchmarks.commands.runner import Outcome, Runner
from benchmarks.speed.measure import REPEATS, print_table

HERE = Path(__file__).resolve().parent
THIS_TREE = HERE.parents[1]


def cases(pattern: str) -> Iterator[Case]:
    """Those where `pattern` is found in "MODULE: NAME"."""
    for area in (module.name for module in pkgutil.iter_modules([str(HERE)])):
        for case in getattr(importlib.import_module(f"{__package__}.{area}"), "CASES", ()):
            if re.search(pattern, f"{area}: {case.name}"):
                yield case


def row(case: Case, runner: Runner, other_tree: Path | None, clock: str) -> list[str]:
    ours = runner.outcome(case, THIS_TREE)
    if isinstance(ours, str):
        return [case.name, ours]

    def ratio(other: Outcome, what: str) -> str:
        if isinstance(other, str):
            return f"{what}: {other}"
        return f"{getattr(ours, clock) / getattr(other, clock):.2f} × {what}"

    cells = [case.name, f"{ours.wall:.3f} s", f"{ours.cpu:.3f} s", f"{ours.megabytes:,.0f} MB", ""]
    if case.yardstick:
        cells[-1] = ratio(runner.outcome(case.yardstick, THIS_TREE), case.yardstick.name)
    if other_tree:
        theirs = runner.outcome(case, other_tree.resolve())
        time = "there" if isinstance(theirs, str) else f"{getattr(theirs, clock):.3f} s"
        cells.append(ratio(theirs, time))
    return cells


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.commands", description=__doc__)
    option = parser.add_argument
    option("pattern", nargs="?", default="", help="a regular expression for 'MODULE: NAME'")
    option("--against", type=Path, metavar="TREE", help="run the same in another checkout")
    option("--cap", type=float, default=120, metavar="SECONDS", help="stop a run that is longer")
    option("--repeats", type=int, default=REPEATS, help="most runs after the first")
    option("--clock", choices=["wall", "cpu"], default="wall", help="what the ratios compare")
    option("--inputs", type=Path, metavar="FOLDER", help="keep the inputs here, for the next run")
    arguments = parser.parse_args()
    if arguments.against and not (arguments.against / "qlogic").is_dir():
        parser.error(f"{arguments.against} is no checkout of qlogic")
    header = ["Work", "Wall", "CPU", "Peak memory", "Against its yardstick"]
    if arguments.against:
        header.append("Against the other checkout")
    with tempfile.TemporaryDirectory() as temporary:
        folder = arguments.inputs or Path(temporary)
        folder.mkdir(parents=True, exist_ok=True)
        runner = Runner(folder, arguments.cap, arguments.repeats)
        chosen = cases(arguments.pattern)
        print_table(header, (row(c, runner, arguments.against, arguments.clock) for c in chosen))


if __name__ == "__main__":
    main()
