"""Why a graph got its prediction: the formulas that moved it, and the worlds where they hold."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache, partial
from itertools import islice
from typing import Any, NamedTuple, cast

import numpy as np

from qlogic.display import Displayed
from qlogic.errors import ArgumentError, SelfCheckError, counted, listing, option, whole_number
from qlogic.learn.batches import assignment_counts, batches
from qlogic.learn.contributions import Contributions, dense_row
from qlogic.learn.data import Dataset
from qlogic.learn.exports import unpredictable
from qlogic.learn.fitted import check_fitted, predicted_for
from qlogic.learn.inputs import read_graphs
from qlogic.learn.learners import Floats
from qlogic.learn.molecules import is_rdkit_molecule
from qlogic.learn.tabulator import BATCH_ASSIGNMENTS
from qlogic.learn.thresholds import ANY_LABEL
from qlogic.logic import Formula
from qlogic.model import KripkeModel, World
from qlogic.model.arrays import Ints, offsets_of
from qlogic.progress import task
from qlogic.semantics import truth_values

__all__ = ["Breakdown", "Reason", "Reasons", "why"]

MAX_WORLDS_SHOWN = 8
ROUNDING = 1e-5  # leaves hold 32-bit numbers

_text = lru_cache(maxsize=4096)(str)  # most graphs have the same few reasons


class Reason(NamedTuple):
    """A formula's contribution. `worlds` are all those of the graph at which it holds.

    `value` is what the graph has in the `columns`: the number of `worlds`, less the `uncounted`.
    Those satisfy the formula, but are of a type that training did not have. For a threshold on an
    attribute, it `is_share` of all the graph's worlds.
    """

    formula: Formula
    contribution: float
    worlds: tuple[World, ...]
    uncounted: tuple[World, ...]
    columns: tuple[int, ...]
    value: float
    is_share: bool

    @property
    def where(self) -> str:
        if not self.worlds:
            return "nowhere"
        new = f" (not counted, being of a new type: {_some(self.uncounted)})"
        share = f" (a share of {self.value:.3g})" if self.is_share else ""
        return f"at {_some(self.worlds)}{new if self.uncounted else ''}{share}"


class Breakdown(NamedTuple):
    """One predicted number: the `base`, plus each reason's contribution, plus the `rest`.

    It is the probability that the target has the class `label` or, if that is None, its value.
    `rest` is the contribution of so many `other_columns`.
    """

    target: str
    label: Any
    prediction: float
    base: float
    reasons: tuple[Reason, ...]
    rest: float
    other_columns: int

    @property
    def heading(self) -> str:
        name = self.target if self.label is None else f"p({self.target} = {self.label})"
        return f"{name} = {self.prediction:z.{self._decimals}f}"

    def lines(self) -> list[tuple[str, str]]:
        """The base, each reason and the rest, as an amount and a text. The amounts add up too."""
        digits, parts = self._decimals, [self.base, *(each.contribution for each in self.reasons)]
        rest = round(self.prediction, digits) - sum(round(part, digits) for part in parts)
        amounts = [f"{self.base:.{digits}f}", *(f"{x:+z.{digits}f}" for x in (*parts[1:], rest))]
        others = counted(self.other_columns, "other column") if self.other_columns else "rounding"
        texts = ["base", *(f"{each.where}: {_text(each.formula)}" for each in self.reasons), others]
        return list(zip(amounts, texts, strict=True))

    def __str__(self) -> str:
        lines = self.lines()
        width = max(len(amount) for amount, _ in lines)
        return "\n".join([self.heading, *(f"  {a:>{width}}  {text}" for a, text in lines)])

    @property
    def _decimals(self) -> int:
        """Three, or more for small units."""
        scale = max(abs(self.base), abs(self.prediction)) if self.label is None else 1
        return max(3, 2 - int(np.floor(np.log10(scale or 1))))


@dataclass(frozen=True, repr=False)
class Reasons(Displayed):
    """A breakdown for each target of one row or, if it has no prediction, the `problem`.

    The formulas speak of the `model`: the `graph`, with any propositions such as `"x > 1.5"`.
    `molecule` is the row's SMILES or RDKit molecule, if it was given as one.
    """

    row: int
    graph: KripkeModel
    model: KripkeModel
    molecule: Any
    breakdowns: tuple[Breakdown, ...] = ()
    problem: str | None = None

    @property
    def heading(self) -> str:
        return f"row {self.row}" + (f": {self.molecule}" if isinstance(self.molecule, str) else "")

    def with_names(self, names: Sequence[World]) -> "Reasons":
        """With these names for the worlds, which a collection of graphs only numbers."""

        def named(reason: Reason) -> Reason:
            worlds, uncounted = (tuple(names[cast(int, w)] for w in each) for each in reason[2:4])
            return reason._replace(worlds=worlds, uncounted=uncounted)

        graph, model = (
            KripkeModel.from_packed(names, each.labels, each.adjacency)
            for each in (self.graph, self.model)
        )
        found = tuple(b._replace(reasons=tuple(map(named, b.reasons))) for b in self.breakdowns)
        return replace(self, graph=graph, model=model, breakdowns=found)

    def __str__(self) -> str:
        return "\n".join([self.heading, *map(str, self.breakdowns or [self.problem])])

    def __repr__(self) -> str:
        return f"<Reasons for {self.heading}>"


def why(estimator: Any, X: Any, top: int = 5, of: object = None) -> list[Reasons]:
    """For each graph, the `top` formulas that moved a fitted estimator's prediction the most.

    `X` is a `Dataset`, or what `predict` takes. What is explained is the probability of the
    predicted class or, with several targets, of each being 1; or each predicted value. `of` names
    another class, or the one target to explain.

    >>> import networkx as nx
    >>> from qlogic.learn import QWLClassifier
    >>> graphs = [make(n) for n in range(3, 9) for make in (nx.path_graph, nx.cycle_graph)]
    >>> classifier = QWLClassifier(depth=1).fit(graphs, ["path", "cycle"] * 6)
    >>> [breakdown] = why(classifier, [nx.path_graph(5)])[0].breakdowns
    >>> breakdown.label, breakdown.reasons[0].worlds
    ('path', (0, 4))
    """
    check_fitted(estimator, "predictor_")
    explainer, vectorizer = (
        _Explainer(estimator, whole_number(top, "top"), of),
        estimator.vectorizer_,
    )
    data, items = _read(X, vectorizer.featurization_)
    problems, found = unpredictable(vectorizer, data), {}
    kept = np.setdiff1d(np.arange(len(data)), list(problems))
    costs = assignment_counts(data.graphs, vectorizer.vocabulary_.logic)[kept]
    models = list(vectorizer.models(data.graphs))
    with task("Explaining", len(kept)) as progress:
        for rows in (kept[run] for run in batches(costs, BATCH_ASSIGNMENTS)):
            breakdowns = explainer.explain(data.graphs[rows], [models[row] for row in rows])
            for row, each in zip(rows.tolist(), breakdowns, strict=True):
                found[row] = each
                progress.advance()
    reasons = []
    for row, item in enumerate(items):
        molecule = item if isinstance(item, str) or is_rdkit_molecule(item) else None
        graphs = data.graphs[row], models[row]
        own = Reasons(row, *graphs, molecule, found.get(row, ()), problems.get(row))
        names = tuple(item) if hasattr(item, "adj") else getattr(item, "worlds", None)
        reasons.append(own if names is None else own.with_names(names))
    return reasons


def _read(X: Any, featurization: Any) -> tuple[Dataset, list[Any]]:
    """The graphs, and each one as it was given."""
    if isinstance(X, Dataset):
        graphs = read_graphs(X.graphs, featurization, fitted=True)
        return Dataset(X.name, graphs, problems=X.problems), list(X.smiles or [None] * len(X))
    graphs = read_graphs(X := list(X) if isinstance(X, Iterator) else X, featurization, fitted=True)
    unread = dict.fromkeys(np.flatnonzero(graphs.is_unread).tolist(), "it could not be read")
    items = list(np.ravel(X) if hasattr(X, "__array__") else X)
    return Dataset("the graphs", graphs, problems=unread), items


class _Explainer:
    def __init__(self, estimator: Any, top: int, of: object) -> None:
        self._estimator, self._vectorizer, self._top = estimator, estimator.vectorizer_, top
        self._contributions = Contributions(estimator.predictor_)
        self._formula = cache(partial(self._vectorizer.formula, short=True))
        self._names, self._classes = estimator.targets_.names, estimator.targets_.classes.tolist()
        self._cells = self._asked(of)

    def explain(
        self, graphs: Any, models: Sequence[KripkeModel]
    ) -> Iterator[tuple[Breakdown, ...]]:
        rows, vocabulary = self._vectorizer.rows(graphs), self._vectorizer.vocabulary_
        colors, firsts = np.array(vocabulary.color(graphs)), offsets_of(vocabulary.sizes)
        types = np.where(colors < 0, -1, colors + firsts[:-1, None])
        predicted = predicted_for(self._estimator, rows)
        cells = [self._cells or [int(each.argmax())] for each in predicted]
        for i, contributions in enumerate(self._contributions.of(rows.counts, cells)):
            own = types[:, graphs.offsets[i] : graphs.offsets[i + 1]]
            reason = cache(partial(self._reason, models[i], own, dense_row(rows.counts, i)))
            yield tuple(
                self._breakdown(cell, predicted[i].item(cell), moves, reason)
                for cell, moves in zip(cells[i], contributions.T, strict=True)
            )

    def _asked(self, of: object) -> list[int]:
        """Cells of the flattened predictions; none stands for that of the predicted class."""
        width = len(self._classes) or 1
        by_target = {name: (t + 1) * width - 1 for t, name in enumerate(self._names)}
        is_by_class = width > 1 and len(self._names) == 1
        cells = {str(c): i for i, c in enumerate(self._classes)} if is_by_class else by_target
        if of is None:
            return [] if is_by_class else list(cells.values())
        if str(of) not in cells:
            raise ArgumentError(f"{option('of')} takes one of {listing(list(cells))}, not {of!r}")
        return [cells[str(of)]]

    def _breakdown(self, cell: int, prediction: float, moves: Floats, reason: Any) -> Breakdown:
        base, moved = self._contributions.base.item(cell), np.flatnonzero(moves)
        if abs(base + moves.sum() - prediction) > ROUNDING * (abs(base) + abs(moves).sum()):
            raise SelfCheckError(f"the contributions do not add up to the prediction {prediction}")
        # A type that the next round did not split has two columns, but is listed once.
        found: dict[Reason, Reason] = {}
        for column in moved[np.argsort(-abs(moves[moved]), kind="stable")].tolist():
            if (key := reason(column)) not in found and len(found) == self._top:
                break
            old = found.get(key, key)
            moved_by = old.contribution + moves.item(column)
            found[key] = old._replace(contribution=moved_by, columns=(*old.columns, column))
        reasons = tuple(sorted(found.values(), key=lambda each: -abs(each.contribution)))
        rest = prediction - base - sum(each.contribution for each in reasons)
        others = len(moved) - sum(len(each.columns) for each in reasons)
        target, number = divmod(cell, len(self._classes) or 1)
        label = self._classes[number] if self._classes else None
        return Breakdown(self._names[target], label, prediction, base, reasons, rest, others)

    def _reason(self, graph: KripkeModel, types: Ints, row: Floats, column: int) -> Reason:
        """A column's formula and worlds, once the model checker agrees with the table."""
        formula, own = self._formula(column), types[self._vectorizer.depths_[column]]
        holds, first_type = truth_values(graph, formula), len(self._vectorizer.thresholds_)
        if is_share := column < first_type:
            label = self._vectorizer.thresholds_.labels[column]
            is_counted = holds if label == ANY_LABEL else holds & (own == label)
        else:
            is_counted = own == self._vectorizer.types_[column - first_type]
        value = is_counted.sum() / (max(len(own), 1) if is_share else 1)
        if ((holds != is_counted) & (own >= 0)).any() or not math.isclose(value, row[column]):
            raise SelfCheckError(f"the model checker and the table disagree on {formula!r}")
        worlds, uncounted = (
            tuple(graph.worlds[i] for i in np.flatnonzero(mask).tolist())
            for mask in (holds, holds & ~is_counted)
        )
        return Reason(formula, 0.0, worlds, uncounted, (), row.item(column), is_share)


def _some(worlds: tuple[World, ...]) -> str:
    more = len(worlds) - MAX_WORLDS_SHOWN
    return ", ".join(map(str, islice(worlds, MAX_WORLDS_SHOWN))) + f" and {more:,} more" * (
        more > 0
    )
