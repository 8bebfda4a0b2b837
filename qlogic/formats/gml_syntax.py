"""GML's syntax: keys, each with a number, a string, or more keys in square brackets."""

import re
from html.entities import html5
from typing import Any

from qlogic.errors import FormatError, LimitError
from qlogic.formats.files import MAX_NESTING, excerpt, watched

__all__ = ["parse_gml"]

_STRINGS = r'[^"]*+', r'(?:[^"\\]++|\\[\s\S])*+'  # GML has no escapes, but OGDF writes them
_SPACE = r"\s*+(?:\#.*+\s*+)*+"
_WORD = r"[A-Za-z][0-9A-Za-z_]*+\b"
_ENTRY = rf"""{_SPACE} (?:
    (?P<key> {_WORD} ) {_SPACE} (?:
        (?P<whole> [+-]?[0-9]++ ) (?! \. | [eE][+-]?[0-9] )
      | " (?P<string> STRING ) "
      | (?P<opening> \[ )
      | (?P<real> [+-]? (?: [0-9]++\.?[0-9]*+ | \.[0-9]++ ) (?: [eE][+-]?[0-9]++ )?
                | [+-](?i: inf | nan ) )
      | (?P<word> {_WORD} )
      | (?P<no_value> ) )
  | (?P<closing> \] ) | (?P<end> \Z ) | (?P<no_key> ) )"""
_REFERENCE = re.compile(r"&(?:([0-9A-Za-z]++)|#([0-9]{1,20}+)|#x([0-9A-Fa-f]{1,20}+));")
_MAY_BE_WORDS = ("id", "label", "source", "target")
_LIST_START = "_networkx_list_start"  # networkx writes it before the only item of a list

Entries = list[tuple[str, Any]]


def parse_gml(text: str) -> dict[str, Any]:
    """The values by their keys. A key that is repeated has a list.

    >>> parse_gml('node [ id 1 x 0.5 ] node [ label "Zo&euml;" ]')
    {'node': [{'id': 1, 'x': 0.5}, {'label': 'Zoë'}]}
    """
    try:
        return _parse(text, escapes=False)
    except FormatError:
        if '\\"' not in text:
            raise
        return _parse(text, escapes=True)


def _parse(text: str, escapes: bool) -> dict[str, Any]:
    entries: Entries = []
    around: list[tuple[str, Entries]] = []  # for each open bracket, its key and what came before
    for entry in watched(re.finditer(_ENTRY.replace("STRING", _STRINGS[escapes]), text, re.X)):
        key = entry["key"]
        match entry.lastgroup:
            case "whole" if len(digits := entry["whole"]) <= 1000:
                entries.append((key, int(digits)))
            case "string":
                entries.append((key, _string(entry["string"], escapes)))
            case "opening":
                around.append((key, entries))
                entries = []
                if len(around) > MAX_NESTING:
                    raise LimitError(f"nested past the limit of {MAX_NESTING} levels")
            case "closing" if around:
                value, (key, entries) = _by_key(entries), around.pop()
                entries.append((key, value))
            case "real":
                entries.append((key, float(entry["real"])))
            case "word" if key in _MAY_BE_WORDS:
                entries.append((key, entry["word"]))
            case "word" if entry["word"].lower() in ("nan", "inf"):
                entries.append((key, float(entry["word"])))
            case "end" if not around:
                break
            case kind:
                expected = "a key or ']'" if around else "a key"
                if key:
                    expected = f"a number, a string in quotes or '[' after {key!r}"
                raise _unexpected(text, entry.start(kind or 0), expected)
    return _by_key(entries)


def _by_key(entries: Entries) -> dict[str, Any]:
    values = dict(entries)
    if len(values) == len(entries):
        return values
    lists: dict[str, list[Any]] = {key: [] for key in values}
    for key, value in entries:
        lists[key].append(value)
    return {
        key: items[items[0] == _LIST_START :] if len(items) > 1 else items[0]
        for key, items in lists.items()
    }


def _string(text: str, escapes: bool) -> Any:
    if escapes:
        text = re.sub(r'\\(["\\])', r"\1", text)
    if "&" in text:
        text = _REFERENCE.sub(_character, text)
        # Java writes a character past 16 bits as two references.
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")
    return [] if text == "[]" else () if text == "()" else text  # as networkx writes empty lists


def _character(reference: re.Match[str]) -> str:
    """html.unescape would also rewrite `&copy` without a semicolon, and control characters."""
    name, decimal, hexadecimal = reference.groups()
    if name:
        return html5.get(f"{name};", reference[0])
    code = int(decimal) if decimal else int(hexadecimal, 16)
    return chr(code) if code <= 0x10FFFF else reference[0]


def _unexpected(text: str, position: int, expected: str) -> FormatError:
    rest, line = (
        text[position : position + 100].partition("\n")[0],
        text.count("\n", 0, position) + 1,
    )
    found = excerpt(rest) if rest else "the end"
    return FormatError(f"this is not valid GML: expected {expected}, found {found} at line {line}")
