"""Reading and writing each format, building models in Python, and parsing formulas."""

import gzip
from collections.abc import Callable
from pathlib import Path

import networkx as nx

from benchmarks.commands import Input, command, snippet
from benchmarks.commands.startup import TINY, random_system

EDGES = 100_000


def by_networkx(write: Callable[[nx.MultiDiGraph, Path], None]) -> Input:
    def make(path: Path) -> None:
        edges = [(s, t, {"relation": name}) for s, t, name in random_system(EDGES).edges]
        write(nx.MultiDiGraph(edges), path)

    return make


def table(_: Path) -> str:
    rows = (",".join(map(str, edge)) for edge in random_system(EDGES).edges)
    return "\n".join(["source,target,relation", *rows])


def blank_lines(path: Path) -> None:
    path.write_bytes(gzip.compress(b"source,target\na,b" + b"\n" * 20_000_000 + b"b,c\n"))


WRITTEN = ["aut", "json", "graphml", "dot"]
FILES: dict[str, Input] = {
    **{f"system.{suffix}": lambda _: random_system(EDGES) for suffix in WRITTEN},
    "system.gml": by_networkx(nx.write_gml),
    "system.gexf": by_networkx(nx.write_gexf),
    "system.net": by_networkx(nx.write_pajek),
    "system.edgelist": by_networkx(nx.write_edgelist),
    "system.csv": table,
    "blank_lines.csv.gz": blank_lines,
}
SYSTEM = {"system.aut": FILES["system.aut"]}
SETUP = """
import qlogic as ql
model = ql.load("system.aut")
worlds, edges, graph = list(model.worlds), model.edges, model.to_networkx()
ring = ql.KripkeModel({"a": "p", "b": [], "c": []}, [("a", "b"), ("b", "c"), ("c", "a")])
pair = ring.at("b"), ring.at("c")
ql.compare(*pair, "graded"), ql.parse("p")
"""
CALLS = {
    "KripkeModel": "ql.KripkeModel(worlds, edges)",
    "from_networkx": "ql.KripkeModel.from_networkx(graph)",
    "parse 20,000 disjuncts": "ql.parse(' | '.join(f'p{i}' for i in range(20_000)))",
    "refine 1,000 tiny models": "for _ in range(1000): ql.refine(ring, 'graded')",
    "compare 1,000 tiny pairs": "for _ in range(1000): ql.compare(*pair, 'graded')",
}

CASES = [
    *(command(f"read {f}", f"refine {f}", {f: make}, yardstick=TINY) for f, make in FILES.items()),
    *(
        command(f"write .{s}", f"convert system.aut copy.{s}", SYSTEM, yardstick=TINY)
        for s in WRITTEN
    ),
    *(snippet(name, code, SYSTEM, setup=SETUP) for name, code in CALLS.items()),
]
