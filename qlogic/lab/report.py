"""What `verify` found, and exactly what it covered."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from typing import Any

from qlogic.decide import FrameClass
from qlogic.display import Displayed
from qlogic.errors import counted
from qlogic.game.rules import Rules
from qlogic.lab.ranges import sees_whole_graph
from qlogic.lab.sketch import describe, side_by_side
from qlogic.lab.sweeps import Stop
from qlogic.logic import Formula, Logic
from qlogic.model import KripkeModel, Pointed

__all__ = ["LATE", "Coverage", "Disagreement", "ProverDisagreement", "Report", "Settings"]

# Points that part at this depth or a greater one part late.
LATE = 2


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
    pair: tuple[Pointed, ...]
    message: str

    @property
    def model(self) -> KripkeModel:
        """Both models as one, in which the points are w0 and v0."""
        first, second = self.pair
        return side_by_side((first, second))

    @property
    def needs_two_graphs(self) -> bool:
        """Whether the logic sees all of a graph, so that `model` is another case than `pair`."""
        return len(self.pair) == 2 and sees_whole_graph(self.logic)

    def to_json(self) -> dict[str, Any]:
        from qlogic.formats.model_file import to_json

        texts = {k: v if isinstance(v, int) else str(v) for k, v in vars(self).items()}
        return texts | {"pair": [to_json(point.model) for point in self.pair]}

    def __str__(self) -> str:
        where = "w0 and v0, in two graphs," if self.needs_two_graphs else "w0 and v0"
        heading = f"The check '{self.check}' fails at {where} in the logic {self.logic}:"
        return f"{heading}\n{self.message}.\n{describe(self.model)}"

    def __repr__(self) -> str:
        worlds = sum(len(point.model.worlds) for point in self.pair)
        return f"<Disagreement: {self.check}, {counted(worlds, 'world')}>"


@dataclass(frozen=True, repr=False)
class ProverDisagreement(Disagreement):
    """A formula on which the prover is at fault in a frame class.

    `pair` holds just the model that shows it, or nothing if an engine failed its own check.
    """

    formula: Formula
    frame: FrameClass

    @property
    def model(self) -> KripkeModel:
        """The model that shows it, which starts at the world in question, or an empty one."""
        return self.pair[0].model.with_start(self.pair[0].world) if self.pair else KripkeModel([])

    def __str__(self) -> str:
        return f"The check '{self.check}' fails:\n{self.message}.\n{describe(self.model)}".strip()


@dataclass
class Coverage:
    """The pairs drawn for the logics with one `with`.

    `parted_late` counts those that part at depth 2 or more, and `changed` those that the same
    quantifiers without the `with` part at another depth, if at all.
    """

    max_worlds: int = 0
    pairs: int = 0
    equivalent: int = 0
    parted_late: int = 0
    changed: int = 0

    def __str__(self) -> str:
        size = f"{counted(self.pairs, 'pair')} of up to {counted(self.max_worlds, 'world')}"
        changed = f", {self.changed:,} changed by the with" if self.changed else ""
        return f"{size}: {self.equivalent:,} equivalent, {self.parted_late:,} parted late{changed}"


@dataclass(repr=False)
class Report(Displayed):
    """The account of a run of `verify`.

    `parted[d]` counts the pairs that Q-WL first tells apart at depth d, and `equivalent` those
    that it never does. `logics` counts pairs by logic. `failures` counts them by failed check, and
    `examples` has the first of each, shrunk. `disagreements` counts pairs that failed any check.
    `games` counts each pair's game of each length once, however many methods solved it.
    `games_elsewhere` are further ones, from other worlds than a pair's points.
    `kinds` has the coverage of the plain logics and of each `with`, and `tallies` what each check
    counted, such as the prover's answers.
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
    kinds: defaultdict[str, Coverage] = field(default_factory=lambda: defaultdict(Coverage))
    tallies: defaultdict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    games_elsewhere: int = 0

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
        if self.games_elsewhere:
            yield "positions", f"{counted(self.games_elsewhere, 'more game')}, from other worlds"
        yield "equivalent", f"{self.equivalent:,}"
        for depth, count in sorted(self.parted.items()):
            yield f"parted at depth {depth}", f"{count:,}"
        if set(self.kinds) != {"plain"}:
            yield from ((kind, str(self.kinds[kind])) for kind in sorted(self.kinds))
        for check, tally in sorted(self.tallies.items()):
            yield check, ", ".join(f"{count:,} {what}" for what, count in sorted(tally.items()))
        for check, count in self.failures.items():
            yield f"failed '{check}'", f"{count:,}"

    def to_json(self) -> dict[str, Any]:
        """The report as `qlogic verify --json` prints it."""
        logic, rules = self.settings.logic, self.settings.rules
        numbers = "models", "seed", "max_worlds", "max_degree", "rounds"
        return {
            "checked": self.checked,
            "disagreements": self.disagreements,
            "games": self.games,
            "games_elsewhere": self.games_elsewhere,
            "equivalent": self.equivalent,
            "parted": {str(depth): count for depth, count in sorted(self.parted.items())},
            "stopped": self.stopped,
            **{name: getattr(self.settings, name) for name in numbers},
            "without": sorted(rules.without),
            "unfinished": rules.unfinished,
            "logic": None if logic is None else str(logic),
            "logics": dict(self.logics),
            "checks": {check: self.failures[check] for check in self.checks},
            "kinds": {kind: asdict(coverage) for kind, coverage in self.kinds.items()},
            "tallies": {check: dict(tally) for check, tally in self.tallies.items()},
            "examples": [example.to_json() for example in self.examples],
        }

    def __str__(self) -> str:
        rows = self.coverage()
        width = max(len(heading) for heading, _ in rows)
        table = [f"  {heading:{width}}  {text}" for heading, text in rows]
        return "\n".join([self.verdict, *table, *(f"\n{example}" for example in self.examples)])

    def __repr__(self) -> str:
        return f"<Report: {self.verdict}>"
