"""What the grammars share: running lark, errors with a caret, and how names are written."""

import io
import json
import re
import sys
from collections.abc import Mapping
from contextvars import ContextVar
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from qlogic.collector import collector_paused
from qlogic.errors import FormulaSyntaxError, LimitError

if TYPE_CHECKING:
    from lark import Lark, Token

__all__ = ["Grammar", "SyntaxFault", "printable", "written_name"]

MAX_TEXT = 20_000_000
MAX_DIGITS = 1_000

_IDENTIFIER = re.compile(r"[^\W\d]\w*")
_KEYWORDS = frozenset({"true", "false", "not", "and", "or", "let", "in", "_"})

_builder: ContextVar[object] = ContextVar("builder")  # of the parse in progress


def written_name(name: str) -> str:
    """A name as formulas spell it: bare if it is an identifier and no keyword, else quoted.

    >>> print(written_name("true1"), written_name("let"), written_name("Cl-"))
    true1 "let" "Cl-"
    """
    if _IDENTIFIER.fullmatch(name) and name not in _KEYWORDS:
        return name
    return printable(json.dumps(name, ensure_ascii=False))


def printable(text: str) -> str:
    """The text with JSON's escapes for whatever a terminal would obey or hide."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else json.dumps(c)[1:-1] for c in text)


class SyntaxFault(Exception):
    """A fault at a span of the text being read. `Grammar.parse` adds the caret."""

    def __init__(self, problem: str, start: int, length: int = 1, hint: str = "") -> None:
        super().__init__(problem, start, length, hint)
        self.problem, self.start, self.length, self.hint = problem, start, length, hint

    @classmethod
    def at(cls, token: "Token", problem: str, hint: str = "") -> "SyntaxFault":
        return cls(problem, token.start_pos or 0, len(token), hint)

    def error(self, text: str) -> FormulaSyntaxError:
        """The error to raise. Its `fault` lets a grammar that encloses this text place it anew."""
        line_start = text.rfind("\n", 0, self.start) + 1
        line = text[line_start:].partition("\n")[0]
        column = self.start - line_start
        place = f"column {column + 1}"
        if "\n" in text.strip():
            line_number = text.count("\n", 0, self.start) + 1
            place = f"line {line_number}, {place}"
        first = max(0, column - 60)
        shown = "".join(c if c.isprintable() else " " for c in line[first : column + 40])
        caret = " " * (column - first) + "^" * min(max(self.length, 1), 40)
        error = FormulaSyntaxError(f"{self.problem} at {place}{self.hint}\n  {shown}\n  {caret}")
        error.fault = self
        return error


class Grammar:
    """A lark grammar, built once and kept on disk, whose rules call the methods of a builder.

    The builder runs inline, as each rule is reduced, so nothing recurses. `phrases` says in
    words what was expected: it is the phrase of every listed terminal that could have come next.
    """

    def __init__(self, file: str, starts: list[str], phrases: Mapping[str, str]) -> None:
        self._file, self._starts, self._phrases = file, starts, phrases

    def parse(self, text: str, start: str, builder: object) -> Any:
        from lark import UnexpectedCharacters, UnexpectedToken

        if len(text) > MAX_TEXT:
            raise LimitError(f"the text is longer than the limit of {MAX_TEXT:,} characters")
        outer = _builder.set(builder)
        try:
            with collector_paused():
                return self._lark.parse(text, start=start)
        except SyntaxFault as fault:
            raise fault.error(text) from None
        except (UnexpectedCharacters, UnexpectedToken) as error:
            raise self._describe(error, text).error(text) from None
        finally:
            _builder.reset(outer)

    def _describe(self, error: Any, text: str) -> SyntaxFault:
        token = getattr(error, "token", None)
        at_end = token is not None and token.type == "$END"
        start = len(text.rstrip()) if at_end else error.pos_in_stream
        if text[start : start + 1] in ('"', "{") and token is None:
            return SyntaxFault(f"nothing closes the {text[start]}", start)
        expected = _acceptable(error.interactive_parser)
        if "_AND" in expected:
            expected.discard(
                "_EQUALS"
            )  # after a proposition, an equation is seldom what is missing
        wanted = dict.fromkeys(p for name, p in self._phrases.items() if name in expected)
        if "NAME" in expected and not wanted:
            wanted = {"a relation" if "BANG" in expected else "a name": None}
        if not wanted or (text[start : start + 1] == ")" and "$END" in expected):
            return SyntaxFault(f"unexpected {text[start : start + 1]!r}", start)
        quoting = "NAME" in expected and re.match(r"['\w]", text[start:])
        hint = "; a name that is no identifier goes in double quotes" if quoting else ""
        if "_TRUE" in expected and re.match(r"let\s+\w+\s*=", text[start:]):
            hint = "; inside an operand, let needs parentheses"
        if re.search(r"(\b[mn]u\s+|[μν]\s*)\w*\s*$", text[max(0, start - 60) : start]):
            hint = "; a fixpoint is written mu X. body"
        return SyntaxFault(f"expected {' or '.join(wanted)}", start, len(token or ""), hint)

    @cached_property
    def _lark(self) -> "Lark":
        import lark

        from qlogic.disk_cache import CacheFile

        source = Path(__file__).with_name(self._file).read_text(encoding="utf-8")
        stamp = source, self._starts, lark.__version__, sys.version, Path(__file__).read_bytes()
        tables = CacheFile(__file__, f"{self._file}.{sys.implementation.cache_tag}.tables", stamp)
        if kept := tables.load():
            return lark.Lark.load(io.BytesIO(kept))
        dispatch: Any = _Dispatch(re.findall(r"-> (\w+)$", source, re.M))
        parser = lark.Lark(source, parser="lalr", start=self._starts, transformer=dispatch)
        parser.save(built := io.BytesIO())
        tables.save(built.getvalue())
        return parser


def _acceptable(parser: Any) -> set[str]:
    """The terminals that could come next. LALR's table lists more, so try each on its states."""
    table, stack = parser.parser_state.parse_conf, parser.parser_state.state_stack

    def accepts(terminal: str) -> bool:
        states = list(stack)
        while terminal in table.states[states[-1]]:
            rule = table.states[states[-1]][terminal][1]
            if not hasattr(rule, "expansion"):
                return True
            del states[len(states) - len(rule.expansion) :]
            states.append(table.states[states[-1]][rule.origin.name][1])
            if terminal == "$END" and states[-1] == table.end_state:
                return True
        return False

    return {name for name in parser.choices() if name.isupper() and accepts(name)}


class _Dispatch:
    """Hands each named alternative of a grammar to the builder of the parse in progress."""

    def __init__(self, rules: list[str]) -> None:
        vars(self).update({rule: partial(_build, rule) for rule in rules})


def _build(rule: str, children: list[Any]) -> Any:
    return getattr(_builder.get(), rule)(*children)
