"""Q-WL: exact color refinement for any logic, comparison, and the formulas that justify both."""

from qlogic.wl.characteristic import characteristic_formula
from qlogic.wl.comparison import Comparison, compare, graphs_differ
from qlogic.wl.refinement import Refinement, refine
from qlogic.wl.table import count_table
from qlogic.wl.vocabulary import Vocabulary
from qlogic.wl.whole_graphs import graph_classes

__all__ = [
    "Comparison",
    "Refinement",
    "Vocabulary",
    "characteristic_formula",
    "compare",
    "count_table",
    "graph_classes",
    "graphs_differ",
    "refine",
]
