"""Pairs that one logic tells apart and another does not."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from qlogic.decide.definability import Pair, separating_pair, separators
from qlogic.display import Displayed
from qlogic.errors import LimitError, SelfCheckError, UndecidedError, option, whole_number
from qlogic.lab.count_vectors import (
    MAX_QUESTIONS,
    is_searchable,
    quick_degree,
    relabeled,
    separating_counts,
)
from qlogic.lab.fitting import modality_of
from qlogic.lab.sketch import describe
from qlogic.lab.stars import counts_json, counts_table, stars
from qlogic.logic import Formula, Logic, simplify
from qlogic.model import KripkeModel, Pointed

__all__ = ["Separation", "confirmed", "find_separation", "logic_name"]

MAX_PRINTED = 30  # the greatest out-degree at which a pair is shown world by world
MAX_WRITTEN = 10_000  # and at which its models are built unasked, for Q-WL and for JSON


@dataclass(frozen=True, repr=False)
class Separation(Displayed, Sequence[Pointed]):
    """Two pointed models that `finer` tells apart and `coarser` does not, at any depth.

    Each is a point and its successors: `counts[0][i]` of the first point's have just the
    propositions p, q, .. whose bits are set in i. `formula`, of the finer logic, is true at the
    first and false at the second. If `proved_smallest`, no pair of lower out-degree will do.
    """

    counts: Pair
    finer: Logic
    coarser: Logic
    formula: Formula
    proved_smallest: bool

    @property
    def degree(self) -> int:
        """The greater of the two out-degrees."""
        return max(map(sum, self.counts))

    @property
    def model(self) -> KripkeModel:
        """Both models as one, in which the points are w0 and v0."""
        return stars(dict(zip("wv", self.counts, strict=True)))

    @property
    def is_large(self) -> bool:
        """Whether it is shown by its counts, and not world by world."""
        return self.degree > MAX_PRINTED

    def to_json(self) -> dict[str, Any]:
        """The pair as `qlogic separate --json` prints it."""
        from qlogic.formats.model_file import to_json

        return {
            "pair": [to_json(p.model) for p in self] if self.degree <= MAX_WRITTEN else None,
            "formula": str(self.formula),
            "degree": self.degree,
            "counts": list(map(counts_json, self.counts)),
            "proved_smallest": self.proved_smallest,
        }

    def __len__(self) -> int:
        return 2

    def __getitem__(self, index: Any) -> Any:
        return self._points[index]

    def __str__(self) -> str:
        degree = f"It takes out-degree {self.degree:,}."
        if not self.proved_smallest:
            degree = f"The out-degree is {self.degree:,}, and a lower one may do."
        return (
            f"{logic_name(self.finer)} tells w0 from v0, and {logic_name(self.coarser)} does not. "
            f"{degree}\nTrue at w0 and false at v0: {self.formula}\n"
            + (counts_table(self.counts) if self.is_large else describe(self.model))
        )

    def __repr__(self) -> str:
        return f"<Separation of {self.finer} from {self.coarser} at out-degree {self.degree}>"

    @cached_property
    def _points(self) -> tuple[Pointed, Pointed]:
        return _points(self.counts)


def find_separation(finer: Logic, coarser: Logic, max_degree: int | None) -> Separation | None:
    """As `separate_logics` on two logics."""
    for logic in (finer, coarser):
        logic.require_plain("separate")
    if max_degree is None:
        return _at_any_degree(finer, coarser)
    max_degree = whole_number(max_degree, "max_degree")
    if is_searchable(finer, coarser, max_degree):
        pair = separating_counts(finer, coarser, max_degree)
        return pair and confirmed(pair, finer, coarser, is_smallest=True)
    with suppress(UndecidedError):
        if (found := _at_any_degree(finer, coarser)) is None or found.degree <= max_degree:
            return found
        if found.proved_smallest:
            return None
    raise LimitError(
        f"arithmetic does not settle these logics, and trying all out-degrees up to {max_degree:,} "
        f"is past the limit of {MAX_QUESTIONS:,} questions to quantifiers; lower "
        + option("max_degree", in_python="max_degree")
    )


def _at_any_degree(finer: Logic, coarser: Logic) -> Separation | None:
    # z3 says whether there is a pair. Trying all low degrees then gives the smallest, if it is one.
    quick, found, doubt = quick_degree(finer, coarser), None, None
    try:
        if (found := separating_pair(finer, coarser, small_enough=quick)) is None:
            return None
    except UndecidedError as error:
        doubt = str(error).removeprefix("unknown: ")
    is_open = found is None or not found.is_smallest or found.size[0] <= quick
    if is_open and quick >= 0 and (pair := separating_counts(finer, coarser, quick)):
        return confirmed(pair, finer, coarser, is_smallest=True)
    if found is None:
        searched = f"there is no pair up to out-degree {quick}, and " if quick > 0 else ""
        raise UndecidedError(f"unknown: {searched}nothing rules out a larger one, since {doubt}")
    return confirmed(relabeled(*found.pair), finer, coarser, is_smallest=found.is_smallest)


def confirmed(pair: Pair, finer: Logic, coarser: Logic, *, is_smallest: bool) -> Separation:
    """Q-WL, which had no part in the search, must agree. A huge pair is evaluated on its counts."""
    from qlogic.wl import compare

    if max(map(sum, pair)) <= MAX_WRITTEN:
        points = _points(pair)
        formula, alike = compare(*points, finer).formula, compare(*points, coarser).equivalent
    else:
        question = next(separators(finer.members, pair))
        formula = modality_of(question)
        formula = simplify(formula if question.answer(pair[0]) else ~formula)
        alike = not any(separators(coarser.members, pair))
    if formula is None or not alike:
        raise SelfCheckError(
            f"Q-WL did not confirm that the successor counts {pair} separate {finer} from "
            f"{coarser}. Either a family's representation is too small, or this is a bug in qlogic"
        )
    return Separation(pair, finer, coarser, formula, is_smallest)


def logic_name(logic: Logic) -> str:
    return f"({logic})" if len(logic.members) > 1 else str(logic)


def _points(pair: Pair) -> tuple[Pointed, Pointed]:
    return stars({"w": pair[0]}).at(), stars({"v": pair[1]}).at()
