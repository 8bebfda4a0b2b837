"""Options that several commands share."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

__all__ = [
    "Command",
    "Depth",
    "DropPropositions",
    "Jobs",
    "Json",
    "LogicText",
    "MaxDegree",
    "MaxWorlds",
    "Output",
    "OwnQuantifiers",
    "Scheduler",
    "Seed",
    "Start",
    "Timeout",
    "option_group",
    "with_parameters",
]

Command = Callable[..., None]

Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
LogicText = Annotated[
    str,
    typer.Option("--logic", metavar="L", help="Quantifiers and families, as in 'some, majority'."),
]
Depth = Annotated[
    int | None, typer.Option("--depth", metavar="D", min=0, help="The greatest modal depth.")
]
MaxWorlds = Annotated[
    int, typer.Option("--max-worlds", metavar="N", min=1, help="The most worlds in a model.")
]
MaxDegree = Annotated[
    int, typer.Option("--max-degree", metavar="N", min=0, help="The greatest out-degree.")
]
Timeout = Annotated[
    float | None,
    typer.Option("--timeout", metavar="SECONDS", min=0, help="Give up after this long."),
]
OwnQuantifiers = Annotated[
    list[str] | None,
    typer.Option(
        "--quantifier",
        metavar="NAME=CONDITION",
        help="Name a quantifier for logics and formulas, as in 'third=3*k >= n'. Repeatable.",
    ),
]
Seed = Annotated[int, typer.Option("--seed", metavar="S", min=0, help="The random seed.")]
Jobs = Annotated[
    int, typer.Option("--jobs", metavar="N", help="Parallel processes; -1 for one per core.")
]
Scheduler = Annotated[
    str | None,
    typer.Option("--scheduler", metavar="ADDRESS", help="Run on the Dask cluster at this address."),
]
Output = Annotated[
    Path | None, typer.Option("--output", "-o", metavar="FILE", help="The file to write.")
]
Start = Annotated[str | None, typer.Option("--at", metavar="W", help="Make this world the start.")]
DropPropositions = Annotated[
    bool, typer.Option("--drop-propositions", help="Leave out propositions, as .aut must.")
]


def option_group(group: type, keyword: str) -> Callable[[Command], Command]:
    """A decorator that gives a command a dataclass's fields as options, gathered in one keyword."""
    fields = inspect.signature(group).parameters.values()
    shared = [field.replace(kind=field.KEYWORD_ONLY) for field in fields]

    def decorate(command: Command) -> Command:
        own = inspect.signature(command).parameters.values()
        parameters = [p for p in own if p.name != keyword] + shared

        @functools.wraps(command)
        def gathering(**arguments: Any) -> None:
            gathered = group(**{p.name: arguments.pop(p.name) for p in shared})
            command(**arguments, **{keyword: gathered})

        return with_parameters(gathering, parameters)

    return decorate


def with_parameters(command: Command, parameters: list[inspect.Parameter]) -> Command:
    """The command, with these as the parameters that typer sees."""
    vars(command)["__signature__"] = inspect.Signature(parameters)
    command.__annotations__ = {p.name: p.annotation for p in parameters}
    return command
