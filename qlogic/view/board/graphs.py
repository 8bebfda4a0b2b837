"""The board's picture: each model's scene, with what a click on a world would do."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from qlogic.game import Answer, Referee, State, Step
from qlogic.game.wording import Wording
from qlogic.logic import Converse, Relation, Scope, Term
from qlogic.view.board.session import Session
from qlogic.view.board.shapes import scene_json
from qlogic.view.page import set_graphs
from qlogic.view.palette import PALE, TRACE
from qlogic.view.pebble_table import PebbleTable
from qlogic.view.picture import undirected_if_all_are
from qlogic.view.scene import Scene

__all__ = ["graphs"]

ROOM = 16.0  # around each world, for its ring and its tags

# A pebble's way from one world to another.
Way = tuple[int, int, Relation]


def graphs(session: Session) -> list[dict[str, Any]]:
    """A scene for each model. The browser sets them side by side, or one above the other."""
    game, referee = session.match.game, session.match.referee
    selection, table, state = session.selection, session.table, _as_shown(referee.state)
    picks, clickable = (selection.picks, selection.clickable) if selection else ([], set())
    sets = {}
    if selection is not None and selection.option.picks_sets:
        sets = {p.name: frozenset(s) for p, s in zip(selection.option.pools, picks, strict=True)}
    if isinstance(table, PebbleTable):
        variable = selection.option.relation if selection else game.frame.relations[0]
        panel, worlds = table.panel(state, (), sets, variable), table.picks(state, variable)
        sides = sorted(map(Wording(game, state.pebbles).side, state.pebbles))
        captions = [f"Graph {side}" + f", a copy of {side[0]}" * (len(side) > 1) for side in sides]
    else:
        panel, worlds = table.panel(state, (), sets), [(u, game.name(u)) for u in table.worlds]
        captions = ["", ""]
    [panel] = undirected_if_all_are([panel])
    shown = []
    for part, caption in zip(filter(None, (panel, panel.partner)), captions, strict=False):
        own, worlds = worlds[: len(part.nodes)], worlds[len(part.nodes) :]
        scene = set_graphs(replace(part, partner=None))
        _mark_ways(scene, [world for world, _ in own], _last_ways(referee), state.pebbles)
        drawn = scene_json(scene)
        for node, (world, name) in zip(drawn["nodes"], own, strict=True):
            node |= {"world": world, "name": name, "pebbled": world in state.pebbles}
            node |= {"clickable": world in clickable, "picked": any(world in s for s in picks)}
        low, high = scene.frame(ROOM)
        frame = [round(x, 1) for point in (low, high - low) for x in (point.real, point.imag)]
        shown.append(drawn | {"caption": caption, "frame": frame})
    return shown


def _as_shown(state: State) -> State:
    """A step moves its pebble at once."""
    if isinstance(state.attack, Step):
        return replace(state, pebbles=(state.attack.world, state.sides[1]), attack=None)
    return state


def _last_ways(referee: Referee) -> Iterator[Way]:
    """The last step of a classical play, and its answer if it has one."""
    for before, move, _ in reversed(referee.turns[-2:]):
        if isinstance(move, Answer) and isinstance(before.attack, Step):
            yield before.sides[1], move.world, before.attack.relation
        elif isinstance(move, Step):
            yield move.pebble, move.world, move.relation
            return


def _mark_ways(
    scene: Scene, worlds: Sequence[int], ways: Iterator[Way], pebbles: tuple[int, int]
) -> None:
    """Shade the world that a pebble has left, and color its way if that is one edge."""
    place = {world: i for i, world in enumerate(worlds)}
    for source, target, relation in ways:
        if source not in place:
            continue
        if source not in pebbles:
            scene.nodes[place[source]] = scene.nodes[place[source]]._replace(fill=PALE)
        ends = place[source], place[target]
        if isinstance(relation, Converse):
            ends, relation = (ends[1], ends[0]), relation.of
        if relation is not Scope.ALL_WORLDS and not isinstance(relation, Term):
            for i, arrow in enumerate(scene.arrows):
                if arrow.ends == ends or (arrow.ends == ends[::-1] and arrow.heads != 1):
                    scene.arrows[i] = arrow._replace(color=TRACE)
