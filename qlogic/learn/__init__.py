"""Graph classification on tables of Q-WL types, and its explanation in formulas."""

from qlogic.learn.auditing import Audit, audit
from qlogic.learn.classifier import QWLClassifier
from qlogic.learn.data import Dataset, Split, load_dataset
from qlogic.learn.evaluation import Evaluation, evaluate
from qlogic.learn.explanation import Explanation, explain
from qlogic.learn.molecules import read_smiles
from qlogic.learn.rules import Rule, RuleClassifier
from qlogic.learn.vectorizer import QWLVectorizer

__all__ = [
    "Audit",
    "Dataset",
    "Evaluation",
    "Explanation",
    "QWLClassifier",
    "QWLVectorizer",
    "Rule",
    "RuleClassifier",
    "Split",
    "audit",
    "evaluate",
    "explain",
    "load_dataset",
    "read_smiles",
]
