"""Generalized quantifiers: tests on the sizes of the Venn cells of a world's successors."""

import inspect
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property, lru_cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from qlogic.errors import LimitError, QuantifierError, whole_number
from qlogic.logic.condition import MAX_WIDTH, read_condition
from qlogic.logic.exact import Term, comparisons_in, evaluator
from qlogic.logic.sums import Sum, argument_sum, cell_sums, independent, sums_in, true_diagram
from qlogic.logic.syntax import written_name
from qlogic.logic.vectorized import answers_and_doubts
from qlogic.logic.venn import Cells, argument_size, spreads

__all__ = ["RESERVED", "CellTable", "Quantifier", "is_reserved", "unreserved"]

# The cells of many Venn diagrams, one to a row.
CellTable = NDArray[np.signedinteger[Any]]

# The names of the built-in quantifiers and families, which their modules enter. For a quantifier,
# the value makes it from its text, such as "atleast(2)".
RESERVED: dict[str, Callable[[str], "Quantifier"] | None] = {}
# Under a built-in's name, a test is compared with it at once up to this out-degree, by width.
_COMPARED_DEGREE = {1: 64, 2: 8}
_MANY_ROWS = 64  # fewer Venn diagrams are asked about one by one
_REMEMBERED_ANSWERS = 1024  # of each condition


def is_reserved(name: str) -> bool:
    """Whether text with this name would be read as a built-in quantifier or family."""
    return name.partition("(")[0].strip() in RESERVED


def unreserved(name: str) -> str:
    """The name, or one like it that any test may have.

    >>> unreserved("third"), unreserved("majority")
    ('third', 'own_majority')
    """
    return f"own_{name.strip()}" if is_reserved(name) else name


