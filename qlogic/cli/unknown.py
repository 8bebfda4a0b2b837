"""A program that reads a command's JSON gets its keys even when there is no answer."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

from qlogic.cli import watchdog
from qlogic.cli.output import say_json
from qlogic.errors import OutOfTimeError, UndecidedError
from qlogic.progress import checkpoint

__all__ = ["json_if_unknown"]


@contextmanager
def json_if_unknown(report: Mapping[str, Any], as_json: bool) -> Iterator[None]:
    """Print the report, with a `reason`, if the block ends undecided, out of time, or stuck.

    An answer is to be printed right after the block.
    """
    if not as_json:
        yield
        return
    report = dict(report)
    try:
        watchdog.leave_line(json.dumps(report | {"reason": "the time limit ran out"}))
        try:
            yield
            checkpoint()
        finally:
            watchdog.leave_line(None)
    except (UndecidedError, OutOfTimeError) as error:
        with suppress(OutOfTimeError):  # this is worth printing however late it is
            checkpoint()
        say_json(report | {"reason": str(error).removeprefix("unknown: ")})
        raise
