"""A move that the student is putting together, click by click."""

from collections.abc import Sequence

from qlogic.game.moves import Accept, Answer, Attack, Contest, Move
from qlogic.game.options import Option
from qlogic.game.wording import member_noun

__all__ = ["Selection"]


class Selection:
    """One of the referee's options, a pick from each of its pools, and the `active` pool."""

    option: Option
    picks: list[set[int]]
    active: int

    def __init__(self, options: Sequence[Option]) -> None:
        self.options = options
        # An attack on a relation in which the pebble has no successors is seldom what is wanted.
        self._start(next((o for o in options if not o.pools or o.pools[0].worlds), options[0]))

    @property
    def move(self) -> Move:
        """The move as it stands. It may be illegal, and raises if a world is still missing."""
        return self.option.move(self.picks)

    @property
    def clickable(self) -> set[int]:
        """The worlds on which a click changes something."""
        near = self.options if self.option.kind == "attack" else [self.option]
        return {world for option in near for pool in option.pools for world in pool.worlds}

    def choose(self, option: Option) -> None:
        """Turn to another option. A change of quantifier alone keeps the picks."""
        if option.pools == self.option.pools and option.pebble == self.option.pebble:
            self.option = option
        else:
            self._start(option)

    def nearest(self, **wanted: object) -> Option:
        """The attack with the wanted pebble, relation or quantifier that changes least else."""
        fitting = [o for o in self.options if all(getattr(o, k) == v for k, v in wanted.items())]
        return min(fitting, key=self._distance)

    def click(self, world: int) -> str:
        """Add a world to the active pool's pick, or take it out. Returns what was wrong, if any."""
        if not any(world in pool.worlds for pool in self.option.pools):
            if self.option.kind != "attack":
                return self._refusal()
            if not (seeing := [o for o in self.options if world in o.pools[0].worlds]):
                if all(isinstance(o.relation, str | None) for o in self.options):
                    return "is not a successor from which a pebble can attack"
                return "is in no set that an attack can range over"
            self._start(min(seeing, key=self._distance))
        pools = self.option.pools
        if world not in pools[self.active].worlds:
            self.active = next(i for i, pool in enumerate(pools) if world in pool.worlds)
        if world in pools[self.active].required:
            return "is in P, which the reply must include"
        if self.option.picks_sets:
            self.picks[self.active] ^= {world}
        else:
            self.picks[self.active] = {world}
            self.active = next((i for i, pick in enumerate(self.picks) if not pick), self.active)
        return ""

    def adopt(self, move: Move) -> None:
        """Select exactly this legal move."""
        picks: Sequence[frozenset[int]]
        match move:
            case Accept():
                picks = []
            case Answer():
                picks = [frozenset({move.world})]
            case Contest():
                picks = [frozenset({world}) for world in move.worlds]
            case _:
                picks = move.sets
        if isinstance(move, Attack):
            where = {"pebble": move.pebble, "relation": move.relation}
            self._start(self.nearest(**where, quantifier=move.quantifier))
        else:
            index = move.index if isinstance(move, Contest) else 0
            self._start(self.nearest(kind=move.kind, index=index))
        self.picks = [set(pick) for pick in picks]

    def _start(self, option: Option) -> None:
        self.option, self.active = option, 0
        self.picks = [set(pool.required) for pool in option.pools]

    def _refusal(self) -> str:
        names = " or ".join(pool.name for pool in self.option.pools)
        if self.option.picks_sets:
            noun = member_noun(self.option.relation)
            whose = "side" if noun == "world" else "pebble"
            return f"is no {noun} of the other {whose}, so it cannot be in {names}"
        return f"is not in {names}" if names else "cannot be picked: accepting takes no world"

    def _distance(self, option: Option) -> tuple[bool, ...]:
        empty = bool(option.pools) and not option.pools[0].worlds
        changes = (getattr(option, k) != getattr(self.option, k) for k in ("pebble", "relation"))
        return (*changes, empty, option.quantifier != self.option.quantifier)
