"""Tells what kind of data a path or a name is, and reads it."""

import dataclasses
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from qlogic.collector import collector_paused
from qlogic.errors import ArgumentError, FormatError, QLogicError, option
from qlogic.formats import load_graphs
from qlogic.formats.files import PathLike, as_path, blaming, excerpt, suffix_of
from qlogic.formats.tu import read_tu
from qlogic.guard import count_as_read
from qlogic.learn.data.dataset import Dataset
from qlogic.learn.data.dividing import Dividing
from qlogic.learn.data.download import fetch_tu, is_tu_name
from qlogic.learn.data.folders import (
    graph_files,
    ogb_metric,
    optional_parts,
    table_at,
    unzipped,
)
from qlogic.learn.data.label_columns import Wanted
from qlogic.learn.data.smiles_table import read_smiles_table
from qlogic.learn.data.splits import read_split
from qlogic.learn.featurization import Featurization, FeaturizedGraphs, joined_graphs
from qlogic.learn.molecules import check_atom_features, read_molecules
from qlogic.learn.real_valued import with_real_valued
from qlogic.model import GraphCollection
from qlogic.model.kripke import Attribute
from qlogic.model.measurements import Nodes, joined, measurements_of, setting_aside

__all__ = ["load_dataset", "load_like"]


def load_dataset(
    path: PathLike | Sequence[PathLike],
    node_label: Attribute = None,
    edge_label: Attribute = None,
    *,
    smiles_column: str | None = None,
    target: str | Sequence[str] | None = None,
    as_classes: bool = False,
    measured: bool | None = False,
    split: PathLike | None = None,
    split_column: str | None = None,
    group_column: str | None = None,
    atom_features: str | Sequence[str] | None = None,
    attributes: bool = True,
    merge_relations: bool = False,
    hide: str | Sequence[str] | None = None,
    labeled: bool | None = None,
    notify: Callable[[str], None] | None = None,
    jobs: int = 1,
) -> Dataset:
    """The data set at a path, or the TU data set of this name, which is downloaded once.

    A path is a TU zip or folder; a table of molecules (.csv, .tsv, .txt, .smi or .sdf, perhaps
    gzipped); a folder or zip with such a table and its split, in OGB's layout or as one CSV and one
    JSON file; or, without labels, any other file of graphs, or a folder or list of them.

    `smiles_column` and `target` name a table's columns where it does not make them plain, and
    `as_classes` takes the target's numbers for classes even if they look like measurements.
    `measured` reads the targets as real numbers, for regression; None does so if they
    are no classes.

    `split` is a JSON file or a folder of row numbers, or "scaffold". `split_column` names a column
    of parts or folds, and `group_column` one whose equal cells stay on one side of every split.

    `atom_features` chooses among element, degree, hydrogens, charge, ring and aromatic. Real-valued
    attributes of nodes are kept for thresholds, unless `attributes` is False. With `labeled=False`,
    no labels or split are looked for; with `labeled=True`, data without labels is an error. `hide`
    renames the relations that match its globs to `tau`, and `notify` is told of a glob that matches
    none. `jobs` is the number of processes that read a large table of molecules.
    """
    featurization = Featurization(None, node_label, edge_label, merge_relations, _listed(hide))
    featurization = dataclasses.replace(featurization, real_valued=None if attributes else ())
    wanted = Wanted(_listed(target), labeled, as_classes, measured)
    if measured and as_classes:
        raise ArgumentError(f"{option('as_classes')} is for classes, and these are measurements")
    dividing = Dividing(split, split_column, group_column)
    dividing.check()
    first, *others = _paths(path)
    with _opened(first) as (place, table):
        if table is not None:
            features = check_atom_features(atom_features)
            featurization = dataclasses.replace(featurization, atom_features=features)
            data = _molecules(place, table, featurization, smiles_column, wanted, dividing, jobs)
        elif smiles_column or target or atom_features or dividing.columns or dividing.by_scaffold:
            raise ArgumentError(
                "columns, scaffolds and atom features are for tables of SMILES, and this is none"
            )
        else:
            read = partial(_graphs, [place, *others], featurization, split)
            is_open = measured is None and not as_classes
            data = _either(read) if is_open else read(bool(measured))
            real_valued = data.graphs.featurization.real_valued
            featurization = dataclasses.replace(featurization, real_valued=real_valued)
            if as_classes and data.y is not None and data.y.dtype.kind == "f":
                texts = np.where(np.isnan(data.y), np.array(None), data.y.astype(str))
                data = dataclasses.replace(data, y=texts)
        if labeled and data.y is None:
            raise FormatError("the graphs have no labels")
    if measured or data.measured:
        data = dataclasses.replace(data, metric="rmse", measured=True)
    return dataclasses.replace(data, graphs=featurization.finish(data.graphs, notify))