class Quantifier:
    """A test on how many of a world's n successors satisfy the arguments.

    `test` is the text of a condition, a sympy condition, or a function. A function is called by
    keyword with those that it asks for of `n`, `k` (at width 1), `k1`, `k2`, .. and `cells`.
    `cells[i]` counts the successors that satisfy exactly the arguments whose bits are set in i.
    Any total test will do: it need not be monotone, and it may hold at a dead end.

    >>> third = Quantifier("third", lambda n, k: 3 * k >= n)
    >>> third(n=6, k=2), third(n=7, k=2), third.holds((5, 2))
    (True, False, False)

    With the name None, a condition is written out in braces wherever the quantifier is printed.
    A built-in's name is refused for any other test, since formulas would be read back wrongly.
    """

    name: str
    width: int
    text: str  # how formulas and logics spell it
    condition: str | None  # the text of its condition, if it has one
    term: Term | None  # and the tree of that condition
    _definition: tuple[Any, ...]  # what identifies it
    _function: "_Function | None" = None
    _test: Callable[[Cells], Any]

    def __init__(self, name: str | None, test: Any, width: int | None = None) -> None:
        if type(test).__module__.startswith("sympy"):
            from qlogic.logic.sympy_condition import condition_text

            test = condition_text(test)
        if isinstance(test, str):
            unbraced = re.sub(r"^\s*\{(.*)\}\s*$", r"\1", test, flags=re.S)
            self.condition, least_width, self.term = read_condition(unbraced)
        elif callable(test):
            self.condition = self.term = None
            self._test = self._function = _Function(name, test, width)
            least_width = self._function.least_width
        else:
            hint = "; in sympy, write Eq(a, b) for a == b" if isinstance(test, bool) else ""
            raise QuantifierError(f"a test is a function or a condition, not {test!r}{hint}")
        if name is None and self.condition is not None:
            self.name = self.text = f"{{{self.condition}}}"
        elif isinstance(name, str) and name:
            self.name, self.text = name, written_name(name)
        else:
            raise QuantifierError(f"a quantifier needs a name, not {name!r}")
        self.width = least_width if width is None else whole_number(width, "width", least_width)
        if self.width > MAX_WIDTH:
            raise LimitError(f"width {self.width} is past the limit of {MAX_WIDTH} arguments")
        if self.condition and self.width > least_width and not name:
            raise QuantifierError("a condition that is wider than it is written needs a name")
        if self.condition and self.width > 1 and re.search(r"\bk\b", self.condition):
            raise QuantifierError(f"k is ambiguous at width {self.width}; write k1, k2, ..")
        if self.term is not None:
            remembering = lru_cache(_REMEMBERED_ANSWERS)(evaluator(self.term, self.width))
            self._test = lambda cells: remembering(tuple(cells))
        self._definition = (name, self.condition or test, self.width)
        if is_reserved(self.name):
            self._hold_to_builtin()

    def holds(self, cells: Cells) -> bool:
        """The answer for one Venn diagram. At width 1, `cells` is (n - k, k)."""
        try:
            answer = self._test(cells)
            if answer is None:
                raise TypeError("it returned None, not True or False")
            return bool(answer)
        except _TakenName:
            raise
        except LimitError as error:
            raise LimitError(f"{self._failure(cells)}: {error}") from None
        except ZeroDivisionError as error:
            hint = "; guard it with 'n > 0 and ..'" if sum(cells) == 0 else ""
            raise QuantifierError(f"{self._failure(cells)}: it divides by zero{hint}") from error
        except Exception as error:
            cause = f"{type(error).__name__}: {error}"
            raise QuantifierError(f"{self._failure(cells)}: {cause}") from error

    def holds_for_each(self, table: CellTable) -> NDArray[np.bool_]:
        """The answer for each row of Venn cells."""
        if len(table) >= _MANY_ROWS and not is_reserved(self.name):
            if self.term is not None:
                answers, doubtful = answers_and_doubts(self.term, table)
                answers[doubtful] = list(map(self._holds_formally, table[doubtful].tolist()))
                return answers
            if self._function and (found := self._function.for_each(table)) is not None:
                return found
        return np.array(list(map(self._holds_formally, table.tolist())), dtype=bool)

    @cached_property
    def sums(self) -> tuple[Sum, ...]:
        """Weighted sums of the cells which, with n, determine the answer. See `sums`."""
        if self.term is not None and self.width > 1:
            return sums_in(self.term, self.width)
        if self._function is None or self.width == 1 or "cells" in self._function.parameters:
            return cell_sums(self.width)
        indices = (int(name[1:]) for name in self._function.parameters if name != "n")
        return independent((argument_sum(i, self.width) for i in indices), self.width)

    @cached_property
    def comparisons(self) -> tuple["Quantifier", ...]:
        """Quantifiers whose answers determine its own: those that a condition of several sums
        joins by "and", "or" and "not". They may be undefined where it does not get to them."""
        if self.term is None or len(self.sums) == 1:
            return (self,)
        return tuple(_Comparison(self, term) for term in comparisons_in(self.term))

    def __call__(self, n: int, k: int) -> bool:
        """The answer, at width 1, when k of n successors satisfy the argument."""
        if self.width != 1:
            raise QuantifierError(f"{self} has width {self.width}; call holds(cells) instead")
        return self.holds((n - k, k))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Quantifier) and self._definition == other._definition

    def __hash__(self) -> int:
        return hash(self.text)

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"<Quantifier {self.text}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return Quantifier, self._definition

    def _holds_formally(self, cells: Cells) -> bool:
        """`holds`, also for the negative sizes of `diagrams_with`. Only a true diagram can fail."""
        if min(cells) >= 0:
            return self.holds(cells)
        with suppress(QuantifierError, LimitError):
            return self.holds(cells)
        return (sizes := true_diagram(self.sums[0], cells)) is not None and self.holds(sizes)

    def _hold_to_builtin(self) -> None:
        """Refuse a test that differs from its namesake: now, or wherever that first shows."""
        refusal = (
            f"the name {self.name!r} is taken by a built-in, and formulas with it would be read "
            f"back as that; choose another, such as {unreserved(self.name)!r}"
        )
        make, test = RESERVED[self.name.partition("(")[0].strip()], self._test
        try:
            builtin = make and make(self.name)
        except (KeyError, ValueError, ZeroDivisionError):
            builtin = None
        if builtin is None or builtin.width != self.width:
            raise QuantifierError(refusal)

        def checked(cells: Cells) -> Any:
            if (answer := test(cells)) is not None and bool(answer) != builtin.holds(cells):
                raise _TakenName(f"{refusal}. The two differ at {self._sizes(cells)}")
            return answer

        self._test = checked
        for degree in range(_COMPARED_DEGREE[self.width] + 1):
            for cells in spreads(degree, 2**self.width):
                self.holds(cells)

    def _failure(self, cells: Cells) -> str:
        return f"the quantifier {self} failed at {self._sizes(cells)}"

    def _sizes(self, cells: Cells) -> str:
        names = ["k"] if self.width == 1 else [f"k{i + 1}" for i in range(self.width)]
        sizes = ", ".join(f"{k}={argument_size(cells, i + 1)}" for i, k in enumerate(names))
        return f"n={sum(cells)}, {sizes}"


