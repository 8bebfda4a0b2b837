"""The prover: it decides whether a formula has a model in a class of frames."""

from qlogic.decide.counts import Counts
from qlogic.decide.frames import FrameClass
from qlogic.decide.prover import Satisfied, decide

__all__ = ["Counts", "FrameClass", "Satisfied", "decide"]
