"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

__all__ = ["Depth", "Jobs", "Json", "LogicText", "Output", "Scheduler", "Seed", "Timeout"]

Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
LogicText = Annotated[
    str,
    typer.Option("--logic", metavar="L", help="Quantifiers and families, as in 'some, majority'."),
]
Depth = Annotated[
    int | None, typer.Option("--depth", metavar="D", min=0, help="The greatest modal depth.")
]
Timeout = Annotated[
    float | None,
    typer.Option("--timeout", metavar="SECONDS", min=0, help="Give up after this long."),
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
