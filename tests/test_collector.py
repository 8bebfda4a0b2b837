import gc

from qlogic.collector import collector_paused


def test_the_collector_runs_again_if_another_thread_resumes_it_meanwhile(monkeypatch):
    is_enabled, other = gc.isenabled, collector_paused()

    def answer_as_the_other_leaves():
        answer = is_enabled()
        other.__exit__(None, None, None)
        return answer

    other.__enter__()
    monkeypatch.setattr(gc, "isenabled", answer_as_the_other_leaves)
    with collector_paused():
        pass
    assert is_enabled()
