"""Exercises whose answer is one model."""

from typing import Any

from qlogic.decide import FrameClass, decide
from qlogic.errors import counted
from qlogic.exercises.marks import (
    Exercise,
    Mark,
    if_settled_soon,
    refuted,
    right,
    unsolvable,
    wrong,
)
from qlogic.lab.frames import FrameLike
from qlogic.lab.minimization import minimize
from qlogic.logic import TRUE, Formula, Logic, LogicLike, parse
from qlogic.logic.checks import check_constants
from qlogic.model import KripkeModel, Pointed
from qlogic.model.kripke import pointed
from qlogic.semantics import holds
from qlogic.wl import compare

__all__ = ["countermodel", "smallest_model"]

_MODEL = "a model that has a start world, or model.at(world)"


def countermodel(
    claim: Formula | str,
    *,
    premise: Formula | str = "true",
    frame: FrameLike = "K",
    hint: str = "",
) -> Exercise:
    """Ask for a pointed model in a frame class, where the premise holds and the claim fails."""
    conclusion, assumed, frames = parse(claim), parse(premise), FrameClass.of(frame)
    named = conclusion.relation_names | assumed.relation_names
    check_constants(assumed & ~conclusion)
    with if_settled_soon():
        if decide(assumed & ~conclusion, frames) is None:
            given = "" if assumed is TRUE else f" wherever {assumed} does"
            raise unsolvable(f"in {frames}, {conclusion} always holds{given}")

    def judge(answer: Any) -> Mark:
        point = pointed(answer)
        relations = dict.fromkeys([*point.model.relations, *sorted(named)]) or [None]
        if violation := frames.violation(point.model, relations):
            return wrong(f"The frame has to be in {frames}, but {violation}.", point)
        if not holds(point, assumed):
            return refuted(f"{assumed} has to hold at {point.world}.", point, assumed)
        if holds(point, conclusion):
            return refuted(f"{conclusion} has to fail at {point.world}.", point, conclusion)
        though = "" if assumed is TRUE else f", though {assumed} holds"
        return right(f"At {point.world}, {conclusion} fails{though}.")

    return Exercise(_MODEL, hint, judge)


def smallest_model(
    model: KripkeModel | Pointed, logic: LogicLike = "basic", *, hint: str = ""
) -> Exercise:
    """Ask for a model with the fewest worlds that is equivalent to this one, at its start."""
    point, logic = pointed(model), Logic(logic)
    least = len(minimize(point, logic, smallest=True).model.worlds)

    def judge(answer: Any) -> Mark:
        yours = pointed(answer)
        if not (comparison := compare(yours, point, logic)).equivalent:
            return wrong("A formula holds in your model, and fails in the given one.", comparison)
        size = len(yours.model.worlds)
        if size > least:
            reason = f"It is equivalent, but it has {size} worlds, and {least} will do."
            return wrong(reason, yours)
        return right(f"It is equivalent, and that takes {counted(size, 'world')}.")

    return Exercise(_MODEL, hint, judge, lambda: model)
