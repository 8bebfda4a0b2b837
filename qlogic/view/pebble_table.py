"""Positions of the game as panels, where pebbles stand for variables."""

from collections.abc import Sequence
from dataclasses import replace

from qlogic.game import Game, State
from qlogic.game.wording import Wording
from qlogic.logic import Relation, Variable
from qlogic.view.options import Options
from qlogic.view.palette import INK
from qlogic.view.picture import Line, Panel, Tag
from qlogic.view.positions import NamedSets, Table, sets_of

__all__ = ["PebbleTable", "table_for"]


def table_for(game: Game, rounds: int, options: Options) -> Table:
    """The worlds that so many rounds of this game can reach."""
    return (PebbleTable if game.frame.variables else Table)(game, rounds, options)


class PebbleTable(Table):
    """Each side's graph, with its pebbles by name. A graph that holds both sides shows twice."""

    def panel(
        self,
        state: State,
        caption: Sequence[Line] = (),
        picked: NamedSets | None = None,
        variable: Relation = None,
    ) -> Panel:
        """The position. `variable` is the one that the `picked` sets are for."""
        sets = {**sets_of(state), **(picked or {})}
        variable = state.attack.relation if state.attack else variable
        left, right = (self._graph(state, side, variable, sets) for side in self._sides(state))
        return replace(left, caption=tuple(caption), partner=right)

    def picks(self, state: State, variable: Relation) -> list[tuple[int, str]]:
        """For each node of a panel, the assignment that moves the variable there, and its name."""
        game, wording = self._game, Wording(self._game, state.pebbles)
        return [
            (moved, wording.on_side(side, index))
            for side in self._sides(state)
            for index, moved in enumerate(
                game.successors(side, variable), self._parts[game.graph(side)][1]
            )
        ]

    def _sides(self, state: State) -> list[int]:
        return sorted(state.pebbles, key=self._game.graph)

    def _graph(self, state: State, side: int, variable: Relation, sets: NamedSets) -> Panel:
        game, wording = self._game, Wording(self._game, state.pebbles)
        part, offset = self._parts[game.graph(side)]
        moves = game.successors(side, variable) if isinstance(variable, Variable) else ()
        of_worlds = {
            name: frozenset(u for u, moved in enumerate(moves, offset) if moved in members)
            for name, members in sets.items()
        }
        panel = self._side(part, offset, replace(state, pebbles=(-1, -1)), of_worlds)
        placed, nodes = game.frame.worlds_at(side), []
        for index, node in enumerate(panel.nodes, offset):
            if pebbles := " ".join(x for x in placed if placed[x] == index):
                node = replace(node, fill=INK, tags=(Tag(pebbles, INK), *node.tags))
            nodes.append(replace(node, name=wording.on_side(side, index) if node.name else ""))
        return replace(panel, nodes=tuple(nodes))
