"""Holds the prover against the bounded search and against random models of a frame class."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import compress, product
from random import Random
from typing import NamedTuple

from qlogic.decide import FrameClass, decide
from qlogic.errors import (
    LimitError,
    OutOfTimeError,
    QLogicError,
    SelfCheckError,
    UndecidedError,
    counted,
)
from qlogic.lab.case import Case
from qlogic.lab.checks.registry import check
from qlogic.lab.frames import Frames
from qlogic.lab.hard_pairs import relations_for
from qlogic.lab.random_logic import random_fixpoint, random_formula, random_linear_quantifier
from qlogic.lab.random_models import random_sketch
from qlogic.lab.satisfiability import ModelSearch
from qlogic.lab.shrinking import shrink
from qlogic.lab.sketch import Sketch
from qlogic.logic import FALSE, TRUE, Formula, Logic, Prop, conjunction, fold
from qlogic.logic.builtin import Builtin
from qlogic.model import KripkeModel, Pointed
from qlogic.progress import checkpoint, time_limit
from qlogic.semantics import Checker, holds, truth_values

__all__ = ["prover_is_not_contradicted", "question_of", "shrunk"]

# Every combination of the five conditions. They make fifteen classes.
FRAME_CLASSES = tuple(dict.fromkeys(FrameClass(*c) for c in product([False, True], repeat=5)))
MAX_DEGREE = 3  # for the representation of a family, and for random models
SEARCHED_WORLDS = 3
RANDOM_MODELS, RANDOM_WORLDS = 4, 6
PROVER_SECONDS = 5.0


@check("prover")
def prover_is_not_contradicted(case: Case) -> Iterator[str]:
    """No model refutes the prover's proof, and its own model is one. The pair plays no part."""
    if case.settings.logic is None and case.number // len(FRAME_CLASSES) % 2:
        return  # every other run through the classes, to keep the default sweep short
    trial = question_of(case).trial()
    case.tally["prover", trial.answer] += 1
    if trial.fault:
        yield trial.fault


class Trial(NamedTuple):
    """The prover's answer, what is wrong with it if anything, and a model that shows that."""

    answer: str
    fault: str | None = None
    model: Pointed | None = None


@dataclass(frozen=True)
class Question:
    """Whether a formula is satisfiable in a class, and how to draw models over the `relations`."""

    formula: Formula
    frame: FrameClass
    relations: tuple[str | None, ...]
    seed: int

    def models(self) -> Iterator[Sketch]:
        """Random ones in the class, and the same each time."""
        rng, frames = Random(self.seed), Frames(self.frame, self.relations)
        for _ in range(RANDOM_MODELS):
            yield random_sketch(rng.randint(2, RANDOM_WORLDS), rng, MAX_DEGREE, ("p", "q"), frames)

    def trial(self) -> Trial:
        try:
            with time_limit(PROVER_SECONDS):
                found = decide(self.formula, self.frame)
            if found is None:
                return self._against_the_proof()
            return self._against_the_model(found.model) if found.model else Trial("satisfiable")
        except (UndecidedError, LimitError):
            return Trial("unknown")
        except OutOfTimeError:
            checkpoint()  # the caller's own limit, if that is the one that ran out
            return Trial("out of time")
        except SelfCheckError as error:
            return Trial("failed", f"on {self}, {error}")

    def __str__(self) -> str:
        return f"{self.formula} in {self.frame}"

    def _against_the_proof(self) -> Trial:
        search = ModelSearch(self.formula, self.frame)
        sketch, source = search.up_to(SEARCHED_WORLDS), "the bounded search finds a model"
        if sketch is None:
            sketch, source = next(self._random_models(), None), "a random model satisfies it"
        if sketch is None:
            return Trial("unsatisfiable")
        smaller = shrink((sketch,), lambda case: search.accepts(*case), self._frames(sketch))
        *_, (sketch,) = (sketch,), *smaller
        fault = f"the prover calls {self} unsatisfiable, but {source}"
        return Trial("unsatisfiable", fault, sketch.model().at())

    def _against_the_model(self, point: Pointed) -> Trial:
        """The prover has checked its model too, but by other code for each of these tests."""
        sketch, size, fault = Sketch.of(point), len(point.model.worlds), None
        if self._frames(sketch).closed(sketch) != sketch:
            fault = "is outside that class"
        elif not holds(point, self.formula):
            fault = "does not satisfy it"
        elif size <= SEARCHED_WORLDS and not ModelSearch(self.formula, self.frame).up_to(size):
            fault = f"has {counted(size, 'world')}, but the bounded search finds none"
        return Trial("satisfiable", fault and f"the prover's model of {self} {fault}", point)

    def _random_models(self) -> Iterator[Sketch]:
        for sketch in self.models():
            true = Checker(sketch.model()).values(self.formula, sketch.worlds)
            yield from map(sketch.pointed_at, compress(sketch.worlds, true))

    def _frames(self, sketch: Sketch) -> Frames:
        names = {*self.formula.relation_names, *(relation for *_, relation in sketch.edges)}
        return Frames(self.frame, tuple(sorted(names, key=str)) or (None,))


