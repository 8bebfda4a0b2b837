"""The lab and the prover."""

from benchmarks.commands import Case, command, data, snippet
from qlogic import KripkeModel, lab

SETUP = "import qlogic as ql; from qlogic import lab"


def call(name: str, code: str, setup: str = "") -> Case:
    return snippet(name, code, setup=f"{SETUP}\n{setup}")


def diagonal(size: int) -> str:
    return "\n".join(f"w{i},w{i}" for i in range(size))


def overlapping_counts(links: int) -> str:
    link = "<exactly(10)>(p{0} | q{0}) & <atmost(6)>p{0} & <atmost(6)>q{0} & <>(q{0} & ~p{1})"
    return " & ".join(link.format(i, i + 1) for i in range(links))


def pigeons(count: int) -> str:
    """So many successors that differ, and one fewer in all."""
    kinds = [" & ".join(f"{'~' * (i != j)}p{j}" for j in range(count)) for i in range(count)]
    return " & ".join([*(f"<>({kind})" for kind in kinds), f"<atmost({count - 1})>true"])


def random_model(size: int) -> KripkeModel:
    return lab.random_model(size, seed=size, max_degree=4, props=2)


def examples(file: str, count: int) -> str:
    sides = (",".join(f"w{i}" for i in range(first, 2 * count, 2)) for first in (0, 1))
    return " vs ".join(f"{file}@{side}" for side in sides)


SIZES = 10, 300, 100_000
MODELS = {n: {f"lab_{n}.json": lambda _, n=n: random_model(n)} for n in SIZES}
PAIRS = {n: {f"lab_{n}.csv": lambda _, n=n: diagonal(n)} for n in SIZES}
TINY = command("valid: tautology", "valid 'p | ~p'")
PROOFS = {
    "valid: K": "valid '[](p -> q) -> []p -> []q'",
    "valid: countermodel": "valid '[]p -> [][]p'",
    "valid: majority": "valid '<majority>p & <majority>q -> <>(p & q)'",
    "valid: majority, countermodel": "valid '<majority>p & <majority>q -> <majority>(p & q)'",
    "valid: S4 fixpoint": "valid '(mu X. p | <>X) -> <>p' --frame S4",
    "sat: a million successors": "sat '<atleast(1000000)>p'",
    "sat: prime": "sat '<prime>p & <prime>~p & <prime>true'",
    "sat: 8 pigeons": f"sat '{pigeons(8)}'",
    "sat: overlapping counts": f"sat '{overlapping_counts(24)}'",
    "sat: depth 500": f"sat '{'<>(p & ' * 500}q{')' * 500}'",
    "sat: T, counting 200 deep": f"sat '{'<atleast(2)>' * 200}p' --frame T",
    "separate: ratio": "separate ratio 'ratio(10)'",
    "separate: more": "separate more ratio",
    "separate: diagram of 8": "separate basic graded ratio majority even more doubling 'graded(2)'",
    "define: even": "define even --in graded",
    "define: majority": "define majority --in more",
    "define: exactly(3)": "define 'exactly(3)' --in graded",
}

CASES = [
    command("verify", "verify"),
    command("verify: games", "verify --check games"),
    command("verify: 5,000 pairs", "verify --models 5000"),
    command("verify: 5,000 pairs, games", "verify --models 5000 --check games"),
    command("verify: 1 pair", "verify --models 1"),
    TINY,
    *(command(name, line, yardstick=TINY) for name, line in PROOFS.items()),
    command("valid: on 300 worlds", "valid '[]p -> [][]p' --on lab_300.json", MODELS[300]),
    *(
        command(f"minimize: {n}, {logic}", f"minimize lab_{n}.json --logic {logic}", MODELS[n])
        for n in (10, 100_000)
        for logic in ("basic", "graded", "majority")
    ),
    command(
        "minimize: vasy_18_73, weak",
        "minimize vasy_18_73.aut.gz --logic 'basic with weak'",
        {"vasy_18_73.aut.gz": data("lts/vasy_18_73.aut.gz")},
    ),
    *(
        command(
            f"bisimulation: {n}",
            f"bisimulation lab_{n}.json lab_{n}.json lab_{n}.csv --logic graded",
            MODELS[n] | PAIRS[n],
        )
        for n in (10, 100_000)
    ),
    *(
        command(f"distinguish: {n}", f"distinguish {examples(f'lab_{n}.json', 2)}", MODELS[n])
        for n in SIZES
    ),
    command(
        "distinguish: shortest",
        f"distinguish {examples('lab_300.json', 2)} --shortest",
        MODELS[300],
    ),
    call("find_counterexample: trivial", "lab.find_counterexample(lambda a, b: True)"),
    call(
        "find_counterexample: compare",
        "lab.find_counterexample(lambda a, b: ql.compare(a, b, 'basic').equivalent,"
        " assume=lambda a, b: ql.compare(a, b, 'graded').equivalent)",
    ),
    call(
        "find_counterexample: holds",
        "lab.find_counterexample(lambda m: ql.holds(m, '<majority>p -> <>p'), over='models')",
    ),
    call(
        "find_counterexample: frames",
        "lab.find_counterexample(lambda m: bool(ql.valid('[]p -> p', frame=m))"
        " == ql.is_frame(m, 'reflexive'), over='frames')",
    ),
    call("find_model: 6 worlds", "lab.find_model('<exactly(3)>p & <exactly(3)>~p & <><>q')"),
    call("find_model: none", "lab.find_model('<majority>p & <majority>~p')"),
    *(
        call(
            f"find_model: any edge, {frame}",
            f"lab.find_model('<@a>p & [@_]~p', 5, frame={frame!r})",
        )
        for frame in ("S4", "KD45")
    ),
    call("all_models: 4 worlds", "list(lab.all_models(4, props=1))"),
    call("random_model: 300,000", "lab.random_model(300_000)"),
    call("random_model: S4, 1,000", "lab.random_model(1000, frame='S4')"),
    call("random_model: K4, 4,000", "lab.random_model(4000, frame='K4')"),
    call("random_model: S5, 2,000", "lab.random_model(2000, frame='S5')"),
    call("random_tree: 300,000", "lab.random_tree(300_000)"),
    call("random_regular_graph: 30,000", "lab.random_regular_graph(30_000, 4)"),
    call("hard_pair: 2,000 pairs", "[lab.hard_pair(seed) for seed in range(2000)]"),
    call("random_formula: depth 3,000", "lab.random_formula('graded', 3000)"),
    *(
        call(f"{name}: 50,000", f"lab.{name}(point)", "point = lab.random_tree(50_000).at()")
        for name in ("cover", "shuffled_copy", "near_miss", "duplicate_successors")
    ),
    call(
        "unravel: 65,535",
        "lab.unravel(point, 15)",
        "point = ql.KripkeModel('ab', zip('aabb', 'abab')).at('a')",
    ),
]
