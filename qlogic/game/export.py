"""The first round of a game as one program, for plain clingo."""

import itertools
from collections.abc import Iterator, Sequence

from qlogic import asp
from qlogic.errors import ArgumentError, counted
from qlogic.game.arena import Game
from qlogic.game.instances import Instance, class_numbers, forced_facts, round_facts, slots
from qlogic.game.narration import difference
from qlogic.game.positions import Positions
from qlogic.game.round_problem import RoundProblem
from qlogic.game.rounds import FORCED, SATURATION
from qlogic.game.wording import relation_name
from qlogic.logic.syntax import printable

__all__ = ["first_round"]


def first_round(positions: Positions, rounds: int, encoding: str) -> str:
    """An encoding and its instance, which have an answer set exactly if Player 1 wins."""
    game, (w, v) = positions.game, positions.game.start
    if encoding not in ("saturation", "forced"):
        raise ArgumentError(f"the encoding must be 'saturation' or 'forced', not {encoding!r}")
    if game.label(w) != game.label(v):
        raise ArgumentError(
            f"no round is played, so none can be exported: {difference(game, w, v)}"
        )
    if rounds == 0:
        raise ArgumentError("a game of 0 rounds has no round to export")
    problems = list(positions.problems(w, v, rounds))
    numbers = itertools.count()
    instance = Instance(
        [p.shape for p in problems], [[(next(numbers), q) for q in p.quantifiers] for p in problems]
    )
    if encoding == "saturation":
        files, legend = SATURATION, _successor_legend(game, problems)
        facts = round_facts(instance, game.rules, attacker=1)
    elif game.rules.standard and all(problem.shape.is_equivalence for problem in problems):
        files, legend, facts = FORCED, _class_legend(game, problems), forced_facts(instance)
    else:
        raise ArgumentError("the reply is forced only under the standard rules; use 'saturation'")
    listed = {fact[1] for fact in facts if fact[0] == "width"}
    comments = [
        f"The first of {counted(rounds, 'round')}; logic {game.logic}; {game.rules}.",
        "Each answer set is a winning attack. If there is none, Player 2 wins.",
        f"pebble 1 is on {game.name(w)}, and pebble 2 on {game.name(v)}",
        *(f"relation {r} is {_relation(problem)}" for r, problem in enumerate(problems)),
        *(
            f"quantifier {i} is {q}"
            for i, q in itertools.chain(*instance.quantifiers)
            if i in listed
        ),
        *legend,
    ]
    header = "\n".join(f"% {printable(comment)}" for comment in comments)
    program = asp.encoding("qlogic.game", *files)
    return f"{header}\n\n{program}\n% The instance.\n{asp.write_facts(facts)}\n"


def _relation(problem: RoundProblem) -> str:
    return "the unnamed one" if problem.relation is None else relation_name(problem.relation)


def _successor_legend(game: Game, problems: Sequence[RoundProblem]) -> Iterator[str]:
    for u, (r, pebble, _, world) in enumerate(slots(problems)):
        yield f"successor {u} is {game.name(world)}, of pebble {pebble} in relation {r}"


def _class_legend(game: Game, problems: Sequence[RoundProblem]) -> Iterator[str]:
    for k, (r, i) in enumerate(class_numbers(problems)):
        first, second = map(game.names, problems[r].twins[i])
        yield f"class {k} is {first} at pebble 1 and {second} at pebble 2, in relation {r}"
