"""What each kind of result looks like: `picture_of` draws it, and `html_of` tells of it.

A module here is named after the package whose results it knows. It is loaded when the first
such result arrives, so that drawing a model never imports clingo.
"""

import importlib
import sys
from functools import singledispatch

from qlogic.errors import ArgumentError
from qlogic.view.markup import Html
from qlogic.view.options import Options
from qlogic.view.picture import Picture

__all__ = ["NotDrawableError", "html_of", "is_networkx", "load_subject", "picture_of", "text_of"]

_PACKAGES = ("wl", "game", "lab", "learn")


class NotDrawableError(ArgumentError):
    """There is no picture of this kind of thing."""


@singledispatch
def picture_of(subject: object, options: Options) -> Picture:
    """What a picture of the subject shows."""
    if is_networkx(subject):
        return picture_of([subject], options)
    raise NotDrawableError(
        f"cannot draw a {type(subject).__name__}; draw takes a model, a list of models, or the "
        "result of refine, compare, solve_game or a search of the lab"
    )


@singledispatch
def html_of(subject: object) -> Html | None:
    """The subject for a notebook, or None where its picture or its text says all."""
    return None


@singledispatch
def text_of(subject: object) -> str:
    """The subject as plain text, where that is cheap to make."""
    return str(subject)


def is_networkx(subject: object) -> bool:
    """Whether it is a graph of networkx, which is too slow to import for the question."""
    return "networkx" in sys.modules and isinstance(subject, sys.modules["networkx"].Graph)


def load_subject(subject: object) -> None:
    """Make `picture_of` and `html_of` know the subject's type."""
    packages = {tuple(kind.__module__.split(".")[:2]) for kind in type(subject).__mro__}
    for package in ("model", *(name for name in _PACKAGES if ("qlogic", name) in packages)):
        importlib.import_module(f"{__name__}.{package}")
