"""The rows that `qlogic compare` prints: how each is obtained, and how it is shown."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from qlogic.cli.output import note, say, say_table
from qlogic.errors import OutOfTimeError
from qlogic.logic import Formula, Logic
from qlogic.model import KripkeModel, Pointed
from qlogic.progress import seconds_left
from qlogic.wl import Comparison, compare
from qlogic.wl.comparison import compare_graphs

if TYPE_CHECKING:
    from qlogic.lab.cross_checking import Opinions

__all__ = ["Row", "on_graphs", "on_worlds", "show", "with_shortest"]

# The classes behind an equivalence are listed up to this many worlds.
LISTED_WORLDS = 60
# And in JSON, with variables, up to this many assignments.
LISTED_ASSIGNMENTS = 100_000


@dataclass(frozen=True)
class Row:
    """One logic's verdict. Whole graphs may have two more, by their `types` and their `counts`."""

    comparison: Comparison
    types: Comparison | None = None
    counts: Comparison | None = None
    cross_check: "Opinions | None" = None
    shortest: Formula | None = None
    unproved: str | None = None  # why the search for the shortest formula stopped short

    def to_json(self) -> dict[str, Any]:
        answer = {"logic": str(self.comparison.logic), **_to_json(self.comparison)}
        answer["classes"] = self.comparison.classes if self.comparison.equivalent else None
        if self.comparison.logic.modalities.variables:
            answer["assignment_classes"] = _assignment_classes(self.comparison)
        if self.types is not None and self.counts is not None:
            answer |= {"types": _to_json(self.types), "counts": _to_json(self.counts)}
        if self.cross_check is not None:
            answer["cross_check"] = self.cross_check._asdict()
        if self.shortest is not None:
            answer |= {
                "formula": str(self.shortest),
                "formula_depth": self.shortest.depth,
                "proved_minimal": not self.unproved,
            }
        return answer


def on_graphs(
    first: KripkeModel, second: KripkeModel, logic: Logic, depth: int | None, all_ways: bool
) -> Row:
    if not all_ways:
        return Row(compare(first, second, logic, depth, whole="logic"))
    own, types, counts = compare_graphs(first, second, logic, depth, ["logic", "types", "counts"])
    return Row(own, types, counts)


def on_worlds(
    first: Pointed, second: Pointed, logic: Logic, depth: int | None, is_cross_checked: bool
) -> Row:
    comparison = compare(first, second, logic, depth)
    if not is_cross_checked:
        return Row(comparison)
    from qlogic.lab.cross_checking import cross_check

    return Row(comparison, cross_check=cross_check(comparison))


def with_shortest(rows: Sequence[Row], first: Pointed, second: Pointed) -> Iterator[Row]:
    """Each search gets an equal share of the time that is left, and Ctrl-C ends them all."""
    from qlogic.lab.shortest import INTERRUPTED, shortest_formula

    stopped: str | None = None
    for place, row in enumerate(rows):
        result, formula = row.comparison, row.comparison.formula
        if formula is None:
            yield row
            continue
        if stopped != INTERRUPTED:
            searches = sum(not later.comparison.equivalent for later in rows[place:])
            share = round(max(0, seconds_left()) / searches, 2) if searches > 1 else None
            try:
                found = shortest_formula([first], [second], result.logic, result.bound, share)
                formula, stopped = found.formula, found.stopped
            except OutOfTimeError:
                stopped = "time ran out"
            except KeyboardInterrupt:
                stopped = INTERRUPTED
        yield replace(row, shortest=formula, unproved=stopped)


def show(rows: Sequence[Row], paths: tuple[Path, Path]) -> None:
    # The shortest formula may be deeper than the shallowest.
    depth = "least depth" if any(row.shortest is not None for row in rows) else "depth"
    lines = [[row.comparison.logic, *_verdict(row.comparison, row.shortest)] for row in rows]
    say_table(["logic", "verdict", depth, "formula"], lines)
    if any(not row.comparison.equivalent for row in rows):
        first, second = map(_place, (rows[0].comparison.first, rows[0].comparison.second), paths)
        note(f"each formula is true {first}, and false {second}")
    for row in rows:
        if row.shortest is not None:
            say(_about_shortest(row, row.shortest))
    if rows[0].cross_check is not None:
        say()
        say_table(["logic", "game", "Q-WL", "type formula"], map(_cross_check_line, rows))
    if len(rows) == 1 and rows[0].comparison.equivalent:
        _show_classes(rows[0].comparison)


def _about_shortest(row: Row, formula: Formula) -> str:
    from qlogic.lab.shortest import CONNECTIVES

    measures = f"{row.comparison.logic}: formula of depth {formula.depth} and size {formula.size}"
    if row.unproved:
        return f"{measures}, not proved minimal: {row.unproved}"
    return f"{measures}, proved minimal {CONNECTIVES}"


def _place(side: Pointed | KripkeModel, path: Path) -> str:
    return f"at {side.world} in {path}" if isinstance(side, Pointed) else f"in {path}"


def _to_json(comparison: Comparison) -> dict[str, Any]:
    return {
        "equivalent": comparison.equivalent,
        "depth": comparison.depth,
        "formula": None if comparison.formula is None else str(comparison.formula),
        "at_every_depth": comparison.at_every_depth,
    }


def _assignment_classes(comparison: Comparison) -> list[list[Any]] | None:
    relation = comparison.bisimulation
    if relation is None or sum(side.size for side in relation.sides) > LISTED_ASSIGNMENTS:
        return None
    classes: dict[int, list[Any]] = {}
    for side in [0] if comparison.within_one_model else [0, 1]:
        for point, number in enumerate(relation.classes[side].tolist()):
            name = relation.sides[side].name(point)
            classes.setdefault(number, []).append(comparison.refined_name(side, name))
    return list(classes.values())


def _verdict(comparison: Comparison, shortest: Formula | None) -> list[str]:
    if comparison.equivalent:
        return ["equivalent", comparison.reach, ""]
    formula = comparison.formula if shortest is None else shortest
    return ["different", str(comparison.depth), str(formula)]


def _cross_check_line(row: Row) -> list[str]:
    assert row.cross_check is not None
    game, wl, type_formula = row.cross_check
    return [
        str(row.comparison.logic),
        f"Player {2 if game else 1} wins",
        "same color" if wl else "different colors",
        "holds at both" if type_formula else "holds at the first only",
    ]


def _show_classes(comparison: Comparison) -> None:
    refinement = comparison.refinement
    count, worlds = refinement.count(comparison.round), len(refinement.model.worlds)
    say(f"\nclasses in round {comparison.round}: {count:,}")
    if worlds <= LISTED_WORLDS:
        for members in comparison.classes:
            say("  " + ", ".join(map(str if comparison.within_one_model else _in_union, members)))


def _in_union(world: Any) -> str:
    side, name = world
    return f"{'AB'[side]}:{name}"
