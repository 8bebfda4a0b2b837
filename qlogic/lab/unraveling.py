"""The tree of a pointed model's paths."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from qlogic.errors import LimitError, whole_number
from qlogic.model import KripkeModel, Pointed, World
from qlogic.model.kripke import pointed
from qlogic.progress import checkpoint

__all__ = ["Unraveling", "paths_from", "unravel"]

MAX_UNRAVELED = 100_000
NAMED_STEPS = 20  # longer paths are abbreviated, or a chain's names would take quadratic space


@dataclass(frozen=True, eq=False)
class Unraveling(Pointed):
    """A tree, pointed at its root. `mapping` leads from each path to the world where it ends."""

    mapping: Mapping[str, World] = field(repr=False)


class Path(NamedTuple):
    """One step more than the path with the number `parent`."""

    end: int
    length: int = 0
    parent: int = -1
    relation: str | None = None


def unravel(point: Pointed | KripkeModel, depth: int) -> Unraveling:
    """The tree of paths of up to `depth` steps: equivalent to that depth in every plain logic.

    A world is named by its path, as `w/v/u`; in a model with several relations, as `w/a:v/b:u`.

    >>> tree = unravel(KripkeModel("wv", [("w", "v"), ("v", "w")]).at("w"), depth=2)
    >>> tree.model.edges, tree.mapping["w/v/w"]
    ([('w', 'w/v'), ('w/v', 'w/v/w')], 'w')
    """
    point = pointed(point)
    model = point.model

    def steps(world: int) -> Iterable[tuple[int, str | None]]:
        return ((v, r) for r, targets in model.neighborhood_at(world).items() for v in targets)

    paths = paths_from(point.index, steps, whole_number(depth, "depth"), MAX_UNRAVELED)
    names = _names(paths, model)
    named = list(zip(names, paths, strict=True))
    tree = KripkeModel(
        {name: model.propositions_at(path.end) for name, path in named},
        [(names[path.parent], name, path.relation) for name, path in named[1:]],
        start=names[0],
    )
    return Unraveling(tree, names[0], {name: model.worlds[path.end] for name, path in named})


def paths_from(
    root: int, steps: Callable[[int], Iterable[tuple[int, str | None]]], depth: int, most: int
) -> list[Path]:
    """The paths of up to `depth` steps, shortest first. `steps` gives targets and relations."""
    paths = [Path(root)]
    for number, path in enumerate(paths):
        if path.length < depth:
            checkpoint()
            paths += (Path(v, path.length + 1, number, r) for v, r in steps(path.end))
        if len(paths) > most:
            raise LimitError(f"the unraveling is past the limit of {most:,} worlds")
    return paths


def _names(paths: list[Path], model: KripkeModel) -> list[str]:
    words, uses = {}, Counter[str]()
    for world in sorted({path.end for path in paths}):
        word = _word(model.worlds[world])
        uses[word] += 1  # 1 and "1" are two worlds
        words[world] = word if uses[word] == 1 else f"{word}#{uses[word]}"
    names = [words[paths[0].end]]
    for end, length, parent, relation in paths[1:]:
        before = names[parent] if length <= NAMED_STEPS else f"{names[0]}/#{parent}"
        along = f"{_word(relation)}:" if len(model.relations) > 1 else ""
        names.append(f"{before}/{along}{words[end]}")
    return names


def _word(name: object) -> str:
    """A name as text, in quotes if it could be mistaken for a path's punctuation."""
    text = str(name)
    return text if re.fullmatch(r'[^/:#"]+', text) else json.dumps(text, ensure_ascii=False)
