"""Ends a command that overruns its time limit in code that reaches no checkpoint.

Native code may hold the interpreter's lock, and then no thread or signal handler runs. So the
process forks: the command goes on in the child, and the parent waits, ready to end it with all
that it has started. Where there is no `fork`, as on Windows, only checkpoints stop a command.
"""

import contextlib
import math
import os
import signal
import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

from qlogic.cli.status import CRASH_NOTICE, Status
from qlogic.cli.streams import Undelivered
from qlogic.progress import out_of_time

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

__all__ = ["allow", "extend", "leave_line", "report_draft", "report_status", "watch"]

# How long past its limit a command has to reach a checkpoint; and how long it may take to exit.
GRACE_SECONDS = 0.5

_LONGEST_WAIT = 3600.0  # `poll` takes no infinity
_RESTORE_TERMINAL = "\r\x1b[2K\x1b[?25h"  # erases a progress bar, and shows the cursor

_allowed = False
_parent: "Connection | None" = None


def allow() -> None:
    """Declare that the process is the command's own, and no program's that calls it."""
    global _allowed
    _allowed = hasattr(os, "fork")


def watch(seconds: float | None) -> None:
    """Put the rest of the command under watch. This returns in the child alone."""
    global _parent
    if not _allowed or seconds is None or seconds == math.inf:
        return
    from multiprocessing import Pipe

    from qlogic.forks import IdleThread

    to_child, to_parent = Pipe()
    if child := os.fork():
        to_parent.close()
        _supervise(child, to_child, seconds)
    to_child.close()
    os.setsid()  # its workers then form one group
    # If it is ended, joblib's tracker cleans up after it, and need not warn of that.
    filters = os.environ.get("PYTHONWARNINGS"), "ignore:resource_tracker"
    os.environ["PYTHONWARNINGS"] = ",".join(filter(None, filters))
    _parent = to_parent
    IdleThread(target=_end_with_parent, args=[to_parent], daemon=True).start()


def extend(seconds: float) -> None:
    """Let the command run for this much longer."""
    _send("extend", seconds)


def leave_line(line: str | None) -> None:
    """Have this printed as the result if the command overruns and is ended. None withdraws it."""
    _send("line", line)


def report_draft(path: Path) -> None:
    """Have this file removed if the command is ended."""
    _send("draft", path)


def report_status(status: int) -> None:
    """Say that all is written, and that only cleaning up is left."""
    _send("status", status)


def _send(kind: str, value: object) -> None:
    if _parent is not None:
        with contextlib.suppress(OSError):
            _parent.send((kind, value))


def _end_with_parent(parent: "Connection") -> None:
    with contextlib.suppress(EOFError, OSError):
        parent.recv()  # nothing is ever sent this way
    os.killpg(0, signal.SIGTERM)


def _supervise(child: int, connection: "Connection", seconds: float) -> NoReturn:
    _forward_signals(child)
    deadline = time.monotonic() + seconds
    end, drafts, overran = deadline + GRACE_SECONDS, [], False
    status: int | None = None
    last_line: str | None = None
    with contextlib.suppress(EOFError, OSError):  # the child has exited
        while (left := end - time.monotonic()) > 0 or connection.poll():
            if connection.poll(min(max(left, 0), _LONGEST_WAIT)):
                match connection.recv():
                    case "extend", more:
                        end = time.monotonic() + more
                    case "draft", path:
                        drafts.append(path)
                    case "line", line:
                        last_line = line
                    case "status", reported:
                        status, end = reported, time.monotonic() + GRACE_SECONDS
                        if status in (Status.YES, Status.NO):
                            end = max(end, deadline)
        overran = True
        os.kill(child, signal.SIGKILL)
    if overran or status is None:
        _signal_group(child, signal.SIGTERM)  # joblib's tracker outlives this one, and cleans up
    code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    for draft in drafts:
        with contextlib.suppress(OSError):
            draft.unlink()
    if status is None and overran:
        if last_line is not None:
            with contextlib.suppress(Undelivered):  # the status says "unknown" all the same
                print(last_line, flush=True)
        status = _announce(Status.UNKNOWN, str(out_of_time(seconds)))
    elif status is None and code < 0:
        status = 128 - code  # as a shell reports a signal
    elif status is None:
        status = _announce(Status.CRASHED, f"{CRASH_NOTICE}. A library ended it with status {code}")
    os._exit(status)


def _announce(status: Status, message: str) -> Status:
    print(_RESTORE_TERMINAL * sys.stderr.isatty() + message, file=sys.stderr, flush=True)
    return status


def _forward_signals(child: int) -> None:
    """The terminal and `kill` know only this process."""

    def forward(number: int, _: object) -> None:
        if number == signal.SIGTSTP:
            _signal_group(child, signal.SIGSTOP)
            os.kill(os.getpid(), signal.SIGSTOP)
            number = signal.SIGCONT
        _signal_group(child, number)

    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT, signal.SIGTSTP):
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, forward)


def _signal_group(child: int, number: int) -> None:
    with contextlib.suppress(ProcessLookupError, PermissionError):  # none of it is left
        os.killpg(child, number)
