"""Exercises whose answer is two models."""

from collections.abc import Sequence
from typing import Any

import networkx as nx

from qlogic import lab
from qlogic.errors import LimitError, whole_number
from qlogic.exercises import answers
from qlogic.exercises.language import Language, for_whole_graphs, require_sentence
from qlogic.exercises.marks import Exercise, Mark, if_settled_soon, right, unsolvable, wrong
from qlogic.lab.ranges import named_in, ranges_of
from qlogic.logic import Formula, Logic, LogicLike, parse
from qlogic.model import KripkeModel
from qlogic.semantics import holds
from qlogic.view.wording import truth
from qlogic.wl import compare

__all__ = ["POINTS", "pair", "twins"]

# The test of isomorphism is slow on large regular graphs, and heeds no time limit.
MAX_TWIN_WORLDS = 50

POINTS = "two pointed models, such as (a.at(w), b.at(v))"
_GRAPHS = "two models or networkx graphs, as (first, second)"


def pair(
    logic: LogicLike,
    *,
    but_not: "LogicLike | None" = None,
    depth: int | None = None,
    whole: bool = False,
    hint: str = "",
) -> Exercise:
    """Ask for two points, or two `whole` graphs, that the logic tells apart.

    The logic `but_not` must not, and `depth` is the least at which they have to differ.
    """
    strong, weak = Logic(logic), None if but_not is None else Logic(but_not)
    if depth is not None:
        whole_number(depth, "depth")
    if weak is not None and _has_the_ranges(weak, strong):
        with if_settled_soon():
            if strong.plain == weak.plain or lab.separate_logics(strong.plain, weak.plain) is None:
                raise unsolvable(f"'{weak}' tells apart whatever '{strong}' does")

    def judge(answer: Any) -> Mark:
        first, second = answers.graph_pair(answer) if whole else answers.point_pair(answer)
        if weak is not None and not (seen := compare(first, second, weak)).equivalent:
            return wrong(f"The logic '{weak}' tells these apart.", seen)
        if (comparison := compare(first, second, strong)).equivalent:
            return wrong(f"No formula of '{strong}' tells these apart.", comparison)
        if depth not in (None, comparison.depth):
            return wrong(f"These part at depth {comparison.depth}, not {depth}.", comparison)
        unseen = "" if weak is None else f", and no formula of '{weak}' tells them apart"
        return right(f"They part at depth {comparison.depth}, by {comparison.formula}{unseen}.")

    return Exercise(_GRAPHS if whole else POINTS, hint, judge)


def twins(logic: LogicLike, sentence: Formula | str | None = None, *, hint: str = "") -> Exercise:
    """Ask for two graphs with as many worlds of each type, which the sentence tells apart.

    Without a sentence, they have to be connected, and of different shapes.
    """
    logic, rule = Logic(logic), None if sentence is None else parse(sentence)
    if rule is not None:
        require_sentence(rule)
        if rule in Language(for_whole_graphs(logic), relations=rule.relation_names):
            raise unsolvable(f"the types of {logic} decide whether {rule} holds")

    def judge(answer: Any) -> Mark:
        graphs = answers.graph_pair(answer, label=False if rule is None else None)
        if (mark := _by_shape(graphs) if rule is None else _by_rule(graphs, rule)) is not None:
            return mark
        if not (comparison := compare(*graphs, logic, whole="counts")).equivalent:
            return wrong(f"Under {logic}, one has more worlds of some color.", comparison)
        differ = "They are different graphs" if rule is None else "Their labels differ"
        return right(f"{differ}, with as many worlds of each color in every round of {logic}.")

    return Exercise(_GRAPHS, hint, judge)


def _has_the_ranges(logic: Logic, other: Logic) -> bool:
    relations = ["any other", *named_in(logic), *named_in(other)]
    return set(ranges_of(other, relations)) <= set(ranges_of(logic, relations))


def _by_shape(graphs: Sequence[KripkeModel]) -> Mark | None:
    if any(len(graph.worlds) > MAX_TWIN_WORLDS for graph in graphs):
        raise LimitError(f"each graph may have at most {MAX_TWIN_WORLDS} worlds")
    shapes = [nx.DiGraph(graph.to_networkx()) for graph in graphs]
    for graph, shape in zip(graphs, shapes, strict=True):
        if not nx.is_weakly_connected(shape):
            return wrong("This graph is not connected.", graph)
    if nx.is_isomorphic(*shapes):
        return wrong("These are the same graph, up to names and labels.", list(graphs))
    return None


def _by_rule(graphs: Sequence[KripkeModel], rule: Formula) -> Mark | None:
    first, second = (holds(graph, rule) for graph in graphs)
    if first != second:
        return None
    reason = f"The rule {truth(first)} in both, so they have the same label."
    return wrong(reason, list(graphs), rule)
