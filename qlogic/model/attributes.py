"""Which attributes of nodes and edges are labels. None that could be is dropped unnoticed."""

import ast
import json
import math
import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from numbers import Real
from typing import TYPE_CHECKING, Any

from qlogic.errors import ModelError, listing, option, suggestion
from qlogic.model.arrays import label_text, propositions_of, real_valued
from qlogic.model.drawn import ACCEPTING, Columns, accepting_nodes, drawn_marks, is_shaded
from qlogic.model.measurements import Nodes, set_aside

if TYPE_CHECKING:
    from qlogic.model.kripke import Attribute

__all__ = [
    "choose_attribute",
    "find_attribute",
    "incidental_attributes",
    "is_absent",
    "read_labels",
    "refuse_measurements",
]

_DEFAULTS = {"node": ("props",), "edge": ("relation", "label")}
_IDS_AND_WEIGHTS = {
    "node": {"id", "index", "_igraph_index", "suid", "weight"},
    "edge": {"id", "index", "_igraph_index", "suid", "edge id", "weight", "weights"},
}
_DRAWING = frozenset(
    """pos width height shape shape_type style fill fillcolor fontcolor fontname fontsize
    pencolor penwidth peripheries arrowhead arrowtail arrowsize graphics labelgraphics viz
    """.split()  # noqa: SIM905
)
# Alone, a letter is as likely a proposition. Numbers under all of these names place or paint.
_COORDINATES = (("x", "y"), ("x", "y", "z"), ("r", "g", "b"), ("r", "g", "b", "a"))
_AMOUNTS = {"node": (("size",),), "edge": (("size",), ("value",))}
# With words for values, these are labels: `pos` is also a part of speech.
_MEASURES = ("pos", "weight", "weights", "width", "height")
_NO_NUMBER = ("na", "nan", "inf", "infinity", "none", "null")
_SERIAL = re.compile(r"e?[0-9]+")  # how networkx and GraphML's writers number edges
_NUMBERS = re.compile(r"[\d\s.,;eE+()\[\]-]++")
_FRACTION = re.compile(r"(?<![\d.])\d*+\.0*+[1-9]\d*+(?!\.|[eE]\+)|\d[eE]-\d")
_DIGITS = re.compile(r"[0-9]{1,18}")
_PAINT = re.compile(r"#[0-9a-fA-F]{3,8}|rgba?\(.*\)")


def find_attribute(kind: str, present: Collection[Any], name: str) -> Any:
    """The attribute of this name, in any letter case, among those of the nodes or edges."""
    if (found := _lookup(present, name)) is None:
        known = f"; they have {listing(present)}" if present else "; they have none"
        hint = suggestion(name, present) or known
        raise ModelError(f"no {kind} has the attribute {name!r}{hint}")
    return found


def choose_attribute(
    kind: str,
    present: Collection[Any],
    chosen: "Attribute",
    incidental: Collection[Any] = (),
    defaults: Sequence[str] = (),
) -> Any:
    """Which attribute labels the nodes or the edges (`kind`), or None if none does.

    Without a choice or a default, all that are present must be incidental.
    """
    if chosen is False:
        return None
    if chosen is not None:
        return find_attribute(kind, present, chosen)
    for default in defaults or _DEFAULTS[kind]:
        if (found := _lookup(present, default)) is not None:
            return found
    if candidates := [name for name in present if name not in incidental]:
        raise ModelError(
            f"the {kind}s carry {listing(candidates)}, and none was chosen as their label. "
            f"Choose one with {_choosing(kind, candidates[0])}, "
            f"or ignore them with {_ignoring(kind)}"
        )
    return None


def read_labels(
    kind: str,
    columns: Columns,
    count: int,
    chosen: "Attribute",
    incidental: Collection[Any],
    notify: Callable[[str], None],
) -> Mapping[int, Any]:
    """The propositions of each of `count` nodes, or the relation of each edge, that has any.

    A look that may carry meaning counts too, unless the labels were named: by a choice, `props`
    or `relation`. On a node it is one more proposition. On an edge it would rename a relation, so
    there it stops the reading, and so do shades of color.
    """
    if kind == "node":
        columns, chosen = set_aside(Nodes(count, columns), chosen)
    if chosen is False or not count:
        return {}
    names = _chosen_columns(kind, columns, chosen, incidental)
    named = chosen is not None or _lookup(columns, _DEFAULTS[kind][0]) is not None
    used = list(names)
    if chosen is None and names:  # each node or edge falls back on the next default alone
        used = [name for d in _DEFAULTS[kind] for name in columns if str(name).casefold() == d]
    if len(used) > len(names):
        merged = {i: v for name in [*used[::-1], *names] for i, v in columns[name].items()}
        columns = {**columns, names[0]: merged}
    labels = (_propositions if kind == "node" else _relations)(columns, names)
    others = {name: values for name, values in columns.items() if name not in used}
    marks = drawn_marks(kind, others, count, labels, notify)
    passed = [] if chosen else [name for name in others if name not in incidental]
    if passed := list(dict.fromkeys([*passed, *(marks if named else ())])):
        both = _choosing(kind, *names, passed[0])
        notify(f"the {kind}s also carry {listing(passed)}, which is not read; {both} would")
    if marks and not named and (kind == "edge" or is_shaded(marks)):
        raise _unchosen_looks(kind, names, list(marks))
    if kind == "edge":
        return labels
    drawn = {i: {ACCEPTING} for i in accepting_nodes(others)}
    for look, marked in () if named else marks.items():
        for i, mark in marked.items():
            drawn.setdefault(i, set()).update(f"{look}={value}" for value in mark)
    if drawn:
        found = listing(sorted(set().union(*drawn.values())))
        notify(f"how the nodes are drawn gives the propositions {found}")
    return {**labels, **{i: more.union(labels.get(i, ())) for i, more in drawn.items()}}


