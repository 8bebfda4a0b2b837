"""Seeded random quantifiers and formulas."""

from collections.abc import Sequence
from itertools import accumulate, product
from random import Random

from qlogic.errors import ArgumentError, whole_number
from qlogic.lab.arguments import Names, Seed, proposition_names, random_from, relation_names
from qlogic.lab.ranges import ranges_of
from qlogic.logic import (
    FALSE,
    TRUE,
    WORLD,
    And,
    Box,
    Constant,
    Diamond,
    Edge,
    Equal,
    Formula,
    Iff,
    Implies,
    Logic,
    LogicLike,
    Mu,
    Not,
    Nu,
    Or,
    Predicate,
    Prop,
    Quantifier,
    Relation,
    Scope,
    SetVariable,
    Variable,
    variable_names,
)
from qlogic.logic.monotonicity import trend

__all__ = [
    "can_iterate",
    "random_fixpoint",
    "random_formula",
    "random_linear_quantifier",
    "random_quantifier",
]

# By width: the entries of a random table, and the one that a Venn diagram looks up. The table
# wraps around, at width 1 only past out-degree 9.
_TABLES = {
    1: (59, "n * (n + 1) // 2 + k"),
    2: (127, "n + 5 * k1 + 25 * k2 + 47 * count(1 & 2)"),
}


def random_quantifier(seed: Seed = 0, *, width: int = 1, monotone: bool = False) -> Quantifier:
    """A quantifier of width 1 or 2 that looks its answer up in a random table.

    A monotone one stays true as its arguments grow: it looks up a threshold for each out-degree.
    The table is spelled out in a condition, so the quantifier's text is enough to rebuild it.
    """
    rng = random_from(seed)
    if width not in _TABLES:
        raise ArgumentError(f"a random quantifier has width 1 or 2, not {width!r}")
    return Quantifier(None, _thresholds(rng, width) if monotone else _table(rng, width))


def random_linear_quantifier(rng: Random) -> Quantifier:
    """A condition of width 1 or 2 with small coefficients, which the prover reads exactly."""
    counts = rng.choice([["k", "n"], ["k1", "k2", "count(1 & 2)", "n"]])
    total = " + ".join(f"{rng.choice([-2, -1, 1, 1, 2, 3])} * {count}" for count in counts)
    test = rng.choice([">", "==", "% 2 ==", "% 3 ==", "// 2 <="])
    return Quantifier(None, f"({total}) {test} {rng.randint(0, 1)}")


def _table(rng: Random, width: int) -> str:
    entries, entry = _TABLES[width]
    chance = rng.choice([0.15, 0.5, 0.85])
    bits = sum((rng.random() < chance) << i for i in range(entries))
    return f"{bits} // 2 ** (({entry}) % {entries}) % 2 == 1"


def _thresholds(rng: Random, width: int) -> str:
    counts = ["k"] if width == 1 else ["k1", "k2", *rng.sample(["count(1 & 2)"], rng.randint(0, 1))]
    threshold = f"{rng.randrange(100**8)} // 100 ** (n % 8) % 100 % ({len(counts)} * n + 2)"
    return f"{' + '.join(counts)} >= {threshold}"


def random_formula(
    logic: LogicLike,
    depth: int,
    seed: Seed = 0,
    *,
    max_degree: int = 4,
    props: Names = 1,
    relations: Names = 1,
) -> Formula:
    """A formula of exactly this depth, over the logic's representation at `max_degree`.

    Its modalities range over what the logic's do. With variables, only x may be free.

    >>> random_formula("graded, more", depth=3, seed=1).depth
    3
    """
    return _Language(Logic(logic), random_from(seed), max_degree, props, relations).formula(
        whole_number(depth, "depth")
    )


def random_fixpoint(
    logic: LogicLike,
    nesting: int,
    seed: Seed = 0,
    *,
    max_degree: int = 4,
    props: Names = 1,
    relations: Names = 1,
) -> Formula:
    """So many nested fixpoints, each a `mu` or a `nu` that may depend on those around it.

    Their variables lie under those of the logic's quantifiers that are monotone or antitone in an
    argument, at out-degrees up to `max_degree`.
    """
    return _Language(Logic(logic), random_from(seed), max_degree, props, relations).fixpoint(
        whole_number(nesting, "nesting", least=1)
    )


def can_iterate(logic: Logic, max_degree: int) -> bool:
    """Whether a fixpoint's variable can lie under any of the logic's modalities."""
    return bool(_monotone_places(logic.representation(max_degree), max_degree))


def _monotone_places(
    quantifiers: Sequence[Quantifier], max_degree: int
) -> list[tuple[Quantifier, int, bool]]:
    """Each argument in which a quantifier is monotone or antitone, and whether it is the latter."""
    places = [(q, argument) for q in quantifiers for argument in range(q.width)]
    trends = ((*place, trend(*place, lambda: range(max_degree + 1))) for place in places)
    return [(q, argument, t.falls) for q, argument, t in trends if not (t.rises and t.falls)]


