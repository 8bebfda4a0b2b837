"""Every error that qlogic raises, and the phrases that their messages share."""

import numbers
from collections.abc import Collection, Iterable
from contextvars import ContextVar
from itertools import islice
from typing import Any

__all__ = [
    "ArgumentError",
    "FormatError",
    "FormulaSyntaxError",
    "LimitError",
    "MissingExtraError",
    "ModelError",
    "OutOfTimeError",
    "QLogicError",
    "QuantifierError",
    "SelfCheckError",
    "UndecidedError",
    "counted",
    "listing",
    "option",
    "speaks_in_flags",
    "suggestion",
    "whole_number",
]

# Set by the command line, whose users know an option by its flag.
speaks_in_flags: ContextVar[bool] = ContextVar("speaks_in_flags", default=False)


class QLogicError(Exception):
    """The root of all errors that qlogic raises."""


class ArgumentError(QLogicError, ValueError):
    """An argument or option has a value that makes no sense."""


class FormulaSyntaxError(QLogicError, ValueError):
    """The text of a formula, a logic or a condition cannot be read."""

    fault: Any  # what is wrong and where, apart from the text


class QuantifierError(QLogicError, ValueError):
    """A quantifier is ill-defined or misapplied, or its test failed."""


class ModelError(QLogicError, ValueError):
    """A model is ill-formed, or does not fit what was asked of it."""


class FormatError(QLogicError, ValueError):
    """A file cannot be read or written."""


class LimitError(QLogicError, ValueError):
    """The input is past a stated limit."""


class OutOfTimeError(QLogicError, TimeoutError):
    """The time limit ran out, so the answer is unknown."""


class UndecidedError(QLogicError, RuntimeError):
    """Neither answer could be established, so it is unknown. The message says why."""


class MissingExtraError(QLogicError, ImportError):
    """A feature needs an optional dependency that is not installed."""

    @classmethod
    def naming(cls, extra: str, feature: str) -> "MissingExtraError":
        return cls(
            f"{feature} needs the '{extra}' extra: in qlogic's folder, run pip install '.[{extra}]'"
        )


class SelfCheckError(QLogicError, RuntimeError):
    """Independent code did not confirm a result: a bug in qlogic, or an unsteady quantifier."""


def suggestion(name: object, known: Iterable[object]) -> str:
    """The end of a message that offers the nearest known name, or nothing if none is near.

    >>> suggestion("majorty", ["some", "majority"])
    "; did you mean 'majority'?"
    """
    import difflib

    by_text = {str(item).casefold(): item for item in islice(known, 50_000)}
    nearest = difflib.get_close_matches(str(name).casefold()[:200], by_text, n=1, cutoff=0.5)
    return f"; did you mean {by_text[nearest[0]]!r}?" if nearest else ""


def option(name: str, value: str = "", *, in_python: str = "") -> str:
    """An option, as whoever reads the message would type it: a keyword, or else a flag.

    `in_python` is for an option that Python spells in some other way.

    >>> option("rounds"), option("node_label", "NAME")
    ('rounds=', 'node_label=NAME')
    """
    if speaks_in_flags.get():
        return f"--{name.replace('_', '-')} {value}".rstrip()
    return in_python or f"{name}={value}"


def counted(number: int, noun: str, plural: str = "") -> str:
    """A number with its noun.

    >>> counted(1, "world"), counted(2000, "pair"), counted(2, "class", "classes")
    ('1 world', '2,000 pairs', '2 classes')
    """
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def listing(names: Collection[object], most: int = 8) -> str:
    """The first few names, quoted.

    >>> listing("abcd", most=2)
    "'a', 'b' and 2 more"
    """
    shown = ", ".join(map(repr, islice(names, most)))
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"


def whole_number(value: object, name: str, least: int = 0) -> int:
    """The value as an int, or an error that names the argument."""
    if type(value) is int and value >= least:
        return value
    if isinstance(value, bool) or not isinstance(value, numbers.Integral) or int(value) < least:
        raise ArgumentError(f"{name} must be a whole number, {least} or more, not {value!r}")
    return int(value)
