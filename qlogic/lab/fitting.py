"""Short Boolean combinations of given formulas that take given values on a list of examples.

A formula's values on the examples are the bits of one integer, which is called its mask.
"""

import operator
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import product

from qlogic.decide.definability import Question
from qlogic.lab.arguments import proposition_names
from qlogic.logic import FALSE, TRUE, And, Diamond, Formula, Iff, Not, Or, Prop, simplify
from qlogic.progress import checkpoint

__all__ = ["fitted", "mask_of", "modality_of"]

MAX_BLOCKS = 4_000
MAX_COMBINATIONS = 100_000

# A decision list: "the block, or else the rest" (Or) and "the block, and also the rest" (And).
_Rule = tuple[type[And] | type[Or], int, Formula]
# Two ways to rank a rule, by how many examples it settles and by its size.
_Merit = Callable[[int, int], float]
_MERITS: list[_Merit] = [lambda gain, size: gain + 1 / size, lambda gain, size: gain / size]


def mask_of(values: Iterable[object]) -> int:
    return int("".join("1" if value else "0" for value in values)[::-1] or "0", 2)


def modality_of(question: Question) -> Formula:
    """The question as a formula over p, q, ..

    >>> from qlogic.logic import SOME
    >>> print(modality_of(Question(SOME, (0, 1, 0, 0))))
    <>(p & ~q)
    """
    quantifier, placement = question
    sets = (mask_of(cell >> i & 1 for cell in placement) for i in range(quantifier.width))
    return Diamond(quantifier, *(_set_of_colors(mask, len(placement)) for mask in sets))


@lru_cache(maxsize=4096)
def _set_of_colors(mask: int, colors: int) -> Formula:
    names = proposition_names(colors.bit_length() - 1)
    atoms = {mask_of(c >> i & 1 for c in range(colors)): Prop(p) for i, p in enumerate(names)}
    return fitted(atoms, mask, colors)


def fitted(atoms: Mapping[int, Formula], target: int, examples: int) -> Formula:
    """A short combination of the atoms, given by their masks, whose mask is the target.

    The atoms must tell each example in the target from each one outside it. All combinations are
    tried by size while that is cheap, and beyond that they are chained greedily.
    """
    everything = (1 << examples) - 1
    literals = {everything: TRUE, 0: FALSE}
    negations = [(everything ^ mask, simplify(Not(atom))) for mask, atom in atoms.items()]
    for mask, atom in [*atoms.items(), *negations]:
        if mask not in literals or atom.size < literals[mask].size:
            literals[mask] = atom
    blocks = _blocks(literals, target, everything)
    if target in blocks:
        return simplify(blocks[target])
    found = [_chained(blocks, literals, target, everything, merit) for merit in _MERITS]
    for mask, literal in literals.items():
        if (rest := everything ^ mask ^ target) in blocks:
            found.append(Iff(literal, blocks[rest]))
    return min(map(simplify, found), key=lambda formula: formula.size)


def _blocks(literals: Mapping[int, Formula], target: int, everything: int) -> dict[int, Formula]:
    """The smallest combination for each mask, up to the target's size or as far as is cheap."""
    blocks: dict[int, Formula] = {}
    by_size: dict[int, list[int]] = defaultdict(list)
    # Each with its cost. An equivalence is harder to read, so it must save something.
    connectives: list[tuple[Callable[..., Formula], Callable[[int, int], int], int]] = [
        (And, operator.and_, 1),
        (Or, operator.or_, 1),
        (Iff, lambda a, b: everything ^ a ^ b, 2),
    ]
    tried = 0
    for size in range(1, 4 * max(literal.size for literal in literals.values()) + 20):
        fresh = {m: f for m, f in literals.items() if f.size == size and m not in blocks}
        for mask in by_size[size - 1]:
            if everything ^ mask not in blocks:
                fresh.setdefault(everything ^ mask, Not(blocks[mask]))
        for connective, apply, cost in connectives:
            checkpoint()
            for a, b in _operands(by_size, size - cost):
                if (mask := apply(a, b)) not in blocks and mask not in fresh:
                    fresh[mask] = connective(blocks[a], blocks[b])
                if (tried := tried + 1) > MAX_COMBINATIONS or len(blocks) + len(fresh) > MAX_BLOCKS:
                    return {**literals, **fresh, **blocks}
        blocks |= fresh
        by_size[size] = list(fresh)
        if target in blocks:
            break
    return {**literals, **blocks}


def _operands(by_size: Mapping[int, list[int]], total: int) -> Iterator[tuple[int, int]]:
    for left in range(1, total // 2 + 1):
        yield from product(by_size[left], by_size[total - left])


def _chained(
    blocks: Mapping[int, Formula],
    literals: Mapping[int, Formula],
    target: int,
    everything: int,
    merit: _Merit,
) -> Formula:
    """A decision list: each rule settles examples that all have one value."""
    rules: list[_Rule] = []
    yes, no = target, everything ^ target
    while yes and no:
        checkpoint()
        options: list[_Rule] = [(Or, m, f) for m, f in blocks.items() if m & yes and not m & no]
        options += [(And, m, f) for m, f in blocks.items() if m & yes == yes and m & no != no]

        def worth(rule: _Rule, yes: int = yes, no: int = no) -> tuple[bool, float]:
            kind, mask, block = rule
            settled, left = (yes & mask, yes) if kind is Or else (no & ~mask, no)
            if settled == left:
                return True, -block.size
            return False, merit(settled.bit_count(), block.size)

        rules.append(max(options, key=worth) if options else _cube(literals, yes, no))
        kind, mask, _ = rules[-1]
        yes, no = (yes & ~mask, no) if kind is Or else (yes, no & mask)
    for rule in sorted(rules, key=lambda rule: -rule[2].size):  # later rules may have made it idle
        rest = [other for other in rules if other is not rule]
        if _mask_of_rules(rest, everything if yes else 0) == target:
            rules = rest
    formula = TRUE if yes else FALSE
    for kind, _, block in reversed(rules):
        formula = kind(block, formula)
    return formula


def _cube(literals: Mapping[int, Formula], yes: int, no: int) -> _Rule:
    """A conjunction that holds of the first example in `yes`, and of none in `no`."""
    true_there = [mask for mask in literals if mask & yes & -yes]
    mask, formula = -1, TRUE
    while mask & no:
        best = min(true_there, key=lambda m: ((mask & m & no).bit_count(), literals[m].size))
        assert mask & best & no != mask & no, "the atoms must tell the examples apart"
        mask, formula = mask & best, formula & literals[best]
    return Or, mask, formula


def _mask_of_rules(rules: Sequence[_Rule], otherwise: int) -> int:
    for kind, mask, _ in reversed(rules):
        otherwise = otherwise | mask if kind is Or else otherwise & mask
    return otherwise
