"""The exercises by name, in the order of the notebooks that ask them. This file has answers."""

from collections.abc import Callable, Iterator, Mapping
from functools import cache

import networkx as nx

from qlogic import gallery, lab
from qlogic.exercises import ask
from qlogic.exercises.games import needed_rule
from qlogic.exercises.marks import Exercise
from qlogic.exercises.quantifiers import strong_quantifier
from qlogic.model import KripkeModel

__all__ = ["EXERCISES"]


class _Catalog(Mapping[str, Exercise]):
    """Makes each exercise on first use, since that runs the prover or the game."""

    def __init__(self, makers: Mapping[str, Callable[[], Exercise]]) -> None:
        self._makers = {name: cache(make) for name, make in makers.items()}

    def __getitem__(self, name: str) -> Exercise:
        return self._makers[name]()

    def __iter__(self) -> Iterator[str]:
        return iter(self._makers)

    def __len__(self) -> int:
        return len(self._makers)


def _edges(text: str) -> list[tuple[str, ...]]:
    return [tuple(ends) for ends in text.split()]


def _model(edges: str, start: str | None = None, **true_at: str) -> KripkeModel:
    """A model whose worlds are letters, as in `_model("wa wb", "w", p="ab")`."""
    worlds = dict.fromkeys(edges.replace(" ", ""))
    labels = {w: [p for p, where in true_at.items() if w in where] for w in worlds}
    return KripkeModel(labels, _edges(edges), start)


_FREE_CHOICE = KripkeModel("wab", [("w", "a", "tea"), ("w", "b", "coffee")], "w")
_TIMED_CHOICE = KripkeModel(
    "vcde", [("v", "c", "tea"), ("v", "d", "tau"), ("d", "e", "coffee")], "v"
)