def load_like(
    path: PathLike,
    trained: Featurization,
    node_label: Attribute = None,
    edge_label: Attribute = None,
    *,
    smiles_column: str | None = None,
    merge_relations: bool = False,
    hide: Sequence[str] | None = None,
    jobs: int = 1,
) -> Dataset:
    """New data for a classifier: read as its training data was, and without looking for labels."""
    featurization = dataclasses.replace(
        trained,
        node_label=trained.node_label if node_label is None else node_label,
        edge_label=trained.edge_label if edge_label is None else edge_label,
        merge_relations=merge_relations or trained.merge_relations,
        hide=tuple(dict.fromkeys(trained.hide + _listed(hide))),
    )
    with _opened(path) as (place, table):
        if (table is None) != (trained.atom_features is None):
            kind = "a table of SMILES" if trained.atom_features else "graphs, not on SMILES"
            raise ArgumentError(f"the classifier was trained on {kind}, and needs the same here")
        data = (
            _graphs([place], featurization)
            if table is None
            else _molecules(
                place, table, featurization, smiles_column, Wanted(labeled=False), Dividing(), jobs
            )
        )
    return dataclasses.replace(data, graphs=featurization.finish(data.graphs))


def _listed(given: str | Sequence[str] | None) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(given or ())


def _paths(given: PathLike | Sequence[PathLike]) -> Sequence[Any]:
    """One path or name, or else several paths of graphs."""
    paths: Sequence[Any] = given if isinstance(given, list | tuple) else [given]
    if not paths:
        raise ArgumentError("the list of files is empty")
    if len(paths) == 1:
        return paths
    for path in map(as_path, paths):
        with blaming(path):
            if table_at(path) is not None:
                raise ArgumentError(f"{path} is a table, and only files of graphs can be joined")
    return list(map(as_path, paths))


@contextmanager
def _opened(given: PathLike) -> Iterator[tuple[Path, Path | None]]:
    """The file or folder to read, and its table of molecules if it has one."""
    path = _located(given)
    with blaming(path):
        path.stat()
        count_as_read(optional_parts(path))
        with unzipped(path) as place:
            yield place, table_at(place)


def _located(given: PathLike) -> Path:
    """Only text can be a TU name, so a mistyped Path never starts a download."""
    path = as_path(given)
    is_name = isinstance(given, str) and is_tu_name(given) and not os.path.lexists(path)
    return fetch_tu(str(given)) if is_name else path


