"""A question's own picture, with a student's set of worlds on it."""

from dataclasses import dataclass

import numpy as np

from qlogic.model import KripkeModel, World
from qlogic.view.excerpt import excerpt
from qlogic.view.marking import Layer, Marking, legend_of
from qlogic.view.options import Options
from qlogic.view.palette import HIGHLIGHT, WARM, WHITE
from qlogic.view.picture import Picture, Tag
from qlogic.view.subjects import picture_of

__all__ = ["Shading"]


@dataclass(frozen=True)
class Shading:
    """The `chosen` worlds of a model, and one `fault`, whose `meaning` goes in the legend."""

    model: KripkeModel
    chosen: frozenset[World]
    fault: World
    meaning: str


@picture_of.register
def _picture(shading: Shading, options: Options) -> Picture:
    model, fault = shading.model, shading.model.index(shading.fault)
    chosen = np.array([model.index(world) for world in shading.chosen], dtype=np.int64)
    marking = Marking(
        [
            Layer(chosen, "in your answer", fill=HIGHLIGHT, always_listed=True),
            Layer(chosen[:0], "not in it", fill=WHITE, always_listed=True),
            Layer(np.array([fault]), shading.meaning, Tag("!", WARM)),
        ]
    )
    part = excerpt(model, options, [fault])
    panel = marking.panel(part, options, "your answer")
    return Picture([panel], legend=legend_of([marking], [part]))
