"""What `valid` and `satisfiable` return."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal

from qlogic.decide import Counts, FrameClass
from qlogic.display import Displayed
from qlogic.errors import counted
from qlogic.lab.frames import FrameLike
from qlogic.lab.sketch import describe
from qlogic.logic import Formula, conjunction, parse
from qlogic.model import KripkeModel, Pointed

__all__ = ["Answer", "Question"]

Question = Literal["valid", "satisfiable"]

MAX_LINES = 50


@dataclass(frozen=True, repr=False)
class Answer(Displayed):
    """Whether a formula is valid, or satisfiable. It is true or false as its verdict is.

    `model` is the pointed countermodel or model, if there is one. It has passed the model checker,
    and `proved_smallest` says that none has fewer worlds. A large model also has `counts`, which
    describe it by kinds of worlds. If it is too large to write out, it has only those.
    """

    question: Question
    formula: Formula
    frame: FrameClass | KripkeModel | Pointed
    premises: tuple[Formula, ...] = ()
    model: Pointed | None = None
    proved_smallest: bool = False
    counts: Counts | None = None

    @classmethod
    def to(
        cls,
        question: Question,
        formula: Formula | str,
        frame: FrameLike | KripkeModel | Pointed,
        premises: Any,
    ) -> "Answer":
        """The answer to a question as a user puts it, should no model turn up."""
        several = isinstance(premises, Iterable) and not isinstance(premises, str)
        return cls(
            question,
            parse(formula),
            frame if isinstance(frame, KripkeModel | Pointed) else FrameClass.of(frame),
            tuple(map(parse, premises if several else [premises])),
        )

    @property
    def sought(self) -> Formula:
        """What is true at the point of `model`."""
        last = ~self.formula if self.question == "valid" else self.formula
        return conjunction([*self.premises, last])

    @property
    def found(self) -> bool:
        """Whether there is a countermodel or model."""
        return self.model is not None or self.counts is not None

    @property
    def verdict(self) -> bool:
        return self.found != (self.question == "valid")

    @property
    def noun(self) -> str:
        return "countermodel" if self.question == "valid" else "model"

    @property
    def headline(self) -> str:
        """The verdict as a sentence."""
        where = f"in {self.frame}" if isinstance(self.frame, FrameClass) else "on this frame"
        if isinstance(self.frame, Pointed):
            where = f"at {self.frame.world} {where}"
        given = f", given {counted(len(self.premises), 'premise')}" if self.premises else ""
        claim = self.question.capitalize() if self.verdict else f"Not {self.question}"
        return f"{claim} {where}{given}."

    @property
    def caption(self) -> str:
        """What was found, as a sentence. It is empty if nothing was."""
        if self.model is None:
            return f"A {self.noun}, too large to write out, by its counts:" if self.found else ""
        if not isinstance(self.frame, FrameClass):
            value = "false" if self.question == "valid" else "true"
            return f"It is {value} at {self.model.world} under this valuation:"
        worlds = counted(len(self.model.model.worlds), "world")
        fewer = "none has fewer" if self.proved_smallest else "there may be a smaller one"
        return f"A {self.noun} at {self.model.world}, with {worlds}; {fewer}."

    @property
    def evidence(self) -> str:
        """The model, its counts or the valuation as text, as far as anyone would read it."""
        if self.model is None or (self.counts and len(self.model.model.worlds) > MAX_LINES):
            return _abridged([f"  {line}" for line in str(self.counts or "").splitlines()])
        model = self.model.model
        if not isinstance(self.frame, FrameClass):
            lines = [f"  {p}: {_where(model, p)}" for p in sorted(self.sought.propositions)]
            return _abridged(lines or ["  (the formula has no proposition)"])
        return describe(model)

    def __bool__(self) -> bool:
        return self.verdict

    def __str__(self) -> str:
        return "\n".join(filter(None, [self.headline, self.caption, self.evidence]))

    def __repr__(self) -> str:
        return f"<Answer: {self.headline}>"


def _where(model: KripkeModel, proposition: str) -> str:
    worlds = (w for i, w in enumerate(model.worlds) if proposition in model.propositions_at(i))
    return ", ".join(map(str, worlds)) or "nowhere"


def _abridged(lines: list[str]) -> str:
    rest = [f"  .. and {len(lines) - MAX_LINES:,} more"] if len(lines) > MAX_LINES else []
    return "\n".join([*lines[:MAX_LINES], *rest])
