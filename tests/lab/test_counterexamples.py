import pytest

import qlogic as ql
from qlogic import lab


def equivalent_in(logic):
    return lambda a, b: ql.compare(a, b, logic).equivalent


def test_a_small_counterexample_is_the_smallest(tmp_path):
    search = lab.find_counterexample(
        equivalent_in("graded"), assume=equivalent_in("basic"), props=0
    )
    assert search and 0 < search.assumed < search.checked and search.random == 0
    assert sorted(len(point.model.worlds) for point in search.counterexample) == [1, 2]
    search.save(tmp_path / "pair.json")
    saved = ql.load(tmp_path / "pair.json")
    assert ql.compare(saved.at("w0"), saved.at("v0"), "basic").equivalent
    assert not ql.compare(saved.at("w0"), saved.at("v0"), "graded").equivalent


def test_a_random_counterexample_is_shrunk():
    search = lab.find_counterexample(lambda m: m.max_degree < 5, over="models")
    model = search.counterexample
    assert search.random and search.exhausted == 3
    assert (len(model.worlds), model.edge_count, model.propositions()) == (5, 5, set())


def test_shrinking_keeps_the_assumption():
    assume, claim = equivalent_in("graded(2)"), equivalent_in("graded(3)")
    search = lab.find_counterexample(claim, assume=assume, props=0)
    assert assume(*search.counterexample) and not claim(*search.counterexample)
    assert len(search.model.worlds) <= 7


def test_a_true_claim_reports_what_was_searched():
    seen = []
    search = lab.find_counterexample(
        lambda m: seen.append(m) or True, "models", lambda m: m.edge_count > 0, 0, 3, trials=20
    )
    assert not search and search.counterexample is None
    assert (search.checked, search.random, search.exhausted) == (2 + 10 + 104 + 20, 20, 3)
    assert search.assumed == len(seen) < search.checked
    with pytest.raises(ql.ArgumentError, match="nothing to save"):
        search.save("unused.json")


def test_a_vacuous_search_says_so():
    search = lab.find_counterexample(
        lambda a, b: False, assume=lambda a, b: False, props=0, trials=5
    )
    assert search.assumed == 0 and "Nothing was tested" in str(search)


def test_workers_change_nothing():
    def search(jobs):
        return lab.find_counterexample(lambda m: m.edge_count < 30, "models", seed=2, jobs=jobs)

    assert search(1) == search(2) and search(1).found


def test_an_interrupted_search_reports_its_coverage():
    def claim(model):
        if len(model.worlds) == 4:
            raise KeyboardInterrupt
        return True

    search = lab.find_counterexample(claim, over="models", props=0)
    assert (search.stopped, search.checked, search.exhausted) == (
        "interrupted",
        116 + search.random,
        3,
    )


def test_mistakes_in_a_claim_are_named():
    with pytest.raises(ql.ArgumentError, match="over='models'"):
        lab.find_counterexample(lambda model: True)
    with pytest.raises(ql.ArgumentError, match="returned None"):
        lab.find_counterexample(lambda a, b: None)
    with pytest.raises(ql.ArgumentError, match="returned an iterator"):
        lab.find_counterexample(lambda m: (m.successors(w) for w in m.worlds), over="models")
    with pytest.raises(ql.ArgumentError, match="'pairs' or 'models'"):
        lab.find_counterexample(lambda a, b: True, over="graphs")
    with pytest.raises(ZeroDivisionError, match="on the case"):
        lab.find_counterexample(lambda m: 1 / m.edge_count, over="models")


def test_a_search_that_finished_no_case_blames_no_assumption():
    with pytest.raises(ql.OutOfTimeError) as caught:
        lab.find_counterexample(lambda a, b: True, timeout=0)
    assert caught.value.report.verdict == "Nothing was tested (out of time)."


def test_any_number_of_trials_can_be_planned():
    assert lab.find_counterexample(lambda m: m.edge_count < 2, "models", trials=10**15).found


def test_a_claim_that_raises_on_a_cut_keeps_its_counterexample():
    def claim(model):
        return 1 / len(model.propositions()) > 1

    search = lab.find_counterexample(claim, over="models", props=20)
    assert len(search.model.worlds) == len(search.model.propositions()) == 1
