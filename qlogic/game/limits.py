"""How many positions the solver takes on, and its refusals."""

from functools import reduce

import numpy as np

from qlogic.errors import LimitError, counted, option
from qlogic.game.arena import Game

__all__ = ["PebbleGameSize", "check_edges", "check_positions"]

MAX_POSITIONS = 1_000_000
MAX_EDGES = 20_000_000
# An unbounded pebble game that is past the limit is tried up to this size, for an early win.
TRIAL_POSITIONS = 20_000


def check_positions(count: int) -> None:
    if count > MAX_POSITIONS:
        raise _too_large(f"more than {MAX_POSITIONS:,} positions")


def check_edges(count: int) -> None:
    if count > MAX_EDGES:
        raise _too_large(f"positions with more than {MAX_EDGES:,} successors in all")


class PebbleGameSize:
    """Counts the positions of a game with variables, without listing them.

    Play can reach any two assignments that satisfy the same atoms, by placing a pebble a round.
    """

    def __init__(self, game: Game) -> None:
        frame, self._game = game.frame, game
        assert frame.assignments is not None
        pebbles = len(frame.variables)
        alike = np.bincount(frame.label_of).astype(float)
        pairs = alike * (alike + 1) / 2
        placed = np.zeros(len(pairs), dtype=np.int8)  # for each label
        for batch in frame.assignments.batches:
            labels = frame.label_of[batch.points].reshape(batch.shape)
            has_value = (np.arange(batch.shape[-1]) > 0).astype(np.int8)
            placed[labels] = reduce(np.add.outer, [has_value] * pebbles)
            if not game.on_whole_graphs:  # x is never off the graph
                pairs[labels[:, 0]] = 0
        by_pebbles = np.bincount(placed, pairs, pebbles + 1)
        by_pebbles[0] = game.on_whole_graphs  # the start, to which no play returns
        # The last round ends on positions that need no solving, so d rounds place d - 1 pebbles.
        self._for_rounds = [0, *by_pebbles.cumsum().tolist()]

    def check(self, rounds: int | None, stage: int) -> None:
        """Refuse to solve this stage, on the way to a game of so many rounds that is too large."""
        if rounds is None and self._positions(stage) <= TRIAL_POSITIONS:
            return
        if (positions := self._positions(rounds)) > MAX_POSITIONS:
            sizes = " and ".join(f"{len(model.worlds):,}" for model in self._game.models)
            most = sum(count <= MAX_POSITIONS for count in self._for_rounds[1:])
            raise LimitError(
                f"with {counted(len(self._game.frame.variables), 'variable')} on {sizes} worlds, "
                f"play can reach {positions:,} positions, and the game's limit is "
                f"{MAX_POSITIONS:,}; ask for {option('rounds', str(most))} or for fewer variables, "
                "or use compare"
            )

    def _positions(self, rounds: int | None) -> int:
        last = len(self._for_rounds) - 1
        return int(self._for_rounds[last if rounds is None else min(rounds, last)])


def _too_large(excess: str) -> LimitError:
    return LimitError(
        f"play can reach {excess}, which is the game's limit; ask for fewer rounds, or use compare"
    )
