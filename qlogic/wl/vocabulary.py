"""The types of some training graphs, remembered so that other graphs get the same colors."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from qlogic.errors import ArgumentError, LimitError, whole_number
from qlogic.frame import Adjacency, assigned_in
from qlogic.logic import Formula, Logic, LogicLike, variable_names
from qlogic.model import GraphCollection, KripkeModel
from qlogic.model.arrays import Ints, offsets_of
from qlogic.model.union import check_comparable
from qlogic.wl.plain_rounds import PlainRounds
from qlogic.wl.splitting import frame_to_refine
from qlogic.wl.type_table import TypeTable

if TYPE_CHECKING:
    from qlogic.wl.outlines import Outlines
    from qlogic.wl.wording import Denied

__all__ = ["Vocabulary", "check_depth"]

MAX_DEPTH = 1_000
MAX_ASSIGNMENT_ROUNDS = 100_000_000  # each takes up to about 100 bytes
FEW_PROPOSITIONS = 3
# Parts of other formulas make a short one shorter. It is given those of the first so many types of
# its depth, and not of the ones asked for before, on which an explanation must not depend.
PRIMING_TYPES = 16


class Vocabulary:
    """The types of depth 0 to `depth` that the worlds of some training graphs have.

    It stores one example tally for each type and no signatures. Those are recomputed beside each
    new model's, so that they fit its out-degrees, and so that what is stored does not depend on
    how signatures are encoded.

    `sizes` has the number of types of each depth. `labels` and `relations` are the graphs'.
    """

    def __init__(self, logic: Logic, table: TypeTable) -> None:
        self.logic, self.depth, self._table = logic, len(table.rounds), table
        self.labels, self.relations = table.labels, table.relations
        self._variables = variable_names(logic.modalities.variables)
        # For each depth, which of the frame's types are types of worlds: with variables, only
        # those of assignments to x alone.
        alone = frozenset(self._variables[:1])
        of_worlds = [assigned_in(label, self._variables) == alone for label in table.atoms]
        self._of_worlds = [np.array(of_worlds, dtype=bool)]
        for depth in range(1, self.depth + 1):
            self._of_worlds.append(self._of_worlds[-1][table.parents(depth)])
        self.sizes = [int(kept.sum()) for kept in self._of_worlds]
        self._outlines: dict[Denied | None, Outlines] = {}

    @classmethod
    def learn(
        cls, graphs: KripkeModel | GraphCollection, logic: LogicLike, depth: int
    ) -> "tuple[Vocabulary, list[Ints]]":
        """The vocabulary of some graphs, and their worlds' colors at each depth."""
        depth, logic, model = check_depth(depth), Logic(logic), _union(graphs)
        frame = frame_to_refine(graphs, logic, uniform=True)
        if frame.variables and frame.size * depth > MAX_ASSIGNMENT_ROUNDS:
            raise LimitError(
                f"a table of depth {depth} over {frame.size:,} assignments is past the limit of "
                f"{MAX_ASSIGNMENT_ROUNDS:,} for depth times assignments. Use a smaller depth, "
                "fewer variables, or fewer graphs"
            )
        rounds = PlainRounds(frame, logic, frame.label_of.copy(), frame.own, frame.max_degree)
        table = TypeTable(
            model.labels.sets,
            model.relations,
            atoms=tuple(frame.labels),
            own_relations=frame.own_relations,
            shared_relations=frame.shared_relations,
            max_degree=frame.max_degree,
            rounds=rounds.learn(depth),
        )
        vocabulary, colors = cls(logic, table), list(map(frame.at_worlds, rounds.colors))
        return vocabulary, vocabulary._known(colors) if frame.variables else colors

    def color(self, graphs: KripkeModel | GraphCollection) -> list[Ints]:
        """The colors of other graphs' worlds at each depth; -1 for a type that is not known."""
        check_comparable([self.relations, _union(graphs).relations])
        frame, table = frame_to_refine(graphs, self.logic, uniform=True), self._table
        labels = _numbers(frame.labels, table.atoms)[frame.label_of]
        relations = _numbers(frame.own_relations, table.own_relations)[frame.own.relations]
        own = Adjacency.of(frame.own.offsets, frame.own.targets, relations)
        max_degree = max(table.max_degree, frame.max_degree)
        rounds = PlainRounds(frame, self.logic, labels, own, max_degree)
        rounds.follow(table.rounds)
        return self._known(list(map(frame.at_worlds, rounds.colors)))

    def formula(self, depth: int, color: int, denied: "Denied | None" = None) -> Formula:
        """A formula that holds at the worlds that `color` gives one color, in any graph.

        It denies the propositions that `denied` gives for a label. By default those are all that
        training had; unless each world had just one of many, as the value of an attribute is.

        Where the logic has no such formula, or none of a usable size (see `descriptions`), it
        holds at all of those worlds, and in the training graphs at no others.
        """
        return self._outlines_for(denied).formula(depth, self._in_frame(depth, color))

    def texts(self, types: Ints, denied: "Denied | None" = None) -> Iterable[str]:
        """A text of each type's `formula`. Here, types are numbered by depth and then color."""
        depths = np.searchsorted(offsets_of(self.sizes), types, side="right") - 1
        return self._outlines_for(denied).texts(depths, np.concatenate(self._frame_colors)[types])

    def short_formula(self, depth: int, color: int) -> Formula:
        """A formula without idle parts that holds at exactly the training worlds of one color.

        The same worlds always get the same one. It takes passes over the whole vocabulary.
        """
        color = self._in_frame(depth, color)
        while depth:  # back to the round that last split them from others
            parents = self._table.parents(depth)
            if np.count_nonzero(parents == parents[color]) > 1:
                break
            depth, color = depth - 1, int(parents[color])
        return self._shortened(depth, color)

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        """Everything but the logic, as integer arrays. This is part of a stored format."""
        return self._table.to_arrays(self.logic)

    @classmethod
    def from_arrays(cls, logic: LogicLike, arrays: Mapping[str, NDArray[Any]]) -> "Vocabulary":
        """The inverse of `to_arrays`."""
        logic = Logic(logic)
        return cls(logic, TypeTable.from_arrays(logic, arrays))

    def __reduce__(self) -> tuple[Any, ...]:
        return Vocabulary, (self.logic, self._table)

    def _known(self, colors: list[Ints]) -> list[Ints]:
        """From the frame's colors at each depth to the numbers of the known types, or -1."""
        numbers = (np.append(np.cumsum(kept) - 1, -1) for kept in self._of_worlds)
        return [n.take(c, mode="clip") for n, c in zip(numbers, colors, strict=True)]

    @cached_property
    def propositions(self) -> tuple[str, ...]:
        """Those of the training graphs, sorted."""
        return tuple(sorted(frozenset().union(*self.labels)))

    def _outlines_for(self, denied: "Denied | None") -> "Outlines":
        from qlogic.wl.outlines import Outlines
        from qlogic.wl.wording import Language

        if denied not in self._outlines:
            language = Language(denied or self._denied_by_default(), self.relations, is_open=True)
            self._outlines[denied] = Outlines(self._table, self.logic, language)
        return self._outlines[denied]

    def _in_frame(self, depth: int, color: int) -> int:
        if not (0 <= depth <= self.depth and 0 <= color < self.sizes[depth]):
            raise ArgumentError(f"there is no type {color} of depth {depth}")
        return int(self._frame_colors[depth][color])

    def _denied_by_default(self) -> "Denied":
        names = self.propositions
        are_values = len(names) > FEW_PROPOSITIONS and all(len(own) == 1 for own in self.labels)
        return lambda _: [] if are_values else names

    @cached_property
    def _frame_colors(self) -> list[Ints]:
        """Of each type of worlds, by depth."""
        return list(map(np.flatnonzero, self._of_worlds))

    @cached_property
    def _shortened(self) -> Callable[[int, int], Formula]:
        """The short formula for a depth and a color of the frame."""
        from qlogic.wl.exemplars import Exemplars
        from qlogic.wl.type_formula import TypeFormulas
        from qlogic.wl.witness import Witnesses

        exemplars = Exemplars(self._table, self._variables)
        witnesses = Witnesses(exemplars.frame, self.logic, exemplars)

        def of_worlds(depth: int) -> Ints:
            return exemplars.points(depth)[self._frame_colors[depth]]

        blank = TypeFormulas(witnesses, of_worlds)

        @cache
        def primed(depth: int) -> TypeFormulas:
            formulas = blank.branch()
            for point in of_worlds(depth)[:PRIMING_TYPES].tolist():
                with suppress(LimitError):
                    formulas.short(point, depth)
            return formulas

        return cache(lambda d, color: primed(d).branch().short(exemplars.points(d).item(color), d))


def check_depth(depth: int) -> int:
    if (depth := whole_number(depth, "depth")) > MAX_DEPTH:
        raise LimitError(f"depth {depth:,} is past the limit of {MAX_DEPTH:,} for a table")
    return depth


def _union(graphs: KripkeModel | GraphCollection) -> KripkeModel:
    return graphs.union if isinstance(graphs, GraphCollection) else graphs


def _numbers(items: Sequence[Any], known: Sequence[Any]) -> Ints:
    """Each item's place among the known ones. The others get numbers of their own, past those."""
    place = {item: i for i, item in enumerate(known)}
    numbers = [place.get(item, len(known) + i) for i, item in enumerate(items)]
    return np.array(numbers, dtype=np.int32)
