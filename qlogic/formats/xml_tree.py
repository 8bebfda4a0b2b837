"""What the formats in XML share: the tree, and the ids of edges."""

import re
from io import BytesIO
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from qlogic.errors import FormatError, LimitError
from qlogic.formats.files import MAX_NESTING, decode, excerpt, watched

__all__ = ["edge_key", "parse_xml", "required", "shown"]

# An editor that saves a file in another encoding leaves "UTF-8" standing, so that is not believed.
_OWN_ENCODING = re.compile(rb"""\s*+<\?xml[^>]*encoding\s*=\s*["'](?!utf)|\0?<\0""", re.I)
_SERIAL = re.compile(
    r"(?:.*::)?(?:(?:e|edge|link|id)[\W_]*+|[_#])?\d[\d\W_]*+|[0-9a-f-]{32,36}", re.I
)
_AROUND_ENDS = re.compile(r"(?:e|edge|link|id)?[\d\W_]*+", re.I)


def parse_xml(data: bytes, root_tag: str, format_name: str) -> Element:
    """The tree, without namespaces. expat refuses entities that multiply."""
    depth, declared = 0, _OWN_ENCODING.match(data)
    content = BytesIO((data if declared else decode(data).encode()).lstrip())
    parser = ElementTree.XMLParser(encoding=None if declared else "utf-8")
    try:
        events = ElementTree.iterparse(content, ("start", "end"), parser)
        for event, element in watched(events):
            element.tag = element.tag.rpartition("}")[2]
            if (depth := depth + (1 if event == "start" else -1)) > MAX_NESTING:
                break
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise FormatError(f"this is not valid XML: {error}") from error
    if depth:
        raise LimitError(f"nested past the limit of {MAX_NESTING} levels")
    root: Element = element
    if root.tag != root_tag:
        raise FormatError(f"this is not {format_name}: its root is <{root.tag}>, not <{root_tag}>")
    return root


def edge_key(edge: Element) -> str | None:
    """An edge's id, if it says more than a number or the two ends do.

    networkx writes a multigraph's keys as ids, and a key is often the relation.
    """
    if not (ident := edge.get("id")) or _SERIAL.fullmatch(ident):
        return None
    source, target = required(edge, "source"), required(edge, "target")
    before, found, after = ident.partition(source)
    between, found_too, after = after.rpartition(target)
    joined = found and found_too and re.fullmatch(r"[\W_]++(?:to[\W_]++)?", between)
    return None if joined and _AROUND_ENDS.fullmatch(before + after) else ident


def required(element: Element, name: str) -> str:
    if name not in element.attrib:
        raise FormatError(f"{shown(element)} has no {name}")
    return element.attrib[name]


def shown(element: Element) -> str:
    """An element's opening tag, for a message."""
    return f"<{' '.join([element.tag, *(f'{k}={excerpt(v)}' for k, v in element.items())][:4])}>"
