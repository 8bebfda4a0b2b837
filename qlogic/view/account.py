"""Why a formula holds or fails at a world, step by step."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field

from qlogic.display import Displayed
from qlogic.errors import LimitError, counted, whole_number
from qlogic.logic import Formula, parse
from qlogic.model import KripkeModel, Pointed, World
from qlogic.model.kripke import pointed
from qlogic.semantics import Checker
from qlogic.semantics.extension import check_relations
from qlogic.view import markup
from qlogic.view.reasons import reasons
from qlogic.view.wording import brief, shown

__all__ = ["Account", "Step", "why"]

MAX_STEPS = 2_000
MAX_LEVELS = 40
MAX_BRANCHES = 12
OPEN_LEVELS = 3


@dataclass(eq=False)
class Step:
    """That a subformula holds or fails at a world, the reasons, and the steps that they rest on."""

    formula: Formula
    world: World
    holds: bool
    reasons: list[str] = field(default_factory=list)
    steps: "list[Step]" = field(default_factory=list, repr=False)

    @property
    def verdict(self) -> str:
        return f"{'holds' if self.holds else 'fails'} at {shown(self.world)}"


@dataclass(frozen=True, repr=False)
class Account(Displayed):
    """What `why` returns. It prints as an outline, and folds open in a notebook."""

    point: Pointed
    root: Step

    @property
    def formula(self) -> Formula:
        return self.root.formula

    @property
    def holds(self) -> bool:
        return self.root.holds

    def html(self) -> markup.Html:
        """The account as nested HTML."""
        return _html(self.root, 0)

    def __bool__(self) -> bool:
        return self.holds

    def __str__(self) -> str:
        return "\n".join(_outline(self.root, ""))

    def __repr__(self) -> str:
        return f"<Account: {brief(self.formula)} {self.root.verdict}>"


def why(point: Pointed | KripkeModel, formula: Formula | str, steps: int = 60) -> Account:
    """Why a formula holds or fails at a world: which successors were counted, and to what end.

    The account goes breadth first, and stops after `steps` steps.

    >>> from qlogic import gallery
    >>> print(why(gallery.star(p=2, q=1), "<majority>p"))
    <majority>p holds at w
      w has 3 successors: w1, w2, w3.
      p holds at 2 of them: w1, w2.
      majority asks for 2k > n. With n = 3 and k = 2, it says yes.
    """
    point, formula = pointed(point), parse(formula)
    if whole_number(steps, "steps", least=1) > MAX_STEPS:
        raise LimitError(f"an account has at most {MAX_STEPS:,} steps, not {steps:,}")
    check_relations(point.model, formula.relations)
    model, checker = point.model, Checker(point.model)

    def step_for(part: Formula, index: int) -> Step:
        return Step(part, model.worlds[index], checker.holds(part, index))

    root = step_for(formula, point.index)
    pending, explained, room = deque([(root, point.index, 0)]), set(), steps - 1
    while pending:
        step, index, level = pending.popleft()
        step.reasons, grounds = reasons(model, checker, step.formula, index)
        if grounds and (step.formula, index) in explained:
            step.reasons = ["This is explained elsewhere in this account."]
            continue
        explained.add((step.formula, index))
        taken = grounds[: min(room, MAX_BRANCHES) if level < MAX_LEVELS else 0]
        if left_out := len(grounds) - len(taken):
            step.reasons.append(f"({counted(left_out, 'further step')} left out.)")
        step.steps, room = [step_for(*ground) for ground in taken], room - len(taken)
        pending += [(s, i, level + 1) for s, (_, i) in zip(step.steps, taken, strict=True)]
    return Account(point, root)


def _outline(step: Step, indent: str) -> Iterator[str]:
    yield f"{indent}{brief(step.formula)} {step.verdict}"
    margin = " " * (len(indent) + 2)
    yield from (margin + reason for reason in step.reasons)
    for ground in step.steps:
        yield from _outline(ground, margin + "- ")


def _html(step: Step, level: int) -> markup.Html:
    sign, color = ("✓", "#2e8b57") if step.holds else ("✗", "#d1495b")
    summary = markup.element(
        "summary",
        markup.element("b", sign, style=f"color: {color}"),
        " ",
        markup.element("b", markup.code(brief(step.formula))),
        f" {step.verdict}",
        style="cursor: pointer",
    )
    body = markup.element(
        "div",
        *(markup.element("div", reason) for reason in step.reasons),
        *(_html(ground, level + 1) for ground in step.steps),
        style=f"margin: 0 0 0.4em 0.3em; padding-left: 1.2em; border-left: 2px solid {color}",
    )
    return markup.element("details", summary, body, **({"open": ""} if level < OPEN_LEVELS else {}))
