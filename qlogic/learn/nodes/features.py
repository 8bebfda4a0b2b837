"""The features of worlds as named columns of numbers, and the propositions that they give."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
import scipy.sparse
from numpy.typing import NDArray

from qlogic.errors import ArgumentError, ModelError, listing
from qlogic.learn.data_objects import as_array
from qlogic.model import KripkeModel
from qlogic.model.arrays import Ints, encode, label_text, propositions_of
from qlogic.model.measurements import Measurements, Nodes, measurements_of, vector_of

__all__ = [
    "Atom",
    "Features",
    "atoms_of",
    "attribute_features",
    "matrix_features",
    "numbers_in",
    "of_model",
]

QUANTILES = (0.25, 0.5, 0.75)
# A feature with up to this many values, all whole, has a proposition for each.
FEW_VALUES = 10

Table = NDArray[np.float32]


class Atom(NamedTuple):
    """What is known of a world by itself: a proposition, or with `value` a feature's number.

    A missing number satisfies no proposition, and its value is `bound`, which is below all others.
    """

    feature: str
    test: Literal["holds", "=", ">", "value"] = "holds"
    bound: float = 0

    def __str__(self) -> str:
        is_comparison = self.test in ("=", ">")
        bound = label_text(np.float32(self.bound))
        return f"{self.feature}{self.test}{bound}" if is_comparison else self.feature

    def at(self, values: Table) -> NDArray[Any]:
        if self.test == "value":
            return np.where(np.isnan(values), self.bound, values)
        found: NDArray[Any] = values == self.bound if self.test == "=" else values > self.bound
        return found


@dataclass(frozen=True, eq=False)
class Features:
    """A sparse matrix by world and name. A proposition is 0 or 1, and NaN is a missing number."""

    names: tuple[str, ...]
    values: Any

    @classmethod
    def joining(cls, parts: Sequence["Features"]) -> "Features":
        names = tuple(name for part in parts for name in part.names)
        if repeated := [name for name, count in Counter(names).items() if count > 1]:
            raise ArgumentError(f"two features have one name: {listing(repeated)}")
        return cls(names, scipy.sparse.hstack([p.values for p in parts], "csc", np.float32))

    def column(self, index: int) -> Table:
        span = slice(*self.values.indptr[index : index + 2])
        column = np.zeros(self.values.shape[0], dtype=np.float32)
        column[self.values.indices[span]] = self.values.data[span]
        return column

    def at(self, atom: Atom) -> NDArray[Any]:
        """An atom at each world. A proposition that these features lack holds nowhere."""
        if atom.feature in self._places:
            return atom.at(self.column(self._places[atom.feature]))
        if atom.test != "holds":
            raise ArgumentError(f"this graph lacks the feature {atom.feature!r}")
        return np.zeros(self.values.shape[0], dtype=bool)

    def table(self, atoms: Sequence[Atom]) -> Table:
        """By world, `true` and then the atoms."""
        return np.stack([np.ones(self.values.shape[0]), *map(self.at, atoms)], 1, dtype=np.float32)

    def spelling(self, classes: Sequence[str], codes: Ints) -> list[str]:
        """The propositions that are named after a class, and hold where it is the known label."""
        known = codes >= 0
        return [
            name
            for code, name in enumerate(classes)
            if name in self._places and (self.at(Atom(name)) == (codes == code))[known].all()
        ]

    def without(self, names: Collection[str]) -> "Features":
        kept = [i for i, name in enumerate(self.names) if name not in names]
        return Features(tuple(self.names[i] for i in kept), self.values[:, kept])

    def equals(self, other: "Features") -> bool:
        mine, theirs = self.values, other.values
        return (self.names, mine.shape) == (other.names, theirs.shape) and all(
            np.array_equal(getattr(mine, part), getattr(theirs, part), equal_nan=True)
            for part in ("indptr", "indices", "data")
        )

    @cached_property
    def _places(self) -> dict[str, int]:
        return {name: i for i, name in enumerate(self.names)}


def atoms_of(features: Features) -> Iterator[Atom]:
    """The atoms that tell worlds apart, but for a proposition of one world, which only names it.

    Thresholds are quantiles over all worlds, labeled or not. No label has a say in them.
    """
    values = features.values
    for index, name in enumerate(features.names):
        entries = values.data[values.indptr[index] : values.indptr[index + 1]]
        if (entries == 1).all():
            yield from [Atom(name)] if 1 < len(entries) < values.shape[0] else []
            continue
        column = features.column(index)
        present = column[~np.isnan(column)]
        distinct = np.unique(present).tolist()
        if not distinct or (len(distinct) == 1 and len(present) == len(column)):
            continue
        yield Atom(name, "value", float(np.nextafter(np.float32(distinct[0] - 1), -np.inf)))
        bounds = np.unique(np.quantile(present, QUANTILES, method="lower")).tolist()
        is_whole = all(value.is_integer() for value in distinct[:FEW_VALUES])
        if len(distinct) <= 2 or (len(distinct) <= FEW_VALUES and is_whole and len(bounds) > 1):
            yield from (Atom(name, "=", value) for value in distinct)
        else:
            yield from (Atom(name, ">", bound) for bound in bounds if bound < distinct[-1])


def of_model(model: KripkeModel) -> Features:
    return _of_sets(model.labels.ids, model.labels.sets)


def matrix_features(given: Any, name: str = "x") -> Features:
    """A row of numbers for each world."""
    try:
        with np.errstate(over="ignore"):
            values = given if scipy.sparse.issparse(given) else as_array(given).astype(np.float32)
            values = values[:, None] if values.ndim == 1 else values
            values = scipy.sparse.csc_array(values, dtype=np.float32, copy=True)
    except (TypeError, ValueError):
        raise ArgumentError(
            f"the features {name!r} must be a row of numbers for each world"
        ) from None
    if np.isinf(values.data).any():
        raise ArgumentError(f"the features {name!r} hold a number that is infinite, or past 3e38")
    values.sum_duplicates()
    values.eliminate_zeros()
    return Features(tuple(vector_of(name, np.zeros((0, values.shape[1])))), values)


def attribute_features(name: str, values: Mapping[int, Any], worlds: int) -> Features:
    """A number is one feature, and a vector several. Any other value v is the proposition
    `name=v`, or just `v` under `props`."""
    if name != "props" and (numbers := numbers_in(name, values, worlds)):
        table = np.column_stack(list(numbers.values()))
        return Features(tuple(numbers), matrix_features(table, name).values)
    prefix, source = "" if name == "props" else f"{name}=", f"the nodes' {name!r}"
    ids, sets = encode(propositions_of(values.get(i), source) for i in range(worlds))
    return _of_sets(ids, [frozenset(prefix + each for each in held) for held in sets])


def numbers_in(name: str, values: Mapping[int, Any], worlds: int) -> Measurements:
    """The columns of numbers that an attribute's values are or spell. None, unless all do."""
    try:
        return measurements_of([Nodes(worlds, {name: dict(values)})], [name])
    except ModelError:
        return {}


def _of_sets(ids: Any, sets: Sequence[frozenset[str]]) -> Features:
    names = sorted(set().union(*sets))
    places = {name: i for i, name in enumerate(names)}
    cells = np.array([(i, places[name]) for i, held in enumerate(sets) for name in held], np.int64)
    ones = np.ones(len(cells), dtype=np.float32)
    by_set = scipy.sparse.csr_array((ones, tuple(cells.reshape(-1, 2).T)), (len(sets), len(names)))
    return Features(tuple(names), by_set[ids].tocsc())
