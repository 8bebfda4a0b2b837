"""Extensions as the bits of integers, for thousands of formulas on one structure.

A modality is applied once to each distinct set, however many formulas have that extension.
"""

import functools
import operator
from collections.abc import Callable, Sequence

import numpy as np

from qlogic.logic import (
    FALSE,
    TRUE,
    And,
    Box,
    Formula,
    Modality,
    Not,
    Or,
    Quantifier,
    Relation,
    fold,
)
from qlogic.model.arrays import Ints
from qlogic.progress import checkpoint
from qlogic.semantics.extension import Evaluator
from qlogic.semantics.recent import Recent
from qlogic.semantics.structure import CONNECTIVES, Mask, Structure, pack

__all__ = ["Bitsets", "as_bits", "bits_at", "lowest"]

REMEMBERED_BYTES = 128_000_000

_Operator = tuple[bool, Quantifier, Relation]  # of a modality: first, whether it is a box


def as_bits(mask: Mask) -> int:
    """The number whose bit i is `mask[i]`."""
    return int.from_bytes(pack(mask).tobytes(), "little")


def bits_at(places: Ints | Sequence[int], size: int) -> int:
    mask = np.zeros(size, dtype=bool)
    mask.put(places, True)
    return as_bits(mask)


def lowest(bits: int) -> int:
    """The place of the lowest bit that is set."""
    return (bits & -bits).bit_length() - 1


class Bitsets:
    """Evaluates connectives and modalities, which is all that a `Structure` gives a meaning.

    It uses the neighborhoods that an evaluator on that structure has prepared.
    """

    def __init__(self, structure: Structure, evaluator: Evaluator) -> None:
        self._evaluator, size = evaluator, structure.size
        self._everything, self._bytes = (1 << size) - 1, size // 8 + 200
        self._values: Recent[Formula, int] = Recent(REMEMBERED_BYTES)
        self._values.update({TRUE: self._everything, FALSE: 0})
        self._numbers: dict[_Operator, int] = {}  # which are quicker to hash
        self._operators: list[_Operator] = []
        remembering = functools.lru_cache(REMEMBERED_BYTES // (2 * self._bytes))
        self._apply = remembering(functools.partial(_apply, self._evaluator, size, self._operators))

    def value(self, formula: Formula) -> int:
        """Its extension."""
        if (found := self._values.get(formula)) is not None:
            return found
        return fold(formula, self._step, self._values)

    def operation(self, node: Formula) -> Callable[..., int]:
        """From the extensions of its children to its own."""
        if isinstance(node, Modality):
            modality = isinstance(node, Box), node.quantifier, node.relation
            if (number := self._numbers.get(modality)) is None:
                number = self._numbers[modality] = len(self._operators)
                self._operators.append(modality)
            return functools.partial(self._apply, number)
        if isinstance(node, And | Or):
            return operator.and_ if isinstance(node, And) else operator.or_
        if isinstance(node, Not):
            return self._everything.__xor__
        return lambda *operands: CONNECTIVES[type(node)](*operands) & self._everything

    def _step(self, node: Formula, operands: list[int]) -> int:
        bits = self.operation(node)(*operands) if operands else as_bits(self._evaluator(node))
        self._values.keep(node, bits, self._bytes)
        return bits


def _apply(
    evaluator: Evaluator, size: int, operators: list[_Operator], number: int, *operands: int
) -> int:
    checkpoint()
    is_box, quantifier, relation = operators[number]
    everything = (1 << size) - 1
    flip, length = everything * is_box, -(-size // 8)
    arguments = [np.frombuffer((x ^ flip).to_bytes(length, "little"), np.uint8) for x in operands]
    answers = evaluator.neighborhoods(relation).quantify(quantifier, arguments, size)
    return int.from_bytes(answers.tobytes(), "little") & everything ^ flip
