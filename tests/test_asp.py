import _thread
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import clingo
import joblib
import numpy as np
import pytest

from qlogic import LimitError, OutOfTimeError, SelfCheckError, asp
from qlogic.progress import time_limit

ENDLESS_GROUNDING = "n(1..3000). :- n(A), n(B), n(C), n(D), A + B + C + D < 0."
ENDLESS_SEARCH = "1 { in(P, 1..29) } 1 :- P = 1..30. :- in(P, H), in(Q, H), P < Q."
ECHO = "out(X) :- given(X). #show out/1."

both_ways = pytest.mark.parametrize("brief", [False, True])


def echo(value, brief=False):
    return asp.solve(ECHO, [("given", value)], brief=brief)["out"][0][0]


@both_ways
def test_terms_come_back_as_they_went_in(brief):
    for value in (-3, "left", (1,), (1, ("a", 2)), ()):
        assert echo(value, brief) == value
    assert echo(np.int32(7), brief) == 7
    assert echo(clingo.Function("f", [clingo.Number(1)]), brief) == ("f", 1)


@both_ways
def test_no_answer_an_answer_and_the_best(brief):
    assert asp.solve("a. :- a.", brief=brief) is None
    assert asp.solve("", brief=brief)["absent"] == []
    with asp.Solver("{ p(1..3) }.", brief=brief) as solver:
        assert solver.solve() is not None
        assert solver.ground_rules() > 0
    best = asp.solve("2 { p(1..9) } 2. #maximize { X : p(X) }.", brief=brief)
    assert best["p"] == [(8,), (9,)]


@both_ways
def test_what_clingo_would_misread_is_refused(brief):
    with pytest.raises(LimitError, match="32 bits"):
        echo(2**31, brief)
    with pytest.raises(SelfCheckError, match="cannot name"):
        echo("a). b(", brief)
    with pytest.raises(SelfCheckError, match="unsafe"):
        asp.solve("p(X).", brief=brief)


@pytest.mark.parametrize("program", [ENDLESS_GROUNDING, ENDLESS_SEARCH])
def test_the_time_limit_stops_clingo(program):
    polls = []
    waiting = asp.while_waiting(lambda: polls.append(1))
    with pytest.raises(OutOfTimeError, match="unknown"), time_limit(0.6), waiting:
        asp.solve(program)
    assert polls
    assert echo(1) == 1


def test_an_interrupt_stops_grounding():
    threading.Timer(0.4, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        asp.solve(ENDLESS_GROUNDING)
    assert echo(1) == 1


INTERRUPTED_OFTEN = """
import os, signal
from qlogic import asp

signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGALRM, lambda *_: os.kill(os.getpid(), signal.SIGINT))
asp.solve("", brief=True)
for trial in range(150):
    try:
        signal.setitimer(signal.ITIMER_REAL, 0.001 + trial / 50_000)
        for _ in range(5000):
            asp.solve("{ p(1..9) }.", brief=True)
        raise SystemExit("an interrupt was lost")
    except KeyboardInterrupt:
        pass
"""


@pytest.mark.skipif(sys.platform == "win32", reason="needs timer signals")
def test_an_interrupt_in_a_brief_call_is_neither_fatal_nor_lost():
    run = subprocess.run([sys.executable, "-c", INTERRUPTED_OFTEN], capture_output=True, text=True)
    assert (run.returncode, run.stderr) == (0, "")


def test_threads_and_workers_get_their_own_answers():
    with ThreadPoolExecutor(2) as threads:
        assert list(threads.map(echo, range(20))) == list(range(20))
    jobs = (joblib.delayed(asp.solve)(ECHO, [("given", i)]) for i in range(4))
    answers = joblib.Parallel(2, backend="multiprocessing")(jobs)
    assert [answer["out"] for answer in answers] == [[(i,)] for i in range(4)]


def test_an_open_program_gives_up_on_a_hard_instance_and_goes_on():
    pigeons = "1 { in(P,1..9) } 1 :- pigeon(P). :- in(P,H), in(Q,H), P < Q."
    possible = [("pigeon", p) for p in range(10)]
    program = asp.OpenProgram(pigeons, [], possible)
    assert [program.admits(possible[:n]) for n in (3, 10, 9, 0)] == [True, None, True, True]
