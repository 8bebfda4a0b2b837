"""Exercises whose answer is a formula. It is right only by a proof."""

from collections.abc import Iterable, Sequence
from itertools import product
from typing import Any

from qlogic import lab
from qlogic.decide import FrameClass
from qlogic.errors import ArgumentError, UndecidedError, counted, listing
from qlogic.exercises import answers
from qlogic.exercises.language import Language, for_whole_graphs, require_sentence
from qlogic.exercises.marks import MAX_STEPS, Exercise, Mark, refuted, right, unsolvable, wrong
from qlogic.lab.frames import FrameLike, conditions_of
from qlogic.lab.proofs import valid
from qlogic.logic import (
    FALSE,
    TRUE,
    Formula,
    Logic,
    LogicLike,
    Prop,
    Scope,
    box,
    conjunction,
    diamond,
    parse,
)
from qlogic.logic.checks import check_constants
from qlogic.logic.formula import fold
from qlogic.model import KripkeModel, Pointed
from qlogic.semantics import holds
from qlogic.view import why
from qlogic.view.wording import truth
from qlogic.wl import compare

__all__ = ["axiom", "distinguishing_formula", "formula"]

# An axiom is tried on all frames of up to so many worlds: before a proof is sought, and after.
SMALL_FRAMES, LARGE_FRAMES = 3, 4
MAX_INSTANCES = 100

_AXIOMS = {
    "serial": "[]p -> <>p",
    "reflexive": "[]p -> p",
    "symmetric": "p -> []<>p",
    "transitive": "[]p -> [][]p",
    "euclidean": "<>p -> []<>p",
}


def formula(
    meant: Formula | str,
    *,
    frame: FrameLike = "K",
    logic: "LogicLike | None" = None,
    depth: int | None = None,
    size: int | None = None,
    solution: Formula | str | None = None,
    graphs: Iterable[Any] = (),
    hint: str = "",
) -> Exercise:
    """Ask for a formula that is equivalent to the one `meant`, on the frames of a class.

    `logic`, `depth` and `size` restrict the answer. If they rule out `meant` itself, a `solution`
    has to show that they can be met. With `graphs`, `meant` is a sentence to be guessed from them:
    `given` has the graphs, and whether it holds in each.
    """
    target, frames = parse(meant, Language(logic).own), FrameClass.of(frame)
    check_constants(target)
    language = Language(logic, depth, size, target.relation_names, target.quantifiers)
    if models := [answers.graph(graph) for graph in graphs]:
        require_sentence(target)
    labels = [holds(model, target) for model in models]

    def judge(answer: Any) -> Mark:
        yours = language.read(answer)
        if not models:
            return _equivalence(yours, target, frames)
        if (mark := _on_graphs(yours, models, labels)) is not None:
            return mark
        return _equivalence(yours, target, frames, "It fits the data, but it is another rule. ")

    try:
        own = language.read(target if solution is None else solution)
    except ArgumentError as error:
        raise ArgumentError(f"give a solution that keeps to the limits: {error}") from None
    if not (proof := valid(own.iff(target), frames)):
        raise ArgumentError(f"the solution {own} is not equivalent to {target}.\n{proof}")
    if not models:
        return Exercise(str(language), hint, judge)
    form = f'{language}, that speaks of a whole graph, such as "<@*>(p & q)"'
    return Exercise(form, hint, judge, lambda: (list(models), list(labels)))


def axiom(meant: Formula | FrameLike, *, hint: str = "") -> Exercise:
    """Ask for a formula of `basic` that is valid on just the frames of a class, or of an axiom.

    The proof is that the answer and the axiom each follow from substitution instances of the other.
    """
    language = Language("basic")
    target = _axiom_of(meant)
    check_constants(target)

    def judge(answer: Any) -> Mark:
        yours = language.read(answer)
        mark = _on_frames(yours, target, range(1, SMALL_FRAMES + 1))
        if mark is None and _derives(yours, target) and _derives(target, yours):
            return right("It is proved to be valid on just those frames.")
        if mark is None and (mark := _on_frames(yours, target, [LARGE_FRAMES])) is None:
            raise UndecidedError(
                f"it is right on all frames of up to {LARGE_FRAMES} worlds, but no proof was found"
            )
        return mark

    return Exercise(str(language), hint, judge)


def distinguishing_formula(
    first: Any,
    second: Any,
    logic: LogicLike = "basic",
    *,
    depth: int | None = None,
    shortest: bool = False,
    hint: str = "",
) -> Exercise:
    """Ask for a formula that holds at the first point and fails at the second.

    Of two graphs without a start, it asks for a sentence. With `shortest`, none may be smaller.
    """
    pair, logic = (answers.point_or_graph(first), answers.point_or_graph(second)), Logic(logic)
    points = [side for side in pair if isinstance(side, Pointed)]
    models = [side.model if isinstance(side, Pointed) else side for side in pair]
    if len(points) == 1:
        raise ArgumentError("one model has a start and the other has none; give both one, or none")
    if shortest and not (logic.is_plain and points):
        raise ArgumentError(
            "a shortest formula needs two pointed models and a logic with no 'with'"
        )
    allowed = logic if points else for_whole_graphs(logic)
    language = Language(allowed, depth, relations=(r for model in models for r in model.relations))
    if (witness := compare(*pair, logic).formula) is None:
        raise unsolvable(f"the two are equivalent under {logic}")
    if depth is not None and witness.depth > depth:
        raise unsolvable(f"it takes depth {witness.depth} to tell the two apart")

    def judge(answer: Any) -> Mark:
        yours = language.read(answer)
        for side, ordinal, wanted in zip(pair, ("first", "second"), (True, False), strict=True):
            if not isinstance(side, Pointed):
                require_sentence(yours)
            if holds(side, yours) != wanted:
                at = f"at {side.world} " if isinstance(side, Pointed) else ""
                should = "hold" if wanted else "fail"
                reason = f"Your formula has to {should} {at}in the {ordinal} model."
                return wrong(reason, list(pair), yours, why=why(side, yours, MAX_STEPS))
        if shortest:
            return _no_shorter(yours, points, logic, depth)
        return right("It holds in the first, and fails in the second.")

    return Exercise(str(language), hint, judge, lambda: pair)


