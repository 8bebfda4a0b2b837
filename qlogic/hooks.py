"""Every call that goes up the layers: a method that offers what later code does.

`str(formula)` needs the printer, which needs the formula's classes. Each such function is listed
here by name and loaded when it is first called, so that no two modules import each other.
"""

import pkgutil
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from qlogic.learn.reasons import why
    from qlogic.logic.latex import latex_text
    from qlogic.logic.parser import as_quantifier, parse
    from qlogic.logic.printing import ascii_text, unicode_text
    from qlogic.semantics import truth_values
    from qlogic.view.rich_display import mime_bundle

__all__ = [
    "as_quantifier",
    "ascii_text",
    "latex_text",
    "mime_bundle",
    "parse",
    "truth_values",
    "unicode_text",
    "why",
]

_PROVIDERS = {
    "ascii_text": "qlogic.logic.printing",
    "unicode_text": "qlogic.logic.printing",
    "latex_text": "qlogic.logic.latex",
    "as_quantifier": "qlogic.logic.parser",
    "parse": "qlogic.logic.parser",
    "truth_values": "qlogic.semantics",
    "mime_bundle": "qlogic.view.rich_display",
    "why": "qlogic.learn.reasons",
}


def __getattr__(name: str) -> Any:
    if name not in _PROVIDERS:
        raise AttributeError(name)
    function = globals()[name] = pkgutil.resolve_name(f"{_PROVIDERS[name]}:{name}")
    return function
