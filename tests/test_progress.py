import io
import sys
import types
from concurrent.futures import ThreadPoolExecutor

import pytest

import qlogic as ql
from qlogic import progress


def test_the_tightest_limit_binds_and_ends_with_its_block():
    with progress.time_limit(0), progress.time_limit(60), pytest.raises(ql.OutOfTimeError):
        progress.checkpoint()
    assert progress.seconds_left() == float("inf")
    with pytest.raises(ql.ArgumentError), progress.time_limit(-1):
        progress.checkpoint()


def test_a_pool_carries_the_limit_when_asked():
    with ThreadPoolExecutor(2) as pool, progress.time_limit(0):
        carried = progress.carrying_limit(progress.checkpoint)
        errors = [pool.submit(job).exception() for job in (carried, progress.checkpoint)]
    assert [type(error) for error in errors] == [ql.OutOfTimeError, type(None)]


def nested_tasks():
    with progress.task("outer [red]", 2) as outer, progress.task("inner") as inner:
        inner.advance()
        outer.advance(note="halfway")


@pytest.mark.parametrize("terminal", [True, False])
def test_only_the_outermost_task_shows_and_only_on_a_terminal(terminal, monkeypatch):
    stream = type("Stream", (io.StringIO,), {"isatty": lambda self: terminal})()
    monkeypatch.setattr(sys, "stderr", stream)
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    monkeypatch.setenv("TERM", "xterm")
    nested_tasks()
    assert ("outer [red]" in stream.getvalue(), "inner" in stream.getvalue()) == (terminal, False)


def test_a_notebook_keeps_nothing_of_a_finished_task(monkeypatch):
    shown = []

    def record(bundle, raw):
        shown.append(bundle["text/plain"])

    handle = types.SimpleNamespace(display=record, update=record)
    monkeypatch.setattr("IPython.display.DisplayHandle", lambda: handle)
    monkeypatch.setattr("IPython.get_ipython", lambda: types.SimpleNamespace(kernel=True))
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    monkeypatch.setattr(progress, "REFRESH_SECONDS", 0)
    nested_tasks()
    assert shown[-2:] == ["outer [red] 50% halfway", ""]
