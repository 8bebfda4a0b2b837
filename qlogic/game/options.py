"""What the player to move may do, described without listing every subset."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from qlogic.errors import ArgumentError
from qlogic.game.arena import Game
from qlogic.game.moves import Accept, Answer, Attack, Contest, Move, Phase, Reply, Spill, State
from qlogic.game.venn import Sets, accepted_supersets, supersets, venn_sizes
from qlogic.game.wording import Wording
from qlogic.logic import Quantifier, Relation

__all__ = ["Option", "Pool", "attack_option", "candidates", "options", "set_name"]


@dataclass(frozen=True)
class Pool:
    """The worlds that one pick is made from. `name` says what is picked, or from where."""

    name: str
    worlds: tuple[int, ...]
    required: frozenset[int] = frozenset()


@dataclass(frozen=True)
class Option:
    """A kind of move, which takes one pick from each pool.

    `kind` is attack, accept, reply, answer or the name of a rule. If `picks_sets`, a pick is a
    subset of its pool, and the `quantifier`, if any, must accept them. Otherwise it is one world.
    `relation` is the one that the round is played in. Only an attack has a `pebble`.
    """

    kind: str
    pools: tuple[Pool, ...] = ()
    index: int = 0
    quantifier: Quantifier | None = None
    pebble: int | None = None
    relation: Relation = None

    @property
    def picks_sets(self) -> bool:
        return self.kind in ("attack", "spill", "reply")

    @property
    def possible(self) -> bool:
        return self.example() is not None

    def move(self, picks: Sequence[Iterable[int]] = ()) -> Move:
        """The move that picks these worlds, a collection for each pool. It may be illegal."""
        sets = tuple(map(frozenset, picks))
        if self.pebble is not None and self.quantifier is not None:
            return Attack(self.pebble, self.relation, self.quantifier, sets)
        if self.picks_sets:
            return Spill(sets) if self.kind == "spill" else Reply(sets)
        if len(sets) != len(self.pools) or any(len(chosen) != 1 for chosen in sets):
            wanted = " and ".join(f"one world in {pool.name}" for pool in self.pools)
            raise ArgumentError(f"{self.kind} takes {wanted or 'no world'}")
        worlds = tuple(itertools.chain(*sets))
        if self.kind == "answer":
            return Answer(*worlds)
        return Contest(self.kind, worlds, self.index) if worlds else Accept()

    def example(self) -> Move | None:
        """One legal move of this kind, if there is any."""
        if self.quantifier is None:
            return next(self.moves(), None)
        return next(map(self.move, self.accepted_sets()), None)

    def moves(self) -> Iterator[Move]:
        """Every legal move of this kind. Where sets are picked, there are exponentially many."""
        if not self.picks_sets:
            for worlds in itertools.product(*(pool.worlds for pool in self.pools)):
                yield self.move([[world] for world in worlds])
            return
        domain = self.pools[0].worlds
        for sets in supersets(domain, tuple(pool.required for pool in self.pools)):
            if self.quantifier is None or self.quantifier.holds(venn_sizes(domain, sets)):
                yield self.move(sets)

    def sizes(self) -> list[tuple[int, ...]]:
        """The sizes that the sets can have if the quantifier is to accept them."""
        return sorted({tuple(map(len, sets)) for sets in self.accepted_sets()})

    def accepted_sets(self) -> Iterator[Sets]:
        """One choice of sets for each Venn diagram that the quantifier accepts."""
        if self.quantifier is not None:
            least = tuple(pool.required for pool in self.pools)
            yield from accepted_supersets(self.quantifier, self.pools[0].worlds, least)


def options(game: Game, state: State) -> Iterator[Option]:
    """The kinds of move of which at least one is legal."""
    for option in candidates(game, state):
        if option.kind not in game.rules.without and option.possible:
            yield option


def candidates(game: Game, state: State) -> Iterator[Option]:
    """The kinds of move that belong to this phase, whether or not any is legal."""
    if state.phase is Phase.ATTACK:
        yield from _attacks(game, state)
    elif state.attack is not None and state.phase is not Phase.OVER:
        for option in _after_attack(game, state, state.attack):
            yield replace(option, relation=state.attack.relation)


def attack_option(game: Game, pebble: int, relation: Relation, q: Quantifier) -> Option:
    near = game.successors(pebble, relation)
    pools = tuple(Pool(set_name("X", i, q.width), near) for i in range(q.width))
    return Option("attack", pools, quantifier=q, pebble=pebble, relation=relation)


def set_name(letter: str, index: int, width: int) -> str:
    """X at width 1, and otherwise X1, X2, ..

    >>> set_name("X'", 1, 2)
    "X2'"
    """
    return letter if width == 1 else f"{letter[0]}{index + 1}{letter[1:]}"


def _attacks(game: Game, state: State) -> Iterator[Option]:
    relations = dict.fromkeys([*game.relations_at(*state.pebbles), *game.frame.relations])
    for relation in relations:
        for pebble in Wording(game, state.pebbles).sides:
            for q in game.quantifiers(*state.pebbles, relation):
                yield attack_option(game, pebble, relation, q)


def _after_attack(game: Game, state: State, attack: Attack) -> Iterator[Option]:
    wording = Wording(game, state.pebbles)
    near, far = (
        Pool(wording.neighborhood(u), game.successors(u, attack.relation)) for u in state.sides
    )
    indices = range(attack.quantifier.width)

    def named(letter: str, sets: Sets) -> list[Pool]:
        return [
            Pool(set_name(letter, i, len(indices)), tuple(sorted(chosen)))
            for i, chosen in enumerate(sets)
        ]

    def to_pick(letter: str, required: Sets) -> tuple[Pool, ...]:
        return tuple(
            Pool(set_name(letter, i, len(indices)), far.worlds, required[i]) for i in indices
        )

    x, p, reply = named("X", attack.sets), named("P", state.spill), named("X'", state.reply)
    match state.phase:
        case Phase.CONTEST:
            yield Option("accept")
            yield from (Option("contest-x", (x[i], _minus(near, x[i])), i) for i in indices)
        case Phase.SPILL:
            yield Option("spill", to_pick("P", state.spill))
        case Phase.REPLY:
            yield Option("reply", to_pick("X'", state.spill), quantifier=attack.quantifier)
            yield from (Option("contest-p", (p[i], near), i) for i in indices)
        case Phase.CHALLENGE:
            for i in indices:
                yield Option("too-many", (reply[i],), i)
                yield Option("too-few", (_minus(far, reply[i]), x[i]), i)
                yield Option("contest-reply", (reply[i], _minus(far, reply[i])), i)
        case Phase.ANSWER if state.too_many is not None:
            i = state.too_many.index
            either = tuple(sorted({*x[i].worlds, *p[i].worlds}))
            yield Option("answer", (Pool(f"{x[i].name} ∪ {p[i].name}", either),), i)


def _minus(whole: Pool, part: Pool) -> Pool:
    return Pool(f"{whole.name} \\ {part.name}", tuple(sorted({*whole.worlds} - {*part.worlds})))