def _equivalence(yours: Formula, meant: Formula, frame: FrameClass, aside: str = "") -> Mark:
    if yours.relation_names and None in meant.relations:
        raise ArgumentError("the edges here have no names, so write <> and [] without an @")
    if meant.relation_names and None in yours.relations:
        example = diamond("p", relation=min(meant.relation_names))
        raise ArgumentError(f"the edges here have names, so each modality needs one: {example}")
    if answer := valid(yours.iff(meant), frame):
        where = "" if frame == FrameClass() else f" in {frame}"
        return right(f"It is proved to say just that, on every model{where}.")
    if foreign := yours.propositions - meant.propositions:
        aside += f"The question does not speak of {listing(sorted(foreign))}. "
    if (point := answer.model) is None:
        return wrong(f"{aside}It goes wrong on a very large model.", problem=answer.evidence)
    value = holds(point, yours)
    should = "fail" if value else "hold"
    reason = f"{aside}Your formula {truth(value)} at {point.world} here, where it should {should}."
    if frame == FrameClass.of("S5") and point.model.has_named_edges:
        reason += " The picture leaves out loops and arrowheads."
        return refuted(reason, point, yours, drawing={"equivalence": True})
    return refuted(reason, point, yours)


def _on_graphs(yours: Formula, graphs: list[KripkeModel], labels: list[bool]) -> Mark | None:
    """The mark for the smallest graph that the sentence labels wrongly, if there is one."""
    require_sentence(yours)
    labeled = zip(graphs, labels, strict=True)
    if not (missed := [(graph, label) for graph, label in labeled if holds(graph, yours) != label]):
        return None
    graph, label = min(missed, key=lambda pair: len(pair[0].worlds))
    tally = f"It gets {len(missed)} of {counted(len(graphs), 'graph')} wrong."
    return refuted(f"{tally} This one's label is {label}.", graph, yours)


def _no_shorter(
    yours: Formula, pair: Sequence[Pointed], logic: LogicLike, depth: int | None
) -> Mark:
    best = lab.shortest_formula(pair[:1], pair[1:], logic, depth=depth)
    if best.formula is not None and yours.size > (least := best.formula.size):
        reason = f"It does tell them apart, but its size is {yours.size}, and {least} will do."
        return wrong(reason, list(pair), yours)
    if yours.size > best.lower_bound:
        raise UndecidedError(f"a shorter formula is not ruled out: {best.stopped}")
    rivals = "no formula with the connectives ~, & and |"
    return right(f"It tells them apart, and {rivals} is smaller than its size of {yours.size}.")


def _axiom_of(meant: Any) -> Formula:
    """A formula has a modality, and the name of a class or of a condition has none."""
    if isinstance(meant, Formula) or (isinstance(meant, str) and set(meant) & set("<[⟨◇□")):
        return Language("basic").read(meant)
    return conjunction(parse(_AXIOMS[name]) for name in conditions_of(FrameClass.of(meant)))


def _on_frames(yours: Formula, meant: Formula, sizes: Iterable[int]) -> Mark | None:
    """The mark for the first frame that validates only one of the two, if there is one."""
    for frame in (frame for size in sizes for frame in lab.all_models(size)):
        on_frame = valid(yours, frame)
        if bool(on_frame) == bool(valid(meant, frame)):
            continue
        if on_frame.model is None:
            reason = "Your formula is valid on this frame, which is not one of those asked for."
            return wrong(reason, frame.with_start(None))
        reason = "This frame is one of those asked for, but your formula can fail on it."
        return refuted(reason, on_frame.model, yours)
    return None


def _derives(axiom: Formula, conclusion: Formula) -> bool:
    """Whether the conclusion is true wherever some instances of the axiom are true everywhere."""
    atoms = [Prop(name) for name in sorted(conclusion.propositions)]
    literals = [*atoms, *(~atom for atom in atoms)]
    stepped = [step(literal) for literal in literals for step in (diamond, box)]
    values = list(dict.fromkeys([*literals, *stepped, TRUE, FALSE, *conclusion.subformulas()]))
    letters = [Prop(name) for name in sorted(axiom.propositions)]
    while len(values) ** len(letters) > MAX_INSTANCES:
        values.pop()

    def instance(choice: Sequence[Formula]) -> Formula:
        put: dict[Formula, Formula] = dict(zip(letters, choice, strict=True))
        return fold(axiom, lambda node, parts: put.get(node, node.with_children(parts)))

    instances = conjunction(map(instance, product(values, repeat=len(letters))))
    return bool(valid(conclusion, premises=box(instances, relation=Scope.ALL_WORLDS)))
