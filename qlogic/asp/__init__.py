"""Drives clingo: an encoding and facts go in, and answer sets come out as plain Python values.

clingo cannot be stopped while it grounds, so it runs in a child process, which is killed when the
time limit runs out or the user interrupts. A child that finishes is kept for the next call.
Only work that the caller vouches is brief stays in this process: see `Solver` and `OpenProgram`.

>>> solve("1 { pick(X) : item(X) } 1. :- pick(1). #show pick/1.", [("item", 1), ("item", 2)])
{'pick': [(2,)]}
"""

from qlogic.asp.child import end_idle_children, while_waiting
from qlogic.asp.engine import AnswerSet
from qlogic.asp.facts import Fact, write_facts
from qlogic.asp.open_program import OpenProgram
from qlogic.asp.solver import Solver, encoding, solve

__all__ = [
    "AnswerSet",
    "Fact",
    "OpenProgram",
    "Solver",
    "encoding",
    "end_idle_children",
    "solve",
    "while_waiting",
    "write_facts",
]
