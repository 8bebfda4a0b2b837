"""How much room text takes, in points, in the font that matplotlib ships."""

from functools import lru_cache
from typing import NamedTuple

from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from qlogic.view.palette import INK

__all__ = ["LEADING", "Text", "font", "text_width", "wrap"]

LEADING = 1.22


class Text(NamedTuple):
    """One line of text, centered on a point. `backed` text hides the lines behind it.

    The first line of a formula has the `latex` of all of it, and its other lines have "".
    """

    text: str
    at: complex
    size: float
    bold: bool = False
    color: str = INK
    backed: bool = False
    latex: str | None = None
    role: str = "note"  # the style of a `Line`, "key" in a legend, or "label" on an edge

    @property
    def width(self) -> float:
        return text_width(self.text, self.size, self.bold)


def font(size: float, bold: bool) -> FontProperties:
    """DejaVu Sans, and for characters that it lacks, the user's `font.family`."""
    families = ["DejaVu Sans", *FontProperties().get_family()]
    return FontProperties(family=families, weight="bold" if bold else "normal", size=size)


@lru_cache(maxsize=4096)
def text_width(text: str, size: float, bold: bool = False) -> float:
    width, _, _ = text_to_path.get_text_width_height_descent(text, font(size, bold), ismath=False)
    return float(width)


def wrap(text: str, size: float, width: float, bold: bool = False) -> list[str]:
    """Lines that fit the width. They break at spaces, and within a word only if they must."""
    lines = [""]
    for word in text.split(" "):
        joined = f"{lines[-1]} {word}" if lines[-1] else word
        if text_width(joined, size, bold) <= width:
            lines[-1] = joined
            continue
        pieces = int(text_width(word, size, bold) // width) + 1
        length = max(-(-len(word) // pieces), 1)
        lines += [word[i : i + length] for i in range(0, len(word), length)]
    return [line for line in lines if line]
