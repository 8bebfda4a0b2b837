"""A list of rules: the first whose formula holds in a graph gives the graph its label."""

import warnings
from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from qlogic.errors import ArgumentError, listing, option, whole_number
from qlogic.learn.featurization import Featurization
from qlogic.learn.fitted import check_fitted
from qlogic.learn.folds import RandomState, seed_of, stratified_folds
from qlogic.learn.inputs import read_graphs
from qlogic.learn.rules.patterns import PatternSpace
from qlogic.learn.rules.search import best_test, entropy
from qlogic.learn.scikit import GraphEstimator
from qlogic.learn.targets import Targets
from qlogic.learn.thresholds import Thresholds
from qlogic.logic import TRUE, Diamond, Formula, Logic, LogicLike, Not, Scope
from qlogic.logic.builtin import atmost
from qlogic.logic.families import at_least
from qlogic.model import GraphCollection
from qlogic.model.arrays import Ints
from qlogic.model.kripke import Attribute
from qlogic.progress import task
from qlogic.semantics import truth_values

__all__ = ["Rule", "RuleList", "logic_of_rules"]

# The search for formulas looks at a stratified sample of about this many worlds.
MAX_WORLDS = 150_000


class Rule(NamedTuple):
    """`counts` has, by class, the training graphs for which this was the first rule to hold.

    For a measurement, `label` is their mean, and `counts` has their number alone.
    """

    formula: Formula
    label: Any
    counts: tuple[int, ...]


class RuleList(GraphEstimator, ABC):
    """Finds, follows and prints rules. A task says what a rule concludes."""

    rules_: list[Rule]

    def __init__(
        self,
        logic: LogicLike = "graded",
        depth: int = 2,
        max_rules: int = 5,
        node_label: Attribute = None,
        edge_label: Attribute = None,
        *,
        random_state: RandomState = 0,
    ) -> None:
        self.logic = logic
        self.depth = depth
        self.max_rules = max_rules
        self.node_label = node_label
        self.edge_label = edge_label
        self.random_state = random_state

    def describe(self) -> str:
        """The rules as text. Each formula in it parses back to the one that is evaluated."""
        check_fitted(self, "rules_")

        *rules, last = self.rules_
        lines = [f"if {rule.formula}\n  then {self._verdict(rule)}" for rule in rules]
        return "\nelse ".join([*lines, ("" if rules else "always ") + self._verdict(last)])

    @abstractmethod
    def _verdict(self, rule: Rule) -> str: ...

    def _training(self, X: Any, y: Any, encode: Any) -> tuple[GraphCollection, NDArray[Any]]:
        """The graphs that are read and labeled, and their labels as `encode` gives them."""
        graphs = read_graphs(X, Featurization(None, self.node_label, self.edge_label))
        targets, labels = encode(y, len(graphs))
        if targets.is_multilabel:
            raise ArgumentError(
                f"rules explain one target at a time; choose among {listing(targets.names, 12)} "
                f"with {option('target', 'NAME')}"
            )
        self.targets_: Targets = targets
        self.featurization_ = graphs.featurization
        labeled = np.flatnonzero(targets.known(labels[:, 0]) & ~graphs.is_unread)
        graphs = read_graphs(graphs[labeled], graphs.featurization)
        self.thresholds_ = Thresholds.learn(graphs, graphs.union.labels.ids)
        return self.thresholds_.added_to(graphs), labels[labeled, 0]

    def _follow(self, X: Any, outcomes: Any) -> NDArray[np.float64]:
        """For each graph, the row of `outcomes` of its first rule; NaN for an unread molecule."""
        graphs = read_graphs(X, self.featurization_, fitted=True)
        if self.thresholds_.lacking(graphs).any():
            names = listing(self.thresholds_.names, 4)
            text = f"every training graph had values of {names}, and some graph here has none"
            warnings.warn(text, stacklevel=4)
        models = self.thresholds_.added_to(graphs)
        first = np.argmax([_holds_in(models, rule.formula) for rule in self.rules_], axis=0)
        return np.where(graphs.is_unread[:, None], np.nan, outcomes[first])

    def _find_rules(
        self, graphs: GraphCollection, classes: Ints
    ) -> Iterator[tuple[Formula, NDArray[np.bool_]]]:
        """Formulas that part the classes, each with the graphs in which it is the first to hold."""
        most, left = whole_number(self.max_rules, "max_rules", 1), np.ones(len(graphs), dtype=bool)
        logic = logic_of_rules(self.logic)
        parts = max(1, round(len(graphs.union.worlds) / MAX_WORLDS))
        _, sample = stratified_folds(classes[:, None], parts, seed_of(self.random_state))[0]
        space = PatternSpace(graphs[sample], logic, whole_number(self.depth, "depth"))
        with task("Finding rules", most) as progress:
            for _ in range(most):
                rows = np.flatnonzero(left[sample])
                if (test := best_test(space, rows, classes[sample[rows]])) is None:
                    break
                enough, too_few = _counting(space.formula(test.pattern), test.least)
                holds = _holds_in(graphs, enough)
                sides = [(enough, left & holds), (too_few, left & ~holds)]
                # Settle the side that leaves less to explain, and search on in the other.
                formula, settled = min(sides, key=lambda s: entropy(np.bincount(classes[s[1]])))
                yield formula, settled
                left &= ~settled
                progress.advance()
        yield TRUE, left


def logic_of_rules(given: LogicLike) -> Logic:
    """Refuses variables: a pattern is a formula about one world, and not about an assignment."""
    if (logic := Logic(given)).modalities.variables:
        raise ArgumentError(
            f"the search for rules cannot take a logic 'with {logic.modalities}': a rule's formula "
            f"is modal, as in '{logic.plain} with converse, global'"
        )
    return logic


def _counting(body: Formula, count: int) -> tuple[Formula, Formula]:
    """That at least so many worlds of a graph satisfy the body, and that fewer do."""
    enough = Diamond(at_least(count), body, relation=Scope.ALL_WORLDS)
    too_few = Diamond(atmost(count - 1), body, relation=Scope.ALL_WORLDS)
    return enough, Not(enough) if count == 1 else too_few


def _holds_in(graphs: GraphCollection, formula: Formula) -> NDArray[np.bool_]:
    """Whether a rule's formula holds in each graph, by the model checker."""
    # The model checker needs a world to stand at. In an empty graph, @* counts 0 of 0.
    holds = np.full(len(graphs), not isinstance(formula, Diamond) or formula.quantifier(n=0, k=0))
    filled = graphs.sizes > 0
    holds[filled] = truth_values(graphs, formula)[graphs.offsets[:-1][filled]]
    return holds
