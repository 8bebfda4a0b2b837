"""Formulas as an interned DAG: each is built once, so equality is identity."""

import functools
import operator
import threading
import weakref
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Generic, NoReturn, Self, TypeVar

from qlogic import hooks
from qlogic.display import Displayed
from qlogic.errors import ArgumentError, LimitError, QuantifierError
from qlogic.logic.quantifier import Quantifier
from qlogic.logic.relations import WORLD, Relation, Scope, Term, Variable, relation_names
from qlogic.logic.syntax import written_name
from qlogic.recursion import dependencies

__all__ = [
    "FALSE",
    "TRUE",
    "And",
    "AnnouncedBox",
    "AnnouncedDiamond",
    "Announcement",
    "Box",
    "Constant",
    "Diamond",
    "Edge",
    "Equal",
    "Fixpoint",
    "Formula",
    "Iff",
    "Implies",
    "Modality",
    "Mu",
    "Not",
    "Nu",
    "Or",
    "Predicate",
    "Prop",
    "SetVariable",
    "conjunction",
    "disjunction",
    "fold",
    "substitute",
]

T = TypeVar("T")

MAX_FREE_VARIABLES = 200

_NONE: frozenset[str] = frozenset()
_HERE = frozenset([WORLD])
_store = object.__setattr__
_children = operator.attrgetter("children")


class _Entry(weakref.ref[Any]):
    """A formula in `_interned`. A WeakValueDictionary would double the time to build one."""

    __slots__ = ("key",)
    key: tuple[Any, ...]


_interned: dict[tuple[Any, ...], _Entry] = {}
_interning = threading.RLock()


def _forget(entry: _Entry, interned: dict[Any, _Entry] = _interned, lock: Any = _interning) -> None:
    with lock:  # these two are arguments, since a module's names go first when Python exits
        if interned.get(entry.key) is entry:
            del interned[entry.key]


