"""Explains a data set in formulas: a few rules, and the types that the forest relies on most."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from qlogic.display import Displayed
from qlogic.errors import whole_number
from qlogic.learn.data import Dataset
from qlogic.learn.labeled import Labeled, trained
from qlogic.learn.metrics import check_metric, figure
from qlogic.learn.predictors import QWLClassifier, QWLRegressor
from qlogic.learn.rules import RuleClassifier, RuleRegressor
from qlogic.learn.rules.rule_list import logic_of_rules
from qlogic.logic import Formula, LogicLike
from qlogic.progress import time_limit

__all__ = ["Explanation", "ImportantType", "explain"]

HELD_OUT_PARTS = 5


class ImportantType(NamedTuple):
    """`importance` is the type's share of all that the forest's splits tell about the classes,
    or of the variance that a regressor's parts account for.

    `formula` holds at exactly the training worlds of that type.
    """

    importance: float
    depth: int
    formula: Formula


@dataclass(frozen=True, repr=False)
class Explanation(Displayed):
    """Rules and a forest, trained on the same graphs, and scored on the same `held_out` rows.

    `twins` of those have a twin in training; `positive` and `protocol` are as in `Evaluation`. For
    measured data, `forest` is the whole regressor, with its linear part.
    """

    rules: RuleClassifier | RuleRegressor
    forest: QWLClassifier | QWLRegressor
    metric: str
    rule_score: float
    forest_score: float
    held_out: tuple[int, ...]
    types: tuple[ImportantType, ...]
    positive: Any
    twins: int
    protocol: str

    def __str__(self) -> str:
        model = "regressor" if isinstance(self.forest, QWLRegressor) else "forest"
        lines = [
            self.rules.describe(),
            "",
            f"{self.metric} on {len(self.held_out):,} held-out graphs: "
            f"rules {figure(self.rule_score, self.metric)}, "
            f"{model} {figure(self.forest_score, self.metric)}",
            f"protocol: {self.protocol}",
        ]
        if self.positive is not None and self.metric != "accuracy":
            lines.append(f"positive class: {self.positive}")
        if self.twins:
            lines.append(f"held-out graphs with a twin in training: {self.twins:,}")
        if self.types:
            lines += [
                "",
                f"The {model}'s most important types, by what sets each apart in training:",
            ]
            lines += [f"{each.importance:6.1%}  {each.formula}" for each in self.types]
        return "\n".join(lines)

    def __repr__(self) -> str:
        return f"<Explanation: {len(self.rules.rules_) - 1} rules, scoring {self.rule_score:.3f}>"


def explain(
    data: Dataset,
    logic: LogicLike = "graded",
    depth: int | None = None,
    *,
    max_rules: int = 5,
    types: int = 10,
    metric: str | None = None,
    positive: object = None,
    seed: int = 0,
    timeout: float | None = None,
) -> Explanation:
    """Train rules and a forest, and score both on the data's test part or on a fifth of it.

    Without a `depth`, the rules' formulas are at most 2 deep, and the forest chooses its own.
    """
    metric, logic = check_metric(metric or data.metric, data.measured), logic_of_rules(logic)
    rules: RuleClassifier | RuleRegressor = (RuleRegressor if data.measured else RuleClassifier)(
        logic, 2 if depth is None else depth, max_rules, random_state=seed
    )
    forest: QWLClassifier | QWLRegressor = (QWLRegressor if data.measured else QWLClassifier)(
        logic, depth, random_state=seed
    )
    with time_limit(timeout):
        labeled = Labeled.of(data, [logic], positive)
        splits = labeled.splits(HELD_OUT_PARTS, whole_number(seed, "seed"))
        train, _, test = splits[0]
        scores = [
            labeled.scores(trained(each, data, train), test, train) for each in (rules, forest)
        ]
        important = _important_types(forest, whole_number(types, "types"))
    if np.isnan(scores[0].overall[metric]):  # the held-out graphs all have one label
        metric = "rmse" if data.measured else "accuracy"
    rule_score, forest_score = (each.overall[metric] for each in scores)
    fold = "the first fold of " if len(splits) > 1 else ""
    protocol = f"{fold}{data.protocol(splits)}, seed {seed}"
    facts = tuple(test.tolist()), important, labeled.positive_name, scores[0].twins, protocol
    return Explanation(rules, forest, metric, rule_score, forest_score, *facts)


def _important_types(forest: QWLClassifier | QWLRegressor, most: int) -> tuple[ImportantType, ...]:
    """A type that the next round did not split has two columns, but is listed once."""
    importances, vectorizer = forest.feature_importances_, forest.vectorizer_
    found: dict[Formula, ImportantType] = {}
    for column in np.argsort(-importances, kind="stable").tolist():
        if len(found) == most or not importances[column]:
            break
        formula = vectorizer.formula(column, short=True)
        share = float(importances[column]) + (found[formula].importance if formula in found else 0)
        found[formula] = ImportantType(share, formula.depth, formula)
    return tuple(sorted(found.values(), key=lambda each: -each.importance))
