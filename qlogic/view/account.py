"""Why a formula holds or fails at a world, step by step."""

from collections import deque
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field

from qlogic.collector import collector_paused
from qlogic.display import Displayed
from qlogic.errors import LimitError, counted, whole_number
from qlogic.logic import WORLD, Formula, Not, SetVariable, parse
from qlogic.model import KripkeModel, Pointed, World
from qlogic.model.kripke import pointed
from qlogic.view import markup
from qlogic.view.claims import MAX_BRANCHES, Claim, Path, Reasons, claim_about
from qlogic.view.fixpoint_reasons import may_rest_on_itself, resolved
from qlogic.view.reasons import reasons
from qlogic.view.wording import brief, shown, truth

__all__ = ["DEFAULT_STEPS", "Account", "Path", "Step", "why"]

DEFAULT_STEPS = 60
MAX_STEPS = 2_000
MAX_LEVELS = 40
OPEN_LEVELS = 3


@dataclass(eq=False)
class Step:
    """That a subformula holds or fails at a world, the reasons, and the steps that they rest on.

    `world` is None for a sentence in a model without a start. The evidence, where there is any:

    - `assignment`: the value of each variable that matters, if any but x does.
    - `path`: a shortest path to what settles a term's modality or a fixpoint, or to the `cycle`.
    - `stage`: when the world entered a least fixpoint, or left a greatest one.
    - `cycle`, `support`: a cycle, and a set of worlds, that keep the world in a greatest fixpoint,
      or out of a least one.
    - `removed`: the worlds that an announcement removes.
    """

    formula: Formula
    world: World | None
    holds: bool
    reasons: list[str] = field(default_factory=list)
    steps: "list[Step]" = field(default_factory=list, repr=False)
    assignment: dict[str, World] = field(default_factory=dict, repr=False)
    path: Path | None = field(default=None, repr=False)
    stage: int | None = field(default=None, repr=False)
    cycle: Path | None = field(default=None, repr=False)
    support: tuple[World, ...] | None = field(default=None, repr=False)
    removed: tuple[World, ...] | None = field(default=None, repr=False)

    @property
    def verdict(self) -> str:
        if self.assignment:
            values = (f"{shown(name)} = {shown(value)}" for name, value in self.assignment.items())
            return f"{truth(self.holds)} for {', '.join(values)}"
        where = "in the model" if self.world is None else f"at {shown(self.world)}"
        return f"{truth(self.holds)} {where}"


@dataclass(frozen=True, repr=False)
class Account(Displayed):
    """What `why` returns. It prints as an outline, and folds open in a notebook.

    `path`, `stage`, `cycle` and `support` are those of the first step that is no negation.
    """

    point: Pointed | KripkeModel
    root: Step

    @property
    def formula(self) -> Formula:
        return self.root.formula

    @property
    def holds(self) -> bool:
        return self.root.holds

    @property
    def path(self) -> Path | None:
        return self._main.path

    @property
    def stage(self) -> int | None:
        return self._main.stage

    @property
    def cycle(self) -> Path | None:
        return self._main.cycle

    @property
    def support(self) -> tuple[World, ...] | None:
        return self._main.support

    def html(self) -> markup.Html:
        """The account as nested HTML."""
        return _html(self.root, 0)

    def __bool__(self) -> bool:
        return self.holds

    def __str__(self) -> str:
        return "\n".join(_outline(self.root, ""))

    def __repr__(self) -> str:
        return f"<Account: {brief(self.formula)} {self.root.verdict}>"

    @property
    def _main(self) -> Step:
        step = self.root
        while isinstance(step.formula, Not) and step.steps:
            step = step.steps[0]
        return step


@collector_paused()
def why(
    point: Pointed | KripkeModel, formula: Formula | str, steps: int = DEFAULT_STEPS
) -> Account:
    """Why a formula holds or fails at a world: what was counted, and by which path or stages.

    A sentence needs only a model. The account goes breadth first, and stops after `steps` steps.

    >>> from qlogic import gallery
    >>> print(why(gallery.star(p=2, q=1), "<majority>p"))
    <majority>p holds at w
      w has 3 successors: w1, w2, w3.
      p holds at 2 of them: w1, w2.
      majority asks for 2k > n. With n = 3 and k = 2, it says yes.
    >>> why(gallery.traffic_light, "mu X. []false | <>X").path
    <Path: red -> green -> amber -> off>
    """
    if whole_number(steps, "steps", least=1) > MAX_STEPS:
        raise LimitError(f"an account has at most {MAX_STEPS:,} steps, not {steps:,}")
    whole = claim_about(point, parse(formula))
    root, room = _step(whole), steps - 1
    pending = deque([(root, whole, 0)])
    explained: dict[Hashable, Reasons] = {}
    while pending:
        step, claim, level = pending.popleft()
        meant = resolved(claim)
        if (found := explained.get(meant.key)) and (found.grounds or claim is not meant):
            step.reasons, step.stage = [_repeated(claim, found)], found.stage
            continue
        explained[meant.key] = found = found or reasons(claim)
        _record(step, meant, found)
        taken = found.grounds[: min(room, MAX_BRANCHES) if level < MAX_LEVELS else 0]
        if left_out := len(found.grounds) + found.further - len(taken):
            step.reasons.append(f"({counted(left_out, 'further step')} left out.)")
        step.steps, room = list(map(_step, taken)), room - len(taken)
        pending += [(*pair, level + 1) for pair in zip(step.steps, taken, strict=True)]
    return Account(pointed(point) if whole.assignment else point, root)


def _step(claim: Claim) -> Step:
    name = claim.setting.name
    step = Step(
        claim.formula, name(claim.world) if WORLD in claim.assignment else None, claim.holds
    )
    if claim.relevant.keys() - {WORLD}:
        step.assignment = {variable: name(world) for variable, world in claim.relevant.items()}
    return step


def _record(step: Step, claim: Claim, found: Reasons) -> None:
    setting = claim.setting
    step.reasons, step.stage = list(found.sentences), found.stage
    step.path, step.cycle = (walk and setting.path(walk) for walk in (found.path, found.cycle))
    step.support, step.removed = (
        None if worlds is None else setting.names(worlds)
        for worlds in (found.support, found.removed)
    )


def _repeated(claim: Claim, found: Reasons) -> str:
    if found.stage is not None:
        return f"That is settled at stage {found.stage:,}, as explained elsewhere in this account."
    if isinstance(claim.formula, SetVariable) and may_rest_on_itself(resolved(claim)):
        kind = "a greatest fixpoint holding" if claim.holds else "a least fixpoint failing"
        return f"This world was met before, and {kind} may rest on itself."
    return "This is explained elsewhere in this account."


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
