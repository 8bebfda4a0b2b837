"""Decides whether a formula has a model, by reading it in one way or, failing that, in several."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from qlogic.decide.counts import Counts
from qlogic.decide.frames import FrameClass
from qlogic.decide.induction import Induction
from qlogic.decide.models import merged_model, tableau_model
from qlogic.decide.roles import parts_of
from qlogic.decide.tableau import Tableau, World
from qlogic.decide.translation import Translation, as_box
from qlogic.errors import ArgumentError, SelfCheckError, UndecidedError, listing
from qlogic.logic import Edge, Fixpoint, Formula, Modality, Other, Scope, Star
from qlogic.model import KripkeModel, Pointed
from qlogic.progress import task
from qlogic.semantics import holds, truth_values

__all__ = ["Satisfied", "decide"]

# Copies may add this much to a model that is written out.
MAX_COPIED_WORLDS = 100_000
MAX_COPIED_EDGES = 1_000_000
# Where there may be no answer, a search expands this many worlds, and two more for each variable.
EFFORT = 2_000
MAX_OTHER_RELATIONS = 4
ROUNDS = (1, 2, 4, 8, 16, 32)
# Past this depth, checking from the start outward beats checking at all worlds at once.
DEEP = 200


@dataclass(frozen=True)
class Satisfied:
    """A checked model of a formula. `model` is None if it is too large to write out."""

    model: Pointed | None
    counts: Counts


class _Reading(NamedTuple):
    """The arguments of a `Translation`, and whether it covers all the models in question."""

    relations: list[str | None]
    frame: FrameClass
    covers_all: bool
    pooled: str | None = None
    rounds: int | None = None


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
        nodes = formula.subformulas()
        parts = parts_of({node.relation for node in nodes if isinstance(node, Modality | Edge)})
        self._named: list[str | None] = [*sorted({p for p in parts if isinstance(p, str)})]
        if self._named and None in parts:
            raise ArgumentError(
                f"this formula follows both unnamed edges and the relations "
                f"{listing(self._named)}, but a model's edges are all named or all unnamed. "
                "Write <@_> for any edge"
            )
        self._counts = any(isinstance(node, Modality) and not as_box(node) for node in nodes)
        self._iterates = any(isinstance(item, Fixpoint | Star) for item in (*nodes, *parts))
        if self._iterates or formula.free_variables or formula.free_set_variables:
            truth_values(KripkeModel(["w0"]), formula)  # it refuses what has no meaning
        excludes = any(isinstance(part, Other) for part in parts)
        self.sees_others = None not in parts and (excludes or Scope.ANY_EDGE in parts)
        # Any further relation would be serial, so having none is a case of its own.
        self.needs_no_others = excludes and frame.serial

    def settle(self, *, others: bool) -> Satisfied | None:
        """The answer for models that have, or have not, other relations than those named."""
        doubts = []
        for reading in self._readings(others):
            try:
                found = self._attempt(reading)
            except UndecidedError as doubt:
                doubts.append(doubt)
            else:
                if found or reading.covers_all:
                    return found
        raise doubts[0]

    def _readings(self, others: bool) -> Iterator[_Reading]:
        """The most faithful reading, then looser ones for a proof and stricter ones for a model."""
        frame, named = self._frame, self._named
        stem = "other"
        while any(str(name).startswith(stem) for name in named):
            stem += "_"
        relations = [*named, stem] if named and others else named or [None]
        # Otherwise a union of relations in the class lies in it, and one can stand for all others.
        if others and (frame.transitive or frame.euclidean):
            yield _Reading(relations, frame, covers_all=False)
            yield _Reading([*named, stem], frame, covers_all=True, pooled=stem)
            for number in range(2, MAX_OTHER_RELATIONS + 1):
                more = [f"{stem}{i + 1}" for i in range(number)]
                yield _Reading([*named, *more], frame, covers_all=False)
        else:
            yield _Reading(relations, frame, covers_all=True)
        if self._counts and (frame.transitive or frame.euclidean):
            looser = FrameClass(frame.serial, frame.reflexive, frame.symmetric)
            yield _Reading(relations, looser, covers_all=True)
        if self._counts and frame.euclidean and not frame.transitive:
            yield _Reading(relations, replace(frame, transitive=True), covers_all=False)
        if self._iterates:
            yield from (_Reading(relations, frame, False, rounds=rounds) for rounds in ROUNDS)

    def _attempt(self, reading: _Reading) -> Satisfied | None:
        """A model, or None if there is none on this reading."""
        translation = Translation(
            self._formula, reading.relations, reading.frame, reading.pooled, reading.rounds
        )
        exact = not translation.gaps and reading.frame == self._frame
        effort = None if exact else EFFORT + len(translation.circuit.depth)
        tableau = Tableau(translation.circuit, translation.axioms, effort)
        induction = Induction(translation, tableau)
        while worlds := tableau.search([translation.root]):
            for counts in _candidates(worlds, translation):
                if found := self._confirmed(counts, reading.relations):
                    return found
            if exact:
                raise SelfCheckError(
                    f"the model found for {self._formula!r} was not confirmed. Either a "
                    "quantifier's test gave two answers to one question, or this is a bug in qlogic"
                )
            if not induction.refutes_one_of(worlds):
                reason = next(iter(translation.gaps), f"the frames of {self._frame} are too hard")
                raise UndecidedError(f"unknown: neither a proof nor a model was found; {reason}")
        if tableau.doubt:
            raise UndecidedError(f"unknown: {tableau.doubt}")
        return None

    def _confirmed(self, counts: Counts, relations: list[str | None]) -> Satisfied | None:
        """The answer, if the model satisfies the formula and lies in the class."""
        formula, single = self._formula, sum(len(s) for k in counts.kinds for s in k.sees.values())
        if (
            counts.world_count > len(counts.kinds) + MAX_COPIED_WORLDS
            or counts.edge_count > single + MAX_COPIED_EDGES
        ):
            # No frame condition speaks of more than three worlds.
            point, model, true = None, counts.capped(3).model(), counts.satisfies(formula)
        else:
            point = (model := counts.model()).at()
            true = (
                holds(point, formula) if formula.depth > DEEP else truth_values(model, formula)[0]
            )
        if true and self._frame.violation(model, relations) is None:
            return Satisfied(point, counts)
        return None


def _candidates(worlds: list[World], translation: Translation) -> Iterator[Counts]:
    if merged := merged_model(worlds, translation):
        yield merged
    yield tableau_model(worlds, translation)
