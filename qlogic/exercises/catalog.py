"""The exercises by name, in the order of the notebooks that ask them. This file has answers."""

from collections.abc import Mapping
from functools import cache, partial
from types import MappingProxyType

from qlogic import gallery, lab
from qlogic.exercises import formulas, games, pairs, quantifiers
from qlogic.exercises.marks import Exercise
from qlogic.model import KripkeModel
from qlogic.semantics import holds

__all__ = ["EXERCISES"]

_FORMULA = 'a formula in quotes, such as "p & ~q"'
_MODEL = "a model that has a start world, or model.at(world)"
_POINTS = "two pointed models, such as (a.at(w), b.at(v))"
_GRAPHS = "two models or networkx graphs, as (first, second)"
_QUANTIFIER = 'a quantifier, such as "odd", "{k > 3}" or lambda n, k: k > 3'


def _edges(text: str) -> list[tuple[str, ...]]:
    return [tuple(ends) for ends in text.split()]


_BALLOTS = gallery.star("w", p=2, q=2, r=1).at(), gallery.star("v", p=1, q=1, r=2).at()
_TADPOLE = KripkeModel("abcdef", _edges("ab bc ca cd de ef"), directed=False)
_FORKS = (
    KripkeModel(
        {"w": [], "a": [], "b": [], "c": ["p"], "d": [], "e": ["p"]},
        _edges("wa wb ac ad be"),
    ).at("w"),
    KripkeModel(
        {"v": [], "f": [], "g": [], "h": [], "i": ["p"], "j": [], "k": ["p"], "m": []},
        _edges("vf vg vh fi fj gk hm"),
    ).at("v"),
)
_STUCK = (
    KripkeModel("wabcd", _edges("wa wb wc cd")).at("w"),
    KripkeModel("vefghi", _edges("ve vf vg fh gi")).at("v"),
)
_HIDDEN_RULE = "<@*>(q & ~p & <>p)"
_SEEN_GRAPHS = 200


@cache
def _trees() -> list[KripkeModel]:
    return [lab.random_tree(6 + seed % 5, seed, props=2) for seed in range(2 * _SEEN_GRAPHS)]


def _labeled_trees() -> tuple[list[KripkeModel], list[bool]]:
    seen = _trees()[:_SEEN_GRAPHS]
    return seen, [holds(tree.at("w0"), _HIDDEN_RULE) for tree in seen]


EXERCISES: Mapping[str, Exercise] = MappingProxyType(
    {
        "safe-step": Exercise(
            _FORMULA,
            "A box asks nothing of a dead end. What rules one out?",
            partial(formulas.same_meaning, "<>true & []p", "some, all"),
        ),
        "traffic-light": Exercise(
            'a set of worlds, such as {"red", "amber"}',
            "First find where <>stop holds. Then look at each world's successors, if it has any.",
            partial(formulas.worlds_where, gallery.traffic_light, "[]<>stop"),
            lambda: gallery.traffic_light,
        ),
        "two-steps": Exercise(
            _MODEL,
            "Some world two steps away must lack p, so it cannot also be one step away.",
            partial(formulas.countermodel, "[]p", "[][]p"),
        ),
        "tie": Exercise(
            _FORMULA,
            "In a tie, neither side wins the vote.",
            partial(formulas.same_meaning, "<equal>(p, ~p)", "majority"),
        ),
        "two-majorities": Exercise(
            _MODEL,
            "Two majorities must overlap, but the overlap may be small. Try three successors.",
            partial(formulas.countermodel, "<majority>p & <majority>q", "<majority>(p & q)"),
        ),
        "two-thirds": Exercise(
            _QUANTIFIER,
            "Multiply rather than divide, and think of n = 0.",
            partial(quantifiers.same_test, "{n > 0 and 3*k >= 2*n}"),
        ),
        "opening": Exercise(
            'a set of successors of one pebble, such as {"w1", "w2", "w3"}',
            "Keep alike worlds together. Which labels make a majority on one side only?",
            partial(games.winning_opening, _BALLOTS, "majority"),
            lambda: _BALLOTS,
        ),
        "three-rounds": Exercise(
            _POINTS,
            "Player 1 wins once one pebble can move and the other cannot. Try gallery.chain.",
            partial(pairs.parting_at, "basic", 3),
        ),
        "tadpole": Exercise(
            'a list of classes, such as [{"a", "b", "c"}, {"d", "e", "f"}]',
            "Round 1 colors by degree. Round 2 looks at the degrees of the neighbors.",
            partial(pairs.classes_after, _TADPOLE, "graded", 2),
            lambda: _TADPOLE,
        ),
        "only-sum": Exercise(
            _POINTS,
            "Keep the shares equal, and every count at 2 or more. Try gallery.star.",
            partial(pairs.only_told_apart_by, "graded", "graded(2), ratio"),
        ),
        "twins": Exercise(
            _GRAPHS,
            "If every node of both graphs has three neighbors, no color ever splits.",
            partial(pairs.twins, "graded"),
        ),
        "forks": Exercise(
            _FORMULA,
            "One successor of v is like no successor of w. Say that there is none like it.",
            partial(formulas.shortest_separator, _FORKS, "some, all"),
            lambda: _FORKS,
        ),
        "stuck": Exercise(
            _FORMULA,
            "Where does <majority>true hold? Remember that [majority] is one symbol.",
            partial(formulas.shortest_separator, _STUCK, "majority"),
            lambda: _STUCK,
        ),
        "one-for-two": Exercise(
            _QUANTIFIER,
            "It may take two arguments, and an argument may be false.",
            partial(quantifiers.as_strong_as, "some, majority"),
        ),
        "too-few": Exercise(
            _POINTS,
            "When is the empty set a safe reply for Player 2? Try ql.gallery.star.",
            partial(games.needing_rule, "too-few", "even", 1),
        ),
        "same-row": Exercise(
            _GRAPHS,
            "Removing an edge need not change any world's type.",
            partial(pairs.conflict, "<@*><atleast(2)>p", "basic"),
        ),
        "hidden-rule": Exercise(
            'a rule in quotes, such as "<@*>(p & q)"',
            "Make a Dataset of the graphs and labels, and let explain read it.",
            lambda answer: formulas.same_rule(_trees(), _HIDDEN_RULE, answer),
            _labeled_trees,
        ),
    }
)
