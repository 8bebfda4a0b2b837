"""Q-WL in plain rounds, with the types remembered so that other graphs get the same colors."""

import json
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from qlogic.errors import ArgumentError, FormatError, LimitError, SelfCheckError, whole_number
from qlogic.logic import Formula, Logic, LogicLike
from qlogic.model import KripkeModel
from qlogic.model.arrays import MAX_WORLDS, Ints, offsets_of
from qlogic.model.union import check_comparable
from qlogic.progress import task
from qlogic.wl.diagram import DiagramTooLarge
from qlogic.wl.exemplars import ExemplarModel, Layer
from qlogic.wl.rows import Ragged
from qlogic.wl.signature import WHOLE, Signer, blame
from qlogic.wl.tally import Graph, tally_all
from qlogic.wl.type_formula import TypeFormulas
from qlogic.wl.witness import Witnesses

__all__ = ["Vocabulary"]

MAX_DEPTH = 1_000


class Vocabulary:
    """The types of depth 0 to `depth` that occur in a training model.

    It stores one example tally for each type and no signatures. Those are recomputed beside each
    new model's, so that they fit its out-degrees, and so that what is stored does not depend on
    how signatures are encoded.
    """

    def __init__(
        self,
        logic: Logic,
        labels: Sequence[frozenset[str]],
        relations: Sequence[str | None],
        examples: Sequence[Ragged],
        max_degree: int,
    ) -> None:
        self.logic, self.depth = logic, len(examples)
        self.sizes = [len(labels), *(tallies.size for tallies in examples)]
        self.labels, self.relations = tuple(labels), tuple(relations)
        self._examples, self._max_degree = examples, max_degree

    @classmethod
    def learn(
        cls, model: KripkeModel, logic: LogicLike, depth: int
    ) -> "tuple[Vocabulary, list[Ints]]":
        """A model's vocabulary, and its worlds' colors at each depth."""
        if (depth := whole_number(depth, "depth")) > MAX_DEPTH:
            raise LimitError(f"depth {depth:,} is past the limit of {MAX_DEPTH:,} for a table")
        logic, graph = Logic(logic), Graph(*model.adjacency[:3])
        signer, colors, examples = Signer(logic, model.max_degree), [model.labels.ids.copy()], []
        with task("coloring", depth) as progress:
            for _ in range(depth):
                numbers, tallies = tally_all(model, graph, colors[-1])
                if signer.signing.form != WHOLE:
                    signatures = _number(signer, tallies, model, colors[-1])
                    numbers, tallies = signatures[numbers], _first_of_each(tallies, signatures)
                colors.append(numbers)
                examples.append(tallies)
                progress.advance()
        return cls(logic, model.labels.sets, model.relations, examples, model.max_degree), colors

    def color(self, model: KripkeModel) -> list[Ints]:
        """The colors of another model's worlds at each depth; -1 for a type that is not known."""
        check_comparable([self.relations, model.relations])
        names = sorted({*self.relations, *model.relations}, key=str)
        ours, theirs = _places(self.relations, names), _places(model.relations, names)
        offsets, targets, relations, _ = model.adjacency
        graph = Graph(offsets, targets, theirs[relations])
        graph.relations.flags.writeable = False  # the array type that the kernel was compiled for
        signer = Signer(self.logic, max(self._max_degree, model.max_degree))
        # Unseen types get numbers past the known ones, since they must stay distinct.
        labels = _places(model.labels.sets, list(dict.fromkeys(self.labels + model.labels.sets)))
        colors = [labels[model.labels.ids]]
        with task("coloring", self.depth) as progress:
            for depth, known in enumerate(self._examples):
                if len(names) > len(self.relations):
                    known = self._layers[depth].tallies(ours)
                numbers, tallies = tally_all(model, graph, colors[-1])
                signatures = _number(signer, _stacked(known, tallies), model, colors[-1])
                if known.size and signatures[known.size - 1] != known.size - 1:
                    raise SelfCheckError(f"{self.logic} no longer parts the types that it learned")
                colors.append(signatures[known.size :][numbers])
                progress.advance()
        return [np.where(c < size, c, -1) for c, size in zip(colors, self.sizes, strict=True)]

    def formula(self, depth: int, color: int, short: bool = True) -> Formula:
        """A formula that holds at exactly the training worlds of one color.

        Shortening it takes passes over the whole vocabulary. For thousands of formulas, skip that.
        """
        if not (0 <= depth <= self.depth and 0 <= color < self.sizes[depth]):
            raise ArgumentError(f"there is no type {color} of depth {depth}")
        exemplars, formulas = self._formulas
        worlds = exemplars.worlds(depth)
        world = int(worlds[color])
        if not short:
            return formulas.full(world, depth)
        inside, outside = np.zeros((2, len(exemplars.model.worlds)), dtype=bool)
        outside[worlds] = True
        inside[world], outside[world] = True, False
        return formulas.short(world, depth, inside, outside)

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        """Everything but the logic, as integer arrays. This is part of a stored format."""
        names = {
            "labels": [sorted(label) for label in self.labels],
            "relations": self.relations,
            "depth": self.depth,
            "max_degree": self._max_degree,
        }
        arrays = {"names": np.frombuffer(json.dumps(names).encode(), dtype=np.uint8)}
        for depth, layer in enumerate(self._layers, start=1):
            arrays |= {f"{field}_{depth}": array for field, array in layer._asdict().items()}
        return arrays

    @classmethod
    def from_arrays(cls, logic: LogicLike, arrays: Mapping[str, NDArray[Any]]) -> "Vocabulary":
        """The inverse of `to_arrays`. Kernels check no bounds, so the arrays are checked here."""
        logic = Logic(logic)
        try:
            names = json.loads(arrays["names"].tobytes())
            labels = [frozenset(map(str, label)) for label in names["labels"]]
            relations = [name if name is None else str(name) for name in names["relations"]]
            max_degree = min(whole_number(names["max_degree"], "max_degree"), MAX_WORLDS)
            examples: list[Ragged] = []
            for depth in range(1, names["depth"] + 1):
                stored = (arrays[f"{field}_{depth}"] for field in Layer._fields)
                layer = Layer(*(array.astype(np.int64, casting="safe") for array in stored))
                below = examples[-1].size if examples else len(labels)
                _check(layer, below, len(relations), max_degree)
                examples.append(layer.tallies(np.arange(len(relations))))
        except (KeyError, TypeError, ValueError, IndexError, RecursionError) as error:
            raise FormatError(f"the stored vocabulary is damaged: {error!r}") from error
        return cls(logic, labels, relations, examples, max_degree)

    def __reduce__(self) -> tuple[Any, ...]:
        stored = self.logic, self.labels, self.relations, self._examples, self._max_degree
        return Vocabulary, stored

    @cached_property
    def _layers(self) -> list[Layer]:
        return [Layer.of(tallies) for tallies in self._examples]

    @cached_property
    def _formulas(self) -> tuple[ExemplarModel, TypeFormulas]:
        exemplars = ExemplarModel(self.labels, self.relations, self._layers)
        return exemplars, TypeFormulas(Witnesses(exemplars.model, self.logic, exemplars))


