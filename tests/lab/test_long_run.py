"""The count of distinct games in benchmarks/lab_verify.py."""

import qlogic as ql
from benchmarks import lab_verify
from qlogic import lab


def test_isomorphic_pointed_models_have_one_shape():
    for seed in range(20):
        point = lab.random_model(6, seed, relations=2).at()
        copy = lab.shuffled_copy(point, seed)
        for forward in (True, False):
            ours, theirs = (lab_verify.shapes(p.model, forward) for p in (point, copy))
            assert ours[0] == theirs[0] and sorted(ours) == sorted(theirs)


def test_what_is_out_of_reach_counts_only_if_the_logic_can_see_it():
    models = [ql.KripkeModel(worlds, [("a", "b")], start="a") for worlds in ("ab", "abc")]
    assert len({lab_verify.shapes(model, True)[0] for model in models}) == 1
    assert len({lab_verify.shapes(model, False)[0] for model in models}) == 2


def test_a_run_that_is_repeated_adds_no_distinct_game(monkeypatch):
    monkeypatch.setattr(lab_verify, "PAIRS_A_SEED", 3)
    account = lab_verify.Account(0, checks := ["game", "positions"])
    account.add(*(run := lab_verify.run_seed(checks, 0)))
    games, further = account.distinct()
    account.add(*run)
    assert account.distinct() == (games, further) and 0 < games <= run[0].games
    assert f"6 pairs and at least {games} distinct games" in str(account)
