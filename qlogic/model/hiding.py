"""Hiding: renaming relations to `tau`, the internal step that weak logics pass over."""

from collections.abc import Callable, Iterable, Sequence
from fnmatch import fnmatchcase

from qlogic.errors import ArgumentError, listing
from qlogic.model.arrays import pack_edges
from qlogic.model.kripke import KripkeModel

__all__ = ["TAU", "Patterns", "hide_relations"]

TAU = "tau"

Patterns = str | Iterable[str] | None


def hide_relations(
    model: KripkeModel, patterns: Patterns, notify: Callable[[str], None] | None = None
) -> KripkeModel:
    """The model with each relation that matches a glob renamed to `tau`. Letter case counts.

    Worlds keep their places, so this also serves the union of a `GraphCollection`. `notify` is
    told of each pattern that matches nothing.

    >>> m = KripkeModel("uv", [("u", "v", "c2(d1, true)"), ("v", "u", "out[1]"), ("u", "u", "in")])
    >>> hide_relations(m, ["c[23]*", "out[1]"]).relations
    ('in', 'tau')
    """
    names = [name for name in model.relations if name is not None]
    hidden: set[str] = set()
    for pattern in _checked(patterns):
        hidden.update(found := _matches(pattern, names))
        if notify and not found:
            known = f"the relations are {listing(names)}" if names else "no edge has a name"
            notify(f"{pattern!r} matches no relation, so it hides nothing; {known}")
    if not hidden:
        return model
    edges = model.adjacency
    renamed = [TAU if name in hidden else name for name in edges.names]
    packed = pack_edges(len(model.worlds), edges.sources(), edges.targets, edges.relations, renamed)
    return KripkeModel.from_packed(model.worlds, model.labels, packed, model.start)


def _checked(patterns: Patterns) -> list[str]:
    if patterns is None:
        return []
    several = isinstance(patterns, Iterable) and not isinstance(patterns, str)
    listed = list(patterns) if several else [patterns]
    if len(texts := [pattern for pattern in listed if isinstance(pattern, str)]) < len(listed):
        raise ArgumentError(f"hide must be a pattern or a list of patterns, not {patterns!r}")
    return texts


def _matches(pattern: str, names: Sequence[str]) -> list[str]:
    """Actions such as `c?x` and `out[1]` hold a glob's signs, so the most literal reading wins."""
    if pattern in names:
        return [pattern]
    as_typed = [name for name in names if fnmatchcase(name, pattern.replace("[", "[[]"))]
    return as_typed or [name for name in names if fnmatchcase(name, pattern)]
