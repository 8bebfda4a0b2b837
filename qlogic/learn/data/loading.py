"""Tells what kind of data a path or a name is, and reads it."""

import dataclasses
import os
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

from qlogic.errors import ArgumentError, FormatError, listing
from qlogic.formats import load_graphs
from qlogic.formats.files import PathLike, as_path, blaming, suffix_of
from qlogic.formats.tu import read_tu
from qlogic.learn.data.dataset import Dataset
from qlogic.learn.data.download import fetch_tu, is_tu_name
from qlogic.learn.data.smiles_table import TABLE_SUFFIXES, read_smiles_table
from qlogic.learn.data.splits import Split, read_split
from qlogic.learn.featurization import Featurization
from qlogic.learn.molecules import check_atom_features, read_smiles
from qlogic.model.kripke import Attribute

__all__ = ["load_dataset", "load_like"]


def load_dataset(
    path: PathLike,
    node_label: Attribute = None,
    edge_label: Attribute = None,
    *,
    smiles_column: str | None = None,
    target: str | Sequence[str] | None = None,
    split: PathLike | None = None,
    atom_features: str | Sequence[str] | None = None,
    merge_relations: bool = False,
    labeled: bool | None = None,
) -> Dataset:
    """The data set at a path, or the TU data set of this name, which is downloaded once.

    A path is a TU zip or folder; a table of SMILES (.csv, .tsv, .txt or .smi, perhaps gzipped); a
    folder with such a table and its split, in OGB's layout or as one CSV and one JSON file; or any
    other file of graphs, which has no labels.

    `smiles_column` and `target` name a table's columns where it does not make them plain. `split`
    is a JSON file or a folder of row numbers. `atom_features` chooses among element, degree,
    hydrogens, charge, ring and aromatic. With `labeled=False`, no labels or split are looked for;
    with `labeled=True`, data without labels is an error.
    """
    path = _located(path)
    featurization = Featurization(None, node_label, edge_label, merge_relations)
    with blaming(path):
        path.stat()
        if table := _table_at(path):
            features = check_atom_features(atom_features)
            featurization = dataclasses.replace(featurization, atom_features=features)
            targets = [target] if isinstance(target, str) else list(target or ())
            data = _molecules(table, featurization, smiles_column, targets, labeled)
        elif smiles_column or target or atom_features:
            raise ArgumentError(
                "columns and atom features are for tables of SMILES, and this is none"
            )
        else:
            data = _graphs(path, featurization)
        if labeled and data.y is None:
            raise FormatError("the graphs have no labels")
        own = _own_split(path) if table and split is None and labeled is not False else None
    name = data.name if table in (None, path) else path.resolve().name
    return dataclasses.replace(data, name=name, split=_split_of(data, split or own))


def load_like(
    path: PathLike,
    trained: Featurization,
    node_label: Attribute = None,
    edge_label: Attribute = None,
    *,
    smiles_column: str | None = None,
    merge_relations: bool = False,
) -> Dataset:
    """New data for a classifier: read as its training data was, and without looking for labels."""
    path = _located(path)
    with blaming(path):
        path.stat()
        if (_table_at(path) is None) != (trained.atom_features is None):
            kind = "a table of SMILES" if trained.atom_features else "graphs, not on SMILES"
            raise ArgumentError(f"the classifier was trained on {kind}, and needs the same here")
    return load_dataset(
        path,
        trained.node_label if node_label is None else node_label,
        trained.edge_label if edge_label is None else edge_label,
        smiles_column=smiles_column,
        atom_features=trained.atom_features,
        merge_relations=merge_relations or trained.merge_relations,
        labeled=False,
    )


def _located(given: PathLike) -> Path:
    """Only text can be a TU name, so a mistyped Path never starts a download."""
    path = as_path(given)
    is_name = isinstance(given, str) and is_tu_name(given) and not os.path.lexists(path)
    return fetch_tu(str(given)) if is_name else path


def _table_at(path: Path) -> Path | None:
    """The table of SMILES that a path is or holds; None if it has graphs instead."""
    if not path.is_dir():
        return path if suffix_of(path) in TABLE_SUFFIXES else None
    if any(path.glob("*_[Aa].txt")) or any(path.glob("*/*_[Aa].txt")):
        return None
    tables = sorted(path.glob("mapping/mol.csv*")) or _files(path, ".csv", ".tsv")
    if len(tables) != 1:
        found = f"the tables {listing([t.name for t in tables])}" if tables else "none of these"
        raise FormatError(
            "a folder must hold a TU data set, OGB's mapping/mol.csv.gz, or one table of SMILES, "
            f"and this one has {found}"
        )
    return tables[0]


def _own_split(path: Path) -> Path | None:
    if not path.is_dir():
        return None
    found = [p for p in sorted(path.glob("split/*")) if p.is_dir()] or [
        file for file in _files(path, ".json") if "split" in file.name.lower()
    ]
    if len(found) > 1:
        names = listing([str(p.relative_to(path)) for p in found])
        raise ArgumentError(f"there are several splits: {names}. Choose one with --split (split=)")
    return found[0] if found else None


def _files(folder: Path, *suffixes: str) -> list[Path]:
    visible = (file for file in sorted(folder.iterdir()) if not file.name.startswith((".", "~$")))
    return [file for file in visible if suffix_of(file) in suffixes]


def _split_of(data: Dataset, path: PathLike | None) -> Split | None:
    if path is None:
        return None
    split = read_split(as_path(path), len(data))
    gaps = [line + 1 for line, following in pairwise(data.lines or ()) if following > line + 1]
    # A split that lists every row shows by its length that it does not count the gaps.
    if gaps and sum(map(len, split)) < len(data):
        raise FormatError(
            f"line {gaps[0]} of {data.name} starts no row, and it is unclear whether the split in "
            f"{path} counts it. Remove the line, or list every row in the split"
        )
    return split


def _molecules(
    table: Path,
    featurization: Featurization,
    smiles_column: str | None,
    targets: list[str],
    labeled: bool | None,
) -> Dataset:
    if featurization.node_label or featurization.edge_label:
        raise ArgumentError("molecules have no attributes to name; see --atom-features")
    smiles, lines, labels = read_smiles_table(table, smiles_column, targets, labeled)
    graphs, problems = read_smiles(smiles, featurization.atom_features)
    name = Path(table.name.removesuffix(".gz")).stem
    data = Dataset(
        name, featurization.finish(graphs), problems=problems, smiles=smiles, lines=lines
    )
    if labels is None:
        return data
    return dataclasses.replace(data, y=labels.y, targets=labels.names, metric=labels.metric)


def _graphs(path: Path, featurization: Featurization) -> Dataset:
    edge_label: Attribute = False if featurization.merge_relations else featurization.edge_label
    attributes = featurization.node_label, edge_label
    if not path.is_dir() and suffix_of(path) != ".zip":
        return Dataset(path.stem, featurization.finish(load_graphs(path, *attributes)))
    tu = read_tu(path, *attributes)
    graphs = featurization.finish(tu.graphs)
    if tu.y is None or tu.y.ndim == 1:
        return Dataset(tu.name, graphs, tu.y, () if tu.y is None else ("class",))
    names = tuple(f"label{i}" for i in range(tu.y.shape[1]))
    return Dataset(tu.name, graphs, tu.y, names, "average_precision")
