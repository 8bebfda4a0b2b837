import errno
import importlib
import math
import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import qlogic as ql
from qlogic import compiler, jit, kernel_cache
from qlogic.jit import Kernel
from qlogic.progress import time_limit

FELT = jit.INTERPRETED_WORK // 2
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


@pytest.fixture
def toy(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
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


def test_no_folder_need_be_writable(toy):
    (toy.folder / "cache").write_text("a file is in the way")
    assert [toy(), toy()] == [(11, "compiled")] * 2
    assert [toy(FELT), toy(FELT)] == [(11, "interpreted")] * 2


def test_the_users_folder_serves_a_read_only_installation(toy, monkeypatch):
    monkeypatch.delenv("NUMBA_CACHE_DIR")
    monkeypatch.setenv("XDG_CACHE_HOME", str(toy.folder / "cache"))
    (toy.folder / "__pycache__").write_text("a file is in the way")
    assert [toy(), toy(), len(toy.files())] == [(11, "compiled"), (11, "cached"), 1]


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


def test_work_that_recurs_is_compiled_but_not_in_a_hurry(toy):
    assert toy(FELT) == (11, "interpreted")
    with time_limit(20):
        assert toy(FELT) == (11, "interpreted")
    assert [toy(FELT), toy(FELT)] == [(11, "compiled"), (11, "cached")]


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


def test_a_list_is_not_taken_for_an_array():
    with pytest.raises(TypeError, match="cannot take a list"):
        _mix.sized(10**9)(*[[1]] * 8)
