"""Seeded random quantifiers and formulas."""

from collections.abc import Sequence
from random import Random

from qlogic.errors import ArgumentError, whole_number
from qlogic.lab.arguments import Names, Seed, proposition_names, random_from, relation_names
from qlogic.logic import (
    FALSE,
    TRUE,
    And,
    Box,
    Diamond,
    Formula,
    Iff,
    Implies,
    Logic,
    LogicLike,
    Not,
    Or,
    Prop,
    Quantifier,
)

__all__ = ["random_formula", "random_quantifier"]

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

    >>> random_formula("graded, more", depth=3, seed=1).depth
    3
    """
    rng = random_from(seed)
    quantifiers = Logic(logic).representation(whole_number(max_degree, "max_degree"))
    if whole_number(depth, "depth") and not quantifiers:
        raise ArgumentError(f"this logic has no quantifier at out-degree {max_degree}")
    names = relation_names(relations)
    pool = [TRUE, FALSE, *map(Prop, 3 * proposition_names(props))]
    formula = _combined(rng.choice(pool), pool, rng)
    for _ in range(depth):
        modalities = [
            _modality(rng.choice(quantifiers), argument, pool, rng.choice(names), rng)
            for argument in (formula, rng.choice(pool))
        ]
        pool += modalities
        formula = _combined(modalities[0], pool, rng)
    return formula


def _modality(
    quantifier: Quantifier,
    argument: Formula,
    pool: Sequence[Formula],
    relation: str | None,
    rng: Random,
) -> Formula:
    arguments = [argument, *rng.choices(pool, k=quantifier.width - 1)]
    rng.shuffle(arguments)
    kind = Box if quantifier.width == 1 and rng.random() < 0.3 else Diamond
    return kind(quantifier, *arguments, relation=relation)


def _combined(formula: Formula, pool: Sequence[Formula], rng: Random) -> Formula:
    if rng.random() < 0.3:
        formula = Not(formula)
    if rng.random() < 0.5:
        formula = rng.choice([And, Or, Implies, Iff])(rng.choice(pool), formula)
    return formula
