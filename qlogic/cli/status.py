"""Decides every exit status, so that 0 and 1 are only ever verdicts that were delivered.

It needs the standard library alone, since it also reports a broken installation.
"""

import contextlib
import enum
import json
import sys
import traceback
from collections.abc import Callable

from qlogic.cli.streams import Undelivered, watching
from qlogic.errors import OutOfTimeError, QLogicError, UndecidedError

__all__ = ["CRASH_NOTICE", "MEANINGS", "Status", "conclude"]


class Status(enum.IntEnum):
    YES = 0
    NO = 1
    BAD_INPUT = 2
    UNKNOWN = 3
    CRASHED = 70  # EX_SOFTWARE of sysexits.h
    INTERRUPTED = 130  # as a shell reports SIGINT
    PIPE_CLOSED = 141  # and SIGPIPE


MEANINGS = {
    Status.YES: "yes, or done: it holds, they are equivalent, Player 2 wins, a model was found",
    Status.NO: "no",
    Status.BAD_INPUT: "bad input, or output that could not be written",
    Status.UNKNOWN: "unknown: time ran out, or neither answer could be established",
    Status.CRASHED: "a crash: a bug in qlogic, or a broken installation",
    Status.INTERRUPTED: "interrupted: the answer is unknown",
    Status.PIPE_CLOSED: "the reader of a pipe left early, as `head` does; nothing is printed",
}

CRASH_NOTICE = "error: qlogic crashed, so there is no answer"


def conclude(command: Callable[[], int]) -> int:
    """Run a command that returns its status. Whatever else happens gets its message and status."""
    with watching() as (out, err):
        try:
            try:
                status = command()
            finally:
                with contextlib.suppress(Undelivered):
                    out.flush()
        except Undelivered:
            status = Status.BAD_INPUT
        except BaseException as error:
            status, message = _explain(error)
            _tell(message)
        err.flush()
        for stream in (out, err):
            if stream.failure and (stream is out or status in (Status.YES, Status.NO)):
                if isinstance(stream.failure, BrokenPipeError):
                    return Status.PIPE_CLOSED
                _tell(f"error: cannot write to {stream.title}: {stream.failure.strerror}")
                return Status.BAD_INPUT
    return status


def _explain(error: BaseException) -> tuple[Status, str]:
    match error:
        case OutOfTimeError() | UndecidedError():
            return Status.UNKNOWN, "\n".join([str(error), *getattr(error, "__notes__", ())])
        case QLogicError():
            return Status.BAD_INPUT, f"error: {error}"
        case MemoryError():
            return Status.BAD_INPUT, "error: out of memory"
        case KeyboardInterrupt():
            return Status.INTERRUPTED, "unknown: interrupted"
        case ImportError():
            advice = "A library that it needs cannot be loaded; install qlogic again."
        case _:
            advice = "This is a bug; please report it with the command and the lines above."
    return Status.CRASHED, f"{''.join(traceback.format_exception(error))}{CRASH_NOTICE}. {advice}"


def _tell(message: str) -> None:
    """With escapes for control codes, which a name from a file may hold."""
    shown = (c if c.isprintable() or c == "\n" else json.dumps(c)[1:-1] for c in message)
    print("".join(shown), file=sys.stderr, flush=True)
