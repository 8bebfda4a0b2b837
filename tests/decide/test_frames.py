import itertools

import pytest

from qlogic import KripkeModel
from qlogic.decide import FrameClass
from qlogic.errors import ArgumentError
from tests.decide.frame_cases import NAMES, all_frames, in_class
from tests.oracle import subsets

CONDITIONS = ["serial", "reflexive", "symmetric", "transitive", "euclidean"]


@pytest.mark.parametrize(
    ("given", "name"),
    [
        ("s4", "S4"), ("KT", "T"), ("KD", "D"), ("ktb", "B"), ("D4", "KD4"), ("KT5", "S5"),
        ("KB5", "KB4"), ("Euclidean", "K5"), ("reflexive, transitive", "S4"), ([], "K"),
        (["serial", "symmetric", "transitive"], "S5"), ("T and transitive", "S4"),
    ],
)  # fmt: skip
def test_a_class_is_read_by_name_or_by_conditions(given, name):
    assert str(FrameClass.of(given)) == name


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("transitve", "did you mean 'transitive'"),
        ("S4.3", "The classes are K, D, T"),
        ("GL", "unknown frame class"),
        ("", "write K"),
        (4, "a name or a list"),
    ],
)
def test_an_unknown_class_is_refused(given, message):
    with pytest.raises(ArgumentError, match=message):
        FrameClass.of(given)


def test_the_implied_conditions_change_no_class():
    for chosen in subsets(CONDITIONS):
        plain = type("Plain", (), {name: name in chosen for name in CONDITIONS})
        assert all_frames(FrameClass.of(chosen), 3) == all_frames(plain, 3)
    assert {str(FrameClass.of(chosen)) for chosen in subsets(CONDITIONS)} == set(NAMES)


def test_a_violation_is_found_exactly_outside_the_class():
    frames = list(map(FrameClass.of, NAMES))
    for pairs in subsets(itertools.product(range(3), repeat=2)):
        model = KripkeModel(range(3), pairs)
        for frame in frames:
            assert (frame.violation(model, [None]) is None) == in_class(frame, range(3), pairs)


def test_a_violation_names_its_relation_and_worlds():
    model = KripkeModel("uvw", [("u", "v", "a"), ("v", "w", "a")])
    assert FrameClass.of("K4").violation(model, "ab") == (
        "the relation 'a' is not transitive: "
        "'u' sees 'v' and 'v' sees 'w', but 'u' does not see 'w'"
    )
    assert "'b' is not serial" in FrameClass.of("D").violation(model, "b")
