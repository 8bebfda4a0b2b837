"""One game: where it is played, from which position, and by which rules."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cached_property

from qlogic.errors import LimitError, ModelError, suggestion
from qlogic.frame import frame_of
from qlogic.game.rules import Rules
from qlogic.game.venn import check_venn_count
from qlogic.logic import Logic, LogicLike, Quantifier, Relation, Scope, Variable, relation_text
from qlogic.logic.syntax import printable
from qlogic.model import GraphCollection, KripkeModel, Pointed, disjoint_union, pointed_union
from qlogic.model.kripke import pointed

__all__ = ["MAX_DEGREE", "Game", "written"]

MAX_DEGREE = 1000


class Game:
    """The Q-bisimulation game on two pointed models, for any number of rounds.

    It is played on `model`: the disjoint union, or the one model that holds both points. Positions
    and moves give a world by its index in `model.worlds`; `name` and `world` translate.

    The logic's `frame` says what a move ranges over. With variables it is a pebble game: positions
    and moves give assignments, and two models without a start begin with no pebble placed.

    >>> game = Game(KripkeModel(["w"]).at("w"), KripkeModel(["v", "w"]).at("w"), "majority")
    >>> game.start, game.name(2), game.world("B:v")
    ((0, 2), 'B:w', 1)
    """

    def __init__(
        self,
        first: Pointed | KripkeModel,
        second: Pointed | KripkeModel,
        logic: LogicLike,
        without: Iterable[str] | str = (),
        unfinished: str = "defender",
    ) -> None:
        self.logic, self.rules = Logic(logic), Rules.of(without, unfinished)
        self._given = first, second
        startless = [m for m in self._given if isinstance(m, KripkeModel) and m.start is None]
        self.on_whole_graphs = len(startless) == 2 and self.logic.modalities.variables > 0
        if self.on_whole_graphs:
            self.models, self.model = startless, disjoint_union(*startless)
        else:
            a, b = self.first.model, self.second.model
            self.models = [a] if a is b else [a, b]
            self.model, worlds = pointed_union([self.first, self.second])
        self.graphs = GraphCollection.within(self.model, self.models)
        self.frame = frame_of(self.graphs, self.logic)
        if self.on_whole_graphs and self.frame.assignments is not None:
            w, v = self.frame.assignments.empty.tolist()
        else:
            w, v = map(self.frame.point, worlds)
        self.start: tuple[int, int] = w, v
        self._neighborhoods: dict[int, dict[Relation, tuple[int, ...]]] = {}
        self._stored_once: dict[tuple[int, ...], tuple[int, ...]] = {}
        self._quantifiers: dict[int, tuple[Quantifier, ...]] = {}

    @property
    def first(self) -> Pointed:
        return pointed(self._given[0])

    @property
    def second(self) -> Pointed:
        return pointed(self._given[1])

    def label(self, world: int) -> int:
        """A number that two worlds share exactly when they have the same propositions."""
        label: int = self.frame.label_of.item(world)
        return label

    def neighborhoods(self, world: int) -> Mapping[Relation, tuple[int, ...]]:
        """What a move from here ranges over, in each relation where that is not empty."""
        if world not in self._neighborhoods:
            found = {}
            for relation, members in self.frame.neighborhoods_at(world).items():
                if len(members) > MAX_DEGREE:
                    raise self._too_wide(world, relation, len(members))
                successors = tuple(members.tolist())
                found[relation] = self._stored_once.setdefault(successors, successors)
            self._neighborhoods[world] = found
        return self._neighborhoods[world]

    def successors(self, world: int, relation: Relation) -> tuple[int, ...]:
        return self.neighborhoods(world).get(relation, ())

    def edges_from(self, world: int) -> int:
        """The number of a world's successors, summed over the relations."""
        return sum(map(len, self.frame.neighborhoods_at(world).values()))

    def relations_at(self, w: int, v: int) -> list[Relation]:
        """The relations in which either world has a successor."""
        relations = self.neighborhoods(w).keys() | self.neighborhoods(v).keys()
        in_order = sorted(relations, key=self._places.__getitem__)
        if self.frame.variables:  # a pebble that is still in hand comes first
            placed = self.frame.worlds_at(w)
            in_order.sort(key=lambda variable: relation_text(variable) in placed)
        return in_order

    def quantifiers(self, w: int, v: int, relation: Relation) -> tuple[Quantifier, ...]:
        """Those that the attacker may pick from: the logic's representation at this out-degree."""
        degree = max(len(self.successors(w, relation)), len(self.successors(v, relation)))
        if degree not in self._quantifiers:
            found = self.logic.representation(degree)
            check_venn_count(degree, max((q.width for q in found), default=1))
            self._quantifiers[degree] = found
        return self._quantifiers[degree]

    def graph(self, world: int) -> int:
        """The place in `models` of the one that a world, or an assignment, is in."""
        if self.frame.assignments is not None:
            return self.frame.assignments.graph(world)
        return int(world >= len(self.models[0].worlds))

    def name(self, world: int) -> str:
        """A world's own name, after A: or B: if the two models have a name in common.

        An assignment is written (x=a, y=b), and the empty one is graph A or graph B.
        """
        if not self.frame.variables:
            return self._world_name(world)
        placed = [f"{x}={self._world_name(u)}" for x, u in self.frame.worlds_at(world).items()]
        return f"({', '.join(placed)})" if placed else f"graph {'AB'[self.graph(world)]}"

    def names(self, worlds: Iterable[int]) -> str:
        """A set of worlds, in braces."""
        return "{" + ", ".join(map(self.name, sorted(worlds))) + "}"

    def world(self, name: str, pebble: int | None = None, variable: Relation = None) -> int:
        """The index of the world with this `name`.

        With variables, it is the assignment `pebble` with the `variable` moved to that world; by
        default, the one that has only x there.
        """
        if name not in self.world_names:
            hint = suggestion(name, self.world_names)
            raise ModelError(f"this game has no world {name!r}{hint}")
        index = self.world_names.index(name)
        if pebble is None or not self.frame.variables:
            return self.frame.point(index)
        variable = Variable(variable) if isinstance(variable, str) else variable
        moves, graph = self.successors(pebble, variable), self.graph(pebble)
        if not 0 <= (place := index - int(self.graphs.offsets[graph])) < len(moves):
            raise ModelError(f"{variable} cannot be moved to {name} from {self.name(pebble)}")
        return moves[place]

    def __repr__(self) -> str:
        w, v = map(self.name, self.start)
        return f"<Game at {w} and {v}: {self.logic}; {self.rules}>"

    @cached_property
    def world_names(self) -> list[str]:
        """The name of each world of `model`."""
        return list(map(self._world_name, range(len(self.model.worlds))))

    def _world_name(self, world: int) -> str:
        prefixes, repeated = self._clashes
        side = int(world >= len(self.models[0].worlds))
        text = str(self.models[side].worlds[world - side * len(self.models[0].worlds)])
        return prefixes[side] + written(text) + (f"#{world}" if text in repeated[side] else "")

    @cached_property
    def _clashes(self) -> tuple[tuple[str, str], list[set[str]]]:
        """The prefix of each model's names, and those that it repeats, as it does 1 and "1"."""
        uses = [Counter(map(str, model.worlds)) for model in self.models]
        apart = len(uses) == 1 or uses[0].keys().isdisjoint(uses[1])
        repeated = [{name for name, count in each.items() if count > 1} for each in uses]
        return ("", "") if apart else ("A:", "B:"), repeated

    @cached_property
    def _places(self) -> dict[Relation, int]:
        """The stored relations come first, by name, and then the others in the frame's order."""
        relations = self.frame.relations
        stored = sorted((r for r in relations if r is None or isinstance(r, str)), key=str)
        return {r: i for i, r in enumerate(dict.fromkeys([*stored, *relations]))}

    def _too_wide(self, world: int, relation: Relation, degree: int) -> LimitError:
        if relation is Scope.ALL_WORLDS or isinstance(relation, Variable):
            what = f"a move ranges over all {degree:,} worlds of a graph, which"
        elif relation is None or isinstance(relation, str):
            what = f"play can reach {self.name(world)}, whose out-degree of {degree:,}"
        else:
            along = f"along {relation_text(relation)}"
            what = f"play can reach {self.name(world)}, whose out-degree of {degree:,} {along}"
        return LimitError(
            f"{what} is past the game's limit of {MAX_DEGREE:,}; compare has no such limit"
        )


def written(name: object) -> str:
    """A name as one word: bare if it is plain, and otherwise in quotes, with JSON's escapes."""
    text = str(name)
    if re.fullmatch(r"-?\w[\w.'-]*", text):
        return text
    return printable(json.dumps(text, ensure_ascii=False))
