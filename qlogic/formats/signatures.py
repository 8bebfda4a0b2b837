"""How each format begins, so that a file with the wrong extension is named for what it is."""

import re

from qlogic.errors import FormatError

__all__ = ["SIGNATURE_LENGTH", "refuse_other_format"]

SIGNATURE_LENGTH = 10_000

_COMMENTS = r"(?:\s++|(?:#|%(?!%MatrixMarket)|//).*+|/\*[\s\S]*?\*/)*+"
_XML = r"(?:<[?!][\s\S]*?)?<"
_ID = r'(?:"[^"\n]*+"|[\w.]++)'
# The module that reads it, its name, its extension and its beginning.
_SIGNATURES = [
    ("aut", "Aldebaran", ".aut", r"des\s*+\(\s*+\d++\s*+,"),
    ("graphml", "GraphML", ".graphml", _XML + r"graphml\b"),
    ("gexf", "GEXF", ".gexf", _XML + r"gexf\b"),
    ("dot", "DOT", ".dot", rf"(?:strict\s++)?(?:di)?graph\b\s*+{_ID}?\s*+\{{(?![}}'])"),
    ("gml", "GML", ".gml", r"(?:(?:Creator|Version|directed)\s.*+\s*+)*+graph\s*+\["),
    ("pajek", "Pajek", ".net", r"\*(?:network\b|vertices\s++\d)"),
    ("matrix_market", "Matrix Market", ".mtx", r"%%MatrixMarket\b"),
    ("model_file", "JSON", ".json", r'\{\s*+"[^"\n]*+"\s*+:'),
    ("graph6", "graph6", ".g6", r">>(?:graph|sparse|digraph)6<<"),
]


def refuse_other_format(text: str, reader: str) -> None:
    """Stop if a text begins as a format that another module than `reader` reads."""
    for module, name, extension, beginning in _SIGNATURES:
        if module != reader and re.match(_COMMENTS + beginning, text[:SIGNATURE_LENGTH], re.I):
            raise FormatError(
                f"this begins as {name} does; to read it so, end its name in {extension}"
            )
