"""Reading and writing graph files. Each format's module is imported on first use."""

from qlogic.formats.dispatch import load, load_graphs, save

__all__ = ["load", "load_graphs", "save"]
