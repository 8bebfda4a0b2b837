"""Judges of answers about equivalence. Each takes what was asked for, and then the answer."""

from itertools import combinations
from typing import Any

import networkx as nx

from qlogic.errors import ArgumentError, LimitError, listing
from qlogic.exercises import answers
from qlogic.exercises.marks import Mark, right, wrong
from qlogic.logic import parse
from qlogic.model import KripkeModel
from qlogic.semantics import holds
from qlogic.view.wording import truth
from qlogic.wl import compare

__all__ = ["classes_after", "conflict", "only_told_apart_by", "parting_at", "twins"]

# The test of isomorphism is slow on large regular graphs, and heeds no time limit.
MAX_TWIN_WORLDS = 50


def classes_after(model: KripkeModel, logic: str, depth: int, answer: Any) -> Mark:
    """The answer groups the worlds by their colors in this round."""
    groups = [answers.world_names(group) for group in answers.items(answer)]
    place = {model.at(name).world: i for i, group in enumerate(groups) for name in group}
    if not len(place) == len(model.worlds) == sum(map(len, groups)):
        raise ArgumentError(f"each of {listing(model.worlds)} belongs in exactly one class")
    for w, v in combinations(model.worlds, 2):
        comparison = compare(model.at(w), model.at(v), logic, depth)
        if place[w] == place[v] and not comparison.equivalent:
            return wrong(f"You put {w} with {v}, but they have parted by then.", comparison)
        if place[w] != place[v] and comparison.equivalent:
            reason = f"You parted {w} from {v}, but for {depth} steps they see the same."
            return wrong(reason, [model.at(w), model.at(v)])
    return right(f"Those are the classes of round {depth}.")


def parting_at(logic: str, depth: int, answer: Any) -> Mark:
    """The answer is two points that the logic first tells apart at this depth."""
    comparison = compare(*answers.point_pair(answer), logic)
    if comparison.equivalent:
        return wrong("These are equivalent, so Player 2 wins every game.", comparison)
    if comparison.depth != depth:
        return wrong(f"These part at depth {comparison.depth}, not {depth}.", comparison)
    return right(f"It takes depth {depth}, as in {comparison.formula}.")


def only_told_apart_by(strong: str, weak: str, answer: Any) -> Mark:
    """The answer is two points that one logic tells apart and the other does not."""
    pair = answers.point_pair(answer)
    if not (seen := compare(*pair, weak)).equivalent:
        return wrong(f"The logic '{weak}' tells these apart too.", seen)
    if (unseen := compare(*pair, strong)).equivalent:
        return wrong(f"Not even {strong} tells these apart.", unseen)
    return right(f"{unseen.formula} tells them apart, and no formula of '{weak}' does.")


def twins(logic: str, answer: Any) -> Mark:
    """The answer is two connected graphs of different shapes with as many worlds of each type."""
    graphs = answers.graph_pair(answer, label=False)
    if any(len(graph.worlds) > MAX_TWIN_WORLDS for graph in graphs):
        raise LimitError(f"each graph may have at most {MAX_TWIN_WORLDS} worlds, and 6 will do")
    shapes = [nx.DiGraph(graph.to_networkx()) for graph in graphs]
    for graph, shape in zip(graphs, shapes, strict=True):
        if not nx.is_weakly_connected(shape):
            return wrong("This graph is not connected.", graph)
    if not (comparison := compare(*graphs, logic, whole="counts")).equivalent:
        return wrong("These differ in how many worlds they have of some type.", comparison)
    if nx.is_isomorphic(*shapes):
        return wrong("These are the same graph, up to names and labels.", list(graphs))
    return right("They are different graphs, with as many worlds of each type at every depth.")


def conflict(rule: str, logic: str, answer: Any) -> Mark:
    """The answer is two graphs that the rule labels differently, and whose rows are equal."""
    graphs = answers.graph_pair(answer)
    first, second = (holds(graph.at(graph.worlds[0]), rule) for graph in graphs)
    if first == second:
        reason = f"The rule {truth(first)} in both, so they have the same label."
        return wrong(reason, list(graphs), parse(rule))
    if not (comparison := compare(*graphs, logic, whole="counts")).equivalent:
        return wrong(f"Their rows in the table for {logic} differ.", comparison)
    return right(f"Their labels differ, and their rows for {logic} are equal at every depth.")
