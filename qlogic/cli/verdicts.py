"""The rows that `qlogic compare` prints: how each is obtained, and how it is shown."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import qlogic as ql
from qlogic.cli.output import note, say, say_table
from qlogic.logic import Formula, Logic
from qlogic.model import KripkeModel, Pointed, pointed_union
from qlogic.wl import Comparison, compare

__all__ = ["Row", "on_graphs", "on_worlds", "show", "with_shortest"]

# The classes behind an equivalence are listed up to this many worlds.
LISTED_WORLDS = 60


@dataclass(frozen=True)
class Row:
    """One logic's verdict. For whole graphs, `comparison` is by counts and `types` by types."""

    comparison: Comparison
    types: Comparison | None = None
    cross_check: dict[str, bool] | None = None
    shortest: Formula | None = None
    unproved: str | None = None  # why the search for the shortest formula stopped short

    def to_json(self) -> dict[str, Any]:
        answer = {"logic": str(self.comparison.logic), **_to_json(self.comparison)}
        if self.types is not None:
            answer |= {"types": _to_json(self.types), "counts": _to_json(self.comparison)}
        if self.cross_check is not None:
            answer["cross_check"] = self.cross_check
        if self.shortest is not None:
            answer |= {"formula": str(self.shortest), "proved_minimal": not self.unproved}
        return answer


def on_graphs(first: KripkeModel, second: KripkeModel, logic: Logic, depth: int | None) -> Row:
    counts = compare(first, second, logic, depth, whole="counts")
    return Row(counts, types=compare(first, second, logic, depth, whole="types"))


def on_worlds(
    first: Pointed, second: Pointed, logic: Logic, depth: int | None, cross_check: bool
) -> Row:
    comparison = compare(first, second, logic, depth)
    if not cross_check:
        return Row(comparison)
    model, (w, v) = pointed_union([first, second])
    type_formula = comparison.refinement.formula(model.worlds[w], comparison.round)
    equivalent_by = {
        "game": ql.solve_game(first, second, logic, rounds=depth).winner == 2,
        "wl": comparison.equivalent,
        "type_formula": ql.holds(model.at(model.worlds[v]), type_formula),
    }
    if len(set(equivalent_by.values())) > 1:
        raise ql.SelfCheckError(f"the three methods disagree on equivalence: {equivalent_by}")
    return Row(comparison, cross_check=equivalent_by)


def with_shortest(row: Row, first: Pointed, second: Pointed) -> Row:
    from qlogic.lab import shortest_formula

    result = row.comparison
    if result.equivalent:
        return row
    try:
        found = shortest_formula([first], [second], result.logic, depth=result.bound)
    except ql.OutOfTimeError:
        return replace(row, shortest=result.formula, unproved="time ran out")
    return replace(row, shortest=found.formula, unproved=found.stopped)


def show(rows: Sequence[Row], paths: tuple[Path, Path]) -> None:
    whole = rows[0].types is not None
    lines = [
        [str(c.logic), *([c.whole] if whole else []), *_verdict(c, row.shortest)]
        for row in rows
        for c in (row.types, row.comparison)
        if c is not None
    ]
    say_table(["logic", *(["same"] if whole else []), "verdict", "depth", "formula"], lines)
    if any(not row.comparison.equivalent for row in rows):
        first, second = map(_place, (rows[0].comparison.first, rows[0].comparison.second), paths)
        note(f"each formula is true {first}, and false {second}")
    for row in rows:
        if row.shortest is not None:
            proof = f"not proved minimal: {row.unproved}" if row.unproved else "proved minimal"
            say(f"{row.comparison.logic}: size {row.shortest.size}, {proof}")
    if rows[0].cross_check is not None:
        say()
        say_table(["logic", "game", "Q-WL", "type formula"], map(_cross_check_line, rows))
    if len(rows) == 1 and rows[0].comparison.equivalent:
        _show_classes(rows[0].comparison)


def _place(side: Pointed | KripkeModel, path: Path) -> str:
    return f"at {side.world} in {path}" if isinstance(side, Pointed) else f"in {path}"


def _to_json(comparison: Comparison) -> dict[str, Any]:
    return {
        "equivalent": comparison.equivalent,
        "depth": comparison.depth,
        "formula": None if comparison.formula is None else str(comparison.formula),
        "at_every_depth": comparison.at_every_depth,
    }


def _verdict(comparison: Comparison, shortest: Formula | None) -> list[str]:
    if comparison.equivalent:
        return ["equivalent", comparison.reach, ""]
    return ["different", str(comparison.depth), str(shortest or comparison.formula)]


def _cross_check_line(row: Row) -> list[str]:
    assert row.cross_check is not None
    game, wl, type_formula = row.cross_check.values()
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
        first, second = comparison.first, comparison.second
        one_model = (
            isinstance(first, Pointed)
            and isinstance(second, Pointed)
            and first.model is second.model
        )
        for members in comparison.classes:
            say("  " + ", ".join(map(str if one_model else _in_union, members)))


def _in_union(world: Any) -> str:
    side, name = world
    return f"{'AB'[side]}:{name}"
