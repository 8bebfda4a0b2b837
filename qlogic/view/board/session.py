"""What each click on the board does."""

from qlogic.errors import QLogicError
from qlogic.game import Match, Solution, Turn
from qlogic.game.wording import Wording
from qlogic.view.board.selection import Selection, StepSelection
from qlogic.view.options import Options
from qlogic.view.pebble_table import table_for

__all__ = ["Session"]


class _Seat:
    """The student's play as one of the players, and the move being put together."""

    def __init__(self, solution: Solution, player: int) -> None:
        self.match = Match(solution, player)
        self.before_restart: list[Turn] = []
        self.begin_turn()

    def begin_turn(self) -> None:
        match = self.match
        wording = Wording(match.game, match.referee.state.pebbles)
        kind = StepSelection if match.classical else Selection
        self.selection = None if match.over else kind(match.referee.options(), wording)


class Session:
    """A play on each side that the student has taken, and the board's answer to the last click.

    `turn` changes whenever the position does.
    """

    def __init__(self, solution: Solution, player: int) -> None:
        self._seat = _Seat(solution, player)
        self._seats = {player: self._seat}
        self.table = table_for(solution.game, self.match.referee.rounds, Options())
        self.message, self.tone = "", ""
        self.turn = 0

    @property
    def match(self) -> Match:
        return self._seat.match

    @property
    def selection(self) -> Selection | None:
        """None once the play is over."""
        return self._seat.selection

    @property
    def can_undo(self) -> bool:
        return self.match.can_undo or bool(self._seat.before_restart)

    def act(self, action: str, value: int = 0) -> None:
        """Obey one control of the board. What cannot be done becomes the `message`."""
        self.message, self.tone = "", ""
        try:
            if action == "player":
                self._change_sides(value)
            elif action == "undo":
                self._undo()
            elif action == "restart":
                self._restart()
            elif self.selection is None:
                self.message = "The play is over." + " Try Undo or Restart." * self.match.can_undo
            else:
                self._select(self.selection, action, value)
        except QLogicError as error:
            refused = action == "play" and isinstance(error, ValueError)
            self.message = "You cannot play that: " * refused + f"{str(error).rstrip('.')}."
            self.tone = "error"

    def _change_sides(self, player: int) -> None:
        left = self.match.human
        if player == left:
            return
        if player not in self._seats:
            self._seats[player] = _Seat(self.match.solution, player)
        if self.match.can_undo or (self.selection and self.selection.at_stake):
            self.message = (
                f"Your play as Player {left} is kept. Player {left} takes you back to it."
            )
        self._seat, self.turn = self._seats[player], self.turn + 1

    def _undo(self) -> None:
        seat = self._seat
        if seat.before_restart and not self.match.can_undo:
            self.match.referee.turns[:], seat.before_restart = seat.before_restart, []
            self.message = "Your play is back, as it was before Restart."
        else:
            self.match.undo()
            self.message = "Your last move is taken back."
        self._begin_turn()

    def _restart(self) -> None:
        if self.match.can_undo:
            self._seat.before_restart = [*self.match.referee.turns]
            self.match.restart()
            self.message = "A new play. Undo brings back the last one."
            self._begin_turn()

    def _select(self, selection: Selection, action: str, value: int) -> None:
        picks, at_stake = selection.picks, selection.at_stake
        match action:
            case "option":
                selection.choose(selection.options[value])
            case "pool" if value < len(picks):
                selection.active = value
            case "click":
                if problem := selection.click(value):
                    self.message, self.tone = f"{problem}.", "error"
            case "hint":
                hint = self.match.hint()
                selection.adopt(hint.move)
                self.message, self.tone = hint.text, "hint"
                if not self.match.classical:
                    replaced = (
                        at_stake and selection.picks is picks and selection.at_stake != at_stake
                    )
                    instead = f", in place of {at_stake}" if replaced else ""
                    self.message += f" It is selected for you{instead}."
        if action == "play" or selection.complete:
            selection.complete = False
            self.match.play(selection.move)
            self._seat.before_restart = []
            self._begin_turn()
        elif at_stake and selection.picks is not picks:
            kept = f"Your pick of {at_stake} is kept, for when you turn back to it."
            self.message = f"{self.message} {kept}".strip()

    def _begin_turn(self) -> None:
        self._seat.begin_turn()
        self.turn += 1
