"""The moves of the game, and the state of a play between two of them. Worlds are indices."""

import enum
from dataclasses import dataclass
from typing import ClassVar

from qlogic.game.venn import Sets
from qlogic.logic import Quantifier, Relation

__all__ = ["Accept", "Answer", "Attack", "Contest", "Move", "Phase", "Reply", "Spill", "State"]


@dataclass(frozen=True)
class Attack:
    """Step 1: the world under the chosen pebble, a relation, a quantifier, and its sets X."""

    kind: ClassVar[str] = "attack"
    pebble: int
    relation: Relation
    quantifier: Quantifier
    sets: Sets


@dataclass(frozen=True)
class Accept:
    """The defender does not contest X."""

    kind: ClassVar[str] = "accept"


@dataclass(frozen=True)
class Spill:
    """Step 2: the sets P."""

    kind: ClassVar[str] = "spill"
    sets: Sets


@dataclass(frozen=True)
class Reply:
    """Step 3: the sets X'."""

    kind: ClassVar[str] = "reply"
    sets: Sets


@dataclass(frozen=True)
class Contest:
    """Pebbling by the rule named `kind`, within the sets of one index, counted from 0.

    `worlds` are in the order in which the rule names them. For too-many there is only one.
    """

    kind: str
    worlds: tuple[int, ...]
    index: int = 0


@dataclass(frozen=True)
class Answer:
    """The world of X or P with which the defender answers too-many."""

    kind: ClassVar[str] = "answer"
    world: int


Move = Attack | Accept | Spill | Reply | Contest | Answer


class Phase(enum.StrEnum):
    """What a play waits for. A phase that would leave nothing to decide is skipped."""

    ATTACK = "attack"  # the attacker's Attack
    CONTEST = "contest"  # the defender's Accept, or contest-x
    SPILL = "spill"  # the attacker's Spill
    REPLY = "reply"  # the defender's Reply, or contest-p
    CHALLENGE = "challenge"  # the attacker's contest-reply, too-few or too-many
    ANSWER = "answer"  # the defender's Answer to too-many
    OVER = "over"


@dataclass(frozen=True)
class State:
    """A position, and the moves of the round so far. `rounds_left` counts the round under way."""

    pebbles: tuple[int, int]
    attacker: int
    rounds_left: int
    phase: Phase = Phase.ATTACK
    attack: Attack | None = None
    spill: Sets = ()
    reply: Sets = ()
    too_many: Contest | None = None
    winner: int | None = None
    reason: str = ""

    @property
    def defender(self) -> int:
        return 3 - self.attacker

    @property
    def player(self) -> int | None:
        """Who is to move; None once the play is over."""
        if self.phase is Phase.OVER:
            return None
        attacking = self.phase in (Phase.ATTACK, Phase.SPILL, Phase.CHALLENGE)
        return self.attacker if attacking else self.defender

    @property
    def sides(self) -> tuple[int, int]:
        """The pebbled worlds as w and v: the one that the attacker picked comes first."""
        w, v = self.pebbles
        return (v, w) if self.attack and self.attack.pebble != w else (w, v)