class _Language:
    """Draws formulas of a logic, over some propositions and relations."""

    def __init__(
        self, logic: Logic, rng: Random, max_degree: int, props: Names, relations: Names
    ) -> None:
        self._rng, self._max_degree = rng, whole_number(max_degree, "max_degree")
        self._quantifiers = logic.representation(self._max_degree)
        names, propositions = relation_names(relations), proposition_names(props)
        self._ranges = ranges_of(logic, names)
        self._atoms = [TRUE, FALSE, *map(Prop, 3 * propositions)]
        self._variables = variable_names(logic.modalities.variables)
        self._atoms += [Predicate(p, x) for p, x in product(propositions, self._variables[1:])]
        for x, y in product(self._variables, repeat=2):
            self._atoms += [Edge(Scope.ANY_EDGE if r is None else r, x, y) for r in names]
            self._atoms += [Equal(x, y)] * (x < y)

    def formula(self, depth: int) -> Formula:
        """Built from the inside out, along a path of modalities whose ranges are chosen first."""
        if depth and not self._quantifiers:
            raise ArgumentError(f"this logic has no quantifier at out-degree {self._max_degree}")
        rng, pool = self._rng, list(self._atoms)
        path = rng.choices(self._ranges, k=depth) if self._variables else []
        scopes = list(accumulate(map(_bound_by, path), frozenset.union, initial=frozenset([WORLD])))
        usable = _within(pool, scopes.pop()) if self._variables else pool
        formula = self._combined(rng.choice(usable), usable)
        for _ in range(depth):
            ranges = [path.pop()] if path else self._ranges
            modalities = [
                self._modality(rng.choice(self._quantifiers), argument, usable, rng.choice(ranges))
                for argument in (formula, rng.choice(usable))
            ]
            pool += modalities
            usable = _within(pool, scopes.pop()) if self._variables else pool
            formula = self._combined(modalities[0], usable)
        return formula

    def fixpoint(self, nesting: int) -> Formula:
        places = _monotone_places(self._quantifiers, self._max_degree)
        if not places:
            raise ArgumentError("no quantifier of this logic is monotone or antitone")
        rng, names = self._rng, [f"X{i + 1}" for i in range(nesting)]
        inner: list[Formula] = []
        while names:
            used = names[-1], *rng.sample(names, min(2, len(names)))[: rng.randint(1, 2)]
            parts = [self._step(SetVariable(name), places) for name in used]
            parts += [self._step(f, places) if rng.random() < 0.3 else f for f in inner]
            rng.shuffle(parts)
            body = parts.pop()
            for part in parts:
                body = rng.choice([And, Or])(body, self._guarded(part))
            # Without a seed to grow from, most least fixpoints would be empty; and dually.
            kind, seeded = rng.choice([(Mu, Or), (Nu, And)])
            inner = [kind(names.pop(), seeded(self._literal(), body))]
        return inner[0]

    def _guarded(self, formula: Formula) -> Formula:
        if self._rng.random() < 0.5:
            return formula
        return self._rng.choice([And, Or, Implies])(self._literal(), formula)

    def _literal(self) -> Formula:
        """An atom about x or a single modality, perhaps negated. It is seldom constant."""
        rng, atoms = self._rng, _within(self._atoms, frozenset([WORLD]))
        if (telling := [a for a in atoms if not isinstance(a, Constant)]) and rng.random() < 0.7:
            literal = rng.choice(telling)
        else:
            quantifier, relation = rng.choice(self._quantifiers), rng.choice(self._ranges)
            pool = _within(self._atoms, _bound_by(relation) | {WORLD})
            literal = self._modality(quantifier, rng.choice([TRUE, *pool[2:]]), pool, relation)
        return Not(literal) if rng.random() < 0.3 else literal

    def _step(self, formula: Formula, places: Sequence[tuple[Quantifier, int, bool]]) -> Formula:
        """A modality that is monotone in the formula. With variables it is two: to y, and back."""
        rng, ranges = self._rng, [self._rng.choice(self._ranges)]
        links = []
        if isinstance(there := ranges[0], Variable) and there.name != WORLD:
            ranges.insert(0, Variable(WORLD))
            links = [atom for atom in self._atoms if atom.free_variables == {WORLD, there.name}]
        for relation in ranges:
            quantifier, place, antitone = rng.choice(places)
            formula = And(rng.choice(links), formula) if links else formula
            arguments = [self._literal() for _ in range(quantifier.width)]
            arguments[place] = Not(formula) if antitone else formula
            formula = self._applied(quantifier, arguments, relation)
        return formula

    def _modality(
        self, quantifier: Quantifier, argument: Formula, pool: Sequence[Formula], relation: Relation
    ) -> Formula:
        arguments = [argument, *self._rng.choices(pool, k=quantifier.width - 1)]
        self._rng.shuffle(arguments)
        return self._applied(quantifier, arguments, relation)

    def _applied(
        self, quantifier: Quantifier, arguments: Sequence[Formula], relation: Relation
    ) -> Formula:
        kind = Box if quantifier.width == 1 and self._rng.random() < 0.3 else Diamond
        return kind(quantifier, *arguments, relation=relation)

    def _combined(self, formula: Formula, pool: Sequence[Formula]) -> Formula:
        rng = self._rng
        if rng.random() < 0.3:
            formula = Not(formula)
        if rng.random() < 0.5:
            formula = rng.choice([And, Or, Implies, Iff])(rng.choice(pool), formula)
        return formula


def _bound_by(relation: Relation) -> frozenset[str]:
    return frozenset([relation.name] if isinstance(relation, Variable) else [])


def _within(formulas: Sequence[Formula], scope: frozenset[str]) -> list[Formula]:
    return [formula for formula in formulas if formula.free_variables <= scope]
