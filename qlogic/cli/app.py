"""Gathers the commands, and turns errors into one message and an exit status."""

import io
import sys
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

import qlogic
from qlogic.cli import check, compare, convert, draw, game, learn, prove, refine, separate, verify
from qlogic.cli.output import Status, note, say
from qlogic.errors import OutOfTimeError, QLogicError, UndecidedError, speaks_in_flags

__all__ = ["app", "main"]


class _Commands(TyperGroup):
    def invoke(self, ctx: Any) -> Any:
        spelling = speaks_in_flags.set(True)
        try:
            return super().invoke(ctx)
        except (OutOfTimeError, UndecidedError) as error:
            note(str(error))
            raise typer.Exit(Status.UNKNOWN) from None
        except KeyboardInterrupt:
            note("unknown: interrupted")
            raise typer.Exit(Status.INTERRUPTED) from None
        except QLogicError as error:
            note(f"error: {error}")
            raise typer.Exit(Status.BAD_INPUT) from None
        except MemoryError:
            note("error: out of memory")
            raise typer.Exit(Status.BAD_INPUT) from None
        finally:
            speaks_in_flags.reset(spelling)


app = typer.Typer(
    cls=_Commands,
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for module in (check, refine, compare, game, verify, prove, separate, learn, draw, convert):
    app.add_typer(module.commands)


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

    Exit status: 0 for yes or done, 1 for no, 2 for bad input, 3 for out of time.
    """


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # names may not fit the terminal's encoding
        sys.stdout.reconfigure(errors="backslashreplace")
    app(prog_name="qlogic")
