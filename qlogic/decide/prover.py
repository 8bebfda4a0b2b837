"""Decides whether a formula has a model, by one search or, failing that, from both sides."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

from qlogic.decide.cluster import as_cluster, flattened
from qlogic.decide.counts import Counts
from qlogic.decide.frames import FrameClass
from qlogic.decide.induction import Induction
from qlogic.decide.models import merged_model, tableau_model
from qlogic.decide.relations import followed_by, unused
from qlogic.decide.tableau import CENSUS_EFFORT, Tableau
from qlogic.decide.translation import Translation, as_box
from qlogic.errors import SelfCheckError, UndecidedError
from qlogic.logic import (
    And,
    Constant,
    Edge,
    Equal,
    Fixpoint,
    Formula,
    Iff,
    Implies,
    Modality,
    Not,
    Or,
    Other,
    Prop,
    Scope,
    Star,
    Variable,
    fold,
)
from qlogic.model import KripkeModel, Pointed
from qlogic.progress import task
from qlogic.semantics import holds, truth_values

__all__ = ["Satisfied", "decide"]

# Copies may add this much to a model that is written out.
MAX_COPIED_WORLDS = 100_000
MAX_COPIED_EDGES = 1_000_000
# The effort of a search that may have no answer, and how much more it gets for each literal.
EFFORT, EFFORT_PER_LITERAL = 50_000, 10
# Models are sought with so many relations besides those named, and fixpoints reached in so many
# rounds.
MAX_OTHER_RELATIONS = 4
ROUNDS = (1, 2, 4, 8, 16, 32)
# Past this depth, a model is checked from the start outward. A proof over K is then tried first,
# and far sooner if the formula counts.
DEEP, DEEP_COUNTING = 200, 3

_K = FrameClass()
_MODAL = (Constant, Prop, Not, And, Or, Implies, Iff, Modality)


@dataclass(frozen=True)
class Satisfied:
    """A checked model of a formula. `model` is None if it is too large to write out."""

    model: Pointed | None
    counts: Counts


class _Attempt(NamedTuple):
    """A search for a checked model. Finding none is a proof if it covers all models."""

    search: Callable[[], Satisfied | None]
    covers_all: bool


def decide(formula: Formula, frame: FrameClass) -> Satisfied | None:
    """A finite pointed model of the formula in the class, or None if it is proved to have none.

    When neither is established this raises `UndecidedError`, with the reason.

    >>> from qlogic.logic import parse
    >>> decide(parse("[]p & ~p"), FrameClass.of("T")) is None
    True
    >>> print(decide(parse("<atleast(1000000)>p & <odd>p"), FrameClass()).counts)
    kind 0 (the start): 1 world with no proposition; sees 1,000,001 of kind 1
    kind 1: 1,000,001 worlds with p; each sees nothing
    """
    question = _Question(formula, frame)
    with task("proving"):
        found = question.settle(others=question.sees_others)
        if found is None and question.needs_no_others:
            return question.settle(others=False)
        return found


class _Question:
    def __init__(self, formula: Formula, frame: FrameClass) -> None:
        self._formula, self._frame = formula, frame
        nodes, parts = formula.subformulas(), followed_by(formula)
        self._named: list[str | None] = [*sorted(part for part in parts if isinstance(part, str))]
        items = [*nodes, *parts]
        self._counts = any(isinstance(node, Modality) and not as_box(node) for node in nodes)
        self._iterates = any(isinstance(item, Fixpoint | Star) for item in items)
        self._has_variables = any(isinstance(item, Edge | Equal | Variable) for item in items)
        self._is_modal = all(isinstance(node, _MODAL) for node in nodes) and not self._has_variables
        self._is_global = Scope.ALL_WORLDS in parts
        self._follows_edges = any(part is not Scope.ALL_WORLDS for part in parts)
        if self._iterates or formula.free_variables or formula.free_set_variables:
            truth_values(KripkeModel(["w0"]), formula)  # it refuses what has no meaning
        excludes = any(isinstance(part, Other) for part in parts)
        self._follows_any = excludes or Scope.ANY_EDGE in parts
        self.sees_others = self._follows_any and None not in parts
        # Any further relation would be serial, so having none is a case of its own.
        self.needs_no_others = excludes and frame.serial

    def settle(self, *, others: bool) -> Satisfied | None:
        """The answer for models that have, or have not, other relations than those named."""
        formula, frame, named, doubts = self._formula, self._frame, self._named, []
        other = unused("other", named)
        relations = [*named, other] if named and others else named or [None]
        # Only over K does the time grow linearly with a chain of modalities.
        deep = formula.depth > (DEEP_COUNTING if self._counts else DEEP)
        if deep and frame != _K and _is_refuted(formula, relations, _K):
            return None
        for search, covers_all in self._attempts(relations, other, others):
            try:
                found = search()
            except UndecidedError as doubt:
                doubts.append(str(doubt))  # its traceback would keep the whole search in memory
            else:
                if found or covers_all:
                    return found
        if self._counts and self._is_global and not self._follows_any:
            looser = FrameClass(frame.serial, frame.reflexive)
            if _is_refuted(_localized(formula), [*relations, other], looser):
                return None
        raise UndecidedError(doubts[0])

    def _attempts(
        self, relations: list[str | None], other: str, others: bool
    ) -> Iterator[_Attempt]:
        """The most faithful search, then looser ones for a proof and stricter ones for a model."""
        frame, named = self._frame, self._named
        tableau, hard = self._by_tableau, frame.transitive or frame.euclidean
        # One relation can stand for all others, unless a union may fall outside the class.
        whole = not (others and hard)
        # In a cluster every term leads everywhere, but for a !r that no relation is left for.
        fits_cluster = self._counts and self._is_modal and (others or not self.needs_no_others)
        one_agent = len(relations) == 1 and not others and not self._is_global
        cluster_suffices = not self._follows_edges or (one_agent and frame == FrameClass.of("S5"))
        cluster = _Attempt(partial(self._in_a_cluster, relations), cluster_suffices)
        if fits_cluster and cluster_suffices:
            yield cluster
            return
        yield _Attempt(partial(tableau, relations, frame), whole)
        if self._has_variables:
            yield _Attempt(partial(self._by_first_order, relations), whole)
        if not whole:
            yield _Attempt(partial(tableau, [*named, other], frame, pooled=other), True)
            for number in range(2, MAX_OTHER_RELATIONS + 1):
                more = [f"{other}{i + 1}" for i in range(number)]
                yield _Attempt(partial(tableau, [*named, *more], frame), False)
        if self._counts and hard:
            looser = FrameClass(frame.serial, frame.reflexive, frame.symmetric)
            yield _Attempt(partial(tableau, relations, looser), True)
        if self._counts and frame.euclidean and not frame.transitive:
            yield _Attempt(partial(tableau, relations, replace(frame, transitive=True)), False)
        if fits_cluster:
            yield cluster
        for rounds in ROUNDS if self._iterates else ():
            yield _Attempt(partial(tableau, relations, frame, rounds=rounds), False)

    def _by_tableau(
        self,
        relations: list[str | None],
        frame: FrameClass,
        pooled: str | None = None,
        rounds: int | None = None,
    ) -> Satisfied | None:
        translation = Translation(self._formula, relations, frame, pooled, rounds)
        exact = not translation.gaps and frame == self._frame
        for counts in _candidates(translation, exact):
            if found := self._confirmed(counts, relations):
                return found
        return None

    def _in_a_cluster(self, relations: list[str | None]) -> Satisfied | None:
        propositions = self._formula.propositions
        flat = flattened(self._formula, unused("answer", propositions))
        reflexive = FrameClass(reflexive=True)
        if (found := _Question(flat, reflexive)._by_tableau([None], reflexive)) is None:
            return None
        related = relations if self._follows_edges or self._frame.serial else []
        return self._insisted(as_cluster(found.counts, propositions, related), relations)

    def _by_first_order(self, relations: list[str | None]) -> Satisfied | None:
        from qlogic.decide.first_order import first_order_model

        counts = first_order_model(self._formula, relations, self._frame)
        return None if counts is None else self._insisted(counts, relations)

    def _insisted(self, counts: Counts, relations: list[str | None]) -> Satisfied:
        if found := self._confirmed(counts, relations):
            return found
        raise _rejected()

    def _confirmed(self, counts: Counts, relations: list[str | None]) -> Satisfied | None:
        """The answer, if the model satisfies the formula and lies in the class."""
        formula, kinds = self._formula, counts.kinds
        uncopied_edges = sum(len(seen) for kind in kinds for seen in kind.sees.values())
        if (
            counts.world_count > len(kinds) + MAX_COPIED_WORLDS
            or counts.edge_count > uncopied_edges + MAX_COPIED_EDGES
        ):
            point, model, true = None, counts.shrunk().model(), counts.satisfies(formula)
        else:
            model, deep = counts.model(), formula.depth > DEEP
            point = model.at()
            true = holds(point, formula) if deep else truth_values(model, formula)[0]
        if true and self._frame.violation(model, relations) is None:
            return Satisfied(point, counts)
        return None


def _is_refuted(formula: Formula, relations: list[str | None], frame: FrameClass) -> bool:
    """Whether a brief search proves that it has no model."""
    with suppress(UndecidedError):
        tableau = _tableau(translation := Translation(formula, relations, frame), bounded=True)
        return tableau.search([translation.root]) is None and not tableau.doubt
    return False


def _localized(formula: Formula) -> Formula:
    """With @_ for @*. They agree in a model that is given one more relation, between all worlds."""

    def step(node: Formula, operands: list[Formula]) -> Formula:
        if isinstance(node, Modality) and node.relation is Scope.ALL_WORLDS:
            return type(node)(node.quantifier, *operands, relation=Scope.ANY_EDGE)
        return node.with_children(operands)

    return fold(formula, step)


def _tableau(translation: Translation, *, bounded: bool) -> Tableau:
    circuit = translation.circuit
    effort = EFFORT + EFFORT_PER_LITERAL * len(circuit.depth) + CENSUS_EFFORT * len(circuit.counts)
    return Tableau(circuit, translation.axioms, effort if bounded else None)


def _candidates(translation: Translation, exact: bool) -> Iterator[Counts]:
    """Models to check, until the circuit is proved to have none. If it is exact, one will do."""
    tableau = _tableau(translation, bounded=not exact)
    induction = Induction(translation, tableau)
    while worlds := tableau.search([translation.root]):
        if merged := merged_model(worlds, translation):
            yield merged
        yield tableau_model(worlds, translation)
        if exact:
            raise _rejected()
        if not induction.refutes_one_of(worlds):
            reasons = "".join(f"; {gap}" for gap in list(translation.gaps)[:1])
            raise UndecidedError(f"unknown: neither a proof nor a model was found{reasons}")
    if tableau.doubt:
        raise UndecidedError(f"unknown: {tableau.doubt}")


def _rejected() -> SelfCheckError:
    return SelfCheckError(
        "the model checker rejected the prover's model. Either a quantifier's test gave two "
        "answers to one question, or this is a bug in qlogic"
    )
