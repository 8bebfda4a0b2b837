"""The pairs of worlds that play can reach, found a round at a time, and how they hang together."""

import itertools
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from qlogic.game.arena import Game
from qlogic.game.limits import check_edges, check_positions
from qlogic.game.values import Pair, Value
from qlogic.logic import Relation
from qlogic.progress import checkpoint

__all__ = ["Encounter", "Reach"]


@dataclass(eq=False, slots=True)
class Encounter:
    """Two neighborhoods, on which a round is played from any of the `pairs`.

    A round depends on nothing else, so pairs that share their neighborhoods share its work.
    `relation` is the one in which they are the neighborhoods of the first pair, and `worlds`
    has the members of both.

    `outcomes` has a key for each number of rounds left at which the round may end otherwise than
    with one fewer. Its value says who then wins by attacking, or is None until that is solved.
    """

    relation: Relation
    worlds: tuple[int, ...]
    pairs: list[Pair] = field(default_factory=list)
    outcomes: dict[int, Value | None] = field(default_factory=dict)


class Reach:
    """The pairs within some rounds of the start. The `frontier` are those at the last `distance`.

    `encounters` has a pair's rounds, one for each relation in which it has successors.
    """

    def __init__(self, game: Game) -> None:
        self._game = game
        self.distance: dict[Pair, int] = {}
        self.encounters: dict[Pair, tuple[Encounter, ...]] = {}
        self.frontier: list[Pair] = []
        self.new_encounters: list[Encounter] = []
        self._edges = 0
        self._partners: defaultdict[int, set[int]] = defaultdict(set)  # v, for each pair (w, v)
        self._numbers: dict[tuple[int, ...], int] = {(): 0}
        self._numbers_at: dict[int, dict[Relation, int]] = {}
        self._by_numbers: dict[tuple[int, int], Encounter] = {}
        self._holding: defaultdict[int, set[Encounter]] = defaultdict(set)

    def extend(self, distance: int) -> None:
        """Move the frontier on to this distance, which is one more than before, or else 0."""
        if distance == 0:
            w, v = sorted(self._game.start)
            self.frontier = [(w, v)]
            self._partners[w].add(v)
        else:
            self.frontier = []
            for encounter in self.new_encounters:
                self._add_pairs_among(encounter.worlds)
        self.new_encounters = []
        for pair in self.frontier:
            checkpoint()
            self.distance[pair] = distance
            self.encounters[pair] = tuple(self._encounters_of(pair))
        for encounter in self.new_encounters:
            checkpoint()
            for world in encounter.worlds:
                self._holding[world].add(encounter)

    def leading_to(self, pair: Pair) -> set[Encounter]:
        """The encounters whose round can end on this pair."""
        return self._holding[pair[0]] & self._holding[pair[1]]

    def _add_pairs_among(self, worlds: tuple[int, ...]) -> None:
        label = self._game.label
        for _, group in itertools.groupby(sorted(worlds, key=label), label):
            alike = set(group)
            for w in sorted(alike):
                checkpoint()
                self.frontier += [(w, v) for v in alike - self._partners[w]]
                self._partners[w] |= alike
                alike.remove(w)
                check_positions(len(self.distance) + len(self.frontier))

    def _encounters_of(self, pair: Pair) -> Iterator[Encounter]:
        at_w, at_v = map(self._neighborhood_numbers, pair)
        for relation in at_w | at_v:
            one, other = at_w.get(relation, 0), at_v.get(relation, 0)
            key = min(one, other), max(one, other)
            if key not in self._by_numbers:
                self._by_numbers[key] = self._new_encounter(pair, relation)
            self._by_numbers[key].pairs.append(pair)
            yield self._by_numbers[key]

    def _new_encounter(self, pair: Pair, relation: Relation) -> Encounter:
        near, far = (self._game.successors(world, relation) for world in pair)
        self._edges += len(near) + len(far)
        check_edges(self._edges)
        self.new_encounters.append(Encounter(relation, near + far))
        return self.new_encounters[-1]

    def _neighborhood_numbers(self, world: int) -> dict[Relation, int]:
        """Equal sets get one number, so that pairs compare them in constant time."""
        if world not in self._numbers_at:
            self._numbers_at[world] = {
                relation: self._numbers.setdefault(members, len(self._numbers))
                for relation, members in self._game.neighborhoods(world).items()
            }
        return self._numbers_at[world]
