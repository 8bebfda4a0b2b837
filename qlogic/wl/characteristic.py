"""Characteristic formulas: each holds at exactly the equivalents of one world, in any model."""

from collections import Counter
from collections.abc import Generator, Iterable

from qlogic.errors import ArgumentError, LimitError, SelfCheckError, listing, whole_number
from qlogic.frame import Frame
from qlogic.logic import Formula, Logic, LogicLike, Relation, conjunction
from qlogic.model import GraphCollection, KripkeModel, Pointed
from qlogic.model.arrays import Ints
from qlogic.model.kripke import pointed
from qlogic.progress import task, time_limit
from qlogic.recursion import drive
from qlogic.semantics import Checker
from qlogic.wl.descriptions import MAX_CHOICES, Describer
from qlogic.wl.history import History
from qlogic.wl.splitting import Splitter, frame_to_refine
from qlogic.wl.wording import Kinds, Language, Wording

__all__ = ["characteristic_formula"]

MAX_CONJUNCTS = 2_000_000  # about the neighbors of all types that one formula needs
MAX_NESTING = 100_000  # of modalities. Only a model with a cycle or a long path needs so many

_Type = tuple[int, int]  # a point, and a depth


def characteristic_formula(
    point: Pointed | KripkeModel,
    logic: LogicLike,
    depth: int,
    *,
    propositions: Iterable[str] = (),
    relations: Iterable[str] = (),
    timeout: float | None = None,
) -> Formula:
    """A formula that holds at exactly the worlds that are equivalent to this one up to a depth.

    That is so in every model over this model's propositions and relations, and any others listed.
    It exists for `basic`, `graded`, `graded(c)` and `ratio`; and, at a size exponential in the
    out-degree, for other quantifiers if they are all monotone or `some` is among them.

    >>> m = KripkeModel({"w": [], "a": ["p"], "b": ["p"]}, [("w", "a"), ("w", "b")])
    >>> print(characteristic_formula(m.at("w"), "basic", 1))
    ~p & <>p & []p
    >>> print(characteristic_formula(m.at("w"), "graded", 1, propositions=["q"]))
    ~p & ~q & <atleast(2)>(p & ~q) & ~<atleast(3)>true
    """
    point, logic, depth = pointed(point), Logic(logic), whole_number(depth, "depth")
    if not Describer(logic).is_exact:
        raise ArgumentError(
            f"qlogic has no characteristic formulas for {logic}. It has them for basic, graded, "
            "graded(c) and ratio, for monotone built-in quantifiers, and for any quantifiers "
            "beside `some`. Refinement.formula is exact on one model, for every logic"
        )
    model = point.model
    named = [*model.relations, *_names(relations)] or [None]
    if None in named and len(set(named)) > 1:
        raise ArgumentError("this model's edges are unnamed, so it takes no further relations")
    everything = sorted({*model.propositions(), *_names(propositions)})
    language = Language(lambda _: everything, sorted(set(named), key=str))
    graphs: KripkeModel | GraphCollection = model
    if not logic.is_plain and set(named) != set(model.relations):
        # Beside a world with a loop in each relation, the frame has them all.
        graphs = GraphCollection.of([model, KripkeModel([0], [(0, 0, name) for name in named])])
    with time_limit(timeout):
        frame = frame_to_refine(graphs, logic, uniform=True)
        own = language.relations if logic.is_plain else frame.own_relations
        history = Splitter(frame, logic).run(max(depth - 1, 0))  # enough for the neighbors
        builder = _Builder(frame, history, Wording(logic, language, own), depth)
        with task("building a formula"):
            formula = drive(builder.formula((frame.point(point.index), depth)), builder.formula, {})
        if not Checker(model).holds(formula, point.index):
            raise SelfCheckError(f"the model checker rejected {formula!r} at its own world")
    return formula


class _Builder:
    """Asks for the formulas of the types that it needs. One point stands for all of its color."""

    def __init__(self, frame: Frame, history: History, wording: Wording, depth: int) -> None:
        self._frame, self._history, self._wording, self._top = frame, history, wording, depth
        self._examples: dict[tuple[int, int], _Type] = {}
        self._shared: dict[tuple[int, int], Formula] = {}  # by neighborhood and depth
        self._conjuncts = 0

    def formula(self, kind: _Type) -> Generator[_Type, Formula, Formula]:
        (point, depth), frame = kind, self._frame
        if depth == 0:
            return conjunction(self._wording.literals(frame.atoms_at(point)))
        if self._top - depth >= MAX_NESTING:
            raise LimitError(
                f"this formula nests more than {MAX_NESTING:,} modalities, which is the limit; "
                "use a smaller depth"
            )
        label, neighborhoods = (yield self._type(point, 0)), frame.neighborhoods_at(point)
        own, shared = dict[Relation, Kinds](), []
        for j, relation in enumerate(frame.shared_relations):
            members = neighborhoods.pop(relation, frame.own.targets[:0])
            if (key := (frame.shared.of.item(point, j), depth)) not in self._shared:
                kinds = yield from self._kinds(members, depth - 1)
                self._shared[key] = self._joined(self._wording.describe(relation, *kinds))
            shared.append(self._shared[key])
        for relation, members in neighborhoods.items():
            own[relation] = yield from self._kinds(members, depth - 1)
        return self._joined(self._wording.conjuncts(label, own, shared))

    def _type(self, point: int, depth: int) -> _Type:
        return self._examples.setdefault((self._history.color(point, depth), depth), (point, depth))

    def _kinds(self, members: Ints, depth: int) -> Generator[_Type, Formula, Kinds]:
        counts, kinds = Counter([self._type(member, depth) for member in members.tolist()]), []
        if len(counts) > self._wording.most_kinds:
            raise LimitError(
                f"the formula would have to list more than {MAX_CHOICES:,} sets of one world's "
                "kinds of successor, which is the limit. basic, graded, graded(c) and ratio have "
                "no such limit"
            )
        for kind in counts:
            kinds.append((yield kind))
        return kinds, list(counts.values())

    def _joined(self, conjuncts: list[Formula]) -> Formula:
        self._conjuncts += len(conjuncts)
        if self._conjuncts > MAX_CONJUNCTS:
            raise LimitError(
                f"this formula has more than {MAX_CONJUNCTS:,} distinct conjuncts, which is the "
                "limit; use a smaller depth"
            )
        return conjunction(conjuncts)


def _names(given: Iterable[str]) -> list[str]:
    names = [given] if isinstance(given, str) or not isinstance(given, Iterable) else list(given)
    if not all(isinstance(name, str) for name in names):
        raise ArgumentError(f"expected a list of names, not {listing(names)}")
    return names
