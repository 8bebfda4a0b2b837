import itertools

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
    def few_degrees(m):
        return len({len(m.successors(w)) for w in m.worlds}) < 5

    search = lab.find_counterexample(few_degrees, over="frames")
    model = search.counterexample
    assert search.random and search.exhausted == 4
    assert (len(model.worlds), model.edge_count) == (5, 0 + 1 + 2 + 3 + 4)


@pytest.mark.parametrize("cap", [4, 6])
def test_a_wide_star_is_found(cap):
    assume = equivalent_in(f"graded({cap})")
    search = lab.find_counterexample(equivalent_in("graded"), assume=assume, props=0)
    shapes = [(len(p.model.worlds), p.model.edge_count) for p in search.counterexample]
    assert search.inflated and shapes == [(cap + 2, cap + 1), (cap + 1, cap)]


def test_the_fork_refutes_the_axiom_of_linear_frames():
    axiom = "[]([]p -> q) | []([]q -> p)"
    over_frames = lab.find_counterexample(lambda m: ql.valid(axiom, m), "frames", frame="S4")
    over_models = lab.find_counterexample(
        lambda m: ql.truth_values(m, axiom).all(), "models", lambda m: ql.is_frame(m, "S4")
    )
    for fork in (over_frames.model, over_models.model):
        assert sorted(len(fork.successors(w)) for w in fork.worlds) == [1, 1, 3]
    assert over_frames.assumed == over_frames.checked and "frames in S4" in str(over_frames)


@pytest.mark.parametrize(
    ("axiom", "condition"),
    [
        ("[]p -> <>p", "serial"),
        ("[]p -> p", "reflexive"),
        ("p -> []<>p", "symmetric"),
        ("[]p -> [][]p", "transitive"),
        ("<>p -> []<>p", "euclidean"),
    ],
)
def test_the_textbook_correspondences(axiom, condition):
    def search(meant):
        def claim(m):
            return bool(ql.valid(axiom, frame=m)) == ql.is_frame(m, meant)

        return lab.find_counterexample(claim, "frames", max_worlds=3, trials=0)

    assert search("S5") and not (right := search(condition)) and right.checked == 116


@pytest.mark.parametrize("frame", ["D", "KB", "K4", "K5", "KD45", "S4", "S5"])
@pytest.mark.parametrize("over", ["models", "pairs"])
def test_every_case_and_every_cut_is_in_the_class(frame, over):
    def claim(*given):
        models = [getattr(each, "model", each) for each in given]
        seen.extend(models)
        return len(models[0].worlds) < 4 or models[0].edge_count < 6

    seen = []
    search = lab.find_counterexample(claim, over, props=3, frame=frame, relations=2, max_worlds=6)
    assert search and len(seen) > search.checked
    assert all(ql.is_frame(model, frame, relation) for model in seen for relation in "ab")


@pytest.mark.parametrize("jobs", [1, 2])
def test_the_models_have_what_the_claim_asks_about(jobs):
    def claim(m):
        return ql.holds(m, "<@send>q -> <@send>p")

    search = lab.find_counterexample(claim, "models", jobs=jobs)
    assert (search.props, search.relations) == (("p", "q"), ("send",))
    assert search.model == ql.KripkeModel({"w0": ["q"]}, [("w0", "w0", "send")], "w0")
    assert type(search.model) is ql.KripkeModel


@pytest.mark.parametrize(
    "claim",
    [
        lambda a, b: ql.extension(a.model, "<>(p & r)") == set(),
        lambda a, b: not ql.holds(b, ql.diamond(ql.Prop("r"))),
        lambda a, b: "r" not in a.model.propositions(a.world),
        lambda a, b: "r" not in b.model.propositions(),
        lambda a, b: not ql.holds(a.model.restrict([a.world]), "r"),
        lambda a, b: not ql.truth_values(ql.GraphCollection.of([a.model, b.model]), "r").any(),
        lambda a, b: not ql.holds(a.model.with_proposition("s", [a.world]), "r & s"),
        lambda a, b: not a.model.successors(a.world, "r"),
        lambda a, b: ql.holds(a, "[@r;r*]false"),
        lambda a, b: ql.holds(a, "~<some y>r(x, y)"),
        lambda a, b: ql.holds(a, "[@!r]false"),
        lambda a, b: ql.valid("[@r]false", frame=a.model),
    ],
)
def test_however_a_claim_asks(claim):
    search = lab.find_counterexample(claim, trials=0)
    assert search and not claim(*search.counterexample)


def test_a_true_claim_is_exhausted_over_its_own_names():
    search = lab.find_counterexample(
        lambda m: ql.holds(m, "<>(q & r) -> <>q"), "models", props=0, max_worlds=2, trials=0
    )
    assert (search.props, search.checked, search.exhausted) == (("q", "r"), 8 + 136, 2)
    assert "('q', 'r')" in str(search)


def test_the_engines_ask_for_no_names_of_their_own():
    def claim(a, b):
        for logic in ("graded", "basic with converse, global", "graded with 2 variables"):
            ql.compare(a, b, logic).formula  # noqa: B018
        ql.solve_game(a, b, "basic")
        return ql.holds(a, "[@_*](mu X. p | <>X) | <some y>_(x, y) | [!p]true")

    search = lab.find_counterexample(claim, max_worlds=1, trials=0)
    assert not search and (search.props, search.relations) == (("p",), (None,))


def test_a_claim_may_put_its_own_propositions_on_a_frame():
    def claim(m):
        return ql.holds(m.with_proposition("p", m.successors("w0")), "[]p")

    assert not lab.find_counterexample(claim, "frames", max_worlds=2, trials=0)


def test_a_claim_whose_names_cannot_be_supplied_stops():
    with pytest.raises(ql.ArgumentError, match="a frame has no propositions"):
        lab.find_counterexample(lambda m: ql.holds(m, "[]p -> p"), "frames")
    names = map("z{}".format, itertools.count())
    with pytest.raises(ql.LimitError, match="new names"):
        lab.find_counterexample(lambda m: not ql.holds(m, next(names)), "models", props=40)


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
        return lab.find_counterexample(lambda m: m.edge_count != 23, "models", seed=2, jobs=jobs)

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
