"""What each click on the board does."""

from qlogic.errors import QLogicError
from qlogic.game import Match, Solution
from qlogic.game.wording import Wording
from qlogic.view.board.selection import Selection
from qlogic.view.options import Options
from qlogic.view.pebble_table import table_for

__all__ = ["Session"]


class Session:
    """A match, the move being put together, and the board's answer to the last click.

    `turn` changes whenever the position does. `unread` is where the lines of the transcript begin
    that came with the last change.
    """

    def __init__(self, solution: Solution, player: int) -> None:
        self.match = Match(solution, player)
        self.table = table_for(solution.game, self.match.referee.rounds, Options())
        self.selection: Selection | None = None
        self.message, self.tone = "", ""
        self.turn = self.unread = 0
        self._begin_turn(0)

    @property
    def wording(self) -> Wording:
        return Wording(self.match.game, self.match.referee.state.pebbles)

    def act(self, action: str, value: int = 0) -> None:
        """Obey one control of the board. What cannot be done becomes the `message`."""
        self.message, self.tone = "", ""
        try:
            if action in ("undo", "restart", "player"):
                self._go_back(action, value)
            elif self.selection is not None:
                self._select(self.selection, action, value)
        except QLogicError as error:
            lead = (
                "You cannot play that: "
                if action == "play" and isinstance(error, ValueError)
                else ""
            )
            self.message, self.tone = f"{lead}{str(error).rstrip('.')}.", "error"

    def _go_back(self, action: str, player: int) -> None:
        if action == "undo":
            self.match.undo()
        elif action == "restart":
            self.match.restart()
        elif player != self.match.human:
            self.match = Match(self.match.solution, player)
        else:
            return
        lines = self.match.referee.transcript
        self._begin_turn(max(i for i, line in enumerate(lines) if not line.startswith(" ")))

    def _select(self, selection: Selection, action: str, value: int) -> None:
        match action:
            case "option":
                selection.choose(selection.options[value])
            case "pool":
                selection.active = value
            case "click":
                if problem := selection.click(value):
                    name = self.wording.world(value, selection.option.relation)
                    self.message = f"{name} {problem}."
            case "hint":
                hint = self.match.hint()
                selection.adopt(hint.move)
                self.message, self.tone = f"{hint.text} It is selected for you.", "hint"
            case "play":
                read = len(self.match.referee.transcript)
                self.match.play(selection.move)
                self._begin_turn(read)

    def _begin_turn(self, unread: int) -> None:
        self.selection = None if self.match.over else Selection(self.match.referee.options())
        self.turn, self.unread = self.turn + 1, unread
