import pytest

import qlogic as ql
from qlogic.lab import cross_checking
from qlogic.lab.cross_checking import cross_check

three, four = ql.gallery.star(p=3), ql.gallery.star(p=4)


def counting(slack):
    return ql.Family("counting", lambda top: [f"atleast({c + 1})" for c in range(top + slack)])


def test_a_representation_that_is_too_small_is_found_out():
    assert cross_check(ql.compare(three, four, counting(0))) == (False, False, False)
    misled = ql.compare(three, four, counting(-1))
    assert misled.equivalent
    with pytest.raises(ql.QuantifierError, match=r"counting is too small.*atleast\(4\)"):
        cross_check(misled)


def test_a_dissenting_method_is_an_error(monkeypatch):
    comparison = ql.compare(three, four, "basic")
    assert cross_check(comparison) == (True, True, True)
    monkeypatch.setattr(cross_checking, "holds", lambda *_: False)
    with pytest.raises(ql.SelfCheckError, match="'type_formula': False"):
        cross_check(comparison)
