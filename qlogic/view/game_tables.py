"""Positions of the game as panels, under logics whose moves do not just follow an edge."""

from collections.abc import Sequence
from dataclasses import replace

from qlogic.errors import LimitError, counted
from qlogic.game import Game, State
from qlogic.game.wording import Wording
from qlogic.logic import Relation, Variable
from qlogic.view.excerpt import MAX_EDGES, MAX_WORLDS, Excerpt, fits, legible
from qlogic.view.options import Options
from qlogic.view.palette import INK
from qlogic.view.picture import Line, Panel, Tag
from qlogic.view.positions import NamedSets, Table, sets_of

__all__ = ["PebbleTable", "table_for"]


def table_for(game: Game, rounds: int, options: Options) -> Table:
    """The worlds that so many rounds of this game can reach."""
    if game.logic.is_plain:
        return Table(game, rounds, options)
    return (PebbleTable if game.frame.variables else _FrameTable)(game, rounds, options)


class _FrameTable(Table):
    """A move may go backward or far ahead, so the frame says what play can reach."""

    def __init__(self, game: Game, rounds: int, options: Options) -> None:
        self._game, self._options = game, options
        self._parts = [
            (self._excerpt(graph, rounds), int(game.graphs.offsets[graph]))
            for graph in range(len(game.models))
        ]

    def _excerpt(self, graph: int, rounds: int) -> Excerpt:
        game = self._game
        model, offset = game.models[graph], int(game.graphs.offsets[graph])
        starts = [pebble for pebble in game.start if game.graph(pebble) == graph]
        root = next((u - offset for u in game.frame.worlds_at(starts[0]).values()), None)
        if legible(model) or (game.frame.variables and fits(model)):
            return Excerpt(model, range(len(model.worlds)), root)
        if not game.frame.variables:
            near = [world - offset for world in self._within(starts, rounds)]
            if fits(model.restrict(model.worlds[index] for index in near)):
                return Excerpt(model, near, root)
        raise LimitError(
            f"in {counted(rounds, 'round')} of {game.logic}, play can reach more of a model than "
            f"a picture holds ({MAX_WORLDS} worlds and {MAX_EDGES} edges); use smaller models"
        )

    def _within(self, starts: list[int], rounds: int) -> list[int]:
        """The worlds that so many moves reach, or else more of them than a picture holds."""
        near, frontier = dict.fromkeys(starts), starts
        while frontier and rounds and len(near) <= MAX_WORLDS:
            seen = (self._game.neighborhoods(world).values() for world in frontier)
            frontier = sorted({u for sets in seen for worlds in sets for u in worlds} - near.keys())
            near, rounds = near | dict.fromkeys(frontier), rounds - 1
        return list(near)


class PebbleTable(_FrameTable):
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
