"""Uses an installed qlogic as a newcomer would, with no extras and nowhere to keep a cache."""

import json
import os
import subprocess
import sys
from importlib.resources import files
from pathlib import Path
from typing import Any

import qlogic as ql


def run(status: int, *arguments: str) -> Any:
    command = [str(Path(sys.executable).with_name("qlogic")), *arguments, "--json"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == status, done.stderr
    return json.loads(done.stdout)


def write_paths_and_cycles(folder: Path) -> None:
    """A TU data set of 20 paths, in class 0, and 20 cycles, in class 1."""
    edges, graph_of = [], []
    for graph in range(40):
        first, size = len(graph_of) + 1, 4 + graph // 2
        graph_of += [graph + 1] * size
        edges += [f"{first + i}, {first + (i + 1) % size}" for i in range(size - 1 + graph % 2)]
    folder.mkdir(exist_ok=True)
    for name, lines in ("A", edges), ("graph_indicator", graph_of), ("graph_labels", [0, 1] * 20):
        (folder / f"SHAPES_{name}.txt").write_text("\n".join(map(str, lines)))


package = Path(ql.__file__).parent
assert package.is_relative_to(sys.prefix)
assert not os.access(package, os.W_OK), "the install is not read-only"

machines = "choose_late.json", "choose_early.json", "--logic", "basic"
assert run(1, "compare", *machines, "--shortest")["depth"] == 2
assert run(1, "game", *machines)["winner"] == 1
assert run(0, "valid", "<majority>p -> <>p", "--frame", "T")["verdict"] is True
assert run(1, "sat", "<>p & []~p")["verdict"] is False
write_paths_and_cycles(Path("SHAPES"))
assert run(0, "classify", "SHAPES")["score"] > 0.9

Path("loop.dot").write_text("digraph { a -> a }")
assert ql.holds(ql.load("loop.dot").at("a"), "<{k == n}>true")
n = 100_000  # large enough to need the compiled kernels
assert ql.refine(ql.KripkeModel.from_arrays(n, range(n - 1), range(1, n)), "basic").count() == n
assert ql.compare(*ql.gallery.coffee_machines, "basic").depth == 2
packaged = {path.name for path in Path(str(files("qlogic"))).rglob("*")}
assert {"board.js", "board.css", "py.typed"} <= packaged
