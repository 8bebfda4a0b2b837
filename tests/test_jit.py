import errno
import importlib
import sys
import threading
from pathlib import Path

import numba
import pytest

import qlogic as ql
from qlogic import kernel_cache
from qlogic.progress import time_limit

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
        self.folder = folder
        for name, text in SOURCES.items():
            (folder / f"{name}.py").write_text(text)

    def edit(self, name, old, new):
        (self.folder / f"{name}.py").write_text(SOURCES[name].replace(old, new))

    def forget(self):
        for name in SOURCES:
            sys.modules.pop(name, None)

    def load(self):
        self.forget()
        kernel = importlib.import_module("toy_kernel").run.sized(10**9)
        return kernel, sys.modules["toy_parts"].Pair(first=10, second=20)

    def __call__(self):
        kernel, pair = self.load()
        return kernel(pair), "cached" if kernel.stats.cache_hits else "compiled"

    def files(self):
        return [path for path in (self.folder / "cache").rglob("*") if path.is_file()]


@pytest.fixture
def toy(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "cache"))
    yield (toy := Toy(tmp_path))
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
    def refuse(locator):
        raise PermissionError(errno.EROFS, "Read-only file system")

    monkeypatch.setattr(numba.core.caching._CacheLocator, "ensure_cache_path", refuse)
    assert [toy(), toy()] == [(11, "compiled")] * 2


def test_a_limit_holds_while_compiling_and_the_cache_still_fills(toy, monkeypatch):
    proceed = threading.Event()
    kernel, pair = toy.load()
    with monkeypatch.context() as stalled:
        stalled.setattr(kernel_cache._Files, "load", lambda *_: proceed.wait(30) and None)
        with pytest.raises(ql.OutOfTimeError, match="compiling"), time_limit(0.1):
            kernel(pair)
        proceed.set()
        assert kernel(pair) == 11
    assert toy() == (11, "cached")
