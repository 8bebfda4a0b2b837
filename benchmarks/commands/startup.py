"""Starting, reading a model, and refining it."""

from benchmarks.commands import Case, Input, command, data, snippet
from benchmarks.speed.inputs import chain


def refining(file: str, make: Input, yardstick: Case | None) -> Case:
    line = f"refine {file} --logic basic"
    return command(f"refine {file}", line, {file: make}, yardstick=yardstick)


NUMPY = snippet("import numpy", "import numpy")
TINY = refining("tiny.aut", lambda _: chain(3), NUMPY)

CASES = [
    NUMPY,
    TINY,
    refining("vasy_18_73.aut.gz", data("lts/vasy_18_73.aut.gz"), TINY),
    refining("chain_1000000.aut", lambda _: chain(1_000_000), TINY),
]
