"""Pictures, step-by-step accounts and the game board.

Nothing here imports matplotlib or anywidget until a picture or a board is asked for.
"""

from qlogic.view.account import Account, why
from qlogic.view.board import play
from qlogic.view.drawing import draw

__all__ = ["Account", "draw", "play", "why"]
