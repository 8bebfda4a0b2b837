"""A move that the student is putting together, click by click."""

from collections.abc import Sequence

from qlogic.game.moves import Accept, Answer, Contest, Move
from qlogic.game.narration import no_step_to
from qlogic.game.options import Option
from qlogic.game.wording import Wording, member_noun

__all__ = ["Selection", "StepSelection"]


class Selection:
    """One of the referee's options, a pick from each of its pools, and the `active` pool.

    Each option keeps its picks while another is tried. Those that differ only in their
    quantifier share them.
    """

    option: Option
    picks: list[set[int]]
    active: int
    complete = False  # whether the last click has made the move, with no need to confirm it

    def __init__(self, options: Sequence[Option], wording: Wording) -> None:
        self.options, self.wording = options, wording
        self._picks: dict[object, list[set[int]]] = {}
        # An attack on a relation in which the pebble has no successors is seldom what is wanted.
        self._turn_to(next((o for o in options if not o.pools or o.pools[0].worlds), options[0]))

    @property
    def move(self) -> Move:
        """The move as it stands. It may be illegal, and raises if a world is still missing."""
        return self.option.move(self.picks)

    @property
    def clickable(self) -> set[int]:
        """The worlds on which a click changes something."""
        near = [self.option] if self.option.pebble is None else self.options
        return {world for option in near for pool in option.pools for world in pool.worlds}

    @property
    def at_stake(self) -> str:
        """The worlds that the student has picked for this option, in words; empty if none."""
        pools = zip(self.option.pools, self.picks, strict=True)
        picked = {world for pool, pick in pools for world in pick - pool.required}
        return self.wording.worlds(picked, self.option.relation) if picked else ""

    def choose(self, option: Option) -> None:
        self._turn_to(option)

    def nearest(self, **wanted: object) -> Option:
        """The attack with the wanted pebble, relation or quantifier that changes least else."""
        fitting = [o for o in self.options if all(getattr(o, k) == v for k, v in wanted.items())]
        return min(fitting, key=self._distance)

    def click(self, world: int) -> str:
        """Add a world to the active pool's pick, or take it out. Returns what was wrong, if any."""
        if world not in self.clickable:
            return self._refusal(world)
        if not any(world in pool.worlds for pool in self.option.pools):
            self._turn_to(min(self.reaching(world), key=self._distance))
            self.picks[0].discard(world)  # coming back to it must not take it out
        pools = self.option.pools
        if world not in pools[self.active].worlds:
            self.active = next(i for i, pool in enumerate(pools) if world in pool.worlds)
        if world in pools[self.active].required:
            return f"{self._name(world)} is in P, which the reply must include"
        if self.option.picks_sets:
            self.picks[self.active] ^= {world}
        else:
            self.picks[self.active] = {world}
            self.active = next((i for i, pick in enumerate(self.picks) if not pick), self.active)
        return ""

    def reaching(self, world: int) -> list[Option]:
        """The options in whose first pool this world is."""
        return [option for option in self.options if world in option.pools[0].worlds]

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
        parts = ["kind", "index", "pebble", "relation"] + ["quantifier"] * (move.kind == "attack")
        self._turn_to(self.nearest(**{k: getattr(move, k) for k in parts if hasattr(move, k)}))
        self.picks[:] = map(set, picks)

    def _turn_to(self, option: Option) -> None:
        key = option.kind, option.index, option.pebble, option.relation, len(option.pools)
        self.option, self.active = option, 0
        self.picks = self._picks.setdefault(key, [set(pool.required) for pool in option.pools])

    def _name(self, world: int) -> str:
        return self.wording.world(world, self.option.relation)

    def _refusal(self, world: int) -> str:
        option, name = self.option, self._name(world)
        if option.kind == "accept":
            return "Accepting X takes no world. To contest it, choose contest-x first"
        if option.kind == "attack":
            game, pebbles = self.wording.game, self.wording.pebbles
            if any(world in near for u in pebbles for near in game.neighborhoods(u).values()):
                return f"No quantifier holds of any set that {name} could be in"
            return no_step_to(self.wording, world)
        names = " or ".join(pool.name for pool in option.pools)
        if not option.picks_sets:
            return f"{name} is not in {names}"
        among = self.wording.worlds(option.pools[0].worlds, option.relation)
        noun = member_noun(option.relation)
        return f"{name} cannot be in {names}, which lies within the {noun}s {among}"

    def _distance(self, option: Option) -> tuple[bool, ...]:
        empty = bool(option.pools) and not option.pools[0].worlds
        changes = (getattr(option, k) != getattr(self.option, k) for k in ("pebble", "relation"))
        return (*changes, empty, option.quantifier != self.option.quantifier)


class StepSelection(Selection):
    """A move of the classical game. A click on a world makes it, unless several `ways` do."""

    ways: Sequence[Option] = ()

    @property
    def at_stake(self) -> str:
        return ""

    def click(self, world: int) -> str:
        if world not in self.clickable:
            return self._refusal(world)
        ways = self.reaching(world)
        self._turn_to(ways[0])
        self.picks[0] = {world}
        self.complete, self.ways = len(ways) == 1, ways if len(ways) > 1 else ()
        return ""

    def choose(self, option: Option) -> None:
        if option in self.ways:
            self.option, self.complete = option, True

    def adopt(self, move: Move) -> None:
        super().adopt(move)
        self.ways = ()

    def _refusal(self, world: int) -> str:
        if self.option.kind == "step":
            return no_step_to(self.wording, world)
        return f"{self._name(world)} is not one of the {self.option.pools[0].name}"