class Formula(Displayed):
    """An immutable formula. Combine formulas with ~, &, | and >> (implies).

    `depth` is the nesting of modalities, and `size` the number of nodes in the syntax tree.
    `free_variables` are those that no `<Q x>` binds, and `free_set_variables` no fixpoint.
    `depends_on` has the variables that its truth depends on, with x if the world at hand matters.

    >>> f = ~Prop("p") & (Prop("q") | TRUE)
    >>> print(f, f.size, f.depth, *f.depends_on)
    ~p & (q | true) 6 0 x
    """

    __slots__ = (
        "__weakref__",
        "_fields",
        "children",
        "depends_on",
        "depth",
        "free_set_variables",
        "free_variables",
        "size",
    )

    children: "tuple[Formula, ...]"
    depth: int
    size: int
    free_variables: frozenset[str]
    free_set_variables: frozenset[str]
    depends_on: frozenset[str]
    _fields: tuple[Any, ...]

    @classmethod
    def _intern(cls, fields: tuple[Any, ...], children: "tuple[Formula, ...]") -> Self:
        key = (cls, fields, children)
        node: Self | None
        with _interning:
            if (entry := _interned.get(key)) is None or (node := entry()) is None:
                depth = size = 0
                variables = set_variables = depends_on = _NONE
                for child in children:
                    if not isinstance(child, Formula):
                        raise ArgumentError(f"expected a formula, not {child!r}")
                    size += child.size
                    if child.depth > depth:
                        depth = child.depth
                    if child.free_variables:
                        variables = _united(variables, child.free_variables)
                    if child.free_set_variables:
                        set_variables = _united(set_variables, child.free_set_variables)
                    if child.depends_on is not depends_on:
                        depends_on = _united(depends_on, child.depends_on)
                node = object.__new__(cls)
                _store(node, "_fields", fields)
                _store(node, "children", children)
                _store(node, "depth", depth)
                _store(node, "size", size + 1)
                _store(node, "free_variables", variables)
                _store(node, "free_set_variables", set_variables)
                _store(node, "depends_on", depends_on)
                node._complete()
                entry = _Entry(node, _forget)
                entry.key, _interned[key] = key, entry
        return node

    def _complete(self) -> None:
        """Add the node's own part to the depth and the variables of its children."""

    def _is_about(self, *variables: str) -> None:
        _store(self, "free_variables", frozenset(variables))
        _store(self, "depends_on", self.free_variables)

    def with_children(self, children: "Iterable[Formula]") -> Self:
        """The same connective or modality over other operands."""
        return self._intern(self._fields, tuple(children))

    def subformulas(self, enter: "Callable[[Formula], object] | None" = None) -> "list[Formula]":
        """Each distinct subformula once, children before parents. Every walk is built on this.

        A subformula for which `enter` is false is listed, but not looked into.
        """
        if enter is None:
            return list(dependencies(self, _children))
        return list(dependencies(self, lambda f: f.children if enter(f) else ()))

    @property
    def propositions(self) -> frozenset[str]:
        """The names of the propositions that occur."""
        return frozenset(f.name for f in self.subformulas() if isinstance(f, Prop | Predicate))

    @property
    def quantifiers(self) -> frozenset[Quantifier]:
        """The quantifiers that occur, as `parse` needs them to read `str(formula)` back."""
        return frozenset(f.quantifier for f in self.subformulas() if isinstance(f, Modality))

    @property
    def relations(self) -> frozenset[Relation]:
        """What the modalities range over."""
        return frozenset(f.relation for f in self.subformulas() if isinstance(f, Modality))

    @property
    def relation_names(self) -> frozenset[str]:
        """The names of the relations that occur, also inside terms and in atoms r(x, y)."""
        used = {f.relation for f in self.subformulas() if isinstance(f, Modality | Edge)}
        return frozenset(name for relation in used for name in relation_names(relation))

    def unicode(self) -> str:
        """The formula in logical symbols. It parses back, like `str`."""
        return hooks.unicode_text(self)

    def latex(self) -> str:
        """The formula for LaTeX's math mode, with amsmath and amssymb."""
        return hooks.latex_text(self)

    def iff(self, other: "Formula | str") -> "Formula":
        """This formula <-> the other."""
        return Iff(self, hooks.parse(other))

    def __invert__(self) -> "Formula":
        return Not(self)

    def __and__(self, other: "Formula | str") -> "Formula":
        return And(self, hooks.parse(other))

    def __or__(self, other: "Formula | str") -> "Formula":
        return Or(self, hooks.parse(other))

    def __rand__(self, other: str) -> "Formula":
        return And(hooks.parse(other), self)

    def __ror__(self, other: str) -> "Formula":
        return Or(hooks.parse(other), self)

    def __rshift__(self, other: "Formula | str") -> "Formula":
        return Implies(self, hooks.parse(other))

    def __bool__(self) -> NoReturn:
        raise ArgumentError(
            "a formula has no truth value in Python: combine formulas with &, | and ~ in place of "
            "and, or and not, and evaluate one with holds(model.at(world), formula)"
        )

    def __str__(self) -> str:
        return hooks.ascii_text(self)

    def __repr__(self) -> str:
        if self.size > 300:
            return f"<Formula of depth {self.depth:,} with {len(self.subformulas()):,} subformulas>"
        return f"parse({str(self)!r})"

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("a Formula is immutable")

    def __reduce__(self) -> tuple[Any, ...]:
        # Flat, so that pickle does not recurse; and rebuilt by interning.
        place = {node: i for i, node in enumerate(self.subformulas())}
        return _rebuild, ([(type(f), f._fields, [place[c] for c in f.children]) for f in place],)


class _Field(Generic[T]):
    """Gives a name to one of a node's fields."""

    def __init__(self, place: int) -> None:
        self._place = place

    def __get__(self, node: Formula | None, owner: object = None) -> T:
        value: T = self if node is None else node._fields[self._place]  # type: ignore[assignment]
        return value


class Constant(Formula):
    __slots__ = ()

    def __new__(cls, value: bool) -> Self:
        return cls._intern((bool(value),), ())

    value = _Field[bool](0)


