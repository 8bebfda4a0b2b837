"""Gathers the commands, and runs one."""

import functools
import importlib
import sys
from collections.abc import Iterable, Sequence
from typing import Annotated, Any, NoReturn

import typer
from typer._click.exceptions import ClickException
from typer.core import TyperGroup

import qlogic
from qlogic.cli.output import say
from qlogic.cli.status import Status, conclude
from qlogic.cli.supervision import supervise
from qlogic.errors import ArgumentError, speaks_in_flags

__all__ = ["run", "whole_app"]

# The module of each command. A run imports only the one that it needs.
MODULES = {
    "check": "check",
    "refine": "refine",
    "compare": "compare",
    **dict.fromkeys(["bisimulation", "minimize"], "evidence"),
    "game": "game",
    "verify": "verify",
    **dict.fromkeys(["sat", "valid"], "prove"),
    **dict.fromkeys(["separate", "define"], "separate"),
    "distinguish": "distinguish",
    **dict.fromkeys(
        ["classify", "regress", "predict", "tabulate", "explain", "study", "audit"], "learn"
    ),
    "draw": "draw",
    "convert": "convert",
}


def run(arguments: Sequence[str]) -> int:
    """The status that a command chose. What it raises is for `conclude`."""
    match arguments:
        case ["--version"]:
            app = _app_of([])
        case [command, *_] if command in MODULES:
            app = _app_of([MODULES[command]])
        case _:
            app = whole_app()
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


@functools.cache
def whole_app() -> typer.Typer:
    return _app_of(dict.fromkeys(MODULES.values()))


def _app_of(modules: Iterable[str]) -> typer.Typer:
    app = typer.Typer(
        cls=_Commands,
        callback=_options,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for module in modules:
        app.add_typer(_supervised_commands(module))
    return app


@functools.cache
def _supervised_commands(module: str) -> typer.Typer:
    commands: typer.Typer = importlib.import_module(f"qlogic.cli.{module}").commands
    supervise(commands)
    return commands


def _show_version(asked: bool) -> None:
    if asked:
        say(f"qlogic {qlogic.__version__}")
        raise typer.Exit


def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """A workbench for modal logic with generalized quantifiers.

    Exit status: 0 for yes or done, 1 for no, 2 for bad input, 3 for unknown, 70 for a crash.
    """
