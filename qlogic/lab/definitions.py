"""Whether a logic defines a quantifier: a short formula that does, or the reason why none can."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, count, islice, product
from typing import Any

import numpy as np

from qlogic.decide.definability import (
    Basis,
    Counts,
    Question,
    Rays,
    counterexample,
    find_basis,
    plain_placements,
)
from qlogic.display import Displayed
from qlogic.errors import LimitError, UndecidedError
from qlogic.lab.arguments import proposition_names
from qlogic.lab.fitting import fitted, mask_of, modality_of
from qlogic.lab.separation import Separation, find_separation, logic_name
from qlogic.lab.stars import counts_json, counts_table
from qlogic.logic import Formula, Logic, LogicLike, Quantifier, simplify
from qlogic.logic.parser import as_quantifier
from qlogic.logic.venn import spreads
from qlogic.model.arrays import MAX_WORLDS
from qlogic.progress import checkpoint, task, time_limit

__all__ = ["Definability", "definability", "define"]

MAX_ATTEMPTS = 300
# Beside the questions that are needed, so many others are considered, which may be shorter.
_SPARE_QUESTIONS = 1_000
_FIRST_EXAMPLES = 126


@dataclass(frozen=True, repr=False)
class Definability(Displayed):
    """Whether a logic defines a quantifier, which is what `bool` gives. One reason is present.

    - `formula` is of the logic, and equivalent on all models to the `target`, such as <even>p.
    - `separation` is a pair that the quantifier tells apart, and the logic does not.
    - `rays.at(t)` are the successor counts of two worlds. Each formula of the logic gives them one
      value once t is large enough, while the target is then true at the first alone.
    """

    quantifier: Quantifier
    logic: Logic
    formula: Formula | None = None
    separation: Separation | None = None
    rays: Rays | None = None

    @property
    def target(self) -> Formula:
        """The quantifier, applied to p, or to p, q, .."""
        return modality_of(Question.plain(self.quantifier))

    def to_json(self) -> dict[str, Any]:
        """The answer as `qlogic define --json` prints it."""
        rays = self.rays and {k: list(map(counts_json, v)) for k, v in self.rays._asdict().items()}
        return {
            "definable": bool(self),
            "formula": None if self.formula is None else str(self.formula),
            "separation": self.separation and self.separation.to_json(),
            "rays": rays,
        }

    def __bool__(self) -> bool:
        return self.formula is not None

    def __str__(self) -> str:
        name = logic_name(self.logic)
        if self.formula is not None:
            return f"{self.formula}\nThis formula of {name} is proved equivalent to {self.target}."
        verdict = f"No formula of {name} defines {self.quantifier}."
        if self.rays is None:
            return f"{verdict}\n{self.separation}"
        return (
            f"{verdict}\nEach one gives w0 and v0 the same value, once t is large enough.\n"
            f"True at w0 and false at v0: {self.target}\n{counts_table(*self.rays)}"
        )

    def __repr__(self) -> str:
        return f"<Definability of {self.quantifier} in {self.logic}: {bool(self)}>"


def define(
    quantifier: Quantifier | str, logic: LogicLike, *, timeout: float | None = None
) -> Formula | None:
    """A short formula of the logic that is proved equivalent to <Q>p, or to <Q>(p, q, ..).

    None means that there is none, of any depth; `definability` says why. If neither can be
    established, `UndecidedError` is raised.

    >>> print(define("majority", "more"), define("even", "graded"))
    <more>(p, ~p) None
    """
    return definability(quantifier, logic, timeout=timeout).formula


def definability(
    quantifier: Quantifier | str, logic: LogicLike, *, timeout: float | None = None
) -> Definability:
    """As `define`, with the reason if there is no formula.

    >>> definability("even", "graded").rays.at(50)
    ((0, 100), (0, 101))
    """
    quantifier, logic = as_quantifier(quantifier), Logic(logic)
    logic.require_plain("define")
    with time_limit(timeout), task("looking for a definition"):
        with suppress(UndecidedError):  # rays or a formula may still settle it
            if separation := find_separation(Logic(quantifier), logic, None):
                return Definability(quantifier, logic, separation=separation)
        try:
            found = find_basis(quantifier, logic)
            if isinstance(found, Rays):
                return Definability(quantifier, logic, rays=found)
            return Definability(quantifier, logic, _defining_formula(quantifier, logic, found))
        except (UndecidedError, LimitError) as doubt:
            reason = str(doubt).removeprefix("unknown: ")
            raise UndecidedError(
                f"unknown: no formula was found, and nothing that rules one out, since {reason}"
            ) from doubt


def _defining_formula(quantifier: Quantifier, logic: Logic, basis: Basis) -> Formula:
    """Fit a formula to examples, and add the counts where it is wrong, until there are none."""
    target, colors = Question.plain(quantifier), 2**quantifier.width
    questions = [*basis.questions, *_spare_questions(logic, basis, colors)]
    if quantifier in logic.members:
        questions.append(target)
    modalities = {question: simplify(modality_of(question)) for question in questions}
    ranks = {question: (f.size, len(str(f)), str(f)) for question, f in modalities.items()}
    simplest_first = sorted(modalities, key=ranks.__getitem__)
    masks, examples = dict.fromkeys([target, *modalities], 0), 0
    small = chain.from_iterable(spreads(size, colors) for size in count())
    new = list(dict.fromkeys([*islice(small, _FIRST_EXAMPLES), *basis.examples]))
    for _ in range(MAX_ATTEMPTS):
        for question, mask in zip(masks, _masks(list(masks), new), strict=True):
            masks[question] |= mask << examples
        examples += len(new)
        atoms: dict[int, Formula] = {}
        for question in simplest_first:
            atoms.setdefault(masks[question], modalities[question])
        formula = fitted(atoms, masks[target], examples)
        wrong = counterexample(quantifier, formula, proposition_names(quantifier.width))
        if wrong is None:
            return formula
        new = [wrong]
    raise LimitError(f"the search is past its limit of {MAX_ATTEMPTS} attempts")


def _spare_questions(logic: Logic, basis: Basis, colors: int) -> list[Question]:
    quantifiers = [*logic.representation(1), *(question.quantifier for question in basis.questions)]
    spare: list[Question] = []
    for quantifier in dict.fromkeys(quantifiers):
        ways: Iterable[tuple[int, ...]] = product(range(2**quantifier.width), repeat=colors)
        if 2 ** (quantifier.width * colors) > _SPARE_QUESTIONS:
            ways = plain_placements(quantifier.width, colors)
        spare += (Question(quantifier, way) for way in islice(ways, _SPARE_QUESTIONS - len(spare)))
    return spare


def _masks(questions: Sequence[Question], examples: Sequence[Counts]) -> Iterable[int]:
    table = np.array(examples) if max(map(sum, examples)) <= MAX_WORLDS else None
    for question in questions:
        checkpoint()
        if table is None:
            yield mask_of(map(question.answer, examples))
        else:
            cells = np.column_stack(np.broadcast_arrays(*question.cells(list(table.T))))
            yield mask_of(question.quantifier.holds_for_each(cells).tolist())
