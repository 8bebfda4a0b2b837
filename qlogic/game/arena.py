"""One game: where it is played, from which position, and by which rules."""

import json
import re
from collections import Counter
from collections.abc import Iterable
from functools import cached_property

from qlogic.errors import LimitError, ModelError, suggestion
from qlogic.game.rules import Rules
from qlogic.game.venn import check_diagram_count
from qlogic.logic import Logic, LogicLike, Quantifier
from qlogic.logic.syntax import printable
from qlogic.model import KripkeModel, Pointed, pointed_union
from qlogic.model.kripke import pointed

__all__ = ["MAX_DEGREE", "Game", "written"]

MAX_DEGREE = 1000


class Game:
    """The Q-bisimulation game on two pointed models, for any number of rounds.

    It is played on `model`: the disjoint union, or the one model that holds both points. Positions
    and moves give a world by its index in `model.worlds`; `name` and `world` translate.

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
        self.first, self.second = pointed(first), pointed(second)
        self.logic = Logic(logic)
        self.rules = Rules.of(without, unfinished)
        self.model, (w, v) = pointed_union([self.first, self.second])
        self.start = w, v
        self._neighborhoods: dict[int, dict[str | None, tuple[int, ...]]] = {}
        self._quantifiers: dict[int, tuple[Quantifier, ...]] = {}

    def label(self, world: int) -> int:
        """A number that two worlds share exactly when they have the same propositions."""
        label: int = self.model.labels.ids.item(world)
        return label

    def successors(self, world: int, relation: str | None) -> tuple[int, ...]:
        return self._neighborhood(world).get(relation, ())

    def edges_from(self, world: int) -> int:
        """The number of a world's successors, summed over the relations."""
        offsets = self.model.adjacency.offsets
        return int(offsets.item(world + 1) - offsets.item(world))

    def relations_at(self, w: int, v: int) -> list[str | None]:
        """The relations in which either world has a successor."""
        return sorted(self._neighborhood(w).keys() | self._neighborhood(v).keys(), key=str)

    def quantifiers(self, w: int, v: int, relation: str | None) -> tuple[Quantifier, ...]:
        """Those that the attacker may pick from: the logic's representation at this out-degree."""
        degree = max(len(self.successors(w, relation)), len(self.successors(v, relation)))
        if degree not in self._quantifiers:
            found = self.logic.representation(degree)
            check_diagram_count(degree, max((q.width for q in found), default=1))
            self._quantifiers[degree] = found
        return self._quantifiers[degree]

    def name(self, world: int) -> str:
        """A world's own name, after A: or B: if the two models have a name in common."""
        return self._names[world]

    def names(self, worlds: Iterable[int]) -> str:
        """A set of worlds, in braces."""
        return "{" + ", ".join(map(self.name, sorted(worlds))) + "}"

    def world(self, name: str) -> int:
        """The index of the world with this `name`."""
        if name not in self._names:
            hint = suggestion(name, self._names)
            raise ModelError(f"this game has no world {name!r}{hint}")
        return self._names.index(name)

    def __repr__(self) -> str:
        w, v = map(self.name, self.start)
        return f"<Game at {w} and {v}: {self.logic}; {self.rules}>"

    def _neighborhood(self, world: int) -> dict[str | None, tuple[int, ...]]:
        if world not in self._neighborhoods:
            found = {r: tuple(seen) for r, seen in self.model.neighborhood_at(world).items()}
            if (degree := max(map(len, found.values()), default=0)) > MAX_DEGREE:
                raise LimitError(
                    f"play can reach {self.name(world)}, whose out-degree of {degree:,} is past "
                    f"the game's limit of {MAX_DEGREE:,}; compare has no such limit"
                )
            self._neighborhoods[world] = found
        return self._neighborhoods[world]

    @cached_property
    def _names(self) -> list[str]:
        names = list(map(written, self.first.model.worlds))
        if self.second.model is not self.first.model:
            others = list(map(written, self.second.model.worlds))
            a, b = ("", "") if set(names).isdisjoint(others) else ("A:", "B:")
            names = [a + name for name in names] + [b + name for name in others]
        uses = Counter(names)  # 1 and "1" are two worlds
        return [name if uses[name] == 1 else f"{name}#{i}" for i, name in enumerate(names)]


def written(name: object) -> str:
    """A name as one word: bare if it is plain, and otherwise in quotes, with JSON's escapes."""
    text = str(name)
    if re.fullmatch(r"-?\w[\w.'-]*", text):
        return text
    return printable(json.dumps(text, ensure_ascii=False))
