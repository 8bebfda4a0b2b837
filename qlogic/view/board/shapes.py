"""A scene as JSON, for the browser to draw."""

from typing import Any

from qlogic.view.scene import Arrow, Scene, Shape
from qlogic.view.typesetting import Text

__all__ = ["scene_json"]

MARGIN = 16.0
WIDE_TAG = 30.0


def scene_json(scene: Scene) -> dict[str, Any]:
    """The scene's shapes, and the frame (x, y, width, height) around them."""
    low, high = scene.frame(MARGIN)
    return {
        "frame": [*_xy(low - WIDE_TAG - 2j), *_xy(high - low + 2 * WIDE_TAG + 4j)],
        "nodes": [_shape(shape) for shape in scene.nodes],
        "tags": [_shape(shape) for shape in scene.tags],
        "arrows": [_arrow(arrow) for arrow in scene.arrows],
        "texts": [_text(text, 0j) for text in scene.texts],
    }


def _xy(point: complex) -> list[float]:
    return [round(float(point.real), 1), round(float(point.imag), 1)]


def _text(text: Text, origin: complex) -> dict[str, Any]:
    x, y = _xy(origin + text.at)
    look = {key: getattr(text, key) for key in ("text", "size", "width", "bold", "color", "backed")}
    return {"x": x, "y": y, **look}


def _shape(shape: Shape) -> dict[str, Any]:
    (x, y), (width, height) = map(_xy, shape.box)
    box = {"x": x, "y": y, "width": width, "height": height, "radius": shape.box.radius}
    look = {"fill": shape.fill, "thickness": shape.thickness, "dashed": shape.dashed}
    return {**box, **look, "lines": [_text(line, shape.box.center) for line in shape.lines]}


def _arrow(arrow: Arrow) -> dict[str, Any]:
    heads = [list(map(_xy, triangle)) for triangle in arrow.triangles]
    return {"curve": list(map(_xy, arrow.curve)), "heads": heads, "color": arrow.color}
