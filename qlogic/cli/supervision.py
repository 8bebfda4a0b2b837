"""What every command gets unasked: --timeout, --quantifier, and a guard on what it writes."""

import functools
import inspect
import os
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

import typer

from qlogic.cli import watchdog
from qlogic.cli.options import Command, Output, OwnQuantifiers, Timeout, with_parameters
from qlogic.guard import guarding
from qlogic.progress import command_limit

__all__ = ["supervise"]

# Parameters that name files to write. These are checked before the work; any other, on writing.
OUTPUTS = frozenset({"output", "out", "save", "export", "predictions", "plot", "draw"})


def supervise(app: typer.Typer) -> None:
    """Put all of an application's commands under supervision."""
    for command in app.registered_commands:
        if command.callback is not None:
            command.callback = _supervised(command.callback)
    for group in app.registered_groups:
        if group.typer_instance is not None:
            supervise(group.typer_instance)


def _supervised(command: Command) -> Command:
    own = inspect.signature(command, eval_str=True).parameters
    outputs = [name for name, p in own.items() if name in OUTPUTS or p.annotation == Output]

    @functools.wraps(command)
    def supervised(**arguments: Any) -> None:
        seconds = arguments["timeout"] if "timeout" in own else arguments.pop("timeout")
        definitions = arguments.pop("own_quantifiers")
        paths = [path for name in outputs for path in _paths(arguments[name])]
        with command_limit(seconds, watchdog.extend), guarding(paths, watchdog.report_draft):
            watchdog.watch(seconds)
            with _naming(definitions):
                command(**arguments)

    added = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=option)
        for name, option in (("own_quantifiers", OwnQuantifiers), ("timeout", Timeout))
        if name not in own
    ]
    return with_parameters(supervised, [*own.values(), *added])


def _naming(definitions: list[str] | None) -> AbstractContextManager[None]:
    if not definitions:
        return nullcontext()
    from qlogic.logic.parser import naming, parse_definition

    return naming(map(parse_definition, definitions))


def _paths(value: object) -> list[Path]:
    values = value if isinstance(value, list | tuple) else [value]
    return [Path(os.path.expanduser(path)) for path in values if isinstance(path, Path)]
