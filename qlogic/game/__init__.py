"""The Q-bisimulation game: its rules and referee, a solver built on clingo, and play against it."""

from qlogic.game.arena import Game
from qlogic.game.classical import Step, solve_classical_game
from qlogic.game.legality import IllegalMoveError
from qlogic.game.match import Hint, Match
from qlogic.game.moves import Accept, Answer, Attack, Contest, Move, Phase, Reply, Spill, State
from qlogic.game.options import Option, Pool
from qlogic.game.referee import Referee, Turn
from qlogic.game.rules import RULE_NAMES, Rules
from qlogic.game.solution import Solution, solve_game
from qlogic.game.strategy import Advice

__all__ = [
    "RULE_NAMES",
    "Accept",
    "Advice",
    "Answer",
    "Attack",
    "Contest",
    "Game",
    "Hint",
    "IllegalMoveError",
    "Match",
    "Move",
    "Option",
    "Phase",
    "Pool",
    "Referee",
    "Reply",
    "Rules",
    "Solution",
    "Spill",
    "State",
    "Step",
    "Turn",
    "solve_classical_game",
    "solve_game",
]
