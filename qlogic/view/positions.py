"""Positions of the game as panels: the pebbles, and the sets of the round under way."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import replace

from qlogic.errors import LimitError, counted
from qlogic.game.arena import Game
from qlogic.game.moves import State
from qlogic.game.options import set_name
from qlogic.view.excerpt import MAX_EDGES, MAX_WORLDS, Excerpt, fits, legible, neighborhood
from qlogic.view.options import Options
from qlogic.view.palette import ACCENT, HIGHLIGHT, INK, PALE, WARM, WHITE
from qlogic.view.picture import Key, Line, Node, Panel, Tag

__all__ = ["Table", "legend", "sets_of"]

# Sets by name, such as X or P2, with their worlds.
NamedSets = Mapping[str, frozenset[int]]

_MEANINGS = {"X": "the attacker's set", "P": "the spill", "X'": "the defender's reply"}
_TAG_FILLS = {"X": WARM, "P": WHITE, "X'": ACCENT}
_NODE_FILLS = {"X": PALE, "P": WHITE, "X'": HIGHLIGHT}


def sets_of(state: State) -> dict[str, frozenset[int]]:
    """The sets that have been played in this round."""
    played = {"X": state.attack.sets if state.attack else (), "P": state.spill, "X'": state.reply}
    return {
        set_name(letter, i, len(sets)): chosen
        for letter, sets in played.items()
        for i, chosen in enumerate(sets)
    }


def legend(states: Sequence[State]) -> list[Key]:
    """What the marks in pictures of these states mean."""
    used = {_letter(name) for state in states for name, s in sets_of(state).items() if s}
    keys = [Key(Tag(s, _TAG_FILLS[s]), meaning) for s, meaning in _MEANINGS.items() if s in used]
    return [Key(Tag("", INK), "pebble"), *keys]


class Table:
    """The worlds that so many rounds can reach, laid out once for all positions."""

    def __init__(self, game: Game, rounds: int, options: Options) -> None:
        self._game, self._options = game, options
        first, second = game.first, game.second
        if first.model is second.model:
            self._parts = [(_reach(game, [first.index, second.index], 0, rounds), 0)]
        else:
            self._parts = [
                (_reach(game, [first.index], 0, rounds), 0),
                (_reach(game, [second.index], 1, rounds), len(first.model.worlds)),
            ]

    @property
    def worlds(self) -> list[int]:
        """The game's index of each node of a panel, and then of its partner."""
        return [offset + index for part, offset in self._parts for index in part.indices]

    def panel(
        self, state: State, caption: Sequence[Line] = (), picked: NamedSets | None = None
    ) -> Panel:
        """The position. `picked` are sets that a player is still putting together."""
        sets = {**sets_of(state), **(picked or {})}
        first, *rest = (self._side(part, offset, state, sets) for part, offset in self._parts)
        return replace(first, caption=tuple(caption), partner=rest[0] if rest else None)

    def _side(self, part: Excerpt, offset: int, state: State, sets: NamedSets) -> Panel:
        def paint(index: int, node: Node) -> Node:
            world = offset + index
            names = [name for name, members in sets.items() if world in members]
            groups = itertools.groupby(names, _letter)
            fill = _NODE_FILLS[_letter(names[-1])] if names else WHITE
            return replace(
                node,
                name=self._game.name(world) if node.name else "",
                fill=INK if world in state.pebbles else fill,
                pointed=False,
                tags=tuple(Tag(" ".join(same), _TAG_FILLS[letter]) for letter, same in groups),
            )

        return part.panel(self._options, paint=paint)


def _letter(name: str) -> str:
    return "".join(character for character in name if not character.isdigit())


def _reach(game: Game, points: list[int], side: int, rounds: int) -> Excerpt:
    """All of a small model, or the part of a large one that play can reach."""
    model = (game.first, game.second)[side].model
    if legible(model):
        return Excerpt(model, range(len(model.worlds)), points[0])
    try:
        near = dict.fromkeys(i for p in points for i in neighborhood(model, p, rounds).indices)
        if fits(model.restrict(model.worlds[i] for i in near)):
            return Excerpt(model, list(near), points[0])
    except LimitError:
        pass
    raise LimitError(
        f"in {counted(rounds, 'round')}, play can reach more of a model than a picture holds "
        f"({MAX_WORLDS} worlds and {MAX_EDGES} edges); use fewer rounds or smaller models"
    )
