"""Time and ground size of the game solver against out-degree: python -m benchmarks.game [SUITE..]

Each game runs in a fresh process, and its time is the CPU time of solve_game, clingo's included.
"""

import itertools
import json
import random
import resource
import subprocess
import sys
import time
from collections.abc import Iterator
from typing import Any

from benchmarks.commands.game import rings
from qlogic import KripkeModel, OutOfTimeError, Pointed, asp, compare, solve_game
from qlogic.game import RULE_NAMES, outcomes, small_rounds

TIMEOUT = 120
ROUNDS = 3
SEED = 0

Case = dict[str, Any]


def shuffled_copies(worlds: int, degree: int) -> tuple[Pointed, Pointed]:
    """A random model and a renamed copy. Out-degrees run from half of `degree` up to it, which the
    start has, and each world has p with probability one half."""
    rng = random.Random(SEED)
    labels = [["p"] * rng.randint(0, 1) for _ in range(worlds)]
    degrees = [degree, *(rng.randint(degree // 2, degree) for _ in range(worlds - 1))]
    edges = [(w, v) for w in range(worlds) for v in rng.sample(range(worlds), degrees[w])]
    new = rng.sample(range(worlds), worlds)
    copy = KripkeModel(
        dict(sorted(zip(new, labels, strict=True))), [(new[w], new[v]) for w, v in edges]
    )
    return KripkeModel(dict(enumerate(labels)), edges).at(0), copy.at(new[0])


def star(leaves: int) -> Pointed:
    return KripkeModel.from_arrays(leaves + 1, [0] * leaves, range(1, leaves + 1)).at(0)


def pair_of(case: Case) -> tuple[Pointed | KripkeModel, Pointed | KripkeModel]:
    degree = case["degree"]
    if "rings" in case:  # a pebble moves over all worlds
        return rings(degree, 1), rings(degree, 2)
    if "worlds" in case:
        return shuffled_copies(case["worlds"], degree)
    return star(degree), star(degree + 1)


def standard() -> Iterator[Case]:
    for logic in ("majority", "graded"):
        yield from ({"logic": logic, "worlds": 40, "degree": d} for d in (5, 10, 15, 20))
    yield from ({"logic": "more", "worlds": 40, "degree": d} for d in (4, 6, 8, 10))


def stars() -> Iterator[Case]:
    for logic in ("majority", "graded"):
        yield from ({"logic": logic, "degree": leaves} for leaves in (40, 400))


def variants() -> Iterator[Case]:
    changes: list[Case] = [{"without": name} for name in RULE_NAMES]
    for logic, degree in (("majority", 10), ("graded", 10), ("more", 6)):
        for change in (*changes, {"unfinished": "player2"}):
            yield {"logic": logic, "worlds": 2 * degree, "degree": degree, "rules": change}


def saturation() -> Iterator[Case]:
    for logic, degrees in (("graded", (4, 6, 8, 10)), ("more", (2, 4, 6))):
        for d in degrees:
            yield {"logic": logic, "worlds": 2 * d, "degree": d, "rules": {"method": "saturation"}}


def pebbles() -> Iterator[Case]:
    for quantifiers, variables in itertools.product(("basic", "graded"), (2, 3)):
        yield {"logic": f"{quantifiers} with {variables} variables", "degree": 6, "rings": True}
    for variables, worlds in ((3, 8), (3, 10), (4, 6)):
        yield {"logic": f"graded with {variables} variables", "degree": worlds, "rings": True}


SUITES = {suite.__name__: suite for suite in (standard, stars, variants, saturation, pebbles)}


def cpu_seconds() -> float:
    asp.end_idle_children()  # a child's time is counted once it has ended
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def ground_rules(program: str) -> int:
    with asp.Solver(program, options=["--solve-limit=0"]) as solver:
        solver.solve()
        return solver.ground_rules()


def measure(case: Case) -> str:
    pair, logic, rules = pair_of(case), case["logic"], case.get("rules", {})
    rounds = None if "rings" in case else ROUNDS
    verdicts = outcomes._remembered, small_rounds.wins_forced, small_rounds.wins_searched
    for memory in *verdicts, small_rounds._forced_program, small_rounds._searched_program:
        memory.cache_clear()  # so that no row profits from those before it
    start = cpu_seconds()
    try:
        solution = solve_game(*pair, logic, rounds, timeout=TIMEOUT, **rules)
    except OutOfTimeError:
        return f"unknown after {TIMEOUT} s | | |"
    seconds = cpu_seconds() - start
    if solution.game.rules.standard and compare(*pair, logic, rounds).equivalent != (
        solution.winner == 2
    ):
        raise SystemExit(f"the game and Q-WL disagree on {case}")
    size = ground_rules(solution.export("saturation" if rules else "forced"))
    return f"{solution.winner} | {solution.positions_solved:,} | {size:,} | {seconds:.1f}"


def main(arguments: list[str]) -> None:
    if arguments[:1] == ["--case"]:
        print(measure(json.loads(arguments[1])))
        return
    if unknown := set(arguments) - set(SUITES):
        raise SystemExit(f"no suite {min(unknown)}; the suites are {', '.join(SUITES)}")
    for name in arguments or SUITES:
        print(f"\n{name}\n")
        print("| Logic | Out-degree | Rules | Winner | Positions | Ground rules | CPU s |")
        print("|---" * 7 + "|")
        for case in SUITES[name]():
            command = [sys.executable, "-m", "benchmarks.game", "--case", json.dumps(case)]
            result = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
            rules = " ".join(f"{k} {v}" for k, v in case.get("rules", {}).items()) or "standard"
            print(
                f"| {case['logic']} | {case['degree']} | {rules} | {result.strip()} |", flush=True
            )


if __name__ == "__main__":
    main(sys.argv[1:])
