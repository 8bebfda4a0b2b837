"""How commands speak: results to stdout, notes to stderr, and users' text never as markup."""

import json
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

import typer

from qlogic.cli.status import Status
from qlogic.progress import checkpoint

if TYPE_CHECKING:
    from qlogic.model import KripkeModel

__all__ = [
    "Status",
    "finish",
    "note",
    "save_found",
    "say",
    "say_json",
    "say_table",
]


def say(text: object = "") -> None:
    _print_result(_harmless(text))


def note(text: object) -> None:
    sys.stdout.flush()  # keeps the order when both streams go to one place
    print(_harmless(text), file=sys.stderr)


def say_json(value: Any) -> None:
    _print_result(json.dumps(value, default=str))


def say_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Aligned columns. Lines are never wrapped or cut, so a formula can be copied whole."""
    lines = [[_harmless(cell) for cell in row] for row in (header, *rows)]
    widths = [max(map(_width, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        cells = (cell + " " * (w - _width(cell)) for cell, w in zip(line, widths, strict=True))
        _print_result("  ".join(cells).rstrip())


def save_found(model: "KripkeModel | None", path: Path | None) -> None:
    """Write what a search found to the file that -o names, or say why it was not written."""
    from qlogic.formats import save

    if path is not None and model is None:
        note(f"nothing was found, so {path} was not written")
    elif path is not None and model is not None:
        save(model, path)


def finish(yes: bool) -> NoReturn:
    """End the command with status 0 for yes, or 1 for no."""
    raise typer.Exit(Status.YES if yes else Status.NO)


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def _print_result(text: str) -> None:
    checkpoint()  # a result that is late is not given, however little it is late by
    print(text)


def _harmless(text: object) -> str:
    """A name from a file must not smuggle control codes into the terminal."""
    from qlogic.logic.syntax import printable

    return "\n".join(map(printable, str(text).split("\n")))
