"""The part of a saved predictor that makes its table: header entries and numeric arrays.

It is a stored format, described in docs/data.md.
"""

import dataclasses
import json
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from qlogic.errors import ArgumentError
from qlogic.learn.featurization import Featurization
from qlogic.learn.molecules import check_atom_features
from qlogic.learn.tabulator import Tabulator
from qlogic.learn.thresholds import ANY_LABEL, NO_THRESHOLDS, Thresholds
from qlogic.learn.version_1 import Names
from qlogic.logic import Family, Logic, Quantifier
from qlogic.logic.quantifier import unreserved
from qlogic.wl import Vocabulary

__all__ = ["Arrays", "field", "is_list_of", "table_contents", "table_from", "under"]

Arrays = dict[str, NDArray[Any]]

_THRESHOLD_ARRAYS = ("attributes", "labels", "cuts")


def table_contents(vectorizer: Tabulator) -> tuple[dict[str, Any], Arrays]:
    """The header entries and the arrays from which `table_from` makes this vectorizer again."""
    logic, how = vectorizer.vocabulary_.logic, dataclasses.asdict(vectorizer.featurization_)
    del how["version_1_names"]  # the vocabulary has them
    header = {
        "logic": list(map(_describe, logic.members)),
        "with": str(logic).removeprefix(str(logic.plain)).removeprefix(" with "),
        "min_graphs": int(vectorizer.min_graphs),
        "featurization": how,
    }
    arrays: Arrays = {"types": vectorizer.types_.astype(np.int64)}
    arrays |= {f"vocabulary/{k}": v for k, v in vectorizer.vocabulary_.to_arrays().items()}
    if len(thresholds := vectorizer.thresholds_):
        header["thresholds"] = {"names": thresholds.names, "optional": thresholds.optional}
        arrays |= {f"thresholds/{name}": getattr(thresholds, name) for name in _THRESHOLD_ARRAYS}
    return header, arrays


def table_from(header: dict[str, Any], arrays: Arrays) -> Tabulator:
    """The fitted vectorizer, which has `len(depths_)` columns. The header needs its `version`.

    Damage raises a ValueError or a KeyError.
    """
    members = field(header, "logic", lambda v: is_list_of(v, str, dict))
    logic = Logic(
        [
            m
            if isinstance(m, str)
            else Quantifier(unreserved(m["name"]), m["condition"], m["width"])
            for m in members
        ],
        field({"with": ""} | header, "with", lambda v: isinstance(v, str)),
    )
    vocabulary, types = Vocabulary.from_arrays(logic, under("vocabulary/", arrays)), arrays["types"]
    bounded = np.concatenate([[-1], types, [sum(vocabulary.sizes)]])
    if types.dtype != np.int64 or (bounded[1:] <= bounded[:-1]).any():
        raise ValueError("its columns are not types of its vocabulary")
    how = _featurization(header["featurization"])
    if header["version"] == 1:
        names = Names(frozenset(vocabulary.propositions), frozenset(vocabulary.relations))
        how = dataclasses.replace(how, version_1_names=names)
    least = field(header, "min_graphs", lambda v: type(v) is int and v > 0)
    vectorizer = Tabulator(logic, vocabulary.depth, least, how.node_label, how.edge_label)
    return vectorizer.adopt(vocabulary, types, how, _thresholds(header, arrays, vocabulary))


def under(folder: str, arrays: Arrays) -> Arrays:
    return {k.removeprefix(folder): v for k, v in arrays.items() if k.startswith(folder)}


def field(header: dict[str, Any], key: str, is_valid: Callable[[Any], object]) -> Any:
    if not is_valid(header[key]):
        raise ValueError(f"its {key} cannot be {json.dumps(header[key])[:60]}")
    return header[key]


def is_list_of(values: object, *kinds: type) -> bool:
    return isinstance(values, list) and bool(values) and all(type(v) in kinds for v in values)


def _describe(member: Quantifier | Family) -> str | dict[str, Any]:
    if isinstance(member, Quantifier) and member.condition and not member.text.startswith("{"):
        return {"name": member.name, "condition": member.condition, "width": member.width}
    try:
        if Logic(str(member)).members == (member,):
            return str(member)
    except ValueError:
        pass
    raise ArgumentError(
        f"{member} is defined by Python code, and a saved classifier holds none. "
        "Write it as a condition, as in Quantifier('third', '3*k >= n')"
    )


def _featurization(fields: dict[str, Any]) -> Featurization:
    def is_attribute(value: object) -> bool:
        return value is None or value is False or isinstance(value, str)

    def names(key: str) -> tuple[str, ...]:
        return tuple(field(fields, key, lambda v: v == [] or is_list_of(v, str)))

    fields = {"hide": [], "real_valued": [], "width": 0} | fields  # which version 1 may lack
    atoms = field(fields, "atom_features", lambda v: v is None or is_list_of(v, str))
    return Featurization(
        atoms and check_atom_features(atoms),
        field(fields, "node_label", is_attribute),
        field(fields, "edge_label", is_attribute),
        field(fields, "merge_relations", lambda v: isinstance(v, bool)),
        names("hide"),
        real_valued=names("real_valued"),
        width=field(fields, "width", lambda v: type(v) is int and v >= 0),
    )


def _thresholds(header: dict[str, Any], arrays: Arrays, vocabulary: Vocabulary) -> Thresholds:
    if "thresholds" not in header:
        return NO_THRESHOLDS
    names = field(header["thresholds"], "names", lambda v: is_list_of(v, str))
    optional = field(header["thresholds"], "optional", lambda v: isinstance(v, bool))
    attributes, labels, cuts = (arrays[f"thresholds/{name}"] for name in _THRESHOLD_ARRAYS)
    if not (
        attributes.shape == labels.shape == cuts.shape == (cuts.size,)
        and attributes.dtype == labels.dtype == np.int64
        and (np.diff(attributes, prepend=0, append=len(names) - 1) >= 0).all()
        and ((labels >= ANY_LABEL) & (labels < vocabulary.sizes[0])).all()
        and np.isfinite(cuts).all()
    ):
        raise ValueError("its thresholds do not match its attributes and labels")
    return Thresholds(tuple(names), attributes, labels, cuts, optional)
