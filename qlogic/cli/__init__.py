"""The command line: read arguments, call the library, print.

Command modules import the library inside their functions, so that starting up stays quick.
"""

import faulthandler
import importlib
import sys
from typing import Any, NoReturn

from qlogic.cli import watchdog
from qlogic.cli.status import conclude
from qlogic.cli.streams import drop_undelivered, prepare_streams

__all__ = ["app", "main"]


def main() -> NoReturn:
    """Run the command that this process was started for."""
    prepare_streams()
    faulthandler.enable(2)  # a crash in native code gets a traceback too
    watchdog.allow()
    # Imported here, so that a broken installation gets the status of a crash.
    status = conclude(lambda: importlib.import_module("qlogic.cli.app").run(sys.argv[1:]))
    drop_undelivered()
    watchdog.report_status(status)
    sys.exit(status)


def __getattr__(name: str) -> Any:
    """`app` is the typer application, loaded on first use."""
    if name != "app":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = importlib.import_module("qlogic.cli.app").app
    return globals()[name]
