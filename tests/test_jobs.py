import os
import signal
import socket
import subprocess
import sys
import threading
import time

import pytest

import qlogic as ql
from qlogic import jobs, lab
from qlogic.forks import forks_allowed, may_fork
from qlogic.jobs import run_jobs
from qlogic.progress import seconds_left, time_limit

# Even without a dashboard, a scheduler serves its health over HTTP at the dashboard's address.
LOCAL = {
    "host": "127.0.0.1",
    "dashboard_address": None,
    "scheduler_kwargs": {"dashboard": False, "dashboard_address": "127.0.0.1:0"},
}


def local_cluster(workers):
    distributed = pytest.importorskip("distributed")
    return distributed.LocalCluster(n_workers=workers, threads_per_worker=2, **LOCAL)


@pytest.fixture(scope="module")
def scheduler():
    with local_cluster(workers=1) as cluster:
        yield cluster.scheduler_address


@pytest.fixture(params=["processes", "cluster"])
def elsewhere(request):
    if request.param == "cluster":
        return {"scheduler": request.getfixturevalue("scheduler")}
    return {"jobs": 2}


def test_one_job_runs_here_and_lazily():
    done = []
    results = run_jobs(done.append, range(5), "test")
    next(results)
    results.close()
    assert done == [0]


def test_results_come_in_order_from_other_processes(elsewhere):
    def work(item):
        time.sleep(0.05 * (item[0] == 0))
        return item, os.getpid()

    items = [(i, [i]) for i in range(20)]
    results = list(run_jobs(work, items, "test", **elsewhere))
    assert [item for item, _ in results] == items
    assert os.getpid() not in {pid for _, pid in results}
    assert list(run_jobs(work, [], "test", **elsewhere)) == []


def test_workers_get_the_time_limit(elsewhere):
    with time_limit(1000):
        left = list(run_jobs(lambda _: seconds_left(), range(20), "test", **elsewhere))
    assert all(0 < seconds < 1000 for seconds in left)


def test_a_sweep_gives_the_same_report(scheduler):
    here, there = (lab.verify(models=15, scheduler=address) for address in (None, scheduler))
    assert here.to_json() == there.to_json() and there.checked == 15


def test_folds_give_the_same_scores(scheduler):
    graphs = [lab.random_model(5, seed) for seed in range(30)]
    data = ql.learn.Dataset.from_graphs(graphs, [g.edge_count > 7 for g in graphs])
    classifier = ql.learn.QWLClassifier(depth=1, trees=5)
    here, there = (
        ql.learn.evaluate(data, classifier, folds=3, scheduler=address).values("accuracy")
        for address in (None, scheduler)
    )
    assert here == there and len(there) == 3


def test_a_workers_error_keeps_its_type(elsewhere):
    with pytest.raises(ql.FormulaSyntaxError):
        list(run_jobs(ql.parse, ["p", "p &"], "test", **elsewhere))


@pytest.fixture
def stuck(tmp_path):
    """A job that heeds no time limit, and ends only when the test has."""
    released = tmp_path / "released"

    def job(wait):
        while wait and not released.exists():
            time.sleep(0.05)

    yield job
    released.touch()


def test_the_time_limit_ends_the_wait_for_a_stuck_job(elsewhere, stuck):
    with pytest.raises(ql.OutOfTimeError, match=r"limit of 0\.5 s"), time_limit(0.5):
        list(run_jobs(stuck, [True], "test", **elsewhere))


def test_ctrl_c_ends_the_wait(elsewhere, stuck):
    results = run_jobs(stuck, [False, True], "test", **elsewhere)
    next(results)
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            threading.Timer(0.2, signal.raise_signal, [signal.SIGINT]).start()
            next(results)
    finally:
        signal.signal(signal.SIGINT, before)


def test_a_job_that_kills_its_worker_is_reported():
    with local_cluster(workers=1) as cluster, pytest.raises(ql.QLogicError, match="lost a job"):
        cluster.scheduler.allowed_failures = 0
        list(run_jobs(os._exit, [1], "test", scheduler=cluster.scheduler_address))


def test_a_scheduler_that_is_absent_or_idle_is_named(monkeypatch):
    monkeypatch.setattr(jobs, "CONNECT_SECONDS", 2)
    with local_cluster(workers=0) as cluster, pytest.raises(ql.ArgumentError, match="no workers"):
        list(run_jobs(abs, [1], "test", scheduler=cluster.scheduler_address))
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unheard.getsockname()[1]}"
        with pytest.raises(ql.ArgumentError, match="no Dask scheduler answers"):
            list(run_jobs(abs, [1], "test", scheduler=address))


@pytest.mark.parametrize("count", [0, 1.5, "2", True])
def test_a_bad_number_of_jobs_is_refused(count):
    with pytest.raises(ql.ArgumentError, match="jobs"):
        list(run_jobs(abs, [1], "test", jobs=count))


def test_an_error_waits_for_the_results_before_it(elsewhere, tmp_path):
    def work(item):
        if item == "fails":
            (tmp_path / "failed").touch()
            raise ValueError("the later job")
        for _ in range(100):
            time.sleep(0.05)
            if (tmp_path / "failed").exists():
                break
        time.sleep(0.2)
        return item

    results = run_jobs(work, ["slow", "fails"], "test", **elsewhere)
    assert next(results) == "slow"
    with pytest.raises(ValueError, match="the later job"):
        next(results)


def test_a_job_that_kills_its_process_is_reported():
    with pytest.raises(ql.QLogicError, match="worker process was lost"):
        list(run_jobs(os._exit, [1], "test", jobs=2))


def test_a_process_with_other_threads_does_not_fork():
    done = threading.Event()
    threading.Thread(target=done.wait).start()
    with forks_allowed():
        done.set()
        assert not may_fork.get()


# Run in a process of its own, since that of the tests has threads.
IN_FORKS = """
import multiprocessing, os, signal, sys, threading, time
import pytest
import qlogic as ql
from qlogic.forks import forks_allowed
from qlogic.jobs import run_jobs
from qlogic.progress import seconds_left, time_limit

def run(function, items):
    with forks_allowed():
        return list(run_jobs(function, items, "test", jobs=2))

unpicklable = [threading.Lock() for _ in range(50)]
assert run(unpicklable.index, unpicklable) == list(range(50)) and run(abs, []) == []
assert run(lambda _: os.getppid(), [0]) == [os.getpid()]
with time_limit(1000):
    assert 0 < run(lambda _: seconds_left(), [0])[0] < 1000
with pytest.raises(ql.FormulaSyntaxError):
    run(ql.parse, ["p", "p &"])
with pytest.raises(ql.QLogicError, match="worker process was lost"):
    run(os._exit, [1])
with pytest.raises(ql.OutOfTimeError, match="limit of 0.2 s"), time_limit(0.2):
    run(time.sleep, [600])
signal.signal(signal.SIGINT, signal.default_int_handler)
with pytest.raises(KeyboardInterrupt):
    run(lambda _: (time.sleep(0.2), os.kill(os.getppid(), signal.SIGINT), time.sleep(600)), [0])
assert not multiprocessing.active_children()
run(lambda _: (os.kill(os.getppid(), signal.SIGKILL), time.sleep(600)), [0])
"""


@pytest.mark.skipif(sys.platform != "linux", reason="jobs run in forks only on Linux")
def test_forks_keep_order_errors_and_limits_and_end_with_their_parent():
    # The output is complete only once no worker is left to write any.
    done = subprocess.run([sys.executable, "-c", IN_FORKS], capture_output=True, timeout=100)
    assert (done.returncode, done.stderr) == (-signal.SIGKILL, b"")