def _number(signer: Signer, tallies: Ragged, model: KripkeModel, colors: Ints) -> Ints:
    try:
        return signer.number(tallies)
    except DiagramTooLarge as error:
        raise blame(error, model, colors) from None


def _places(items: Sequence[Any], among: Sequence[Any]) -> Ints:
    place = {item: i for i, item in enumerate(among)}
    return np.array([place[item] for item in items], dtype=np.int32)


def _first_of_each(tallies: Ragged, numbers: Ints) -> Ragged:
    """The first tally with each number, where numbers are in order of first appearance."""
    rows = np.flatnonzero(np.diff(np.maximum.accumulate(numbers), prepend=-1))
    lengths = np.diff(tallies.starts)
    is_kept = np.zeros(tallies.size, dtype=bool)
    is_kept[rows] = True
    return Ragged(offsets_of(lengths[rows]), tallies.data[np.repeat(is_kept, lengths)])


def _stacked(first: Ragged, second: Ragged) -> Ragged:
    starts = np.concatenate([first.starts[:-1], second.starts + len(first.data)])
    return Ragged(starts, np.concatenate([first.data, second.data]))


def _check(layer: Layer, colors: int, relations: int, max_degree: int) -> None:
    def within(array: Ints, low: int, high: int) -> bool:
        return array.ndim == 1 and bool(((low <= array) & (array < high)).all())

    pairs = len(layer.color)
    if not (
        within(layer.parent, 0, colors)
        and within(layer.color, 0, colors)
        and within(layer.relation, 0, relations)
        and within(layer.number, 1, max_degree + 1)
        and within(np.diff(layer.offsets), 0, max_degree * relations + 1)
        and (len(layer.relation), len(layer.number)) == (pairs, pairs)
        and (len(layer.offsets), *layer.offsets[[0, -1]]) == (len(layer.parent) + 1, 0, pairs)
    ):
        raise ValueError("its arrays do not fit together")