def _molecules(
    place: Path,
    file: Path,
    featurization: Featurization,
    smiles_column: str | None,
    wanted: Wanted,
    dividing: Dividing,
    jobs: int,
) -> Dataset:
    if featurization.node_label or featurization.edge_label:
        raise ArgumentError(f"molecules have no attributes to name; see {option('atom_features')}")
    with collector_paused():
        table = read_smiles_table(file, smiles_column, wanted, dividing.columns, jobs)
    graphs, problems = read_molecules(table.smiles, featurization, jobs)
    problems |= table.problems
    if len(problems) == len(graphs):
        found = f", {excerpt(table.smiles[0])}" if table.smiles[0] else ""
        raise FormatError(f"no molecule can be read. Line {table.lines[0]}{found}: {problems[0]}")
    data = Dataset(
        Path(file.name.removesuffix(".gz")).stem if file == place else place.resolve().name,
        graphs,
        problems=problems,
        smiles=table.smiles,
        lines=table.lines,
        ids=table.ids,
    )
    if any(dividing) or wanted.labeled is not False:
        data = dividing.apply(data, table, place, jobs)
    if (labels := table.labels) is None:
        return data
    metric = ogb_metric(file, labels.names) or labels.metric(data.readable)
    return dataclasses.replace(
        data, y=labels.y, targets=labels.names, metric=metric, measured=labels.is_measured
    )


def _either(read: Callable[[bool], Dataset]) -> Dataset:
    """Graphs with classes or, if their labels can only be measurements, with those."""
    try:
        data = read(False)
    except FormatError as as_classes:
        try:
            return read(True)
        except QLogicError:
            raise as_classes from None
    has_fractions = data.y is not None and data.y.dtype.kind == "f" and (data.y % 1 > 0).any()
    return read(True) if has_fractions else data


def _graphs(
    paths: Sequence[Path],
    featurization: Featurization,
    split: PathLike | None = None,
    measured: bool = False,
) -> Dataset:
    edge_label: Attribute = False if featurization.merge_relations else featurization.edge_label
    attributes = featurization.node_label, edge_label
    path, files = paths[0], [file for each in paths for file in graph_files(each) or [each]]
    ids: dict[str, Sequence[str]] = {}
    if files == [path] and (path.is_dir() or suffix_of(path) == ".zip"):
        are_real = None if featurization.is_undecided else bool(featurization.real_valued)
        tu = read_tu(path, *attributes, measured=measured, real_valued=are_real)
        read = Featurization(real_valued=("attributes",) if tu.measurements else ())
        name, graphs, y = tu.name, read.finish(tu.graphs, measurements=tu.measurements), tu.y
    else:
        (graphs, counts), name, y = _in_files(files, featurization, edge_label), path.stem, None
        if files != [path]:
            name = path.resolve().name if len(paths) == 1 else f"{len(files):,} files"
            names = [str(file) if len(paths) > 1 else file.name for file in files]
            ids["file"] = np.repeat(names, counts).tolist()
    parts = None if split is None else read_split(as_path(split), len(graphs))
    data = Dataset(name, graphs, y, split=parts, ids=ids, measured=measured)
    if y is None or y.ndim == 1:
        return dataclasses.replace(
            data, targets=() if y is None else ("target" if measured else "class",)
        )
    targets = tuple(f"label{i}" for i in range(y.shape[1]))
    return dataclasses.replace(data, targets=targets, metric="average_precision")


def _in_files(
    files: Sequence[Path], asked: Featurization, edge_label: Attribute
) -> tuple[FeaturizedGraphs, list[int]]:
    """The graphs of all the files, and how many each has."""

    def read(names: Sequence[str] | None) -> list[tuple[GraphCollection, list[Nodes]]]:
        found = []
        for file in files:
            with setting_aside(names) as nodes:
                found.append((load_graphs(file, asked.node_label, edge_label), nodes))
        return found

    found = read(None if asked.is_undecided else asked.real_valued or ())
    if asked.is_undecided and (nodes := [each for _, of_file in found for each in of_file]):
        asked = with_real_valued(asked, nodes)
        if asked.node_label or any(columns for _, columns in nodes):  # labels were not yet read
            found = read(asked.real_valued)
    names = asked.real_valued or ()
    collections = [graphs for graphs, _ in found]
    parts = [measurements_of(of_file, names) for _, of_file in found]
    measurements = joined(parts, [len(each.union.worlds) for each in collections])
    graphs = Featurization(real_valued=names).finish(
        joined_graphs(collections), measurements=measurements
    )
    return graphs, list(map(len, collections))
