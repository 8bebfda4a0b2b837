"""HTML for notebooks. Whatever is not `Html` already is text, and stays text."""

import html
import re
from collections.abc import Iterable, Sequence

from qlogic.logic.syntax import printable

__all__ = ["Html", "code", "element", "facts", "join", "page", "paragraph", "preformatted", "table"]

_NO_WRAP = "white-space: nowrap"
_CODE = "white-space: pre-wrap; overflow-wrap: anywhere; background: none"


class Html(str):
    """Markup, as opposed to text."""

    __slots__ = ()


def join(*parts: object) -> Html:
    """Markup and text, one after another.

    MathJax reads $ and \\ in any notebook output, but no formula of its spans two elements.

    >>> print(join("<b> costs $1", element("i", "&")))
    &lt;b&gt; costs <span>$</span>1<i>&amp;</i>
    """
    return Html("".join(part if isinstance(part, Html) else _escaped(part) for part in parts))


def element(tag: str, *children: object, **attributes: str) -> Html:
    written = "".join(f' {key}="{html.escape(value)}"' for key, value in attributes.items())
    closed = "" if tag == "img" else f"{join(*children)}</{tag}>"
    return Html(f"<{tag}{written}>{closed}")


def page(*children: object) -> Html:
    """The outermost element of an output."""
    return element("div", *children, **{"class": "qlogic tex2jax_ignore mathjax_ignore"})


def paragraph(*children: object) -> Html:
    return element("p", *children, style="margin: 0.3em 0")


def code(text: object) -> Html:
    return element("code", text, style=_CODE)


def preformatted(text: object) -> Html:
    return element("pre", text, style=f"{_CODE}; margin: 0.3em 0")


def table(header: Sequence[object], rows: Iterable[Sequence[object]]) -> Html:
    head = element("thead", _row("th", header)) if header else Html()
    body = element("tbody", *(_row("td", cells) for cells in rows))
    return element("table", head, body, style="margin: 0.4em 0")


def facts(rows: Iterable[tuple[str, object]]) -> Html:
    """A table with a heading at the start of each row."""
    return table([], [(element("b", heading, style=_NO_WRAP), text) for heading, text in rows])


def _row(tag: str, cells: Sequence[object]) -> Html:
    return element("tr", *(element(tag, cell, style="text-align: left") for cell in cells))


def _escaped(text: object) -> str:
    visible = "\n".join(map(printable, str(text).split("\n")))
    return re.sub(r"[$\\]", r"<span>\g<0></span>", html.escape(visible))
