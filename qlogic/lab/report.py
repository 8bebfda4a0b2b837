"""What `verify` found, and exactly what it covered."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from qlogic.display import Displayed
from qlogic.errors import counted
from qlogic.game.rules import Rules
from qlogic.lab.sketch import Pair, describe, side_by_side
from qlogic.lab.sweeps import Stop
from qlogic.logic import Logic
from qlogic.model import KripkeModel

__all__ = ["Disagreement", "Report", "Settings"]


@dataclass(frozen=True)
class Settings:
    """The arguments of `verify` that decide which cases it makes, and how it plays them."""

    logic: Logic | None
    models: int
    seed: int
    max_worlds: int
    max_degree: int
    rounds: int
    rules: Rules


@dataclass(frozen=True, repr=False)
class Disagreement(Displayed):
    """A pair on which a check fails. `case` numbers the sweep's pair that led to it."""

    check: str
    case: int
    logic: Logic
    pair: Pair
    message: str

    @property
    def model(self) -> KripkeModel:
        """Both models as one, in which the points are w0 and v0."""
        return side_by_side(self.pair)

    def __str__(self) -> str:
        heading = f"The check '{self.check}' fails at w0 and v0 in the logic {self.logic}:"
        return f"{heading}\n{self.message}.\n{describe(self.model)}"

    def __repr__(self) -> str:
        return f"<Disagreement: {self.check}, {counted(len(self.model.worlds), 'world')}>"


@dataclass(repr=False)
class Report(Displayed):
    """The account of a run of `verify`.

    `parted[d]` counts the pairs that Q-WL first tells apart at depth d, and `equivalent` those
    that it never does. `logics` counts pairs by logic. `failures` counts them by failed check, and
    `examples` has the first of each, shrunk. `disagreements` counts pairs that failed any check.
    `games` counts each pair's game of each length once, however many methods solved it.
    """

    settings: Settings
    checks: tuple[str, ...]
    checked: int = 0
    games: int = 0
    equivalent: int = 0
    disagreements: int = 0
    parted: Counter[int] = field(default_factory=Counter)
    logics: Counter[str] = field(default_factory=Counter)
    failures: Counter[str] = field(default_factory=Counter)
    examples: list[Disagreement] = field(default_factory=list)
    stopped: Stop | None = None

    @property
    def passed(self) -> bool:
        """Whether the run finished, and found no disagreement."""
        return self.stopped is None and not self.disagreements

    @property
    def verdict(self) -> str:
        """The outcome in one line."""
        found = counted(self.disagreements, "disagreement") if self.disagreements else None
        covered = f"{counted(self.checked, 'pair')} and {counted(self.games, 'game')}"
        ending = f", {self.stopped} ({self.settings.models:,} were planned)" if self.stopped else ""
        return f"{found or 'No disagreement'} in {covered}{ending}."

    def coverage(self) -> list[tuple[str, str]]:
        """The seed, the bounds and the outcomes, as rows of a heading and its text."""
        return list(self._coverage())

    def _coverage(self) -> Iterator[tuple[str, str]]:
        given = self.settings
        yield "seed", str(given.seed)
        mix = f"{counted(len(self.logics), 'kind')}, built-in and random"
        yield "logic", mix if given.logic is None else str(given.logic)
        size = f"{counted(given.max_worlds, 'world')} a model, out-degree {given.max_degree}"
        yield "bounds", f"{size}, {counted(given.rounds, 'round')}"
        yield "rules", str(given.rules)
        yield "checks", ", ".join(self.checks)
        yield "equivalent", f"{self.equivalent:,}"
        for depth, count in sorted(self.parted.items()):
            yield f"parted at depth {depth}", f"{count:,}"
        for check, count in self.failures.items():
            yield f"failed '{check}'", f"{count:,}"

    def to_json(self) -> dict[str, Any]:
        """The report as `qlogic verify --json` prints it."""
        from qlogic.formats.model_file import to_json

        logic, rules = self.settings.logic, self.settings.rules
        numbers = "models", "seed", "max_worlds", "max_degree", "rounds"
        return {
            "checked": self.checked,
            "disagreements": self.disagreements,
            "games": self.games,
            "equivalent": self.equivalent,
            "parted": {str(depth): count for depth, count in sorted(self.parted.items())},
            "stopped": self.stopped,
            **{name: getattr(self.settings, name) for name in numbers},
            "without": sorted(rules.without),
            "unfinished": rules.unfinished,
            "logic": None if logic is None else str(logic),
            "logics": dict(self.logics),
            "checks": {check: self.failures[check] for check in self.checks},
            "examples": [
                vars(e) | {"logic": str(e.logic), "pair": [to_json(p.model) for p in e.pair]}
                for e in self.examples
            ],
        }

    def __str__(self) -> str:
        rows = self.coverage()
        width = max(len(heading) for heading, _ in rows)
        table = [f"  {heading:{width}}  {text}" for heading, text in rows]
        return "\n".join([self.verdict, *table, *(f"\n{example}" for example in self.examples)])

    def __repr__(self) -> str:
        return f"<Report: {self.verdict}>"
