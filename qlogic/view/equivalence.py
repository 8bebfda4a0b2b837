"""Which relations a picture may show as equivalences, without their loops and arrowheads."""

from functools import partial

import numpy as np

from qlogic.errors import ArgumentError, listing, option, suggestion
from qlogic.model import KripkeModel
from qlogic.model.arrays import Ints
from qlogic.view.wording import shown

__all__ = ["equivalences"]


def equivalences(model: KripkeModel, asked: bool | frozenset[str]) -> frozenset[str | None]:
    """The relations asked for, or all for True. Each must be an equivalence on the whole model."""
    if not asked or not model.worlds:
        return frozenset()
    offsets, targets, relations, names = model.adjacency
    chosen = [*(names or [None])] if asked is True else sorted(asked)
    sources = np.repeat(np.arange(len(model.worlds)), np.diff(offsets))
    for name in chosen:
        if name is not None and name not in names:
            known = [name for name in names if name is not None]
            others = f"it has {listing(known)}" if known else "its edges have no names"
            raise ArgumentError(
                f"the model has no relation {name!r}; {others}{suggestion(name, known)}"
            )
        own = relations == (names.index(name) if names else 0)
        if fault := _fault(model, sources[own], targets[own].astype(np.int64)):
            which = "the relation" if name is None else f"the relation {shown(name)!r}"
            remedy = (
                f"; name those that are, with {option('equivalence-of', in_python='equivalence=')}"
            )
            raise ArgumentError(
                f"{which} is not an equivalence: {fault}"
                + remedy * (asked is True and len(names) > 1)
            )
    return frozenset(chosen)


def _fault(model: KripkeModel, sources: Ints, targets: Ints) -> str | None:
    """The first of the three laws that these edges break, and where."""

    def name(world: int) -> str:
        return shown(model.worlds[world])

    n = len(model.worlds)
    without = partial(np.setdiff1d, assume_unique=True)
    if len(loopless := without(np.arange(n), sources[sources == targets])):
        return f"it is not reflexive, as {name(loopless[0])} does not see itself"
    if len(one_way := without(sources * n + targets, targets * n + sources)):
        u, v = map(name, divmod(one_way[0], n))
        return f"it is not symmetric, as {u} sees {v}, but {v} does not see {u}"
    # If neighbors agree in these two, then each world sees all that its least successor does.
    degree, least = np.bincount(sources), np.arange(n)
    np.minimum.at(least, sources, targets)
    differ = (degree[sources] > degree[targets]) | (
        (degree[sources] == degree[targets]) & (least[sources] != least[targets])
    )
    if not differ.any():
        return None
    middle, first = sources[differ][0], targets[differ][0]
    last = without(targets[sources == middle], targets[sources == first])[0]
    u, v, w = name(first), name(middle), name(last)
    return f"it is not transitive, as {u} sees {v} and {v} sees {w}, but {u} does not see {w}"
