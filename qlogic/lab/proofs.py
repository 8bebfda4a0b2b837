"""Validity and satisfiability: the prover's verdict, with the smallest model that is in reach."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import fields, replace
from math import inf, isqrt
from time import thread_time

from qlogic.decide import FrameClass, decide
from qlogic.decide.relations import followed_by
from qlogic.decide.translation import as_box
from qlogic.errors import ArgumentError, LimitError, OutOfTimeError, UndecidedError, counted
from qlogic.lab.answers import Answer
from qlogic.lab.frames import FrameLike, model_of
from qlogic.lab.satisfiability import ModelSearch, find_model
from qlogic.lab.shrinking import shrink, without_spare_facts
from qlogic.lab.sketch import Sketch
from qlogic.lab.valuations import find_valuation
from qlogic.logic import WORLD, Fixpoint, Formula, Modality, Star
from qlogic.model import KripkeModel, Pointed
from qlogic.progress import checkpoint, seconds_left, time_limit
from qlogic.semantics import truth_values

__all__ = ["satisfiable", "settled", "valid"]

# The search for a model smaller than the prover's: its worlds, and the most for the number of
# subformulas times that of pairs of worlds. These bound it, and its time is only a safeguard.
SMALLEST_WORLDS, SMALLEST_WORK, SMALLEST_SECONDS = 6, 7_200, 5.0
# A model of up to so many worlds then loses what it can spare, for so much CPU time.
SHRUNK_WORLDS, SHRUNK_SECONDS = 16, 0.2
# A formula that counts or iterates among more modalities than this can be costly to decide, though
# a few worlds satisfy it. So that search then goes first, with these bounds.
MANY_MODALITIES, FIRST_WORLDS, FIRST_WORK = 8, 4, 36_000
# Where the prover cannot tell, the search goes up to so many worlds in so many seconds, in turn.
LAST_RESORT = (6, 10.0), (16, 1.0)
# On a frame with more worlds than this, the prover has so long to settle the frame's whole class.
SMALL_FRAME, CLASS_SECONDS = 8, 0.5

Premises = Iterable[Formula | str] | Formula | str


def valid(
    formula: Formula | str,
    frame: FrameLike | KripkeModel | Pointed = "K",
    premises: Premises = (),
    timeout: float | None = None,
) -> Answer:
    """Whether the formula is true wherever the premises are, in every finite model on such frames.

    `frame` is a class such as "S4", a list of conditions, or a model for all valuations on its
    frame. The result is true only with a proof; otherwise its `model` is a countermodel. If
    neither is found, this raises `UndecidedError` or `OutOfTimeError`.

    >>> bool(valid("[]p -> [][]p", "S4")), bool(valid("<>p", premises=["<majority>p"]))
    (True, True)
    >>> print(valid("[]p -> p"))
    Not valid in K.
    A countermodel at w0, with 1 world; none has fewer.
      w0
    """
    with time_limit(timeout):
        return settled(Answer.to("valid", formula, frame, premises))


def satisfiable(
    formula: Formula | str,
    frame: FrameLike | KripkeModel | Pointed = "K",
    timeout: float | None = None,
    *,
    premises: Premises = (),
) -> Answer:
    """Whether the formula and the premises are true at a world of a finite model on such frames.

    If so, the result's `model` is one. It is false only with a proof. All else is as in `valid`.

    >>> satisfiable("<>p & <>~p").model.model, bool(satisfiable("[]false", "D"))
    (<KripkeModel: 2 worlds, 2 edges, start='w0'>, False)
    """
    with time_limit(timeout):
        return settled(Answer.to("satisfiable", formula, frame, premises))


def settled(asked: Answer, max_worlds: int | None = None) -> Answer:
    """The answer, with the model if there is one; or if there is one of up to `max_worlds`."""
    checkpoint()
    if not isinstance(asked.frame, FrameClass):
        return replace(asked, model=_on_frame(asked.sought, asked.frame))
    if max_worlds is not None:
        point = find_model(asked.sought, max_worlds, frame=asked.frame)
        return replace(asked, model=point, proved_smallest=point is not None)
    formula, frame = asked.sought, asked.frame
    search = ModelSearch(formula, frame)
    if _may_be_costly(formula):
        with _if_done_within(SMALLEST_SECONDS):
            if sketch := search.up_to(_first_worlds(formula)):
                return _with_small_model(asked, search, sketch)
    try:
        satisfied = decide(formula, frame)
    except UndecidedError as undecided:
        return _with_small_model(asked, search, _last_resort(search, undecided))
    if satisfied is None:
        return asked
    return _improved(replace(asked, model=satisfied.model, counts=satisfied.counts), search)


def _may_be_costly(formula: Formula) -> bool:
    parts = formula.subformulas()
    modalities = [part for part in parts if isinstance(part, Modality)]
    if len(modalities) <= MANY_MODALITIES:
        return False
    iterates = any(isinstance(part, Fixpoint | Star) for part in [*parts, *followed_by(formula)])
    return iterates or not all(map(as_box, modalities))


def _first_worlds(formula: Formula) -> int:
    """The search copies a part for each value of its variables, and each round of its fixpoints."""
    parts, sizes = formula.subformulas(), range(FIRST_WORLDS, 1, -1)
    nestings = [len(part.free_variables - {WORLD}) + len(part.free_set_variables) for part in parts]
    return next((n for n in sizes if sum(n ** (2 + k) for k in nestings) <= FIRST_WORK), 1)


def _improved(answer: Answer, search: ModelSearch) -> Answer:
    """The prover's answer, with a smaller model if one is in reach."""
    size = inf if answer.model is None else len(answer.model.model.worlds)
    most = min(SMALLEST_WORLDS, isqrt(SMALLEST_WORK // len(answer.sought.subformulas())))
    if not most:
        return replace(answer, proved_smallest=size == 1)
    sketch = None
    with _if_done_within(SMALLEST_SECONDS):
        sketch = search.up_to(int(min(most, size - 1)))
    if sketch is None and answer.model is not None and size <= SHRUNK_WORLDS:
        sketch = Sketch.of(answer.model)
    return answer if sketch is None else _with_small_model(answer, search, sketch)


def _with_small_model(answer: Answer, search: ModelSearch, sketch: Sketch) -> Answer:
    """The answer with this model, less what it can spare."""
    fewest, deadline = search.ruled_out + 1, thread_time() + SHRUNK_SECONDS

    def accepts(smaller: Sketch) -> bool:
        if thread_time() > deadline:
            raise LimitError("the model is as small as can be afforded")
        return search.accepts(smaller)

    with _if_done_within(SMALLEST_SECONDS):
        within = search.frames_like(sketch)
        if len(sketch.labels) == fewest:
            sketch = without_spare_facts(sketch, accepts, within)
        else:
            for (smaller,) in shrink((sketch,), lambda case: accepts(*case), within):
                sketch = smaller
    smallest = len(sketch.labels) == fewest
    return replace(answer, model=sketch.model().at(), proved_smallest=smallest, counts=None)


def _last_resort(search: ModelSearch, undecided: UndecidedError) -> Sketch:
    stopped = ""
    try:
        for worlds, seconds in LAST_RESORT:
            with time_limit(seconds):
                if (sketch := search.up_to(worlds)) is not None:
                    return sketch
    except LimitError as error:
        stopped = f", and then stopped: {error}"
    except OutOfTimeError:
        checkpoint()  # the caller's own limit, if that is the one that ran out
    searched = f"of up to {counted(search.ruled_out, 'world')}" if search.ruled_out else "at all"
    raise UndecidedError(
        f"{undecided}; and the search found no model {searched}{stopped}"
    ) from None


def _on_frame(formula: Formula, given: KripkeModel | Pointed) -> Pointed | None:
    frame = model_of(given).without_propositions()
    worlds = [given.index] if isinstance(given, Pointed) else range(len(frame.worlds))
    # With no proposition true anywhere. This also refuses a formula that has no meaning here.
    true = truth_values(frame, formula)
    if (world := next((w for w in worlds if true[w]), None)) is not None:
        return frame.with_start(frame.worlds[world]).at()
    if not formula.propositions:
        return None
    if len(frame.worlds) > SMALL_FRAME:
        with suppress(UndecidedError, ArgumentError), _if_done_within(CLASS_SECONDS):
            if decide(formula, _class_of(frame, formula)) is None:
                return None
    return find_valuation(formula, frame, worlds)


def _class_of(frame: KripkeModel, formula: Formula) -> FrameClass:
    """The conditions met by all of the frame's relations, and by those that the formula names."""
    relations = {*frame.relations, *formula.relation_names} or {None}
    conditions = (field.name for field in fields(FrameClass))
    return FrameClass.of(
        [c for c in conditions if not FrameClass.of(c).violation(frame, relations)]
    )


@contextmanager
def _if_done_within(seconds: float) -> Iterator[None]:
    """For work that the answer can do without. It leaves half of the caller's time unspent."""
    with suppress(OutOfTimeError, LimitError), time_limit(max(0, min(seconds, seconds_left() / 2))):
        yield
