"""Which rules of the game are in force."""

from collections.abc import Iterable
from dataclasses import dataclass

from qlogic.errors import ArgumentError, listing, suggestion

__all__ = ["RULE_NAMES", "SWAPPING", "Rules"]

RULE_NAMES = ("contest-x", "spill", "contest-p", "contest-reply", "too-few", "too-many")
SWAPPING = ("contest-reply", "too-few")
_UNFINISHED = ("defender", "player2")


@dataclass(frozen=True)
class Rules:
    """The named rules that are dropped, and who wins a play when its rounds run out.

    >>> print(Rules.of(without="spill", unfinished="player2"))
    without spill, unfinished plays to Player 2
    """

    without: frozenset[str] = frozenset()
    unfinished: str = "defender"

    @classmethod
    def of(cls, without: Iterable[str] | str = (), unfinished: str = "defender") -> "Rules":
        """The rules that a user named, checked."""
        single = isinstance(without, str) or not isinstance(without, Iterable)
        dropped = [without] if single else list(without)
        for name in dropped:
            if name not in RULE_NAMES:
                hint = suggestion(name, RULE_NAMES) or f"; the rules are {listing(RULE_NAMES)}"
                raise ArgumentError(f"there is no rule {name!r}{hint}")
        if unfinished not in _UNFINISHED:
            raise ArgumentError(f"unfinished must be 'defender' or 'player2', not {unfinished!r}")
        return cls(frozenset(map(str, dropped)), unfinished)

    @property
    def standard(self) -> bool:
        return not self.without and self.unfinished == "defender"

    def winner_when_rounds_run_out(self, attacker: int) -> int:
        return 3 - attacker if self.unfinished == "defender" else 2

    def __str__(self) -> str:
        changes = []
        if self.without:
            changes.append("without " + " and ".join(r for r in RULE_NAMES if r in self.without))
        if self.unfinished != "defender":
            changes.append("unfinished plays to Player 2")
        return ", ".join(changes) or "standard rules"
