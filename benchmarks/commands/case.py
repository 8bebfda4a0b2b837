"""What a case is: a program to run, and the files that it finds in its folder."""

import shlex
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import NamedTuple

from benchmarks.speed.inputs import DATA
from qlogic import KripkeModel

# Makes one input: it writes the path that it is given, or returns a text or a model to put there.
Input = Callable[[Path], KripkeModel | str | None]

OWN_TIMES = "own-times"

_TIMED = f"""\
{{setup}}
import os as _os, time as _time
_clocks = lambda: (_time.perf_counter(), _time.process_time() + sum(_os.times()[2:4]))
_start = _clocks()
{{code}}
_spent = [str(end - start) for start, end in zip(_start, _clocks())]
with open({OWN_TIMES!r}, "w") as _file:
    _file.write(" ".join(_spent))
"""


class Case(NamedTuple):
    name: str
    arguments: list[str]  # Python's
    inputs: Mapping[str, Input]  # by file name; cases that use one name share the file
    yardstick: "Case | None"  # of which this case's time is given as a multiple
    statuses: tuple[int, ...]  # those that mean success


def command(
    name: str, line: str, inputs: Mapping[str, Input] = {}, *, yardstick: Case | None = None
) -> Case:
    """`qlogic` followed by `line`. It must end with a yes or a no."""
    return Case(name, ["-m", "qlogic", *shlex.split(line)], inputs, yardstick, (0, 1))


def snippet(
    name: str,
    code: str,
    inputs: Mapping[str, Input] = {},
    *,
    setup: str | None = None,
    yardstick: Case | None = None,
) -> Case:
    """A Python program. With a `setup` only `code` is timed, and without one the whole process."""
    program = code if setup is None else _TIMED.format(setup=setup, code=code)
    return Case(name, ["-c", program], inputs, yardstick, (0,))


def data(name: str) -> Input:
    """A file or folder under QLOGIC_DATA. A case is skipped if it is not there."""
    return partial(_link, name)


def _link(name: str, path: Path) -> None:
    if DATA is None or not (DATA / name).exists():
        raise FileNotFoundError(f"needs {name} under QLOGIC_DATA")
    path.symlink_to((DATA / name).resolve())
