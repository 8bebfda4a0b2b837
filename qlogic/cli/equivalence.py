"""Tells those who come from process algebra which equivalence they are getting."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from qlogic.cli.output import note

if TYPE_CHECKING:
    from qlogic.logic import Logic

__all__ = ["note_equivalence"]


def note_equivalence(
    relations: Sequence[str | None],
    logics: Sequence["Logic"],
    paths: Sequence[Path] = (),
    *,
    named: bool = True,
) -> None:
    """Say that silent steps are visible, and that a logic which counts is not bisimilarity.

    It speaks of a system with a `tau` or `i` that a logic does not hide, and of an .aut file among
    the `paths` if the user has not `named` the logic.
    """
    from qlogic.formats.files import suffix_of
    from qlogic.logic.modalities import HIDDEN

    seeing = [logic for logic in logics if not logic.modalities.hidden]
    silent = [repr(name) for name in sorted(HIDDEN) if name in relations]
    by_default = not named and any(suffix_of(path) == ".aut" for path in paths)
    counting = [str(logic) for logic in seeing if _counts_successors(logic)]
    if counting and (silent or by_default):
        subject = counting[0] if len(counting) == 1 else "each of " + ", ".join(counting)
        note(f"note: {subject} counts successors; bisimilarity is --logic basic")
    if seeing and silent:
        steps = " and ".join(silent)
        note(f"note: {steps} steps are visible; --logic 'basic with weak' hides them")


def _counts_successors(logic: "Logic") -> bool:
    from qlogic.logic import Logic

    counts = not set(logic.members) <= set(Logic("basic, some, all").members)
    return counts and not logic.modalities.variables