class Prop(Formula):
    """The proposition of a given name."""

    __slots__ = ()

    def __new__(cls, name: str) -> Self:
        return cls._intern((str(name),), ())

    def _complete(self) -> None:
        _store(self, "depends_on", _HERE)

    name = _Field[str](0)


class Predicate(Formula):
    """p(x): the proposition holds at the value of the variable."""

    __slots__ = ()

    def __new__(cls, name: str, variable: str) -> Self:
        return cls._intern((str(name), str(variable)), ())

    def _complete(self) -> None:
        self._is_about(self.variable)

    name = _Field[str](0)
    variable = _Field[str](1)


class Edge(Formula):
    """r(x, y): an edge of the relation leads from x to y. For `_(x, y)`, any edge does."""

    __slots__ = ()

    def __new__(cls, relation: str | Scope, source: str, target: str) -> Self:
        if not isinstance(relation, str) and relation is not Scope.ANY_EDGE:
            raise ArgumentError(f"an edge has a relation's name or Scope.ANY_EDGE: {relation!r}")
        name = str(relation) if isinstance(relation, str) else relation
        return cls._intern((name, str(source), str(target)), ())

    def _complete(self) -> None:
        self._is_about(self.source, self.target)

    relation = _Field[str | Scope](0)
    source = _Field[str](1)
    target = _Field[str](2)


class Equal(Formula):
    """x = y."""

    __slots__ = ()

    def __new__(cls, left: str, right: str) -> Self:
        return cls._intern((str(left), str(right)), ())

    def _complete(self) -> None:
        self._is_about(self.left, self.right)

    left = _Field[str](0)
    right = _Field[str](1)


class Not(Formula):
    __slots__ = ()

    def __new__(cls, operand: Formula) -> Self:
        return cls._intern((), (operand,))


class _Binary(Formula):
    __slots__ = ()

    def __new__(cls, left: Formula, right: Formula) -> Self:
        return cls._intern((), (left, right))


class And(_Binary):
    __slots__ = ()


class Or(_Binary):
    __slots__ = ()


class Implies(_Binary):
    __slots__ = ()


class Iff(_Binary):
    __slots__ = ()


class Modality(Formula):
    """A quantifier, applied to its arguments over what a relation or a variable ranges over."""

    __slots__ = ()

    def __new__(
        cls, quantifier: Quantifier, *arguments: Formula, relation: Relation = None
    ) -> Self:
        if cls is Box and quantifier.width != 1:
            raise QuantifierError(f"[Q] needs width 1, and {quantifier} has {quantifier.width}")
        if len(arguments) != quantifier.width:
            wanted = "1 argument" if quantifier.width == 1 else f"{quantifier.width} arguments"
            raise QuantifierError(f"{quantifier} takes {wanted}, not {len(arguments)}")
        if relation is not None and not isinstance(relation, Scope | Term | Variable):
            relation = str(relation)
        return cls._intern((quantifier, relation), arguments)

    def _complete(self) -> None:
        _store(self, "depth", self.depth + 1)
        if isinstance(relation := self.relation, Variable):
            _store(self, "free_variables", _without(self.free_variables, relation.name))
            _store(self, "depends_on", _without(self.depends_on, relation.name))
        elif relation is Scope.ALL_WORLDS:
            _store(self, "depends_on", _without(self.depends_on, WORLD))
        elif WORLD not in self.depends_on:
            _store(self, "depends_on", _united(self.depends_on, _HERE))

    quantifier = _Field[Quantifier](0)
    relation = _Field[Relation](1)


class Diamond(Modality):
    """<Q>(a1, .., am): Q holds of the successors and their subsets that satisfy a1, .., am."""

    __slots__ = ()


class Box(Modality):
    """[Q]a, which is ~<Q>~a."""

    __slots__ = ()


class SetVariable(Formula):
    """The X of `mu X. a`, where it occurs in a. It is not the proposition of that name."""

    __slots__ = ()

    def __new__(cls, name: str) -> Self:
        return cls._intern((_set_variable_name(name),), ())

    def _complete(self) -> None:
        _store(self, "free_set_variables", frozenset(self._fields))
        _store(self, "depends_on", _HERE)

    name = _Field[str](0)


