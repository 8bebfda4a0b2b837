"""The model file, format 1: JSON with worlds, edges and perhaps a start."""

import json
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any

from qlogic.errors import FormatError, ModelError, listing, suggestion
from qlogic.formats.files import excerpt, read_text, watched
from qlogic.formats.names import loose_text, world_texts
from qlogic.formats.options import Notify, Options
from qlogic.model import KripkeModel

__all__ = ["FORMAT", "from_json", "read", "to_json", "write"]

FORMAT = 1

_KEYS = ("worlds", "edges", "start", "directed", "format")


def read(path: Path, options: Options) -> list[KripkeModel]:
    """A model file, or node-link data, which shares its extension."""
    content = _parse(read_text(path))
    if isinstance(content, dict) and "nodes" in content and "worlds" not in content:
        from qlogic.formats.node_link import from_node_link

        return [from_node_link(content, options)]
    return [options.apply_to_plain(from_json(content))]


def from_json(content: Any) -> KripkeModel:
    """The model that the content of a model file describes.

    >>> from_json({"worlds": {"w": ["p"], "v": []}, "edges": [["w", "v"]], "start": "w"})
    <KripkeModel: 2 worlds, 1 edges, start='w'>
    """
    _check_keys(content)
    worlds, edges, start = content["worlds"], content["edges"], content.get("start")
    directed = content.get("directed", True)
    _expect(isinstance(worlds, dict | list), "'worlds' must be an object or a list", worlds)
    _expect(isinstance(edges, list), "'edges' must be a list", edges)
    _expect(isinstance(directed, bool), "'directed' must be true or false", directed)
    if isinstance(worlds, list):
        worlds = [_name(world, "a world") for world in worlds]
    elif not _are_lists_of({str}, worlds.values()):
        worlds = {world: _propositions(world, given) for world, given in worlds.items()}
    if _are_lists_of({str, int}, [*edges, [] if start is None else [start]]):
        with suppress(ModelError):  # a world may be spelled otherwise than it was declared
            return KripkeModel(worlds, edges, start, directed=directed)
    # JSON's keys are always text, so 1 and "1" are one world unless both are declared.
    declared, spelled = set(worlds), {loose_text(world): world for world in worlds}

    def world_of(name: Any) -> Any:
        return name if _name(name, "a world") in declared else spelled.get(loose_text(name), name)

    edges = [[*map(world_of, edge[:2]), *edge[2:]] for edge in map(_edge, watched(edges))]
    return KripkeModel(worlds, edges, None if start is None else world_of(start), directed=directed)


def to_json(model: KripkeModel) -> dict[str, Any]:
    """The content of a model file. Worlds are written as text, since JSON's keys must be.

    >>> to_json(KripkeModel({0: ["p"]}, [(0, 0, "a")], start=0))
    {'format': 1, 'worlds': {'0': ['p']}, 'edges': [['0', '0', 'a']], 'start': '0'}
    """
    names = world_texts(model)
    text = dict(zip(model.worlds, names, strict=True))
    content = {
        "format": FORMAT,
        "worlds": {name: sorted(model.propositions_at(i)) for i, name in enumerate(names)},
        "edges": [[text[source], text[target], *rest] for source, target, *rest in model.edges],
    }
    return content if model.start is None else {**content, "start": text[model.start]}


def write(model: KripkeModel, notify: Notify) -> Iterator[str]:
    """A line for each world and each edge, so that files are easy to edit and to diff."""
    encode = json.JSONEncoder(ensure_ascii=False).encode
    names, edges = list(map(encode, world_texts(model))), model.adjacency
    labels = [encode(sorted(label)) for label in model.labels.sets]
    relations = ["" if name is None else f", {encode(name)}" for name in model.relations]
    worlds = zip(names, model.labels.ids.tolist(), strict=True)
    yield f'{{\n  "format": {FORMAT},\n'
    if model.start is not None:
        yield f'  "start": {names[model.index(model.start)]},\n'
    yield '  "worlds": {' + ",".join([f"\n    {name}: {labels[i]}" for name, i in worlds])
    yield '\n  },\n  "edges": ['
    yield ",".join([f"\n    [{names[s]}, {names[t]}{relations[r]}]" for s, t, r in edges.rows()])
    yield "\n  ]\n}\n"


def _parse(text: str) -> Any:
    try:
        return json.loads(text, object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        found = text[error.pos : error.pos + 20].partition("\n")[0]
        raise FormatError(
            f"line {error.lineno}, column {error.colno}: this is not valid JSON: {error.msg}"
            + (f", found {excerpt(found)}" if found else "")
        ) from error
    except FormatError:
        raise
    except ValueError as error:
        raise FormatError("a number has too many digits") from error


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    content = dict(pairs)
    if len(content) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise FormatError(f"the key {key!r} is given twice, and one of its values would be lost")
    return content


def _check_keys(content: Any) -> None:
    _expect(isinstance(content, dict), "a model must be an object with worlds and edges", content)
    version = content.get("format", FORMAT)
    if version != FORMAT or isinstance(version, bool):
        raise FormatError(f"the file has format {version!r}, and this qlogic reads format {FORMAT}")
    for key in content:
        if key not in _KEYS:
            hint = suggestion(key, _KEYS) or f"; the keys are {listing(_KEYS)}"
            raise FormatError(f"unknown key {key!r}{hint}")
    for key in ("worlds", "edges"):
        if key not in content:
            raise FormatError(f"the key {key!r} is missing")


def _propositions(world: str, given: Any) -> list[str]:
    names = [] if given is None else given if isinstance(given, list) else [given]
    return [str(_name(name, f"a proposition of {world!r}")) for name in names]


def _are_lists_of(types: set[type], values: Collection[Any]) -> bool:
    items = chain.from_iterable(values)
    return {list}.issuperset(map(type, values)) and types.issuperset(map(type, items))


def _edge(edge: Any) -> list[Any]:
    well_formed = isinstance(edge, list) and len(edge) in (2, 3)
    _expect(well_formed, "an edge must be [source, target] or [source, target, relation]", edge)
    if len(edge) == 3 and edge[2] is not None:
        _name(edge[2], "a relation")
    return list(edge)


def _name(value: Any, what: str) -> str | int:
    if type(value) is str or type(value) is int:
        return value
    raise FormatError(f"{what} must be named by text or a whole number, not {_shown(value)}")


def _expect(holds: bool, rule: str, value: Any) -> None:
    if not holds:
        raise FormatError(f"{rule}, not {_shown(value)}")


def _shown(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False, default=repr)
    return text if len(text) <= 60 else text[:57] + "..."
