"""What every command gets without asking: --timeout, and a guard on the files that it writes."""

import functools
import inspect
import os
from pathlib import Path
from typing import Any

import typer

from qlogic.cli import watchdog
from qlogic.cli.options import Command, Output, Timeout, with_parameters
from qlogic.guard import guarding
from qlogic.progress import command_limit

__all__ = ["supervise"]

# Parameters that name files to write. These are checked before the work; any other, on writing.
OUTPUTS = frozenset({"output", "out", "save", "export"})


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
        paths = [path for name in outputs for path in _paths(arguments[name])]
        with command_limit(seconds, watchdog.extend), guarding(paths, watchdog.report_draft):
            watchdog.watch(seconds)
            command(**arguments)

    timeout = inspect.Parameter(
        "timeout", inspect.Parameter.KEYWORD_ONLY, default=None, annotation=Timeout
    )
    return with_parameters(supervised, [*own.values(), *([] if "timeout" in own else [timeout])])


def _paths(value: object) -> list[Path]:
    values = value if isinstance(value, list | tuple) else [value]
    return [Path(os.path.expanduser(path)) for path in values if isinstance(path, Path)]
