"""Reading and writing each format, building models in Python, and checking formulas on them."""

import gzip
import random
from collections.abc import Callable
from itertools import cycle, islice
from pathlib import Path

import networkx as nx

from benchmarks.commands import Input, command, snippet
from benchmarks.commands.startup import TINY, random_system
from qlogic import KripkeModel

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


def ring(size: int, cut: bool = False) -> Input:
    """Cut, it differs from the whole ring at world 0 only by a formula of depth size / 3."""

    def make(_: Path) -> KripkeModel:
        edges = [(w, (w + 1) % size) for w in range(size) if not (cut and w == size // 3)]
        return KripkeModel(range(size), edges, directed=False)

    return make


def line(size: int, names: str = "") -> Input:
    """A chain without a start, whose edges take these names in turn."""
    relations = list(islice(cycle(names.split()), size - 1)) or None
    return lambda _: KripkeModel.from_arrays(size, range(size - 1), range(1, size), None, relations)


def stuttering(_: Path) -> KripkeModel:
    """A chain in which every other world has p, and the rest have loops."""
    size = 200_000
    edges = [(w, w + 1) for w in range(size - 1)] + [(w, w) for w in range(1, size, 2)]
    return KripkeModel({w: [] if w % 2 else ["p"] for w in range(size)}, edges, start=0)


def scattered(size: int, label: Callable[[int], object], names: str = "", hub: int = 0) -> Input:
    """Four random edges for each world, perhaps named, and `hub` more that leave world 0."""

    def make(_: Path) -> KripkeModel:
        rng, worlds = random.Random(size), range(size)
        sources = rng.choices(worlds, k=4 * size) + [0] * hub
        targets = rng.choices(worlds, k=len(sources))
        relations = rng.choices(names.split(), k=len(sources)) if names else None
        return KripkeModel.from_arrays(
            size, sources, targets, map(label, worlds), relations, start=0
        )

    return make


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
    command(
        "read 100,000 worlds from .json",
        "check large.json true",
        {"large.json": scattered(100_000, lambda w: "pq"[w % 2])},
    ),
    command(
        "300 announcements, a label for each world",
        f"check own.json '{' & '.join(f'[!~p{i}]<>true' for i in range(300))}'",
        {"own.json": scattered(10_000, "p{}".format)},
    ),
    *(
        command(
            f"deep witness: ring of {n}",
            f"compare ring_{n}.json cut_{n}.json --at 0 0 --logic graded",
            {f"ring_{n}.json": ring(n), f"cut_{n}.json": ring(n, cut=True)},
        )
        for n in (10_000, 40_000, 160_000)
    ),
    *(
        command(
            f"deep witness: whole chains of {n}",
            f"compare line_{n}.json line_{n + 1}.json --logic basic",
            {f"line_{size}.json": line(size) for size in (n, n + 1)},
        )
        for n in (10_000, 80_000)
    ),
    command(
        "deep witness: weak steps",
        "compare weak_40000.json weak_40002.json --at 0 0 --logic 'basic with weak'",
        {f"weak_{size}.json": line(size, "a tau") for size in (40_000, 40_002)},
    ),
    command(
        "fixpoint: linear condition at a hub",
        "check hub.json 'mu X. p | <{k1 > 2 * k2}>(X, q)'",
        {"hub.json": scattered(20_000, lambda w: "pqrrr"[w % 5], hub=20_000)},
    ),
    command(
        "fixpoint: alternation on a chain of loops",
        "check stuttering.json 'nu X. mu Y. p & <>X | <>Y'",
        {"stuttering.json": stuttering},
    ),
    command(
        "weak steps: a third are hidden",
        "refine hidden.aut --logic 'basic with weak'",
        {"hidden.aut": scattered(4_000, lambda _: None, "a b tau")},
    ),
]
