"""Makes a case's inputs, and times it on a checkout."""

import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from benchmarks.commands import launch
from benchmarks.commands.case import OWN_TIMES, Case
from benchmarks.speed.measure import ENOUGH_SECONDS
from qlogic.formats import save


class Timing(NamedTuple):
    wall: float
    cpu: float
    megabytes: float


Outcome = Timing | str  # or why there is none


class Runner:
    def __init__(self, folder: Path, cap: float, repeats: int) -> None:
        self._folder, self._cap, self._repeats = folder, cap, repeats
        self._outcomes: dict[tuple[str, Path], Outcome] = {}

    def outcome(self, case: Case, tree: Path) -> Outcome:
        """The least of several runs, so those that fill the caches do not count."""
        if (case.name, tree) not in self._outcomes:
            self._outcomes[case.name, tree] = self._prepare(case) or self._best(case, tree)
        return self._outcomes[case.name, tree]

    def _prepare(self, case: Case) -> str | None:
        for name, make in case.inputs.items():
            if (path := self._folder / name).exists():
                continue
            try:
                made = make(path)
            except FileNotFoundError as error:
                return str(error)
            if isinstance(made, str):
                path.write_text(made, encoding="utf-8")
            elif made is not None:
                save(made, path)
        return None

    def _best(self, case: Case, tree: Path) -> Outcome:
        timings: list[Timing] = []
        while len(timings) <= self._repeats and sum(t.wall for t in timings[1:]) < ENOUGH_SECONDS:
            if isinstance(outcome := self._run(case, tree), str):
                return outcome
            timings.append(outcome)
        return Timing(*map(min, zip(*timings, strict=True)))

    def _run(self, case: Case, tree: Path) -> Outcome:
        own_times = self._folder / OWN_TIMES
        own_times.unlink(missing_ok=True)
        launcher = [sys.executable, "-IS", launch.__file__, str(self._cap)]
        ran = subprocess.run(
            [*launcher, sys.executable, *case.arguments],
            cwd=self._folder,
            env=os.environ | {"PYTHONPATH": str(tree), "PYTHONDONTWRITEBYTECODE": ""},
            capture_output=True,
            text=True,
            check=True,
        )
        status, wall, cpu, megabytes = map(float, ran.stdout.split())
        if wall >= self._cap:
            return f"over {self._cap:g} s"
        if status not in case.statuses:
            print(f"{case.name}, in {tree}:\n{ran.stderr[-500:]}", file=sys.stderr)
            return f"status {status:g}"
        if own_times.exists():
            wall, cpu = map(float, own_times.read_text().split())
        return Timing(wall, cpu, megabytes)
