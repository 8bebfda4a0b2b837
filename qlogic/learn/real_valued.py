"""Which attributes of nodes are measurements. Training decides, for all its graphs at once."""

import dataclasses
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from qlogic.learn.featurization import Featurization
from qlogic.model.attributes import incidental_attributes
from qlogic.model.measurements import Nodes, chosen_among, is_real_valued

__all__ = ["with_real_valued"]


def with_real_valued(asked: Featurization, graphs: Sequence[Nodes]) -> Featurization:
    """The real-valued attributes that `node_label` names or, if none, all that do not just draw."""
    values: dict[str, list[Any]] = defaultdict(list)
    for _, columns in graphs:
        for name, column in columns.items():
            values[str(name)] += column.values()
    named = chosen_among(values, asked.node_label or "")
    real = sorted(name for name in values if is_real_valued(values[name], ragged=name in named))
    if not (chosen := [name for name in real if name in named]) and real:
        drawing = incidental_attributes("node", {n: dict(enumerate(values[n])) for n in real})
        chosen = [name for name in real if name not in drawing or name.casefold() == "weight"]
    return dataclasses.replace(asked, real_valued=tuple(chosen))
