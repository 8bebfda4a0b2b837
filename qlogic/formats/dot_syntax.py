"""The text of DOT: its syntax tree, and its quoting.

The grammar is our own because pydot's passes over trailing text, refuses node lists and negative
names, and takes time exponential in the nesting of subgraphs.
"""

import functools
import re
from importlib.resources import files
from typing import Any

from lark import Lark, Token, Transformer, Tree, UnexpectedInput

from qlogic.errors import FormatError
from qlogic.formats.files import excerpt, line_at

__all__ = ["Syntax", "parse_dot", "quote"]

Syntax = Tree[Any]

_ESCAPE = re.compile(r"\\(.)", re.S)
_ESCAPED = {'"': '"', "\\": "\\", "\n": ""}


def parse_dot(text: str) -> list[Syntax]:
    """The graphs in a text. Names are plain strings, and a list of attributes is a dict."""
    try:
        graphs: list[Any] = _parser().parse(text).children
    except UnexpectedInput as error:
        if getattr(error, "token", None) == "":
            raise FormatError("the file ends before the graph's closing }") from error
        position = error.pos_in_stream or 0
        found = excerpt(text[position:].partition("\n")[0])
        raise FormatError(
            f"line {line_at(text, position)}: this is not valid DOT: {found}"
        ) from error
    return graphs


def quote(text: str) -> str:
    r"""Text as a name that `parse_dot` reads back, and that Graphviz draws as it is.

    >>> print(quote('say "a\\b"'))
    "say \"a\\b\""
    """
    if re.search("[\r\0]", text):
        raise FormatError(f"DOT cannot hold the control character in {text!r}; write .json")
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


class _Leaves(Transformer[Token, Any]):
    def name(self, pieces: list[Token]) -> str:
        if pieces[0].type == "QUOTED":
            text = "".join(piece[1:-1] for piece in pieces)
            return _ESCAPE.sub(lambda match: _ESCAPED.get(match[1], match[0]), text)
        return pieces[0][1:-1] if pieces[0].type == "HTML" else str(pieces[0])

    def node(self, name_and_port: list[str]) -> str:
        return name_and_port[0]

    def attributes(self, settings: list[Syntax]) -> dict[str, str]:
        return dict(setting.children for setting in settings)  # type: ignore[misc]


@functools.cache
def _parser() -> Lark:
    grammar = files(__package__).joinpath("dot.lark").read_text(encoding="utf-8")
    return Lark(grammar, parser="lalr", lexer="basic", transformer=_Leaves())