def question_of(case: Case) -> Question:
    """Each run of fifteen cases meets every frame class, in an order of its own."""
    run, place = divmod(case.number, len(FRAME_CLASSES))
    order = Random(f"{case.settings.seed}/{run}").sample(FRAME_CLASSES, len(FRAME_CLASSES))
    rng, logic = Random(case.seed), case.logic
    if case.settings.logic is None and not _is_built_in(logic):
        logic = logic.with_members(random_linear_quantifier(rng))  # it seldom decides on a table
    return _random_question(logic, order[place], rng)


def _random_question(logic: Logic, frame: FrameClass, rng: Random) -> Question:
    """A conjunction of random formulas of the logic, or of `basic` with the same `with`.

    In one question of three, each is made true at the start of the first random model, by negating
    it if need be. Then a wrong proof cannot go unnoticed for want of a model.
    """
    basic = logic.with_members("basic")  # which is decided in every class
    if rng.random() < 0.5 or not logic.representation(MAX_DEGREE):
        logic = basic
    # Where it may have no answer, the prover can take long to give up.
    has_terms = logic.modalities.hidden or logic.modalities.terms
    is_quick = logic == basic or (_is_built_in(logic) and not has_terms)
    depths = rng.choices([1, 2, 2], k=rng.randint(2, 6)) if is_quick else [1, 1]
    names, props = relations_for(logic, rng), rng.choice([1, 1, 2])
    parts = [
        random_formula(logic, depth, rng, max_degree=MAX_DEGREE, props=props, relations=names)
        for depth in depths
    ]
    if logic == basic and rng.random() < 0.2:
        parts[0] = random_fixpoint(logic, 1, rng, props=props, relations=names)
    formula = conjunction(parts)
    relations = sorted(formula.relation_names.union([] if isinstance(names, int) else names))
    question = Question(formula, frame, tuple(relations) or (None,), rng.getrandbits(32))
    if rng.random() < 2 / 3:
        return question
    first = Checker(next(question.models()).model())
    return replace(question, formula=conjunction(p if first.holds(p, 0) else ~p for p in parts))


def _is_built_in(logic: Logic) -> bool:
    return all(isinstance(q, Builtin) for q in logic.representation(MAX_DEGREE))


def shrunk(question: Question) -> Iterator[tuple[Question, Trial]]:
    """The question, then ever smaller ones on which the prover is at fault too."""
    smaller: Sequence[Formula] = [question.formula]
    while True:
        for formula in smaller:
            checkpoint()
            if (trial := (question := replace(question, formula=formula)).trial()).fault:
                yield question, trial
                smaller = sorted(dict.fromkeys(_cuts(formula)), key=lambda cut: cut.size)
                break
        else:
            return


def _cuts(formula: Formula) -> Iterator[Formula]:
    """The formula with a part replaced by an atom or by an operand, if it still has a meaning."""
    for part in formula.subformulas():
        for other in (TRUE, FALSE, Prop("p"), *part.children) if part.children else ():
            cut = _replaced(formula, part, other)
            with suppress(QLogicError):  # a variable may be free, or a body not monotone
                truth_values(KripkeModel(["w"]), cut)
                yield cut


def _replaced(formula: Formula, old: Formula, new: Formula) -> Formula:
    return fold(
        formula, lambda part, children: new if part is old else part.with_children(children)
    )
