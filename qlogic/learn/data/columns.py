"""What the columns of a table are for, as far as their names and cells show."""

import enum
import re
import unicodedata
from collections.abc import Mapping, Sequence

from qlogic.errors import ArgumentError, listing, suggestion
from qlogic.formats.tables import is_number

__all__ = [
    "BITS",
    "Columns",
    "Role",
    "are_bits",
    "clean",
    "cleaned",
    "find_column",
    "has_quantities",
    "id_columns",
    "is_fraction",
    "measurement_in",
    "plain",
    "role_of",
    "words_of",
]

Columns = Mapping[str, Sequence[str]]

BITS = {"0": 0, "1": 1, "false": 0, "true": 1, "no": 0, "yes": 1}
# More distinct whole numbers than this are a scale, such as a percentage, and not classes.
MAX_NUMBERED_CLASSES = 20
_WIDE_STEP = 3  # numbered classes follow one another, with few left out

_MISSING = frozenset(["", "-", "?", "na", "n/a", "#n/a", "nan", "null", "<na>"])
# Whole numbers as numpy and spreadsheets write them. 1,000 is not among them: it may be 1.
_WHOLE = re.compile(r"([+-]?[0-9]{1,15})(?:\.0*|,00?)?(?:[eE]\+?0+)?")
# A number, and then perhaps a unit, an error or a remark.
_QUANTITY = re.compile(
    r"[<>=~≤≥ ]*+[+-]?[.,]?[0-9][0-9.,]*+(?:[eE][+-]?[0-9]++)?(?:[^0-9]{0,8}|[ ±+(].*)"
)
_NARROW = {ord(mark) + 0xFEE0: mark for mark in "0123456789+-.,eE"}  # from full-width forms
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")

# These are matched against a name's words, in lower case and with spaces between them.
_PART = "(?:train(?:ing)?|test(?:ing)?|val|valid|validation|dev|eval|hold ?out|held ?out)"
_SPLIT_NAME = re.compile(
    r".*\b(?:split(?:s|ting)?|train(?:ing)?|subset|hold ?out|held ?out|folds?)\b"
    r"(?! (?:change|induction|increase|class|type)).*"
    r"|(?:(?:is|in|for|use|used|data|cv|k|random|scaffold) ?)*"
    rf"(?:(?:{_PART}|external|set|subset|fold|partition|cv) ?)+"
    r"(?:id|flag|mask|index|idx|number|no|label)?"
)
_ID_NAME = re.compile(
    r"(?!.*\b(?:class|label|category)\b)(?:.* )?"
    r"(?:(?:mol|cmpd|compound|chembl|zinc)?ids?|name|identifier|cid|sid|cas|casrn|inchi(?: ?key)?)"
)
_PERHAPS_ID_NAME = re.compile("n|no|nr|num|number|row|index|idx|unnamed|title|compound|molecule")
_PART_NAME = re.compile(
    rf"(?:{_PART}|tr|te|ext(?:ernal)?|fold|split)(?:[ _-]?(?:{_PART}|set|data|[0-9]+))*", re.I
)


class Role(enum.Enum):
    CLASSES = enum.auto()
    MEASUREMENT = enum.auto()
    CONSTANT = enum.auto()
    ID = enum.auto()
    SPLIT = enum.auto()


def role_of(name: str, cells: Sequence[str]) -> Role:
    """A column's role, given its `clean` cells. Numbers are ids or a split only if named so.

    >>> [role_of(name, "0101").name for name in ("active", "is_train", "MolID")]
    ['CLASSES', 'SPLIT', 'ID']
    >>> role_of("x", ["4.1", ">10"]).name, role_of("x", ["test", "train"]).name
    ('MEASUREMENT', 'SPLIT')
    """
    filled = [cell for cell in cells if cell]
    values, words = set(filled), words_of(name)
    if values and all(map(_PART_NAME.fullmatch, values)):
        return Role.SPLIT
    if _SPLIT_NAME.fullmatch(words):  # `val` and `cv` also name measurements
        return Role.MEASUREMENT if measurement_in(filled) else Role.SPLIT
    if _ID_NAME.fullmatch(words):
        return Role.ID
    if _PERHAPS_ID_NAME.fullmatch(words) and not (
        are_bits(filled) or any(map(is_fraction, values))
    ):
        return Role.ID
    # A column without a name is named by its place. The first is the index that pandas writes.
    if name in ("#", "1") and _seldom_repeat(filled):
        return Role.ID
    if measurement_in(filled):
        return Role.MEASUREMENT
    if len(values) > 2 and _seldom_repeat(filled) and not any(map(is_number, values)):
        return Role.ID
    return Role.CLASSES if len(values) > 1 else Role.CONSTANT


