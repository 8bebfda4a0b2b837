"""The colors of all pictures. No meaning rests on hue alone, so they also read in gray."""

import string

__all__ = [
    "ACCENT",
    "FAINT",
    "HIGHLIGHT",
    "INK",
    "MUTED",
    "PALE",
    "SOFT_ACCENT",
    "TRACE",
    "WARM",
    "WHITE",
    "class_fill",
    "class_letter",
    "ink_on",
    "lightness",
]

WHITE = "#ffffff"
INK = "#22262b"
MUTED = "#59616b"
FAINT = "#c3c8cf"
ACCENT = "#1f5fa8"
SOFT_ACCENT = "#8fb2d9"  # for so many dashed lines that they would hide the edges
WARM = "#f6c453"
HIGHLIGHT = "#cfe3f7"
PALE = "#fdf0cd"
TRACE = "#e0452f"

# Neighbors in this list differ widely in lightness, and the first five all differ.
_CLASS_FILLS = (
    "#eef1f5", "#1f5fa8", "#f6c453", "#3f9f7f", "#5a1f4d", "#a9d6f5",
    "#b5432a", "#e3efb0", "#6a55b0", "#f3a9b8", "#35502a", "#c9a27a",
)  # fmt: skip


def class_fill(number: int) -> str:
    """The fill of a color class. Fills repeat after twelve classes; letters never do."""
    return _CLASS_FILLS[number % len(_CLASS_FILLS)]


def class_letter(number: int) -> str:
    """The name of a color class.

    >>> [class_letter(number) for number in (0, 25, 26, 27)]
    ['A', 'Z', 'AA', 'AB']
    """
    rest, last = divmod(number, 26)
    return (class_letter(rest - 1) if rest else "") + string.ascii_uppercase[last]


def lightness(color: str) -> float:
    """The gray that a printer makes of a color, from 0 for black to 1 for white."""
    red, green, blue = bytes.fromhex(color[1:])
    return (0.299 * red + 0.587 * green + 0.114 * blue) / 255


def ink_on(fill: str) -> str:
    """A color for text that is legible on this fill."""
    return INK if lightness(fill) > 0.55 else WHITE
