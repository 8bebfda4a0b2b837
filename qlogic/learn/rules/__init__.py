"""A classifier of a few formulas, found by a search over the types of the training graphs."""

from qlogic.learn.rules.classifier import Rule, RuleClassifier

__all__ = ["Rule", "RuleClassifier"]
