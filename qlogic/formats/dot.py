"""DOT, parsed by Graphviz and read as it is drawn."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path

from qlogic.errors import counted, listing
from qlogic.formats.attributed import EMPTY_NAME, AttributedGraph
from qlogic.formats.dot_syntax import (
    Attributes,
    Parsed,
    drawn,
    parse_dot,
    plain,
    quote,
    quote_label,
)
from qlogic.formats.files import read_utf8, watched
from qlogic.formats.names import propositions_text, world_texts
from qlogic.formats.options import Notify, Options
from qlogic.model import KripkeModel
from qlogic.model.arrays import pack_labels

__all__ = ["read", "write"]

INITIAL = "initial"

_START = "start_world"  # Graphviz takes `start` for its random seed
_SEED = re.compile(r"(?:regular|self|random)?[0-9]*")
# Graphviz's own attributes, except those whose text it draws: label, xlabel, headlabel, taillabel.
_DRAWING = frozenset(
    """area arrowhead arrowsize arrowtail class cluster color colorscheme comment constraint
    decorate dir distortion edgehref edgetarget edgetooltip edgeURL fixedsize gradientangle group
    head_lp headclip headhref headport headtarget headtooltip headURL href image imagepos
    imagescale labelangle labeldistance labelfloat labelfontcolor labelfontname labelfontsize
    labelhref labelloc labeltarget labeltooltip labelURL layer len lhead lp ltail margin minlen
    nojustify ordering orientation peripheries pin rects regular root samehead sametail
    samplepoints shapefile showboxes sides skew sortv tail_lp tailclip tailhref tailport
    tailtarget tailtooltip tailURL target tooltip URL vertices xlp z _draw_ _ldraw_ _hdraw_
    _tdraw_ _hldraw_ _tldraw_
    """.split()  # noqa: SIM905
)
_TEXTS = ("label", "xlabel", "headlabel", "taillabel")
_BORDERLESS = ("none", "plain", "plaintext")
_START_WORD = re.compile(r"[\W_]*(?:(?:start|init|initial|begin)[\W_]*\d*)?[\W_]*", re.I)


def read(path: Path, options: Options) -> list[KripkeModel]:
    return [_model(parsed, options) for parsed in parse_dot(read_utf8(path))]


def write(model: KripkeModel, notify: Notify) -> Iterator[str]:
    names = world_texts(model)
    quoted = dict(zip(model.worlds, map(quote, names), strict=True))
    yield "digraph {\n"
    if model.start is not None:
        yield f"  {_START}={quoted[model.start]};\n"
    if model.relations == ("",):
        yield f"  {EMPTY_NAME}=true;\n"
    for i, name in enumerate(names):
        if propositions := model.propositions_at(i):
            shown = quote_label(f"{name}: {', '.join(sorted(propositions))}")
            props = quote(propositions_text(propositions))
            yield f"  {quote(name)} [props={props}, label={shown}];\n"
        else:
            yield f"  {quote(name)};\n"
    labels = {name: f" [label={quote_label(name)}]" if name else "" for name in model.relations}
    for source, target, relation in model.triples():
        yield f"  {quoted[source]} -> {quoted[target]}{labels[relation]};\n"
    yield "}\n"


def _model(parsed: Parsed, options: Options) -> KripkeModel:
    markers, starts = _start_arrows(parsed)
    graph = AttributedGraph()
    _add_nodes(graph, parsed, markers)
    _add_edges(graph, parsed, markers, options.notify)
    seed = parsed.settings.get("start", "")
    start = parsed.settings.get(_START, None if _SEED.fullmatch(seed) else seed)
    if start is None and len(starts) == 1:
        start = starts[0]
        options.notify(f"the arrow from nowhere marks {plain(start)!r} as the start")
    graph.start = None if start is None else plain(start)
    graph.empty_name = bool(parsed.settings.get(EMPTY_NAME))
    for incidental in graph.incidental.values():
        incidental |= _DRAWING
    if "props" in graph.columns["node"]:  # and the label shows them
        graph.incidental["node"].add("label")
    model = graph.to_model(options)
    if len(starts) < 2 or options.node_label is False:
        return model
    options.notify(f"a model has one start, so {listing(starts)} get the proposition {INITIAL!r}")
    ids, sets = model.labels.ids.copy(), model.labels.sets
    ids[[graph.nodes[plain(name)] for name in starts]] += len(sets)
    labels = pack_labels(ids, [*sets, *(label | {INITIAL} for label in sets)])
    return KripkeModel.from_packed(model.worlds, labels, model.adjacency, model.start)


def _add_nodes(graph: AttributedGraph, parsed: Parsed, markers: set[str]) -> None:
    boxes = defaultdict(list)
    for label, members in parsed.clusters:
        for name in members:
            boxes[name].append(drawn(label, {"G": parsed.name}))
    for name, attributes in watched(parsed.nodes):
        if name not in markers:
            values = _values(attributes, {"G": parsed.name, "N": name})
            graph.declare(plain(name), {"cluster": boxes.get(name), **values})


def _add_edges(graph: AttributedGraph, parsed: Parsed, markers: set[str], notify: Notify) -> None:
    arrow, usual = ("->", ["forward"]) if parsed.directed else ("--", ["none", "both"])
    redrawn = invisible = 0
    for tail, head, attributes in watched(parsed.edges):
        if tail in markers or head in markers:
            continue
        direction = attributes.get("dir", usual[0])
        redrawn += direction not in usual
        invisible += "invis" in attributes.get("style", "")
        values = _values(
            attributes, {"G": parsed.name, "T": tail, "H": head, "E": tail + arrow + head}
        )
        source, target = (head, tail) if direction == "back" else (tail, head)
        graph.connect(plain(source), plain(target), values, direction not in ("none", "both"))
    if redrawn:
        notify(f"{redrawn:,} edges run as their attribute 'dir' draws them")
    if invisible:
        notify(f"the model includes {counted(invisible, 'invisible edge')}")


def _start_arrows(parsed: Parsed) -> tuple[set[str], list[str]]:
    """The nodes that are only the tail of an arrow from nowhere, and the starts that they mark.

    If such an arrow bears an action, it is a step, and its tail is itself a start.
    """
    blank = {name for name, attributes in parsed.nodes if _is_blank(name, attributes)}
    looks = {name: _look(name, attributes) for name, attributes in parsed.nodes if blank}
    arrows, excluded = defaultdict(list), set()
    for tail, head, attributes in parsed.edges if blank else ():
        direction = attributes.get("dir", "forward" if parsed.directed else "none")
        if direction == "back":
            tail, head = head, tail
        excluded.add(head)
        if looks[tail] == looks[head] or direction in ("none", "both"):
            excluded.add(tail)
        elif tail in blank and "invis" not in attributes.get("style", ""):
            arrows[tail].append((head, attributes.get("relation", attributes.get("label", ""))))
    markers, starts = set(), []
    for tail, heads in arrows.items():
        if tail in excluded:
            continue
        if all(_START_WORD.fullmatch(text) for _, text in heads):
            markers.add(tail)
            starts += [head for head, _ in heads]
        else:
            starts.append(tail)
    return markers, list(dict.fromkeys(starts))


def _is_blank(name: str, attributes: Attributes) -> bool:
    """Whether a node is drawn as nothing, as a dot, or as the bare word "start"."""
    shape, get = attributes.get("shape", "").lower(), attributes.get
    if "props" in attributes or "image" in attributes:
        return False
    if shape == "point" or "invis" in get("style", ""):
        return True
    text = _text(name, attributes)
    return bool(_START_WORD.fullmatch(text)) and (
        shape in _BORDERLESS
        or "0" in (get("peripheries"), get("penwidth"))
        or (not text and "0" in (get("width"), get("height")))
        or (get("color") in ("white", "transparent", "none") and "fillcolor" not in attributes)
    )


def _look(name: str, attributes: Attributes) -> tuple[object, ...]:
    """A node that looks like the one it points to is a state too, however little is drawn."""
    if "invis" in attributes.get("style", ""):
        return ()
    if (shape := attributes.get("shape", "").lower()) == "point":
        return (shape,)
    outline = map(attributes.get, ("peripheries", "penwidth", "color", "style"))
    return shape, bool(_text(name, attributes)), *(() if shape in _BORDERLESS else outline)


def _text(name: str, attributes: Attributes) -> str:
    return attributes.get("label", r"\N").replace(r"\N", name).strip()


def _values(attributes: Attributes, names: Mapping[str, str]) -> Attributes:
    return {
        key: drawn(text, names) if key in _TEXTS else plain(text)
        for key, text in attributes.items()
    }
