"""Data sets for classification: TU collections, tables of SMILES, and lists of graphs."""

from qlogic.learn.data.dataset import Dataset
from qlogic.learn.data.loading import load_dataset
from qlogic.learn.data.splits import Split

__all__ = ["Dataset", "Split", "load_dataset"]
