"""Rules that give a graph the mean measurement of the training graphs like it."""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import RegressorMixin

from qlogic.learn.base import GraphRegressor
from qlogic.learn.fitted import check_fitted
from qlogic.learn.rules.rule_list import Rule, RuleList
from qlogic.learn.targets import read_measurements

__all__ = ["RuleRegressor"]

BANDS = 5


class RuleRegressor(GraphRegressor, RegressorMixin, RuleList):  # type: ignore[misc]
    """The rules of a `RuleClassifier` whose classes are the fifths of a measurement's values.

    Each rule's `label` is the mean of the training graphs for which it is the first to hold.

    >>> molecules = ["CC=O", "CCO", "O=CCC", "COC", "NC=O", "NCO", "CC(C)=O", "C=CO"] * 3
    >>> print(RuleRegressor().fit(molecules, [2.5, -1] * 12).describe())
    if <@*><@double>O
      then 2.5  (the mean of 12 training graphs)
    else -1  (the mean of 12 training graphs)
    """

    def fit(self, X: Any, y: Any) -> Self:
        """Find the rules. Graphs without a value, and unread molecules, are left out."""
        graphs, values = self._training(X, y, read_measurements)
        # Equal values share a band, by their middle rank.
        ordered = np.sort(values)
        ranks = ordered.searchsorted(values, "left") + ordered.searchsorted(values, "right")
        _, bands = np.unique(ranks * BANDS // (2 * len(values)), return_inverse=True)
        self.rules_ = [
            Rule(formula, float(values[chosen].mean()), (int(chosen.sum()),))
            for formula, chosen in self._find_rules(graphs, bands)
        ]
        return self

    def values(self, X: Any) -> NDArray[np.float64]:
        """The prediction for each graph, as one column."""
        check_fitted(self, "rules_")
        return self._follow(X, np.array([[rule.label] for rule in self.rules_]))

    def _verdict(self, rule: Rule) -> str:
        return f"{rule.label:.4g}  (the mean of {rule.counts[0]:,} training graphs)"
