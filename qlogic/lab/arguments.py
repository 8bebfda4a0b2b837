"""The arguments that the generators share: a seed, propositions and relations."""

from collections.abc import Iterable, Sequence
from random import Random

from qlogic.errors import ArgumentError, whole_number

__all__ = ["Names", "Seed", "proposition_names", "random_from", "relation_names"]

Seed = int | Random
# So many, under the usual names, or the names themselves.
Names = int | Sequence[str]


def random_from(seed: Seed) -> Random:
    return seed if isinstance(seed, Random) else Random(whole_number(seed, "seed"))


def proposition_names(props: Names) -> tuple[str, ...]:
    """The names given, or so many of p, q, r, .."""
    return _names(props, "props", "pqrstu")


def relation_names(relations: Names) -> tuple[str | None, ...]:
    """The names given, or so many of a, b, c, ..; a single relation goes unnamed."""
    names = _names(relations, "relations", "abcdef")
    if not names:
        raise ArgumentError("relations must be 1 or more, or a list of names")
    return (None,) if relations == 1 else names


def _names(given: Names, argument: str, letters: str) -> tuple[str, ...]:
    if isinstance(given, Iterable) and not isinstance(given, str):
        return tuple(dict.fromkeys(map(str, given)))
    count = whole_number(given, f"{argument}, unless it is a list of names,")
    return tuple(letters[i] if i < len(letters) else f"{letters[0]}{i}" for i in range(count))
