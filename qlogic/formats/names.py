"""Worlds and propositions as the text that a file can hold."""

import json
import unicodedata
from collections import Counter

from qlogic.errors import FormatError
from qlogic.model import KripkeModel

__all__ = ["loose_text", "propositions_text", "world_texts"]


def loose_text(name: object) -> str:
    """What names are matched by where none is equal: their text, however accents are encoded."""
    return unicodedata.normalize("NFC", str(name))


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
