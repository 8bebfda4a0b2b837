"""Worlds and propositions as the text that a file can hold."""

import json
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable

from qlogic.errors import FormatError
from qlogic.model import KripkeModel

__all__ = ["loose_text", "note_twins", "propositions_text", "world_texts"]


def loose_text(name: object) -> str:
    """What names are matched by where none is equal: their text, however accents are encoded."""
    return unicodedata.normalize("NFC", str(name))


def note_twins(names: Iterable[object], kind: str, notify: Callable[[str], None]) -> None:
    """Tell of two names that whoever typed them in a table may have meant as one.

    >>> note_twins(["go", "1", "1.0"], "worlds", print)
    names are text, so '1' and '1.0' are two worlds
    """
    first: dict[object, str] = {}
    for name in map(str, names):
        gist: str | float = unicodedata.normalize("NFKC", name).casefold().rstrip(".")
        if name[:1].isdigit() and len(name) < 16:  # a float holds no longer number exactly
            try:  # noqa: SIM105 (`suppress` would double the time)
                gist = float(gist)
            except ValueError:
                pass
        if first.setdefault(gist, name) != name:
            notify(f"names are text, so {first[gist]!r} and {name!r} are two {kind}")
            return


def world_texts(model: KripkeModel) -> list[str]:
    """Each world's name as text. Two worlds are never merged by that."""
    texts = [str(world) for world in model.worlds]
    if len(set(texts)) < len(texts):
        [(text, _)] = Counter(texts).most_common(1)
        raise FormatError(f"several worlds would be written as {text!r}; rename them")
    return texts


def propositions_text(propositions: frozenset[str]) -> str:
    """Propositions for a format without lists: a plain name as it is, all else as a JSON list.

    >>> propositions_text(frozenset("p")), propositions_text(frozenset("pq"))
    ('p', '["p", "q"]')
    """
    names = sorted(propositions)
    plain = len(names) == 1 and names[0].isidentifier()
    return names[0] if plain else json.dumps(names, ensure_ascii=False)
