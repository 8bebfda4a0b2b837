"""`verify` holds the prover against the bounded search and random models."""

import gc
import threading

import pytest
import z3

import qlogic as ql
from qlogic import lab
from qlogic.collector import collector_paused
from qlogic.decide import FrameClass, arithmetic, decide
from qlogic.errors import SelfCheckError
from qlogic.lab.checks import prover
from qlogic.lab.satisfiability import ModelSearch
from tests.lab.frame_classes import FRAME_CLASSES, in_class


def html(report):
    return report._repr_mimebundle_()["text/html"]


def run(models=15):
    return lab.verify("basic", models, checks={"prover": lab.CHECKS["prover"]})


def test_every_class_is_asked_and_both_answers_come_up(monkeypatch):
    asked = set()
    monkeypatch.setattr(prover, "decide", lambda f, c: asked.add(str(c)) or decide(f, c))
    report = run()
    assert report.passed and asked == set(FRAME_CLASSES)
    assert report.tallies["prover"]["satisfiable"] and report.tallies["prover"]["unsatisfiable"]


@pytest.mark.parametrize("source", ["bounded search", "random model"])
def test_a_wrong_proof_is_refuted_and_shrunk(source, monkeypatch):
    monkeypatch.setattr(prover, "decide", lambda f, _: decide(f, FrameClass.of("S5")))
    monkeypatch.setattr(prover.Question, "_against_the_model", lambda *_: prover.Trial(""))
    if source == "random model":
        monkeypatch.setattr(ModelSearch, "up_to", lambda *_: None)
    report = run(45)
    [example] = report.examples
    assert source in example.message and example.formula.size <= 8
    assert ql.holds(example.model, example.formula) and not ql.satisfiable(example.formula, "S5")
    assert all(in_class(example.model, str(example.frame), r) for r in example.model.relations)
    [saved] = report.to_json()["examples"]
    assert ql.parse(saved["formula"]) is example.formula and saved["frame"] in str(report)
    assert "<img" in html(report)


@pytest.mark.parametrize(
    ("broken", "fault"),
    [
        (lambda formula, _: decide(formula, FrameClass()), "outside that class"),
        (lambda formula, frame: decide(formula | ~formula, frame), "does not satisfy"),
    ],
)
def test_a_wrong_model_is_caught(broken, fault, monkeypatch):
    monkeypatch.setattr(prover, "decide", broken)
    assert fault in run(6).examples[0].message


def test_a_search_that_misses_a_model_is_caught(monkeypatch):
    monkeypatch.setattr(ModelSearch, "up_to", lambda *_: None)
    assert "the bounded search finds none" in run(5).examples[0].message


def test_unknown_is_counted_and_a_failed_self_check_is_reported(monkeypatch):
    def raising(error):
        def broken(formula, frame):
            raise error

        monkeypatch.setattr(prover, "decide", broken)
        return run(3)

    report = raising(ql.UndecidedError("no idea"))
    assert report.passed and "3 unknown" in str(report)
    report = raising(SelfCheckError("a bug"))
    assert report.failures["prover"] == 3 and report.examples[0].formula.size == 1
    assert "a bug" in str(report)


def test_the_prover_leaves_no_solver_to_the_garbage_collector():
    def contexts():
        return sum(type(item) is z3.Context for item in gc.get_objects())

    arithmetic._scratch_context(threading.get_ident())  # the one that is meant to stay
    with collector_paused():
        before = contexts()
        assert lab.verify(models=75, checks="prover").tallies["prover"]["unknown"]
        assert contexts() <= before
