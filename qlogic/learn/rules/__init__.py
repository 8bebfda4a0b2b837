"""Models of a few formulas, found by a search over the types of the training graphs."""

from qlogic.learn.rules.classifier import RuleClassifier
from qlogic.learn.rules.regressor import RuleRegressor
from qlogic.learn.rules.rule_list import Rule

__all__ = ["Rule", "RuleClassifier", "RuleRegressor"]
