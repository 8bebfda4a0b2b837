"""Exercises whose answer is two models."""

from typing import Any

import networkx as nx

from qlogic.errors import LimitError, whole_number
from qlogic.exercises import answers
from qlogic.exercises.marks import Exercise, Mark, right, wrong
from qlogic.logic import Formula, Logic, LogicLike, parse
from qlogic.semantics import holds
from qlogic.view.wording import truth
from qlogic.wl import compare

__all__ = ["POINTS", "conflict", "parting_pair", "separating_pair", "twins"]

# The test of isomorphism is slow on large regular graphs, and heeds no time limit.
MAX_TWIN_WORLDS = 50

POINTS = "two pointed models, such as (a.at(w), b.at(v))"
_GRAPHS = "two models or networkx graphs, as (first, second)"


def parting_pair(logic: LogicLike, depth: int, *, hint: str = "") -> Exercise:
    """Ask for two points that the logic first tells apart at this depth."""
    logic, depth = Logic(logic), whole_number(depth, "depth")

    def judge(answer: Any) -> Mark:
        comparison = compare(*answers.point_pair(answer), logic)
        if comparison.equivalent:
            return wrong("These are equivalent, so Player 2 wins every game.", comparison)
        if comparison.depth != depth:
            return wrong(f"These part at depth {comparison.depth}, not {depth}.", comparison)
        return right(f"It takes depth {depth}, as in {comparison.formula}.")

    return Exercise(POINTS, hint, judge)


def separating_pair(
    strong: LogicLike, weak: LogicLike, *, whole: bool = False, hint: str = ""
) -> Exercise:
    """Ask for two points, or two `whole` graphs, that only the strong logic tells apart."""
    strong, weak = Logic(strong), Logic(weak)

    def judge(answer: Any) -> Mark:
        first, second = answers.graph_pair(answer) if whole else answers.point_pair(answer)
        if not (seen := compare(first, second, weak)).equivalent:
            return wrong(f"The logic '{weak}' tells these apart too.", seen)
        if (unseen := compare(first, second, strong)).equivalent:
            return wrong(f"Not even '{strong}' tells these apart.", unseen)
        return right(f"{unseen.formula} tells them apart, and no formula of '{weak}' does.")

    return Exercise(_GRAPHS if whole else POINTS, hint, judge)


def twins(logic: LogicLike, *, hint: str = "") -> Exercise:
    """Ask for two connected graphs of different shapes with as many worlds of each type."""
    logic = Logic(logic)

    def judge(answer: Any) -> Mark:
        graphs = answers.graph_pair(answer, label=False)
        if any(len(graph.worlds) > MAX_TWIN_WORLDS for graph in graphs):
            raise LimitError(f"each graph may have at most {MAX_TWIN_WORLDS} worlds")
        shapes = [nx.DiGraph(graph.to_networkx()) for graph in graphs]
        for graph, shape in zip(graphs, shapes, strict=True):
            if not nx.is_weakly_connected(shape):
                return wrong("This graph is not connected.", graph)
        if not (comparison := compare(*graphs, logic, whole="counts")).equivalent:
            return wrong("These differ in how many worlds they have of some color.", comparison)
        if nx.is_isomorphic(*shapes):
            return wrong("These are the same graph, up to names and labels.", list(graphs))
        return right("They are different graphs, with as many worlds of each color in every round.")

    return Exercise(_GRAPHS, hint, judge)


def conflict(rule: Formula | str, logic: LogicLike, *, hint: str = "") -> Exercise:
    """Ask for two graphs that a sentence labels differently, and whose table rows are equal."""
    sentence, logic = parse(rule), Logic(logic)

    def judge(answer: Any) -> Mark:
        graphs = answers.graph_pair(answer)
        first, second = (holds(graph, sentence) for graph in graphs)
        if first == second:
            reason = f"The rule {truth(first)} in both, so they have the same label."
            return wrong(reason, list(graphs), sentence)
        if not (comparison := compare(*graphs, logic, whole="counts")).equivalent:
            return wrong(f"Their rows in the table for {logic} differ.", comparison)
        return right(f"Their labels differ, and their rows for {logic} are equal at every depth.")

    return Exercise(_GRAPHS, hint, judge)
