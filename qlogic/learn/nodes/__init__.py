"""Classifies the worlds of one graph, by what their successors satisfy."""

from qlogic.learn.nodes.classifier import QWLNodeClassifier
from qlogic.learn.nodes.evaluation import evaluate_nodes
from qlogic.learn.nodes.files import NodeData, load_nodes

__all__ = ["NodeData", "QWLNodeClassifier", "evaluate_nodes", "load_nodes"]