class _Comparison(Quantifier):
    """A part of a quantifier's condition."""

    def __init__(self, whole: Quantifier, term: Term) -> None:
        self.name, self.text, self.width = whole.name, whole.text, whole.width
        self.condition, self.term, self._test = None, term, evaluator(term, whole.width)
        self._definition = (whole.name, term, whole.width)


class _TakenName(QuantifierError):
    """A test differs from the built-in whose name it has."""


class _Function:
    """A user's function, as a test on cells. It is called by keyword, with the `parameters`."""

    def __init__(self, name: str | None, function: Callable[..., Any], width: int | None) -> None:
        try:
            taken = list(inspect.signature(function).parameters.values())
        except ValueError as error:
            raise QuantifierError(f"cannot tell which parameters {function!r} takes") from error
        indices = [int(p.name[1:]) for p in taken if re.fullmatch("k[1-9][0-9]*", p.name)]
        self._function, self.least_width = function, max(indices, default=1)
        width = whole_number(
            self.least_width if width is None else width, "width", self.least_width
        )
        offered: dict[str, Callable[[Cells], Any]] = {"n": sum, "cells": tuple}
        for index in range(1, min(width, MAX_WIDTH) + 1):
            offered[f"k{index}"] = partial(argument_size, index=index)
        if width == 1:
            offered["k"] = offered["k1"]
        self.parameters: dict[str, Callable[[Cells], Any]] = {}
        for parameter in taken:
            if parameter.kind is parameter.VAR_KEYWORD:
                self.parameters.update(offered)
            elif parameter.name in offered:
                self.parameters[parameter.name] = offered[parameter.name]
            elif parameter.default is parameter.empty and width <= MAX_WIDTH:
                raise QuantifierError(
                    f"the test of {name!r} takes {parameter.name!r}, but at width {width} it is "
                    f"called by keyword with any of {', '.join(offered)}"
                )

    def __call__(self, cells: Cells) -> Any:
        return self._function(**{key: get(cells) for key, get in self.parameters.items()})

    def for_each(self, table: CellTable) -> NDArray[np.bool_] | None:
        """The answer for each row, or None if there is a row without one."""
        keywords: list[dict[str, Any]] = [{} for _ in range(len(table))]
        for key, get in self.parameters.items():
            column = map(tuple, table.tolist()) if key == "cells" else get(list(table.T)).tolist()
            for row, value in zip(keywords, column, strict=True):
                row[key] = value
        with suppress(Exception):
            answers = [self._function(**row) for row in keywords]
            if None not in answers:
                return np.fromiter(map(bool, answers), dtype=bool, count=len(answers))
        return None