def words_of(name: str) -> str:
    """In lower case, with a space between them."""
    return " ".join(_WORD.findall(name)).lower()


def id_columns(columns: Columns) -> dict[str, Sequence[str]]:
    """The columns that name their rows: the ids, and whole numbers that seldom repeat."""

    def names_rows(name: str, cells: list[str]) -> bool:
        role, filled = role_of(name, cells), [cell for cell in cells if cell]
        if role in (Role.ID, Role.SPLIT):
            return role is Role.ID
        return _seldom_repeat(filled) and not (are_bits(filled) or any(map(is_fraction, filled)))

    return {n: cells for n, cells in columns.items() if names_rows(n, cleaned(cells))}


def find_column(name: str, columns: Columns) -> str:
    """The column of this name, in any case if that is unambiguous."""
    alike = [column for column in columns if column.casefold() == name.strip().casefold()]
    if name not in columns and len(alike) != 1:
        hint = suggestion(name, columns) or f"; the columns are {listing(columns, 20)}"
        raise ArgumentError(f"there is no column {name!r}{hint}")
    return name if name in columns else alike[0]


def cleaned(cells: Sequence[str]) -> list[str]:
    """Each cell, made `clean`. Most columns have few different ones."""
    spellings = {cell: clean(cell) for cell in set(cells)}
    return list(map(spellings.__getitem__, cells))


def clean(cell: str) -> str:
    """One spelling for a missing label, for each whole number, and for each truth value."""
    if whole := _WHOLE.fullmatch(cell := plain(cell)):
        return str(int(whole[1]))
    return folded if (folded := cell.casefold()) in ("true", "false") else cell


def plain(cell: str) -> str:
    """Empty for a missing value, and a number in ASCII."""
    if not cell.isascii():
        cell = unicodedata.normalize("NFC", cell.replace("−", "-"))
        cell = narrow if is_number(narrow := cell.translate(_NARROW)) else cell
    return "" if cell.casefold() in _MISSING else cell


def are_bits(cells: Sequence[str]) -> bool:
    return any(cells) and all(cell.casefold() in BITS for cell in set(cells) - {""})


def has_quantities(cells: Sequence[str]) -> bool:
    return any(map(_QUANTITY.fullmatch, cells))


def is_fraction(cell: str) -> bool:
    return is_number(cell) and not _WHOLE.fullmatch(cell)


def measurement_in(cells: Sequence[str]) -> str | None:
    """A cell that shows the column to hold measurements, if there is one.

    That is a fraction, or one of too many quantities, such as 7, >10 or 5 nM, to be classes: over
    20, or over 5 where they hardly repeat or lie far apart, as 0, 10, .., 100 do.
    """
    values = dict.fromkeys(filter(None, cells))
    quantities = list(filter(_QUANTITY.fullmatch, values))
    whole = [int(found[1]) for found in map(_WHOLE.fullmatch, quantities) if found]
    is_scale = len(quantities) > min(MAX_NUMBERED_CLASSES, max(5, sum(map(bool, cells)) / 2)) or (
        len(whole) > 5 and max(whole) - min(whole) > _WIDE_STEP * len(whole)
    )
    return next(filter(is_fraction, quantities), quantities[0] if is_scale else None)


def _seldom_repeat(cells: Sequence[str]) -> bool:
    return len(set(cells)) > 0.8 * len(cells)
