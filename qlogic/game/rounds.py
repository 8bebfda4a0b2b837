"""Has clingo find the winning moves of one round, given who wins with one round fewer."""

import functools
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from typing import NamedTuple

from qlogic import asp
from qlogic.errors import ArgumentError
from qlogic.game.instances import Instance, Numbered, forced_facts, round_facts, slots
from qlogic.game.moves import Attack
from qlogic.game.round_problem import RoundProblem, Twins
from qlogic.game.rules import Rules
from qlogic.game.shapes import Shape
from qlogic.game.venn import Sets, VennDiagram, cell_of, sets_of, venn_sizes

__all__ = ["FORCED", "SATURATION", "Plan", "RoundSolver", "solve_round"]

FORCED: tuple[str, ...] = ("forced.lp",)
SATURATION: tuple[str, ...] = ("round.lp", "attack.lp")
_REPLY = ("round.lp", "reply.lp")

# A round with so few facts, and so few yes-or-no choices, takes clingo milliseconds.
_BRIEF_FACTS, _BRIEF_CHOICES = 1000, 12


class Plan(NamedTuple):
    """An attack, and the sets P that go with it, which together beat every defense."""

    attack: Attack
    spill: Sets


class RoundSolver:
    """Finds the winning moves of a round."""

    def __init__(self, rules: Rules, method: str = "auto") -> None:
        if method not in ("auto", "saturation"):
            raise ArgumentError(f"method must be 'auto' or 'saturation', not {method!r}")
        self.rules, self.may_force = rules, method == "auto" and rules.standard
        self._attacks: dict[tuple[Shape, int], asp.AnswerSet | None] = {}

    def is_forced(self, problem: RoundProblem) -> bool:
        """Whether the shortcut of forced.lp applies."""
        return self.may_force and problem.shape.is_equivalence

    def plan(self, problem: RoundProblem, attacker: int, part: Sequence[int] = ()) -> Plan | None:
        """How the attacker wins this round, if there is a way.

        In a forced round he may be held to treat a `part` of the classes as one, and the rest too.
        """
        if (key := (problem.shape, attacker)) not in self._attacks:
            widths = sorted({q.width for q in problem.quantifiers})
            found = (self._attack(problem, attacker, width, part) for width in widths)
            self._attacks[key] = next(filter(None, found), None)
        return self._read_plan(problem, self._attacks[key])

    def spill(self, problem: RoundProblem, attacker: int, attack: Attack) -> Sets | None:
        """Sets P that win, once the defender has accepted this attack's X."""
        width = attack.quantifier.width
        if self.is_forced(problem):
            problem = _merged_by(attack, problem)
            answer = solve_round(FORCED, _forced_facts_after(problem, attack), problem.shape, width)
        else:
            facts = self._facts_after(problem, attacker, attack, None)
            answer = solve_round(SATURATION, facts, problem.shape, width)
        plan = self._read_plan(problem, answer)
        return None if plan is None else plan.spill

    def reply(
        self, problem: RoundProblem, attacker: int, attack: Attack, spill: Sets
    ) -> Sets | None:
        """Sets X' that win against this attack and spill, for a defender who does not contest."""
        width, far = attack.quantifier.width, 2 - _pebble(problem, attack)
        if self.is_forced(problem):
            cells = {
                world: _class_cell(twins[1 - far], attack.sets) | _class_cell(twins[far], spill)
                for twins in problem.twins
                for world in twins[far]
            }
            forced = sets_of(cells, width)
            return forced if attack.quantifier.holds(venn_sizes(cells, forced)) else None
        facts = self._facts_after(problem, attacker, attack, spill)
        answer = solve_round(_REPLY, facts, problem.shape, width)
        return None if answer is None else _read_sets(problem, answer["reply"], width)

    def _attack(
        self, problem: RoundProblem, attacker: int, width: int, part: Sequence[int]
    ) -> asp.AnswerSet | None:
        numbered = [(i, q) for i, q in enumerate(problem.quantifiers) if q.width == width]
        shape = problem.shape.merged(part) if part else problem.shape
        instance = Instance([shape], [numbered])
        if not self.is_forced(problem):
            return solve_round(
                SATURATION, round_facts(instance, self.rules, attacker), shape, width
            )
        answer = solve_round(FORCED, forced_facts(instance), shape, width)
        if answer is None or not part:
            return answer
        merged = list(part), sorted(set(range(len(problem.twins))).difference(part))
        return answer | {"class": [(k, cell) for i, cell in answer["class"] for k in merged[i]]}

    def _read_plan(self, problem: RoundProblem, answer: asp.AnswerSet | None) -> Plan | None:
        if answer is None:
            return None
        [(pebble, other, _)], [(number,)] = answer["attack"], answer["quantifier"]
        q = problem.quantifiers[number]
        if self.is_forced(problem):
            in_x: dict[int, int] = {}
            in_p: dict[int, int] = {}
            for k, cell in answer["class"]:
                near, far = problem.twins[k][pebble - 1], problem.twins[k][other - 1]
                (in_x if near else in_p).update((world, cell) for world in near or far)
            x, p = sets_of(in_x, q.width), sets_of(in_p, q.width)
        else:
            x, p = (_read_sets(problem, answer[name], q.width) for name in "xp")
        return Plan(Attack(problem.pebbles[pebble - 1], problem.relation, q, x), p)

    def _facts_after(
        self, problem: RoundProblem, attacker: int, attack: Attack, spill: Sets | None
    ) -> list[asp.Fact]:
        """The facts of round.lp when X, and perhaps P, have been played and not contested."""
        pebble = _pebble(problem, attack)
        rules = replace(self.rules, without=self.rules.without | {"contest-x"})
        facts = round_facts(
            Instance([problem.shape], [_only(problem, attack)], (pebble,)), rules, attacker
        )
        for u, (_, side, _, world) in enumerate(slots([problem])):
            if side == pebble:
                facts.append(("given", "x", u, cell_of(world, attack.sets)))
            elif spill is not None:
                facts.append(("given", "p", u, cell_of(world, spill)))
        return facts


