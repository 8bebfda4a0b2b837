"""Rules that give a graph its class."""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin

from qlogic.learn.base import GraphClassifier
from qlogic.learn.fitted import check_fitted
from qlogic.learn.rules.rule_list import Rule, RuleList
from qlogic.learn.targets import encode_labels

__all__ = ["RuleClassifier"]


class RuleClassifier(GraphClassifier, ClassifierMixin, RuleList):  # type: ignore[misc]
    """At most `max_rules` rules, each of which counts a graph's worlds that satisfy one formula.

    The formula is of the logic and at most `depth` deep, and is built from propositions, negation,
    conjunction and modalities. A rule is added only if what it tells about the classes outweighs
    its length, or if it alone gets every graph right. After `fit`, `rules_` lists them; the last
    has the formula `true`.

    >>> molecules = ["CC=O", "CCO", "O=CCC", "COC", "NC=O", "NCO", "CC(C)=O", "C=CO"] * 3
    >>> print(RuleClassifier().fit(molecules, [1, 0] * 12).describe())
    if <@*><@double>O
      then 1  (12 of 12 training graphs)
    else 0  (12 of 12 training graphs)
    """

    def fit(self, X: Any, y: Any) -> Self:
        """Find the rules. Graphs without a label, and unread molecules, are left out."""
        graphs, classes = self._training(X, y, encode_labels)
        labels, rules = self.targets_.classes.tolist(), []
        for formula, chosen in self._find_rules(graphs, classes):
            counts = np.bincount(classes[chosen], minlength=len(labels))
            rules.append(Rule(formula, labels[counts.argmax()], tuple(counts.tolist())))
        self.rules_, self.classes_ = _without_idle_end(rules), self.targets_.classes
        return self

    def probabilities(self, X: Any) -> NDArray[np.float64]:
        """By graph, target and class: the shares among the training graphs of the graph's rule."""
        check_fitted(self, "rules_")
        counts = np.array([rule.counts for rule in self.rules_])
        return self._follow(X, counts / counts.sum(axis=1, keepdims=True))[:, None]

    def _verdict(self, rule: Rule) -> str:
        return f"{rule.label}  ({max(rule.counts):,} of {sum(rule.counts):,} training graphs)"


def _without_idle_end(rules: list[Rule]) -> list[Rule]:
    """The last rule takes in those right before it that give the same class."""
    *kept, last = rules
    while kept and kept[-1].label == last.label:
        last = last._replace(counts=tuple(np.add(kept.pop().counts, last.counts).tolist()))
    return [*kept, last]
