"""Starting, reading a model, and refining it."""

from functools import partial

import numpy as np

from benchmarks.commands import Case, Input, command, data, snippet
from benchmarks.speed.inputs import chain
from qlogic import KripkeModel

SYSTEMS = ["cwi_1_2", "vasy_0_1", "vasy_1_4", "vasy_5_9", "vasy_8_24"]
SYSTEMS += ["vasy_25_25", "vasy_40_60", "vasy_18_73"]


def tree(edges: int) -> KripkeModel:
    """Each world is the child of a random earlier one."""
    children = np.arange(1, edges + 1)
    return KripkeModel.from_arrays(edges + 1, np.random.default_rng(0).integers(children), children)


def random_system(edges: int) -> KripkeModel:
    """Four edges for each world, in three relations."""
    rng, worlds = np.random.default_rng(0), edges // 4
    relations = rng.choice(["a", "b", "c"], edges)
    return KripkeModel.from_arrays(worlds, *rng.integers(worlds, size=(2, edges)), None, relations)


def refining(file: str, make: Input, yardstick: Case) -> Case:
    line = f"refine {file} --logic basic"
    return command(f"refine {file}", line, {file: make}, yardstick=yardstick)


NUMPY = snippet("import numpy", "import numpy")
TINY = refining("tiny.aut", lambda _: chain(3), NUMPY)
VASY = {"vasy_18_73.aut.gz": data("lts/vasy_18_73.aut.gz")}

CASES = [
    NUMPY,
    TINY,
    command("--version", "--version", yardstick=NUMPY),
    command("check tiny.aut", "check tiny.aut '<>[]false'", TINY.inputs, yardstick=NUMPY),
    *(refining(f"{name}.aut.gz", data(f"lts/{name}.aut.gz"), TINY) for name in SYSTEMS),
    *(
        refining(f"{shape.__name__}_{n}.aut", partial(lambda f, n, _: f(n), shape, n), TINY)
        for shape in (chain, tree, random_system)
        for n in (300, 1_000, 3_000, 10_000, 100_000)
    ),
    refining("chain_1000000.aut", lambda _: chain(1_000_000), TINY),
    *(
        command(f"{name} vasy_18_73", line.format(*VASY), VASY, yardstick=TINY)
        for name, line in {
            "refine under graded": "refine {0}",
            "refine with weak": "refine {0} --logic 'basic with weak'",
            "compare": "compare {0} {0} --logic basic",
            "minimize": "minimize {0} --logic basic -o least.aut",
            "check": "check {0} 'nu X. <@_>true & [@_]X'",
        }.items()
    ),
]
