"""Judges of answers about formulas. Each takes what was asked for, and then the answer."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from qlogic import lab
from qlogic.errors import ArgumentError, UndecidedError
from qlogic.exercises import answers
from qlogic.exercises.marks import Mark, right, wrong
from qlogic.logic import Scope, Variable, parse
from qlogic.model import GraphCollection, KripkeModel, Pointed
from qlogic.model.kripke import pointed
from qlogic.semantics import holds, truth_values
from qlogic.view import why
from qlogic.view.wording import truth

__all__ = ["countermodel", "same_meaning", "same_rule", "shortest_separator", "worlds_where"]

MAX_WORLDS = 8


def worlds_where(model: KripkeModel, formula: str, answer: Any) -> Mark:
    """The answer lists the worlds of the model where the formula holds."""
    chosen = {model.at(name).world for name in answers.world_names(answer)}
    for world in model.worlds:
        account = why(model.at(world), formula)
        if account.holds != (world in chosen):
            fault = "left out" if account.holds else "listed"
            reason = f"You {fault} {world}, but the formula {truth(account.holds)} there."
            return wrong(reason, account)
    return right(f"{formula} holds at those worlds, and at no other.")


def same_meaning(meant: str, allowed: str, answer: Any) -> Mark:
    """The answer is a formula that no small model tells from the one that is meant."""
    formula = answers.formula_in(answer, allowed)
    if (point := lab.find_model(~formula.iff(meant), MAX_WORLDS)) is None:
        return right(f"It says just that, on every model of up to {MAX_WORLDS} worlds.")
    yours = holds(point, formula)
    should = "fail" if yours else "hold"
    reason = f"Your formula {truth(yours)} at {point.world} here, where it should {should}."
    return wrong(reason, point, formula)


def countermodel(premise: str, conclusion: str, answer: Any) -> Mark:
    """The answer is a pointed model where the premise holds and the conclusion fails."""
    point = pointed(answer)
    if not holds(point, premise):
        return wrong(f"The premise has to hold at {point.world}.", point, parse(premise))
    if holds(point, conclusion):
        return wrong(f"The conclusion has to fail at {point.world}.", point, parse(conclusion))
    return right(f"At {point.world} the premise holds, and the conclusion fails.")


def shortest_separator(pair: Sequence[Pointed], allowed: str, answer: Any) -> Mark:
    """The answer is a smallest formula that holds at the first point and fails at the second."""
    formula = answers.formula_in(answer, allowed)
    for point, wanted in zip(pair, (True, False), strict=True):
        if holds(point, formula) != wanted:
            should = "hold" if wanted else "fail"
            return wrong(f"Your formula has to {should} at {point.world}.", list(pair), formula)
    best = lab.shortest_formula(pair[:1], pair[1:], allowed)
    if not best.proved_minimal:
        raise UndecidedError(f"this cannot be marked: {best.stopped}")
    if formula.size > (least := best.lower_bound):
        reason = f"It does tell them apart, but its size is {formula.size}, and {least} will do."
        return wrong(reason, list(pair), formula)
    return right(f"It tells them apart, and no formula is smaller than its size of {formula.size}.")


def same_rule(graphs: Sequence[KripkeModel], meant: str, answer: Any) -> Mark:
    """The answer is a formula that agrees with the rule at every world of these graphs."""
    formula, collection = parse(answer), GraphCollection.of(graphs)
    if not any(r is Scope.ALL_WORLDS or isinstance(r, Variable) for r in formula.relations):
        raise ArgumentError("a rule speaks of a whole graph, so it needs a modality such as <@*>")
    differs = truth_values(collection, formula) != truth_values(collection, meant)
    by_graph = np.split(differs, collection.offsets[1:-1])
    missed = [graph for graph, faults in zip(graphs, by_graph, strict=True) if faults.any()]
    if not missed:
        return right(f"It labels all {len(graphs)} graphs correctly, seen and unseen.")
    graph = min(missed, key=lambda g: len(g.worlds))
    label = holds(graph.at(graph.worlds[0]), meant)
    reason = f"It gets {len(missed)} of {len(graphs)} graphs wrong. This one's label is {label}."
    return wrong(reason, graph, formula)
