"""Classes of frames: the modal cube, by name or by conditions."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields

from qlogic.errors import ArgumentError, suggestion
from qlogic.model import KripkeModel
from qlogic.progress import checkpoint

__all__ = ["FrameClass"]

# The usual name of each class, with the axioms that it adds to K.
_NAMES = {
    "K": "", "D": "D", "T": "T", "KB": "B", "K4": "4", "K5": "5", "K45": "45", "KB4": "B4",
    "KDB": "DB", "KD4": "D4", "KD5": "D5", "KD45": "D45", "B": "TB", "S4": "T4", "S5": "T5",
}  # fmt: skip
_AXIOMS = {"D": "serial", "T": "reflexive", "B": "symmetric", "4": "transitive", "5": "euclidean"}


@dataclass(frozen=True)
class FrameClass:
    """The frames in which every relation meets some conditions.

    Conditions that follow from the given ones are set too, so equal classes are equal.

    >>> print(FrameClass.of("reflexive, transitive"), FrameClass.of("kt5").symmetric)
    S4 True
    """

    serial: bool = False
    reflexive: bool = False
    symmetric: bool = False
    transitive: bool = False
    euclidean: bool = False

    def __post_init__(self) -> None:
        if self.symmetric and (self.transitive or self.euclidean):
            vars(self).update(transitive=True, euclidean=True)
            vars(self).update(reflexive=self.reflexive or self.serial)
        if self.reflexive and self.euclidean:
            vars(self).update(symmetric=True, transitive=True)
        if self.reflexive:
            vars(self).update(serial=True)

    @classmethod
    def of(cls, given: "FrameClass | str | Iterable[str]") -> "FrameClass":
        """The class with a name such as S4, or with the listed conditions, in any letter case."""
        if isinstance(given, FrameClass):
            return given
        items = (
            list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
        )
        words = []
        for item in items:
            if not isinstance(item, str):
                raise ArgumentError(
                    f"a frame class is a name or a list of conditions, not {item!r}"
                )
            words += [word for word in re.split(r"[\s,+&]+", item) if word not in ("", "and")]
        if isinstance(given, str) and not words:
            raise ArgumentError("the frame class is empty; for all frames, write K")
        return cls(**{condition: True for word in words for condition in _conditions(word)})

    def violation(self, model: KripkeModel, relations: Iterable[str | None]) -> str | None:
        """Why one of these relations of the model is outside the class, or None if none is.

        >>> FrameClass.of("T").violation(KripkeModel(["w", "v"], [("w", "w"), ("v", "w")]), [None])
        "the relation is not reflexive: 'v' does not see itself"
        """
        if self == FrameClass():
            return None
        for relation in relations:
            sees = [frozenset(model.successors_at(w, relation)) for w in range(len(model.worlds))]
            for condition, reason, *worlds in self._failures(sees):
                name = "the relation" if relation is None else f"the relation {relation!r}"
                names = (repr(model.worlds[w]) for w in worlds)
                return f"{name} is not {condition}: {reason.format(*names)}"
        return None

    def _failures(self, sees: list[frozenset[int]]) -> Iterator[tuple[str, str, *tuple[int, ...]]]:
        # Worlds with the same successors share one set, so a cluster costs only its edges.
        shared: dict[frozenset[int], frozenset[int]] = {}
        sees = [shared.setdefault(successors, successors) for successors in sees]
        for w, successors in enumerate(sees):
            checkpoint()
            if self.reflexive and w not in successors:
                yield "reflexive", "{0} does not see itself", w
            if self.serial and not successors:
                yield "serial", "{0} has no successor", w
            for v in successors:
                if self.symmetric and w not in sees[v]:
                    yield "symmetric", "{0} sees {1}, but not the other way around", w, v
                if sees[v] is successors:
                    continue
                if self.transitive and not sees[v] <= successors:
                    reason = "{0} sees {1} and {1} sees {2}, but {0} does not see {2}"
                    yield "transitive", reason, w, v, min(sees[v] - successors)
                if self.euclidean and not successors <= sees[v]:
                    reason = "{0} sees {1} and {2}, but {1} does not see {2}"
                    yield "Euclidean", reason, w, v, min(successors - sees[v])

    def __str__(self) -> str:
        return next(name for name in _NAMES if self == FrameClass.of(name))


def _conditions(word: str) -> list[str]:
    """What one word asks for: it is a condition, a usual name, or K with a list of axioms."""
    known = [field.name for field in fields(FrameClass)]
    if word.lower() in known:
        return [word.lower()]
    axioms = _NAMES.get(word.upper(), word.upper().removeprefix("K"))
    if set(axioms) <= set(_AXIOMS) and len(set(axioms)) == len(axioms) and not word.isdigit():
        return [_AXIOMS[axiom] for axiom in axioms]
    raise ArgumentError(
        f"unknown frame class {word!r}{suggestion(word, known) or '.'} The classes are "
        f"{', '.join(_NAMES)}, and any list of the conditions {', '.join(known)}"
    )
