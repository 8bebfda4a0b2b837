"""Gathers the commands, and runs one."""

import sys
from collections.abc import Sequence
from typing import Annotated, Any, NoReturn

import typer
from typer._click.exceptions import ClickException
from typer.core import TyperGroup

import qlogic
from qlogic.cli import (
    check,
    compare,
    convert,
    distinguish,
    draw,
    evidence,
    game,
    learn,
    prove,
    refine,
    separate,
    verify,
)
from qlogic.cli.output import say
from qlogic.cli.status import Status, conclude
from qlogic.cli.supervision import supervise
from qlogic.errors import ArgumentError, speaks_in_flags

__all__ = ["app", "run"]


def run(arguments: Sequence[str]) -> int:
    """The status that a command chose. What it raises is for `conclude`."""
    group: Any = typer.main.get_command(app)
    return _run(group, arguments)


def _run(group: TyperGroup, arguments: Sequence[str]) -> int:
    """In place of typer's own, which gives status 1 to an abort and to a closed pipe."""
    spelling = speaks_in_flags.set(True)
    try:
        with group.make_context("qlogic", list(arguments)) as context:
            group.invoke(context)
    except typer.Exit as ending:
        return ending.exit_code
    except ClickException as error:
        error.show()
        return Status.BAD_INPUT
    except typer.Abort:
        raise KeyboardInterrupt from None
    except EOFError as error:
        raise ArgumentError("the input ended before the command had all it needs") from error
    finally:
        speaks_in_flags.reset(spelling)
    return Status.YES


class _Commands(TyperGroup):
    def main(self, args: Sequence[str] | None = None, *_: Any, **__: Any) -> NoReturn:
        """For a program that calls `app`, as a test does."""
        sys.exit(conclude(lambda: _run(self, sys.argv[1:] if args is None else args)))


app = typer.Typer(
    cls=_Commands,
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for module in (
    check,
    refine,
    compare,
    evidence,
    game,
    verify,
    prove,
    separate,
    distinguish,
    learn,
    draw,
    convert,
):
    app.add_typer(module.commands)
supervise(app)


def _show_version(asked: bool) -> None:
    if asked:
        say(f"qlogic {qlogic.__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """A workbench for modal logic with generalized quantifiers.

    Exit status: 0 for yes or done, 1 for no, 2 for bad input, 3 for unknown, 70 for a crash.
    """