EXERCISES: Mapping[str, Exercise] = _Catalog(
    {
        # 1. Models and formulas
        "safe-step": lambda: ask.formula(
            "<>true & []p",
            logic="basic",
            hint="A box asks nothing of a dead end. What rules one out?",
        ),
        "traffic-light": lambda: ask.worlds(
            gallery.traffic_light,
            "[]<>stop",
            hint="First find where <>stop holds. Then look at each world's successors, if any.",
        ),
        "two-steps": lambda: ask.countermodel(
            "[][]p",
            premise="[]p",
            hint="Some world two steps away must lack p, so it cannot also be one step away.",
        ),
        # 2. Quantifiers
        "tie": lambda: ask.formula(
            "<equal>(p, ~p)",
            logic="majority",
            solution="[majority]p & [majority]~p",
            hint="In a tie, neither side wins the vote.",
        ),
        "two-majorities": lambda: ask.countermodel(
            "<majority>(p & q)",
            premise="<majority>p & <majority>q",
            hint="Two majorities must overlap, but the overlap may be small. Try three successors.",
        ),
        "two-thirds": lambda: ask.quantifier(
            "{n > 0 and 3*k >= 2*n}", hint="Multiply rather than divide, and think of n = 0."
        ),
        # 3. The game
        "three-rounds": lambda: ask.pair(
            "basic",
            depth=3,
            hint="Player 1 wins once one pebble can move and the other cannot. Try gallery.chain.",
        ),
        "opening": lambda: ask.opening(
            gallery.star("w", p=2, q=2, r=1),
            gallery.star("v", p=1, q=1, r=2),
            "majority",
            hint="Keep alike worlds together. Which labels make a majority on one side only?",
        ),
        # 4. Q-WL
        "tadpole": lambda: ask.classes(
            KripkeModel("abcdef", _edges("ab bc ca cd de ef"), directed=False),
            "graded",
            depth=2,
            hint="Round 1 colors by degree. Round 2 looks at the degrees of the neighbors.",
        ),
        "only-sum": lambda: ask.pair(
            "graded",
            but_not="graded(2), ratio",
            hint="Keep the shares equal, and every count at 2 or more. Try gallery.star.",
        ),
        "twins": lambda: ask.twins(
            "graded",
            hint="If every node has three neighbors, no color ever splits. Six nodes will do.",
        ),
        # 5. Distinguishing formulas
        "forks": lambda: ask.distinguishing_formula(
            _model("wa wb ac ad be", "w", p="ce"),
            _model("vf vg vh fi fj gk hm", "v", p="ik"),
            "basic",
            shortest=True,
            hint="One successor of v is like no successor of w. Say that there is none like it.",
        ),
        "stuck": lambda: ask.distinguishing_formula(
            _model("wa wb wc cd", "w"),
            _model("ve vf vg fh gi", "v"),
            "majority",
            shortest=True,
            hint="Where does <majority>true hold? Remember that [majority] is one symbol.",
        ),
        # 6. Testing a theorem
        "one-for-two": lambda: strong_quantifier(
            "some, majority", hint="It may take two arguments, and an argument may be false."
        ),
        "too-few": lambda: needed_rule(
            "too-few",
            "even",
            rounds=1,
            hint="When is the empty set a safe reply for Player 2? Try ql.gallery.star.",
        ),
        # 7. Classification
        "same-row": lambda: ask.twins(
            "basic", "<@*><atleast(2)>p", hint="Removing an edge need not change any world's type."
        ),
        "hidden-rule": lambda: ask.formula(
            "<@*>(q & ~p & <>p)",
            graphs=(lab.random_tree(6 + seed % 5, seed, props=2) for seed in range(200)),
            hint="Make a Dataset of the graphs and labels, and let explain read it.",
        ),
        # 8. Bisimulations
        "pair-up": lambda: ask.bisimulation(
            _model("wa ab ba", "w", p="a"),
            _model("vc vd ce de ec", "v", p="cd"),
            hint="Begin with (w, v), and add what forth and back demand, until nothing is missing.",
        ),
        "contract": lambda: ask.smallest_model(
            _model("wa wb ac bd be cw dw", "w", p="cde"),
            hint="One p world is a dead end. What does that mean for a and b?",
        ),
        "no-way-back": lambda: ask.formula(
            "[@converse(_)]p & <@converse(_)>true",
            logic="basic with converse",
            hint="It is the safe step of notebook 1, taken backward.",
        ),
        "out-of-reach": lambda: ask.pair(
            "basic with global",
            but_not="basic with converse",
            hint="Hide the difference where no path leads, forward or backward.",
        ),
        "timeout": lambda: ask.distinguishing_formula(
            _TIMED_CHOICE,
            _FREE_CHOICE,
            "basic with weak",
            hint="After a hidden step, one of the drinks is no longer on offer.",
        ),
        # 9. Proofs
        "not-five": lambda: ask.countermodel(
            "<>p -> []<>p",
            frame="S4",
            hint="Take a step that cannot be undone, and leave p behind. Remember the loops.",
        ),
        "flatten": lambda: ask.formula(
            "[](p | <>q)",
            frame="S5",
            logic="basic",
            depth=1,
            solution="[]p | <>q",
            hint="In S5, <>q has the same value at a world and at all of its successors.",
        ),
        "refute": lambda: ask.valuation(
            _model("wa wb aa ab bc cc", "w"),
            "p",
            "~(<>[]p -> []<>p)",
            hint="Find two successors of w that have no successor in common.",
        ),
        "one-way": lambda: ask.axiom(
            "<>p -> []p",
            hint="With at most one successor, what holds at some successor holds at how many?",
        ),
        "all-by-more": lambda: ask.formula(
            "[]p",
            logic="more",
            solution="~<more>(~p, false)",
            hint="No successor satisfies false. Who else gets no votes?",
        ),
        # 10. Knowledge and fixpoints
        "knows-whether": lambda: ask.formula(
            "[@b]([@a]p | [@a]~p) & ~[@b]p & ~[@b]~p",
            frame="S5",
            hint="To know whether p is to know that p, or to know that ~p.",
        ),
        "who-knows": lambda: ask.worlds(
            gallery.muddy_children(3).announce(gallery.somebody_is_muddy(3)),
            "[@a]muddy_a | [@a]~muddy_a",
            drawing={"equivalence": True, "propositions": []},
            hint="A line labeled a joins two worlds that differ in a's forehead. Who has none?",
        ),
        "no-news": lambda: ask.formula(
            "[!p][@a]q",
            frame="S5",
            logic="basic",
            solution="p -> [@a](p -> q)",
            hint="If p is false there is nothing to show. Otherwise a only considers p worlds.",
        ),
        "inevitable": lambda: ask.formula(
            "mu X. goal | (<>true & []X)",
            hint="Change the diamond of reachability to a box, and then think of dead ends.",
        ),
        "seeds": lambda: ask.valuation(
            gallery.diffusion.without_propositions(),
            "seed",
            "mu X. seed | <majority>X",
            most=3,
            hint="No majority enters the triangle f, g, h from outside. Which seed would tip it?",
        ),
        # 11. Beyond Weisfeiler-Leman
        "recycle": lambda: ask.formula(
            "<><><>p",
            logic="basic with 2 variables",
            solution="<some y>(_(x, y) & <some x>(_(y, x) & <some y>(_(x, y) & p(y))))",
            hint="Once you have stepped from x to y, you no longer need x. Bind it again.",
        ),
        "cube": lambda: ask.distinguishing_formula(
            nx.circulant_graph(8, [1, 4]),
            nx.circular_ladder_graph(4),
            "basic with 3 variables",
            hint="In which graph can you get from a node to every other in at most two steps?",
        ),
        "one-more-pebble": lambda: ask.pair(
            "basic with 4 variables",
            but_not="basic with 3 variables",
            whole=True,
            hint="How far can three pebbles count? Try nx.complete_graph.",
        ),
    }
)
