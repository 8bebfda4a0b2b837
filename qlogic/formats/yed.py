"""What yEd draws, from its extension of GraphML: text, looks and arrowheads."""

from xml.etree.ElementTree import Element

__all__ = ["arrowheads", "drawn_text", "looks"]

# For each part of a drawing, what its attributes are called in the `graphics` of yEd's GML.
_LOOKS = {
    "Shape": {"type": "type"},
    "GenericNode": {"configuration": "customconfiguration"},
    "Fill": {"color": "fill"},
    "BorderStyle": {"color": "outline", "type": "outlineStyle", "width": "outlineWidth"},
    "LineStyle": {"color": "fill", "type": "style"},
    "Arrows": {"source": "sourceArrow", "target": "targetArrow"},
}


def drawn_text(data: Element) -> str:
    labels = (e for e in _in_sight(data).iter() if e.tag in ("NodeLabel", "EdgeLabel", "Label"))
    texts = (text.strip() for e in labels for text in (e.get("Text", ""), *e.itertext()))
    return "\n".join(dict.fromkeys(filter(None, texts)))


def looks(data: Element) -> dict[str, str]:
    """How a node or an edge looks, as the `graphics` of GML."""
    return {
        look: value
        for part in _in_sight(data).iter()
        for name, look in _LOOKS.get(part.tag, {}).items()
        if (value := part.get(name))
    }


def arrowheads(edge: Element) -> tuple[bool, bool] | None:
    """Whether an arrow is drawn at the source, and at the target, if the edge has a drawing."""
    if (arrows := next(edge.iter("Arrows"), None)) is None:
        return None
    return arrows.get("source", "none") != "none", arrows.get("target") != "none"


def _in_sight(data: Element) -> Element:
    """A group has one drawing for when it is open, and one for when it is closed."""
    realizers = data.find(".//Realizers")
    if realizers is None or not len(realizers):
        return data
    by_place = {str(place): drawing for place, drawing in enumerate(realizers)}
    return by_place.get(realizers.get("active", "0"), realizers[0])
