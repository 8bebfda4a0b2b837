"""The command line: read arguments, call the library, print.

Command modules import the library inside their functions, so that starting up stays quick.
"""

import faulthandler
import gc
import importlib
import os
import sys
from typing import Any, NoReturn

from qlogic.cli import watchdog
from qlogic.cli.status import conclude
from qlogic.cli.streams import drop_undelivered, prepare_streams

__all__ = ["app", "main"]

# So many new objects start a search for cycles. At Python's 700, imports alone start hundreds.
YOUNG_OBJECTS = 100_000


def main() -> NoReturn:
    """Run the command that this process was started for."""
    gc.set_threshold(YOUNG_OBJECTS)
    # numpy starts a thread for each core, and by default each spins for 2**26 cycles when idle.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "20")
    prepare_streams()
    faulthandler.enable(2)  # a crash in native code gets a traceback too
    watchdog.allow()
    # Imported here, so that a broken installation gets the status of a crash.
    status = conclude(lambda: importlib.import_module("qlogic.cli.app").run(sys.argv[1:]))
    drop_undelivered()
    watchdog.report_status(status)
    gc.freeze()  # or exiting would search all that is left for cycles
    sys.exit(status)


def __getattr__(name: str) -> Any:
    """`app` is the typer application, loaded on first use."""
    if name != "app":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = importlib.import_module("qlogic.cli.app").whole_app()
    return globals()[name]
