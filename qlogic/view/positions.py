"""Positions of the game as panels: the pebbles, and the sets of the round under way."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import replace

from qlogic.errors import LimitError, counted
from qlogic.game.arena import Game
from qlogic.game.moves import State
from qlogic.game.options import set_name
from qlogic.view.excerpt import MAX_EDGES, MAX_WORLDS, Excerpt, fits, legible
from qlogic.view.options import Options
from qlogic.view.palette import ACCENT, HIGHLIGHT, INK, PALE, WARM, WHITE
from qlogic.view.picture import Key, Line, Node, Panel, Tag, Within

__all__ = ["Table", "legend", "sets_of"]

# Sets by name, such as X or P2, with their worlds.
NamedSets = Mapping[str, frozenset[int]]

_MEANINGS = {
    "X": "the attacker's set",
    "P": "the spill",
    "X'": "the defender's reply",
    "step": "where Player 1 steps",
}
_TAG_FILLS = {"X": WARM, "P": WHITE, "X'": ACCENT, "step": WARM}
_NODE_FILLS = {"X": PALE, "P": WHITE, "X'": HIGHLIGHT, "step": PALE}


def sets_of(state: State) -> dict[str, frozenset[int]]:
    """The sets that have been played in this round."""
    if state.attack and state.attack.kind == "step":  # of the classical game
        return {"step": state.attack.sets[0]}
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
        self._parts = [
            (self._excerpt(graph, rounds), int(game.graphs.offsets[graph]))
            for graph in range(len(game.models))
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

        # A name such as A:w takes more room than w, and yet the worlds stay where they were.
        plain = Within(part.panel(self._options), tuple(range(len(part.indices))))
        return replace(part.panel(self._options, paint=paint), layout=plain)

    def _excerpt(self, graph: int, rounds: int) -> Excerpt:
        game = self._game
        model, offset = game.models[graph], int(game.graphs.offsets[graph])
        starts = [pebble for pebble in game.start if game.graph(pebble) == graph]
        if legible(model) or (game.frame.variables and fits(model)):
            return Excerpt(model, range(len(model.worlds)))
        if not game.frame.variables:
            near = sorted(world - offset for world in self._within(starts, rounds))
            if fits(model.restrict(model.worlds[index] for index in near)):
                return Excerpt(model, near)
        raise LimitError(
            f"in {counted(rounds, 'round')} of {game.logic}, play can reach more of a model than "
            f"a picture holds ({MAX_WORLDS} worlds and {MAX_EDGES} edges); use fewer rounds "
            "or smaller models"
        )

    def _within(self, starts: list[int], rounds: int) -> list[int]:
        """The worlds that so many moves reach, or else more of them than a picture holds."""
        near, frontier = dict.fromkeys(starts), starts
        while frontier and rounds and len(near) <= MAX_WORLDS:
            seen = (self._game.neighborhoods(world).values() for world in frontier)
            frontier = sorted({u for sets in seen for worlds in sets for u in worlds} - near.keys())
            near, rounds = near | dict.fromkeys(frontier), rounds - 1
        return list(near)


def _letter(name: str) -> str:
    return "".join(character for character in name if not character.isdigit())