def _merged_by(attack: Attack, problem: RoundProblem) -> RoundProblem:
    """A forced round with one class for all that X has put in one cell. Those of P stay apart."""
    side = _pebble(problem, attack) - 1
    merged: defaultdict[int, Twins] = defaultdict(lambda: ([], []))
    for k, twins in enumerate(problem.twins):
        into = merged[_class_cell(twins[side], attack.sets) if twins[side] else ~k]
        into[0].extend(twins[0])
        into[1].extend(twins[1])
    shape = Shape(tuple([(len(first), len(second)) for first, second in merged.values()]))
    return problem._replace(twins=list(merged.values()), shape=shape)


def _forced_facts_after(problem: RoundProblem, attack: Attack) -> list[asp.Fact]:
    """The facts of forced.lp when X has been played and not contested."""
    pebble, numbered = _pebble(problem, attack), _only(problem, attack)
    facts = forced_facts(Instance([problem.shape], [numbered], (pebble,)))
    # The reply depends only on the classes that X meets. X itself was legal, even if it split a
    # class, so whatever Venn diagram those classes make at its pebble stands accepted.
    made = [fact[-1] for fact in facts if fact[:2] == ("diagram", pebble)]
    facts += (("accepts", numbered[0][0], pebble, 0, venn) for venn in made)
    for k, twins in enumerate(problem.twins):
        if near := twins[pebble - 1]:
            facts.append(("given", k, _class_cell(near, attack.sets)))
    return facts


def solve_round(
    files: tuple[str, ...], facts: list[asp.Fact], shape: Shape, width: int
) -> asp.AnswerSet | None:
    """An answer set of these encodings, for the facts of a round at one width."""
    # A Venn diagram is only a name to clingo, and a number is a far shorter one.
    number: defaultdict[VennDiagram, int] = defaultdict(count().__next__)
    named = (tuple([number[x] if type(x) is tuple else x for x in fact]) for fact in facts)
    n, m = shape.degrees
    placed = {FORCED: len(shape.sizes), SATURATION: n + m + max(n, m), _REPLY: n + m}[files]
    if len(facts) <= _BRIEF_FACTS and placed * width <= _BRIEF_CHOICES:
        return _solve_briefly(files, tuple(named))
    return asp.solve(asp.encoding("qlogic.game", *files), named)


@functools.lru_cache(maxsize=4096)
def _solve_briefly(files: tuple[str, ...], facts: tuple[asp.Fact, ...]) -> asp.AnswerSet | None:
    """Small games meet the same small rounds again and again."""
    return asp.solve(asp.encoding("qlogic.game", *files, "simplest.lp"), facts, brief=True)


def _pebble(problem: RoundProblem, attack: Attack) -> int:
    return problem.pebbles.index(attack.pebble) + 1


def _only(problem: RoundProblem, attack: Attack) -> Numbered:
    return [(problem.quantifiers.index(attack.quantifier), attack.quantifier)]


def _class_cell(worlds: Sequence[int], sets: Sets) -> int:
    """The cell that has a bit for each set that meets these worlds."""
    return sum((not chosen.isdisjoint(worlds)) << i for i, chosen in enumerate(sets))


def _read_sets(problem: RoundProblem, atoms: list[tuple[int, ...]], width: int) -> Sets:
    worlds = [world for *_, world in slots([problem])]
    return sets_of({worlds[u]: cell for u, cell in atoms}, width)