class Fixpoint(Formula):
    """A set of worlds X that is equal to its body, in which X is a `SetVariable`."""

    __slots__ = ()

    def __new__(cls, variable: str, body: Formula) -> Self:
        return cls._intern((_set_variable_name(variable),), (body,))

    def _complete(self) -> None:
        _store(self, "free_set_variables", _without(self.free_set_variables, self.variable))

    variable = _Field[str](0)

    @property
    def body(self) -> Formula:
        return self.children[0]


class Mu(Fixpoint):
    """mu X. a, the least fixpoint."""

    __slots__ = ()


class Nu(Fixpoint):
    """nu X. a, the greatest fixpoint."""

    __slots__ = ()


class Announcement(Formula):
    """A claim about what is left of the model once the worlds that refute the news are removed."""

    __slots__ = ()

    def __new__(cls, news: Formula, claim: Formula) -> Self:
        return cls._intern((), (news, claim))

    def _complete(self) -> None:
        # The claim asks for the news at each world that it looks at.
        _store(self, "depth", sum(child.depth for child in self.children))
        _store(self, "depends_on", _united(self.depends_on, _HERE))


class AnnouncedDiamond(Announcement):
    """<!a>b: a holds, and b holds once a is announced."""

    __slots__ = ()


class AnnouncedBox(Announcement):
    """[!a]b: if a holds, then b holds once a is announced."""

    __slots__ = ()


TRUE: Formula = Constant(True)
FALSE: Formula = Constant(False)


def conjunction(formulas: Iterable[Formula]) -> Formula:
    """a & b & .., or true if there are none."""
    return functools.reduce(And, list(formulas) or [TRUE])


def disjunction(formulas: Iterable[Formula]) -> Formula:
    """a | b | .., or false if there are none."""
    return functools.reduce(Or, list(formulas) or [FALSE])


def fold(
    root: Formula, step: Callable[[Formula, list[T]], T], known: Mapping[Formula, T] = {}
) -> T:
    """Apply `step` once to each distinct subformula and its children's results, unless `known`.

    A result is dropped after its last use, so a deep fold over large arrays stays small.
    """
    plan = dependencies(root, lambda node: () if node in known else node.children)
    results = {node: known[node] for node in plan if node in known}
    last_use = {child: node for node, children in plan.items() for child in children}
    for node, children in plan.items():
        if node not in results:
            results[node] = step(node, [results[child] for child in children])
            for child in children:
                if last_use[child] is node:
                    results.pop(child, None)
    return results[root]


def substitute(formula: Formula, variable: str, replacement: Formula) -> Formula:
    """The formula with the replacement for each free occurrence of a set variable.

    No fixpoint on the way to an occurrence may bind a set variable of the replacement.
    """
    changed: dict[Formula, Formula] = {SetVariable(variable): replacement}
    for node in formula.subformulas(lambda f: variable in f.free_set_variables):
        if node.children and variable in node.free_set_variables:
            changed[node] = node.with_children(changed.get(c, c) for c in node.children)
    return changed.get(formula, formula)


def _united(names: frozenset[str], more: frozenset[str]) -> frozenset[str]:
    """Their union, as one of the two wherever possible, so that most nodes share their sets."""
    if more <= names:
        return names
    if names <= more:
        return more
    if len(names := names | more) > MAX_FREE_VARIABLES + (WORLD in names):
        raise LimitError(f"a subformula is past the limit of {MAX_FREE_VARIABLES} free variables")
    return names


def _without(names: frozenset[str], name: str) -> frozenset[str]:
    return (names - {name} or _NONE) if name in names else names


def _set_variable_name(name: str) -> str:
    if not isinstance(name, str) or written_name(name) != name:
        raise ArgumentError(f"a fixpoint's variable is an identifier such as X, not {name!r}")
    return str(name)


def _rebuild(nodes: list[tuple[type[Formula], tuple[Any, ...], list[int]]]) -> Formula:
    built: list[Formula] = []
    for kind, fields, children in nodes:
        built.append(kind._intern(fields, tuple(built[i] for i in children)))
    return built[-1]
