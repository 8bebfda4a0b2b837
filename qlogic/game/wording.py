"""What a play calls its pebbles, its worlds, and what a move ranges over."""

from collections.abc import Iterable

from qlogic.errors import counted
from qlogic.game.arena import Game, written
from qlogic.logic import (
    Composition,
    Converse,
    Relation,
    Scope,
    Star,
    Term,
    Variable,
    relation_names,
    relation_text,
)

__all__ = ["Wording", "along", "gloss", "member_noun", "relation_name"]


class Wording:
    """The names in one position.

    With variables, each of the two `pebbles` is an assignment: the named pebbles on one side. A
    move picks assignments that differ in one variable, so each goes by that variable's world.
    If both sides are in one graph, say A, the second is said to be in its copy A'.
    """

    def __init__(self, game: Game, pebbles: tuple[int, int]) -> None:
        self.game, self.pebbles = game, pebbles
        w, v = pebbles
        self.has_copy = bool(game.frame.variables) and w != v and game.graph(w) == game.graph(v)

    @property
    def sides(self) -> list[int]:
        """The distinct pebbles, in the order in which they are offered."""
        distinct = list(dict.fromkeys(self.pebbles))
        return sorted(distinct, key=self.game.graph) if self.game.frame.variables else distinct

    def side(self, pebble: int) -> str:
        """What the attacker picks first: a pebble's world or, with variables, a graph."""
        if not self.game.frame.variables:
            return self.game.name(pebble)
        return "AB"[self.game.graph(pebble)] + "'" * (self.has_copy and pebble == self.pebbles[1])

    def origin(self, pebble: int, relation: Relation) -> str:
        """Where an attack is made, and what it ranges over."""
        at = "in" if self.game.frame.variables else "at"
        return f"{at} {self.side(pebble)}{along(self.game, relation)}"

    def position(self, pebble: int) -> str:
        """Where a pebble is; with variables, where each of one side's is."""
        if not self.has_copy:
            return self.game.name(pebble)
        placed = self.game.frame.worlds_at(pebble).items()
        return f"({', '.join(f'{x}={self.on_side(pebble, u)}' for x, u in placed)})"

    def on_side(self, pebble: int, index: int) -> str:
        """The name of a world of the game's model, on this pebble's side."""
        name = self.game.world_names[index]
        if not self.has_copy:
            return name
        return f"{self.side(pebble)}:{name.removeprefix('A:').removeprefix('B:')}"

    def world(self, picked: int, relation: Relation) -> str:
        """The name of what is picked in a round that is played in this relation."""
        if isinstance(relation, Variable):
            for pebble in self.pebbles:
                if picked in self.game.successors(pebble, relation):
                    return self.on_side(pebble, self.game.frame.worlds_at(picked)[relation.name])
        return self.game.name(picked)

    def worlds(self, picked: Iterable[int], relation: Relation) -> str:
        return "{" + ", ".join(self.world(u, relation) for u in sorted(picked)) + "}"

    def neighborhood(self, pebble: int) -> str:
        """The short name of the set that a move from this pebble ranges over."""
        return self.side(pebble) if self.game.frame.variables else f"N({self.side(pebble)})"

    def members(self, pebble: int, relation: Relation) -> str:
        """That set in words, such as "tea successors of w"."""
        return f"{self._noun(relation)}s of {self._owner(pebble, relation)}"

    def census(self, pebble: int, relation: Relation) -> str:
        """Its size in words, such as "w has no tea successor"."""
        size, noun = len(self.game.successors(pebble, relation)), self._noun(relation)
        return (
            f"{self._owner(pebble, relation)} has {counted(size, noun) if size else f'no {noun}'}"
        )

    def _owner(self, pebble: int, relation: Relation) -> str:
        return "the graph of " * (relation is Scope.ALL_WORLDS) + self.side(pebble)

    def _noun(self, relation: Relation) -> str:
        beside_named = relation is None and self.game.model.has_named_edges
        return "unlabeled " * beside_named + member_noun(relation)


def relation_name(relation: Relation) -> str:
    """A stored relation or a variable by its name, and any other as a modality writes it.

    >>> relation_name("send"), relation_name(Converse("send")), relation_name(Scope.ALL_WORLDS)
    ('send', '@converse(send)', '@*')
    """
    if relation is None:
        return "successors"
    if isinstance(relation, str):
        return written(relation)
    return str(relation) if isinstance(relation, Variable) else f"@{relation_text(relation)}"


def gloss(game: Game, relation: Relation) -> str:
    """What a relation that the logic's `with` adds stands for; nothing if its name says it all."""
    hidden = set(game.logic.modalities.hidden)

    def is_silent(term: object) -> bool:
        return isinstance(term, Star) and bool(hidden) and set(relation_names(term)) <= hidden

    match relation:
        case Scope.ALL_WORLDS:
            return "all worlds"
        case Converse() if not isinstance(relation.of, Term):
            return "predecessors"
        case Converse() if forward := gloss(game, relation.of):
            return f"{forward}, backward"
        case Star() if is_silent(relation):
            return "hidden steps"
        case Composition(parts=(before, _, after)) if is_silent(before) and is_silent(after):
            return "a weak step"
    return ""


def along(game: Game, relation: Relation) -> str:
    """What follows a pebble to say what a move from it ranges over. It may be empty."""
    if relation is None:
        return ""
    if isinstance(relation, Variable):
        return f" for {relation}"
    meaning = gloss(game, relation)
    return f" along {relation_name(relation)}" + f" ({meaning})" * bool(meaning)


def member_noun(relation: Relation) -> str:
    """What a world in a neighborhood is called.

    >>> member_noun(None), member_noun("tea"), member_noun(Converse("a"))
    ('successor', 'tea successor', 'a-predecessor')
    """
    if relation is Scope.ALL_WORLDS or isinstance(relation, Variable):
        return "world"
    noun = "successor"
    if isinstance(relation, Converse):
        noun, relation = "predecessor", relation.of
    if relation in (None, Scope.ANY_EDGE):
        return noun
    name = relation_name(relation)
    return f"{name} {noun}" if len(name) > 2 else f"{name}-{noun}"
