"""The checker of bisimulations. It confirms every "equivalent", so it shares no code with Q-WL or
the game, and reads a logic's `with` by itself, on the model checker's neighborhoods."""

from qlogic.bisimulation.checking import confirm_classes, confirm_whole_graphs
from qlogic.bisimulation.counts import is_basic
from qlogic.bisimulation.relation import Bisimulation
from qlogic.bisimulation.verdict import BisimulationCheck, check_bisimulation

__all__ = [
    "Bisimulation",
    "BisimulationCheck",
    "check_bisimulation",
    "confirm_classes",
    "confirm_whole_graphs",
    "is_basic",
]
