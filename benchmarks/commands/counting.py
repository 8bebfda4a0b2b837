"""Q-WL under quantifiers without a closed form, on graphs with hubs."""

from collections.abc import Callable

import numpy as np

from benchmarks.commands import Case, Input, command, snippet
from benchmarks.speed.inputs import chain, many_relations, two_hubs
from qlogic import KripkeModel

LOGICS = ["majority", "more", "even", "{k > 0.3 * n}", "{k1 > 1 and k2 > 0}"]


def preferential(n: int, labels: int = 2) -> KripkeModel:
    """Each world links, both ways, to the world at a random end of three earlier links."""
    rng, sources = np.random.default_rng(0), np.arange(3 * n) // 3
    ends = rng.integers(np.maximum(6 * sources, 1))  # 2i is link i's source, and 2i + 1 its target
    while len(targets := np.flatnonzero(ends % 2)):
        ends[targets] = ends[ends[targets] // 2]
    links = np.array([sources, sources[ends // 2]])
    return KripkeModel.from_arrays(
        n, *np.hstack([links, links[::-1]]), rng.integers(labels, size=n)
    )


def zipf(n: int, labels: int = 8) -> KripkeModel:
    """Out-degrees from Zipf's law, less one, so that most worlds are dead ends."""
    rng = np.random.default_rng(0)
    sources = np.repeat(np.arange(n), np.minimum(rng.zipf(2.0, n), n // 2) - 1)
    targets = rng.integers(n, size=len(sources))
    return KripkeModel.from_arrays(n, sources, targets, rng.integers(labels, size=n))


def unequal_hubs(n: int) -> KripkeModel:
    """Three chains. One hub sees the first, and the other sees all but one world of all three."""
    worlds = np.arange(3 * n)
    steps = worlds[worlds % n < n - 1]
    sources = np.concatenate([steps, np.full(n, 3 * n), np.full(3 * n - 1, 3 * n + 1)])
    targets = np.concatenate([steps + 1, worlds[:n], worlds[1:]])
    return KripkeModel.from_arrays(3 * n + 2, sources, targets)


def less_an_edge(n: int) -> KripkeModel:
    edges, labels = (model := preferential(n)).adjacency, model.labels.ids
    return KripkeModel.from_arrays(n, edges.sources()[:-1], edges.targets[:-1], labels)


def model_file(shape: Callable[[int], KripkeModel], n: int) -> dict[str, Input]:
    return {f"{shape.__name__}_{n}.json": lambda _: shape(n)}


def against_graded(work: str, code: str, inputs: dict[str, Input], logics: list[str]) -> list[Case]:
    """The code under each logic, in a process that has run it once."""
    (file,) = inputs

    def case(logic: str, yardstick: Case | None = None) -> Case:
        setup = f"import qlogic as ql\nm, logic = ql.load({file!r}), {logic!r}\n{code}"
        return snippet(f"{work} {file}, {logic}", code, inputs, setup=setup, yardstick=yardstick)

    graded = case("graded")
    return [graded, *(case(logic, graded) for logic in logics)]


def comparing(first: dict[str, Input], second: dict[str, Input], logic: str) -> Case:
    line = "compare {} {} --logic {}".format(*first, *second, logic)
    return command(line, line, first | second)


REFINE = "ql.refine(m, logic)"
TYPES = "from qlogic.wl import Vocabulary; Vocabulary.learn(m, logic, 3)"
CONFIRM = "assert ql.compare(m.at(w := m.worlds[0]), m.with_start(w), logic).at_every_depth"
WITNESS = """
from numpy import delete, diff
e, n = m.adjacency, len(m.worlds)
k = e.offsets[hub := int(diff(e.offsets).argmax())]
other = ql.KripkeModel.from_arrays(n, delete(e.sources(), k), delete(e.targets, k), m.labels.ids)
ql.compare(m.at(m.worlds[hub]), other.at(hub), logic)
"""

CASES = [
    *against_graded("refine", REFINE, model_file(preferential, 200_000), LOGICS),
    *against_graded("refine", REFINE, model_file(zipf, 200_000), LOGICS),
    *against_graded("refine", REFINE, model_file(zipf, 1_000_000), LOGICS[:2]),
    *against_graded("types", TYPES, model_file(zipf, 200_000), LOGICS[:2]),
    *against_graded("hub witness", WITNESS, model_file(preferential, 200_000), LOGICS[:2]),
    *against_graded("confirm", CONFIRM, model_file(zipf, 200_000), LOGICS[:2]),
    *(
        case
        for shape in (two_hubs, unequal_hubs)
        for n in (1_001, 4_001)
        for case in against_graded("refine", REFINE, model_file(shape, n), LOGICS[:1])
    ),
    *(
        comparing(model_file(preferential, 20_000), model_file(less_an_edge, 20_000), logic)
        for logic in ("graded", "majority", "more")
    ),
    comparing(model_file(chain, 20_000), model_file(chain, 20_001), "basic"),
    comparing(model_file(many_relations, 25_000), model_file(many_relations, 25_001), "majority"),
]
