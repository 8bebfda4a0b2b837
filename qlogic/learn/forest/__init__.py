"""A random forest made for sparse tables of counts, with several targets and missing labels."""

from qlogic.learn.forest.training import TrainedForest, train_forest
from qlogic.learn.forest.trees import Forest

__all__ = ["Forest", "TrainedForest", "train_forest"]
