"""Frames: what the modalities of a logic range over, worked out for given graphs.

Q-WL, the game and the tables take a frame, and know nothing of converses, hidden steps or
variables. The model checker, which confirms their answers, works those out by itself.
"""

from qlogic.frame.assignments import Assignments
from qlogic.frame.construction import frame_of, looks_only_forward
from qlogic.frame.frames import Frame, assigned_in
from qlogic.frame.neighborhoods import NO_ROWS, Adjacency, Block, gather

__all__ = [
    "NO_ROWS",
    "Adjacency",
    "Assignments",
    "Block",
    "Frame",
    "assigned_in",
    "frame_of",
    "gather",
    "looks_only_forward",
]
