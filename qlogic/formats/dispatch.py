"""Loading and saving, in the format that a file's extension names.

A format is a module with `read(path, options)`, which returns the file's graphs, and perhaps
`write(model, notify)`, which yields the text of a file.
"""

import importlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from types import ModuleType

import numpy as np

from qlogic.collector import collector_paused
from qlogic.errors import ArgumentError, FormatError, option, whole_number
from qlogic.formats.files import PathLike, as_path, blaming, read_text, suffix_of
from qlogic.formats.options import Notify, Options, quietly
from qlogic.formats.signatures import SIGNATURE_LENGTH, refuse_other_format
from qlogic.formats.writing import write_text
from qlogic.model import GraphCollection, KripkeModel, Pointed, disjoint_union
from qlogic.model.arrays import pack_edges
from qlogic.model.hiding import Patterns, hide_relations
from qlogic.model.kripke import Attribute

__all__ = ["READERS", "WRITERS", "load", "load_graphs", "save"]

WRITERS = {".json": "model_file", ".graphml": "graphml", ".dot": "dot", ".gv": "dot", ".aut": "aut"}
READERS = {
    **WRITERS,
    ".xml": "graphml",
    ".gml": "gml",
    ".gexf": "gexf",
    **dict.fromkeys([".net", ".pajek"], "pajek"),
    ".mtx": "matrix_market",
    **dict.fromkeys([".g6", ".s6", ".d6", ".graph6", ".sparse6", ".digraph6"], "graph6"),
    **dict.fromkeys([".csv", ".tsv", ".txt", ".edges", ".edgelist", ".el", ".ncol"], "edge_list"),
    ".zip": "tu",
}

Graphs = Sequence[KripkeModel] | GraphCollection


def load(
    path: PathLike,
    node_label: Attribute = None,
    edge_label: Attribute = None,
    *,
    world_name: str | None = None,
    graph: int | None = None,
    undirected: bool = False,
    nodes: PathLike | None = None,
    hide: Patterns = None,
    notify: Notify = quietly,
) -> KripkeModel:
    """The model in a file, or in a folder that holds a TU data set.

    Propositions come from the node attribute `props`, and relations from the edge attribute
    `relation` or else `label`. `node_label` and `edge_label` name other attributes, or are False
    for none. Attributes that could be labels are never dropped unasked.

    `world_name` is the attribute that names the worlds. Of a file of several graphs, `graph`
    picks one, counting from 0; without it the model is their disjoint union. `undirected` adds
    the reverse of every edge. `nodes` is a CSV table of further node attributes. `hide` is a glob,
    or a list of them, for relations to rename to `tau`. `notify` is called with each note on how
    the file was read.
    """
    path = as_path(path)
    table = None if nodes is None else as_path(nodes)
    notify = _about(path, notify)
    with blaming(path):
        options = Options(node_label, edge_label, world_name, undirected, table, hide, notify)
        graphs = _read(path, options)
        return _adjusted(_union(graphs, notify) if graph is None else _pick(graphs, graph), options)


def load_graphs(
    path: PathLike,
    node_label: Attribute = None,
    edge_label: Attribute = None,
    *,
    undirected: bool = False,
    nodes: PathLike | None = None,
    hide: Patterns = None,
    notify: Notify = quietly,
) -> GraphCollection:
    """All the graphs in a file, each on the worlds 0..n-1. The arguments are those of `load`."""
    path = as_path(path)
    table = None if nodes is None else as_path(nodes)
    options = Options(node_label, edge_label, None, undirected, table, hide, _about(path, notify))
    with blaming(path):
        graphs = GraphCollection.of(_read(path, options))
        return GraphCollection(_adjusted(graphs.union, options), graphs.offsets)


def save(
    model: KripkeModel | Pointed,
    path: PathLike,
    *,
    drop_propositions: bool = False,
    notify: Notify = quietly,
) -> None:
    """Write a model file (.json), GraphML, DOT or .aut, gzipped if the name ends in .gz.

    A pointed model is saved with its world as the start. What a format cannot hold is refused,
    such as propositions in .aut, unless `drop_propositions` is set. If the write fails, an
    existing file stays as it was.
    """
    if isinstance(model, Pointed):
        model = model.model.with_start(model.world)
    if not isinstance(model, KripkeModel):
        raise ArgumentError(f"expected a model to save, not a {type(model).__name__}")
    if drop_propositions:
        model = model.without_propositions()
    path = as_path(path)
    with blaming(path):
        write_text(path, _format(path, WRITERS, "write").write(model, _about(path, notify)))


@collector_paused()
def _read(path: Path, options: Options) -> Graphs:
    path.stat()  # a missing file is reported as missing, whatever its extension
    module = _module("tu") if path.is_dir() else _format(path, READERS, "read")
    try:
        graphs: Graphs = module.read(path, options)
    except FormatError:
        if path.is_file():  # a pipe cannot be read again
            refuse_other_format(_beginning(path), module.__name__.rpartition(".")[2])
        raise
    if not len(graphs):
        raise FormatError("there is no graph in this file")
    return graphs


def _beginning(path: Path) -> str:
    try:
        return read_text(path)[:SIGNATURE_LENGTH]
    except FormatError:
        return ""


def _format(path: Path, modules: Mapping[str, str], verb: str) -> ModuleType:
    if suffix_of(path) not in modules:
        raise FormatError(
            f"the extension names no format that qlogic can {verb}: {' '.join(modules)}, "
            "each also with .gz"
        )
    return _module(modules[suffix_of(path)])


def _module(name: str) -> ModuleType:
    return importlib.import_module(f"qlogic.formats.{name}")


def _about(path: Path, notify: Notify) -> Notify:
    return lambda note: notify(f"{path}: {note}")


def _union(graphs: Graphs, notify: Notify) -> KripkeModel:
    if len(graphs) > 1:
        picking = option("graph", "N")
        notify(f"{len(graphs):,} graphs, read as their disjoint union; {picking} picks one")
    if isinstance(graphs, GraphCollection):
        return graphs.union
    return graphs[0] if len(graphs) == 1 else disjoint_union(*graphs)


def _pick(graphs: Graphs, number: int) -> KripkeModel:
    if whole_number(number, "graph") >= len(graphs):
        raise ArgumentError(f"there is no graph {number}: the numbers are 0 to {len(graphs) - 1}")
    return graphs[number]


def _adjusted(model: KripkeModel, options: Options) -> KripkeModel:
    """The model after the options that mean the same for every format."""
    model = hide_relations(model, options.hide, options.notify)
    return _symmetric(model) if options.undirected else model


def _symmetric(model: KripkeModel) -> KripkeModel:
    _, targets, relations, names = model.adjacency
    sources = model.adjacency.sources()
    both = np.append(sources, targets), np.append(targets, sources), np.tile(relations, 2)
    edges = pack_edges(len(model.worlds), *both, names)
    return KripkeModel.from_packed(model.worlds, model.labels, edges, model.start)
