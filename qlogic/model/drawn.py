"""What a drawing says about nodes and edges, beside their text.

An automaton draws accepting states twice, a Petri net draws transitions as boxes, and a state chart
draws a box around substates. Looks go by Graphviz's names, whichever program made the drawing.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

__all__ = [
    "ACCEPTING",
    "Columns",
    "Marks",
    "accepting_nodes",
    "drawn_marks",
    "is_shaded",
    "unpack_drawing",
]

# For each attribute, its value at the index of each node or edge that has it.
Columns = Mapping[Any, Mapping[int, Any]]
# For each look that may mean something, what is not plain about each node or edge.
Marks = dict[Any, dict[int, frozenset[str]]]

ACCEPTING = "accepting"
MAX_PAINTS = 12  # more colors than this may shade a measurement, and tell no kinds apart

_TEXTS = ("xlabel", "headlabel", "taillabel", "lhead", "ltail")
_PAINTS = ("color", "pencolor", "fillcolor", "fill", "fontcolor", "penwidth")
_OUTLINES = ("shape", "shape_type", "style")
_LOOKS = {
    "node": {*_OUTLINES, *_PAINTS, "sides", "peripheries", "image", "cluster", "xlabel"},
    "edge": {*_OUTLINES, *_PAINTS, *_TEXTS, "arrowhead", "arrowtail"} - {"penwidth"},
}
_PLAIN = {
    **dict.fromkeys(["shape", "shape_type"], ("ellipse", "oval", "circle", "disc")),
    **dict.fromkeys(["color", "pencolor", "fontcolor"], ("black", "#000000")),
    **dict.fromkeys(["fillcolor", "fill"], ("white", "#ffffff")),
    **dict.fromkeys(["arrowhead", "arrowtail"], ("normal", "standard")),
    "style": ("solid", "line"),
    "penwidth": ("1", "1.0"),
    "peripheries": ("1", "1.0", "2", "2.0"),  # two are `ACCEPTING`
}
_SYNONYMS = {"rect": "box", "rectangle": "box", "doublecircle": "circle", "invisible": "invis"}
_INHIBITORS = {"odot", "dot", "tee", "circle", "transparent_circle", "t_shape"}
# What the keys of a `graphics` or a `viz` stand for.
_NESTED = {
    "node": {
        **dict.fromkeys(["type", "shape", "customconfiguration"], "shape"),
        **dict.fromkeys(["fill", "color"], "fillcolor"),
        "outline": "pencolor",
        "outlineStyle": "style",
        "outlineWidth": "penwidth",
    },
    "edge": {
        **dict.fromkeys(["fill", "color"], "pencolor"),
        **dict.fromkeys(["style", "stipple"], "style"),
        **dict.fromkeys(["sourceArrow", "targetArrow"], "arrowhead"),
    },
}


def unpack_drawing(kind: str, columns: dict[Any, dict[int, Any]]) -> None:
    """Add the text and the looks that GML, GEXF and Gephi keep in other ways, as attributes."""
    for i, name, value in list(_nested(kind, columns)):
        if value is None or value == "":
            continue
        if name == "label" and str(columns.get(name, {}).get(i, value)) != str(value):
            name = "xlabel"
        columns.setdefault(name, {}).setdefault(i, value)


def accepting_nodes(columns: Columns) -> set[int]:
    """The nodes with more than one outline. It means the same in any drawing."""
    doubled = {"shape": r"(double|triple)\w+", "peripheries": r"([2-9]|[1-9]\d+)(\.0)?"}
    return {
        i
        for name, values in columns.items()
        if (pattern := doubled.get(str(name).casefold()))
        for i, value in values.items()
        if re.fullmatch(pattern, str(value).strip('" '), re.I)
    }


def drawn_marks(
    kind: str,
    columns: Columns,
    count: int,
    labels: Mapping[int, Any],
    notify: Callable[[str], None],
) -> Marks:
    """The looks that may carry meaning: as a rule, those in which the nodes or the edges differ.

    >>> drawn_marks("node", {"shape": {0: "circle", 1: "rect"}}, 2, {}, print)
    {'shape': {1: frozenset({'box'})}}
    """
    marks: Marks = {}
    for name, values in columns.items():
        if (look := str(name).casefold()) not in _LOOKS[kind]:
            continue
        found = {i: mark for i, value in values.items() if (mark := _mark(kind, look, value))}
        distinct = set(found.values())
        uniform = len(distinct) == 1 and len(found) == count
        inhibits = look.startswith("arrow") and any(mark & _INHIBITORS for mark in distinct)
        if not found or (uniform and look not in _TEXTS and not inhibits):
            continue
        if look in _PAINTS and _illustrates(found, columns, count, labels):
            notify(f"the {kind}s' {name!r} is passed over, as it repeats their labels or weights")
        else:
            marks[name] = found
    return marks


def is_shaded(marks: Marks) -> bool:
    """Whether there are too many colors to take each for a proposition, unasked."""
    paints = (marked for name, marked in marks.items() if str(name).casefold() in _PAINTS)
    return any(len(set(marked.values())) > MAX_PAINTS for marked in paints)


def _nested(kind: str, columns: Columns) -> Iterator[tuple[int, str, Any]]:
    for i, texts in columns.get("LabelGraphics", {}).items():
        parts = texts if isinstance(texts, list) else [texts]
        lines = (str(part.get("text", "")) for part in parts if isinstance(part, dict))
        yield i, "label", "\n".join(filter(None, lines))
    for i, looks in (*columns.get("graphics", {}).items(), *columns.get("viz", {}).items()):
        for key, value in looks.items() if isinstance(looks, dict) else ():
            if key in _NESTED[kind] and value != "none":
                yield i, _NESTED[kind][key], _code(value) if isinstance(value, dict) else value
    if all(letter in columns for letter in "rgb"):
        for i in columns["r"]:
            yield i, _NESTED[kind]["color"], _code({c: columns[c].get(i) for c in "rgb"})


def _code(color: Mapping[str, Any]) -> str | None:
    levels = [str(color.get(letter)) for letter in "rgb"]
    if all(level.isdecimal() and len(level) <= 3 for level in levels):
        return "#" + "".join(f"{int(level):02x}" for level in levels)
    return None


def _mark(kind: str, look: str, value: Any) -> frozenset[str]:
    if look in (*_TEXTS, "cluster", "image"):
        return frozenset(map(str, value if isinstance(value, list) else [value]))
    text = str(value).strip('" ').casefold()
    parts = map(str.strip, text.split(",")) if look == "style" else [text]
    mark = frozenset(_SYNONYMS.get(part, part) for part in parts).difference(_PLAIN.get(look, ()))
    return mark - ({"", "invis"} if kind == "edge" else {""})  # an invisible edge is still one


def _illustrates(
    paint: Mapping[int, frozenset[str]], columns: Columns, count: int, labels: Mapping[int, Any]
) -> bool:
    """Whether some have the same label and weight, and all that do have the same paint."""
    known = [labels, columns.get("weight", {}), columns.get("len", {})]
    paint_of: dict[str, frozenset[str] | None] = {}
    follows = all(
        paint_of.setdefault(str([column.get(i) for column in known]), paint.get(i)) == paint.get(i)
        for i in range(count)
    )
    return follows and len(paint_of) < count
