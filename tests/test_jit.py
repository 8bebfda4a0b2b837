import errno
import importlib
import itertools
import math
import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import qlogic as ql
from qlogic import compiler, jit, kernel_cache
from qlogic.jit import Kernel
from qlogic.progress import time_limit

LARGE = jit.INTERPRETED_WORK // 2
SOURCES = {
    "toy_constants": "STEP = 1\nUNUSED = 0\n",
    "toy_parts": """
from typing import NamedTuple
import toy_constants
from qlogic.jit import subroutine

class Pair(NamedTuple):
    first: int
    second: int

@subroutine
def advance(x, scale=1):
    return scale * x + toy_constants.STEP
""",
    "toy_kernel": """
from qlogic.jit import Kernel
from toy_parts import advance

@Kernel
def run(pair):
    return advance(pair.first)
""",
}


class Toy:
    """A kernel in three files. Each call imports them afresh, as a new process would."""

    def __init__(self, folder):
        self.folder, self.compilations = folder, 0
        for name, text in SOURCES.items():
            (folder / f"{name}.py").write_text(text)

    def edit(self, name, old, new):
        (self.folder / f"{name}.py").write_text(SOURCES[name].replace(old, new))

    def forget(self):
        jit._interpreted_seconds = 0.0
        for name in SOURCES:
            sys.modules.pop(name, None)

    def load(self, work=10**9):
        self.forget()
        kernel = importlib.import_module("toy_kernel").run.sized(work)
        return kernel, sys.modules["toy_parts"].Pair(first=10, second=20)

    def __call__(self, work=10**9):
        (kernel, pair), before = self.load(work), self.compilations
        result = kernel(pair)
        if not any(v.linked for v in sys.modules["toy_kernel"].run._variants.values()):
            return result, "interpreted"
        return result, "compiled" if self.compilations > before else "cached"

    def files(self):
        return [path for path in (self.folder / "cache").rglob("*") if path.is_file()]


def take_seconds(monkeypatch, each_call, process=1):
    ticks = itertools.count(step=each_call)
    clocks = SimpleNamespace(thread_time=lambda: next(ticks), process_time=lambda: process)
    monkeypatch.setattr(jit, "time", clocks)


