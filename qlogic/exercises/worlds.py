"""Exercises whose answer picks, groups or pairs the worlds of a given model."""

from collections.abc import Mapping
from itertools import combinations, islice
from typing import Any

from qlogic.bisimulation import check_bisimulation
from qlogic.errors import ArgumentError, counted, listing, suggestion, whole_number
from qlogic.exercises import answers
from qlogic.exercises.marks import MAX_STEPS, Exercise, Mark, refuted, right, unsolvable, wrong
from qlogic.exercises.shading import Shading
from qlogic.logic import Formula, Logic, LogicLike, Not, parse
from qlogic.model import KripkeModel, Pointed, World
from qlogic.model.kripke import pointed
from qlogic.semantics import extension
from qlogic.view import why
from qlogic.view.wording import truth
from qlogic.wl import compare

__all__ = ["bisimulation", "classes", "valuation", "worlds"]

# A valuation exercise is searched for a solution among so many sets of worlds.
MAX_VALUATIONS = 1024

_WORLDS = 'a set of worlds, written like {"one", "another"}'


def worlds(
    model: Any, formula: Formula | str, *, drawing: Mapping[str, Any] | None = None, hint: str = ""
) -> Exercise:
    """Ask for the set of the model's worlds where the formula holds.

    `drawing` has the arguments with which the question `draw`s the model, such as its layout.
    """
    graph, asked = answers.graph(model), parse(formula)
    _refuse_misspellings(graph, asked)
    true = extension(graph, asked)

    def judge(answer: Any) -> Mark:
        chosen = frozenset(answers.worlds(graph, answer))
        if not (faults := [w for w in graph.worlds if (w in true) != (w in chosen)]):
            return right(f"{asked} holds at those worlds, and at no other.")
        account = why(graph.at(faults[0]), asked, MAX_STEPS)
        fault, value = "left out" if account.holds else "listed", truth(account.holds)
        reason = f"You {fault} {faults[0]}, but the formula {value} there."
        if len(faults) > 1:
            reason += f" Your answer is also wrong about {counted(len(faults) - 1, 'other world')}."
        picture = Shading(graph, chosen, faults[0], f"{fault}, but the formula {value}")
        return wrong(reason, account, why=account, picture=picture, drawing=drawing or {})

    return Exercise(_WORLDS, hint, judge, lambda: graph)


def valuation(
    model: Any, proposition: str, goal: Formula | str, *, most: int | None = None, hint: str = ""
) -> Exercise:
    """Ask for the worlds at which to make a proposition true, and at `most` so many.

    The goal then has to hold at the start or, in a model without one, everywhere.
    """
    subject, claim = answers.point_or_graph(model), parse(goal)
    # A goal ~a is reported as a's failing.
    claim, wanted = (claim.children[0], False) if isinstance(claim, Not) else (claim, True)
    graph = subject.model if isinstance(subject, Pointed) else subject
    places = [subject.world] if isinstance(subject, Pointed) else graph.worlds
    limit = len(graph.worlds) if most is None else whole_number(most, "most")
    if proposition not in claim.propositions:
        raise ArgumentError(f"the goal does not speak of {proposition!r}")
    _refuse_misspellings(graph.with_proposition(proposition, graph.worlds), claim)

    def failures(changed: KripkeModel) -> list[World]:
        true = extension(changed, claim)
        return [world for world in places if (world in true) != wanted]

    sizes = range(min(limit, len(graph.worlds)) + 1)
    choices = (chosen for size in sizes for chosen in combinations(graph.worlds, size))
    tried = islice(choices, MAX_VALUATIONS)
    fails = all(failures(graph.with_proposition(proposition, chosen)) for chosen in tried)
    if fails and next(choices, None) is None:
        raise unsolvable(f"no choice of up to {counted(limit, 'world')} meets the goal")

    def judge(answer: Any) -> Mark:
        if len(chosen := set(answers.worlds(graph, answer))) > limit:
            raise ArgumentError(f"you chose {len(chosen)} worlds, and the limit is {limit}")
        changed = graph.with_proposition(proposition, chosen)
        if faults := failures(changed):
            reason = f"With {proposition} true there, {claim} {truth(not wanted)} at {faults[0]}."
            picture = changed.at(faults[0]) if isinstance(subject, Pointed) else changed
            return refuted(reason, changed.at(faults[0]), claim, picture=picture)
        where = f"at {subject.world}" if isinstance(subject, Pointed) else "everywhere"
        return right(f"With {proposition} true there, {claim} {truth(wanted)} {where}.")

    return Exercise(_WORLDS, hint, judge, lambda: subject)


def classes(model: Any, logic: LogicLike, depth: int | None = None, *, hint: str = "") -> Exercise:
    """Ask for the classes of worlds that no formula of the logic, up to a depth, tells apart."""
    graph, logic = answers.graph(model), Logic(logic)
    bound = "" if depth is None else f" of depth {whole_number(depth, 'depth')} or less"

    def judge(answer: Any) -> Mark:
        groups = [answers.worlds(graph, group) for group in answers.items(answer)]
        place = {world: i for i, group in enumerate(groups) for world in group}
        if not len(place) == len(graph.worlds) == sum(map(len, groups)):
            raise ArgumentError(f"each of {listing(graph.worlds)} belongs in exactly one class")
        for w, v in combinations(graph.worlds, 2):
            comparison = compare(graph.at(w), graph.at(v), logic, depth)
            if place[w] == place[v] and not comparison.equivalent:
                return wrong(f"You put {w} with {v}, but a formula tells them apart.", comparison)
            if place[w] != place[v] and comparison.equivalent:
                reason = f"You parted {w} from {v}, but no formula{bound} tells them apart."
                return wrong(reason, [graph.at(w), graph.at(v)])
        return right(f"Those are the classes that no formula{bound} can split.")

    form = 'a list of classes, such as [{"a", "b", "c"}, {"d", "e", "f"}]'
    return Exercise(form, hint, judge, lambda: graph)


def bisimulation(
    first: KripkeModel | Pointed,
    second: KripkeModel | Pointed,
    logic: LogicLike = "basic",
    *,
    hint: str = "",
) -> Exercise:
    """Ask for a bisimulation that pairs the two points."""
    one, other, logic = pointed(first), pointed(second), Logic(logic)
    start = one.world, other.world
    if logic.modalities.variables:
        raise unsolvable("with variables, a bisimulation pairs assignments and not worlds")
    if not (comparison := compare(one, other, logic)).equivalent:
        raise unsolvable(f"the two are {comparison}")

    def judge(answer: Any) -> Mark:
        pairs = answers.world_pairs(one.model, other.model, answer)
        if start not in pairs:
            return wrong(f"It has to pair {one.world} with {other.world}.", [one, other])
        if (verdict := check_bisimulation(one, other, pairs, logic)).pair is None:
            return right(f"It is {verdict}, and it pairs {one.world} with {other.world}.")
        w, v = verdict.pair
        return wrong(f"It is {verdict}.", [one.model.at(w), other.model.at(v)])

    return Exercise(f"a list of pairs, such as {[start]}", hint, judge, lambda: (one, other))


def _refuse_misspellings(model: KripkeModel, formula: Formula) -> None:
    """A proposition may be true nowhere, unless the model has one that is spelled much like it."""
    relations = set(filter(None, model.relations))
    for used, known in (
        (formula.propositions, model.propositions()),
        (formula.relation_names, relations),
    ):
        for name in sorted(used - known):
            if meant := suggestion(name, sorted(known - used)):
                raise ArgumentError(f"the model has no {name!r}{meant}")