def _unchosen_looks(kind: str, names: list[Any], looks: list[Any]) -> ModelError:
    return ModelError(
        f"the {kind}s are drawn with {listing(looks)}, which may carry meaning. Count that with "
        f"{_choosing(kind, *names, *looks)}, or ignore it with "
        f"{_choosing(kind, *names) if names else _ignoring(kind)}"
    )


def _choosing(kind: str, *names: Any) -> str:
    return option(f"{kind}_label", repr(",".join(map(str, names))))


def _ignoring(kind: str) -> str:
    flag = "unlabeled" if kind == "node" else "merge_relations"
    return option(flag, in_python=f"{kind}_label=False")


def is_absent(value: object) -> bool:
    """Whether a value stands for none, as NaN does for pandas and igraph."""
    return value is None or (isinstance(value, float) and math.isnan(value))


def incidental_attributes(kind: str, columns: Columns, nodes: Sequence[Any] = ()) -> set[Any]:
    """The attributes that are ids or weights, or only draw. Nothing logical is lost with them.

    Some names can be either, and there the values decide: a `name` is an id if each node has its
    own, a `label` if it repeats the node's id, and an edge's `key` if it is a serial number. A
    `color` only draws if it is a color code.

    >>> incidental_attributes("node", {"color": {0: "red"}, "name": {0: "Ada"}, "r": {0: 1}}, [0])
    {'name'}
    """
    folded = {str(name).casefold(): values for name, values in columns.items()}
    found = {*_IDS_AND_WEIGHTS[kind], *_DRAWING}
    for group in filter(set(folded).issuperset, (*_COORDINATES, *_AMOUNTS[kind])):
        if all(all(map(_is_number, folded[name].values())) for name in group):
            found.update(group)
    found -= {m for m in _MEASURES if m in folded and any(map(_is_word, folded[m].values()))}
    if all(_PAINT.fullmatch(str(value)) for value in folded.get("color", {}).values()):
        found.add("color")
    if kind == "node":
        if all(isinstance(boxes, list) for boxes in folded.get("cluster", {}).values()):
            found.add("cluster")  # the labels of the boxes that are drawn around a node
        if len(set(map(str, folded.get("name", {}).values()))) == len(nodes):
            found.add("name")
        if all(str(text) == str(nodes[i]) for i, text in folded.get("label", {}).items()):
            found.add("label")
    elif all(_SERIAL.fullmatch(str(key)) for key in folded.get("key", {}).values()):
        found.add("key")
    return {name for name in columns if str(name).casefold() in found}


def refuse_measurements(name: object, values: Iterable[object]) -> None:
    """Stop at texts that spell real numbers, or rows of them: no two nodes would be alike."""
    example = None
    for value in values:
        if not isinstance(value, str) or not _NUMBERS.fullmatch(value):
            return
        if example is None and _FRACTION.search(value):
            example = value
    if example is not None:
        raise real_valued(f"the nodes' {name!r}", example)


def _chosen_columns(
    kind: str, columns: Columns, chosen: "Attribute", incidental: Collection[Any]
) -> list[Any]:
    if chosen and "," in chosen and _lookup(columns, chosen) is None:
        return [find_attribute(kind, columns, part.strip()) for part in chosen.split(",")]
    name = choose_attribute(kind, columns, chosen, incidental)
    return [] if name is None else [name]


def _propositions(columns: Columns, names: list[Any]) -> dict[int, frozenset[str]]:
    labels: dict[int, frozenset[str]] = {}
    for name in names:
        refuse_measurements(name, columns[name].values())
        source = f"the nodes' {name!r}"
        for i, value in columns[name].items():
            found = propositions_of(_spelled_list(value), source)
            labels[i] = labels[i] | found if i in labels else found
    return labels


def _relations(columns: Columns, names: list[Any]) -> Mapping[int, Any]:
    if len(names) == 1:
        return columns[names[0]]
    relations: dict[int, str] = {}
    for name in names:
        for i, value in columns[name].items():
            relations[i] = f"{relations.get(i, '')} {label_text(value)}".lstrip()
    return relations


def _spelled_list(value: object) -> object:
    """The names or the vector that a text spells, as JSON or as Python prints it; else the value.

    >>> _spelled_list("['p', 'q']"), _spelled_list("[Na+]"), _spelled_list("")
    (['p', 'q'], '[Na+]', [])
    """
    if isinstance(value, list | tuple) and all(isinstance(item, str) for item in value):
        is_row = len(set(value)) < len(value) and all(map(_DIGITS.fullmatch, value))
        return list(map(int, value)) if is_row else value  # as the cells of a table come
    if not isinstance(value, str):
        return value
    if value.startswith("["):
        parse = ast.literal_eval if value.startswith("['") else json.loads
        with suppress(SyntaxError, TypeError, ValueError, RecursionError, MemoryError):
            items = parse(value)
            if isinstance(items, list) and (
                all(isinstance(item, str) for item in items)
                or (len(items) > 1 and all(isinstance(item, Real) for item in items))
            ):
                return items
    return value or []


def _lookup(present: Iterable[Any], name: str) -> Any:
    """The exact name if it is there, or else one that differs only in letter case."""
    alike = [other for other in present if str(other).casefold() == str(name).casefold()]
    return name if name in alike else next(iter(alike), None)


def _is_word(value: object) -> bool:
    return isinstance(value, str) and value.isalpha() and value.casefold() not in _NO_NUMBER


def _is_number(value: object) -> bool:
    if isinstance(value, str):
        return re.fullmatch(r"[+-]?[\d.,]+([eE][+-]?\d+)?", value) is not None
    return isinstance(value, Real) and not isinstance(value, bool)