@pytest.fixture
def toy(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache" / "users"))
    toy, compile_kernel = Toy(tmp_path), compiler.compile_kernel

    def counting(*arguments):
        toy.compilations += 1
        return compile_kernel(*arguments)

    monkeypatch.setattr(compiler, "compile_kernel", counting)
    yield toy
    toy.forget()


@pytest.mark.parametrize(
    ("edit", "outcome"),
    [
        (("toy_constants", "STEP = 1", "STEP = 2"), (12, "compiled")),
        (("toy_parts", "x + toy", "x - toy"), (9, "compiled")),
        (("toy_parts", "scale=1", "scale=3"), (31, "compiled")),
        (("toy_parts", "first: int\n    second", "second: int\n    first"), (11, "compiled")),
        (("toy_constants", "UNUSED = 0", "UNUSED = 1"), (11, "cached")),
        (("toy_kernel", "@Kernel", "# A remark.\n@Kernel"), (11, "cached")),
    ],
)
def test_the_cache_follows_all_that_a_kernel_is_made_of_and_nothing_else(toy, edit, outcome):
    assert toy() == (11, "compiled")
    toy.edit(*edit)
    assert toy() == outcome


@pytest.mark.parametrize(
    "damage", [lambda b: b"", lambda b: b[:500], lambda b: b[:900] + b"\xff" * 8 + b[908:]]
)
def test_a_damaged_cache_is_healed(toy, damage):
    toy()
    [path] = toy.files()
    path.write_bytes(damage(path.read_bytes()))
    assert [toy(), toy()] == [(11, "compiled"), (11, "cached")]


def test_a_full_disk_costs_only_the_cache(toy, monkeypatch):
    def write_some(path, data):
        path.write_text("half")
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", write_some)
    assert (toy(), toy.files()) == ((11, "compiled"), [])


def test_no_folder_need_be_writable(toy, monkeypatch):
    take_seconds(monkeypatch, 0.5)
    (toy.folder / "cache").write_text("a file is in the way")
    assert [toy(), toy()] == [(11, "compiled")] * 2
    assert [toy(LARGE), toy(LARGE)] == [(11, "interpreted")] * 2


def test_the_users_folder_serves_a_read_only_installation(toy, monkeypatch):
    monkeypatch.delenv("NUMBA_CACHE_DIR")
    monkeypatch.setenv("XDG_CACHE_HOME", str(toy.folder / "cache"))
    (toy.folder / "__pycache__").write_text("a file is in the way")
    assert [toy(), toy(), len(toy.files())] == [(11, "compiled"), (11, "cached"), 1]


def test_the_users_folder_serves_where_only_writing_shows_a_folder_to_be_closed(toy, monkeypatch):
    def write_bytes(path, data, write=Path.write_bytes):
        if "users" not in path.parts:
            raise PermissionError(errno.EACCES, "Access is denied")
        write(path, data)

    monkeypatch.setattr(Path, "write_bytes", write_bytes)
    assert [toy(), toy()] == [(11, "compiled"), (11, "cached")]


def test_each_processor_has_its_own_code(toy, monkeypatch):
    toy()
    with monkeypatch.context() as elsewhere:
        elsewhere.setattr(kernel_cache, "processor", lambda: ("another", "one", ""))
        assert toy() == (11, "compiled")
    assert toy() == (11, "cached")


def test_a_kernel_is_loaded_for_less_work_than_it_is_compiled_for(toy):
    little = int(jit.LOADING_SHARE * jit.INTERPRETED_WORK) + 1
    ways = [toy(work)[1] for work in (little, little, 10**9, little, 1)]
    assert ways == ["interpreted", "interpreted", "compiled", "cached", "interpreted"]


def test_work_that_recurs_is_compiled_but_not_in_a_hurry(toy, monkeypatch):
    take_seconds(monkeypatch, 0.5)
    assert toy(LARGE) == (11, "interpreted")
    with time_limit(20):
        assert toy(LARGE) == (11, "interpreted")
    assert [toy(LARGE), toy(LARGE)] == [(11, "compiled"), (11, "cached")]


@pytest.mark.parametrize(
    ("work", "calls", "seconds", "of_process"),
    [(LARGE, 1, 0.02, 0.05), (LARGE, 9, 0.1, 9), (1, 90, 0.01, 1)],
    ids=["overestimated", "a small part of the run", "many small calls"],
)
def test_work_that_is_not_felt_is_never_compiled(
    toy, monkeypatch, work, calls, seconds, of_process
):
    take_seconds(monkeypatch, seconds, of_process)
    for _ in range(3):
        kernel, pair = toy.load(work)
        assert {kernel(pair) for _ in range(calls)} == {11}
    assert (toy.compilations, toy.files()) == (0, [])


@pytest.mark.parametrize(("runs", "calls"), [(1, 40), (2, 15)])
def test_small_calls_are_compiled_in_the_end(toy, monkeypatch, runs, calls):
    take_seconds(monkeypatch, 0.1)
    for _ in range(runs):
        assert toy.compilations == 0
        kernel, pair = toy.load(1)
        assert {kernel(pair) for _ in range(calls)} == {11}
    assert toy.compilations == 1


def test_small_calls_of_several_kernels_add_up(toy, monkeypatch):
    take_seconds(monkeypatch, 0.1)
    other = Kernel(lambda: None).sized(1)
    for compilations in 0, 1:
        kernel, pair = toy.load(1)
        assert {other() or kernel(pair) for _ in range(7)} == {11}
        assert bool(toy.compilations) == compilations


def test_what_another_process_compiled_meanwhile_is_loaded(toy):
    kernel, pair = toy.load(LARGE)
    kernel(pair)
    toy()
    assert (kernel.func(10**9, pair), toy.compilations) == (11, 1)


@pytest.mark.parametrize("first_work", [LARGE, 10**9])
@pytest.mark.parametrize("step_later", [1, 2])
def test_a_patch_in_one_process_does_not_spoil_the_cache(toy, first_work, step_later):
    kernel, pair = toy.load(first_work)
    kernel(pair)
    sys.modules["toy_constants"].STEP = 2
    if first_work == LARGE:
        kernel.func(10**9, pair)
    else:
        Kernel(sys.modules["toy_kernel"].run._function).sized(10**9)(pair)
    toy.edit("toy_constants", "STEP = 1", f"STEP = {step_later}")
    assert toy()[0] == 10 + step_later


def test_numba_can_be_switched_off_by_its_config(toy, monkeypatch):
    monkeypatch.setattr("numba.config.DISABLE_JIT", True)
    assert toy() == (11, "interpreted")


def test_a_limit_holds_while_compiling_and_the_cache_still_fills(toy, monkeypatch):
    proceed, compile_kernel = threading.Event(), compiler.compile_kernel
    kernel, pair = toy.load()
    monkeypatch.setattr(
        compiler, "compile_kernel", lambda *given: proceed.wait(30) and compile_kernel(*given)
    )
    with pytest.raises(ql.OutOfTimeError, match="compiling"), time_limit(0.1):
        kernel(pair)
    proceed.set()
    assert kernel(pair) == 11
    assert (toy(), toy.compilations) == ((11, "cached"), 1)


def test_threads_share_one_compilation(toy):
    kernel, pair = toy.load()
    with ThreadPoolExecutor(4) as pool:
        assert (list(pool.map(kernel, [pair] * 8)), toy.compilations) == ([11] * 8, 1)


@pytest.mark.parametrize(
    ("term", "printed"),
    [("pair.first", "11 False"), ("int(math.gamma(pair.first / 2))", "25 True")],
)
def test_a_new_process_imports_numba_only_for_its_helper_functions(toy, term, printed):
    source = "import math" + SOURCES["toy_kernel"].replace("pair.first", term)
    (toy.folder / "toy_kernel.py").write_text(source)
    toy()
    program = (
        "import sys, toy_kernel, toy_parts; sys.modules['qlogic.compiler'] = None\n"
        "print(toy_kernel.run.sized(10**9)(toy_parts.Pair(10, 20)), 'numba' in sys.modules)"
    )
    path = os.pathsep.join(sys.path)
    ran = subprocess.check_output(
        [sys.executable, "-c", program], env=os.environ | {"PYTHONPATH": path}, text=True
    )
    assert ran.strip() == printed


@Kernel
def _mix(text, grid, every_other, state, pair, nothing, flag, scale=0.5):
    grid[1, 2] = text[1] + every_other[2] + len(every_other) + grid.shape[0]
    state["second"] += pair[0] + pair[1][0]
    if flag and nothing is None:
        return np.int32(-3), math.log(scale), True, np.uint64(2**63), np.float32(1.5)
    raise ValueError("no flag")


@pytest.mark.parametrize("work", [-1, math.inf])
def test_arguments_results_and_errors_pass_as_in_python(monkeypatch, work):
    monkeypatch.setattr(jit, "INTERPRETED_WORK", work)
    grid, state = np.zeros((3, 4), np.float32).T, np.ones(2, [("first", "i8"), ("second", "i4")])
    pair = np.int16(-7), np.broadcast_to(np.uint8(200), 1)
    arguments = b"abc", grid, np.arange(10)[::-2], state[1], pair, None
    assert _mix.sized(1)(*arguments, flag=True) == (-3, math.log(0.5), True, 2**63, 1.5)
    assert (grid[1, 2], grid.sum(), state.tolist()) == (112, 112, [(1, 1), (1, 194)])
    with pytest.raises(ValueError, match="no flag"):
        _mix.sized(1)(*arguments, False)


@Kernel
def _total(values, single):
    total = single[()]
    for value in values:
        total += value
    return total


def test_arrays_of_any_layout_are_read_right(tmp_path):
    np.arange(5).tofile(tmp_path / "five")
    arrays = [
        np.arange(0),
        np.arange(9)[4:4:2],
        np.arange(9)[::-3],
        np.broadcast_to(np.int64(3), 7),
        np.frombuffer(b"." + np.arange(99).tobytes(), np.int64, offset=1),
        np.ones(9, [("flag", "i1"), ("number", "i8")])["number"],
        np.memmap(tmp_path / "five", np.int64, "r"),
    ]
    totals = [_total.sized(10**9)(values, np.array(100)) for values in arrays]
    assert totals == [100 + values.sum() for values in arrays]


def test_a_list_is_not_taken_for_an_array():
    with pytest.raises(TypeError, match="cannot take a list"):
        _mix.sized(10**9)(*[[1]] * 8)
