"""Writes docs/api.md and docs/cli.md from the docstrings and help texts."""

import importlib
import inspect
import re
from collections import ChainMap, Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import typer.main

import qlogic.errors
from qlogic.cli import app
from qlogic.cli.reading import Reading
from qlogic.cli.status import MEANINGS
from qlogic.cli.watchdog import GRACE_SECONDS

MODULES = [
    "qlogic",
    *(f"qlogic.{name}" for name in ("game", "lab", "learn", "exercises", "exercises.ask")),
]
SHARED_BY = 3  # an option that so many commands take is described once
NOTICE = "<!-- Written by docs/make_reference.py. Edit the source, then run `make reference`. -->"
CLI_INTRO = """\
Results go to stdout, and progress and notes to stderr. The exit status follows `diff`:

| Status | Meaning |
|---|---|
{statuses}

No command writes over a file that it reads, or twice to one file: it stops with status 2. A file is
written whole or not at all.

Every command takes `--timeout SECONDS`, which counts from its start, and covers reading, compiling,
solving and drawing. Code that cannot be interrupted is ended {grace:g} s past the limit, except on
Windows, where it is waited for. The keys of `--json` have [a page of their own](json.md)."""


def api_page() -> Iterator[str]:
    yield "# Python reference"
    yield "`import qlogic as ql`. Every error derives from `ql.QLogicError`."
    errors = [item for item in vars(qlogic.errors).values() if _is_error(item)]
    yield "\n".join(f"- `{error.__name__}`: {_prose(error)}" for error in errors)
    seen = set(map(id, errors))
    for module in map(importlib.import_module, MODULES):
        yield f"## {module.__name__}"
        for name in sorted(module.__all__, key=str.lower):
            item = getattr(module, name)
            if id(item) not in seen and (inspect.isclass(item) or inspect.isfunction(item)):
                seen.add(id(item))
                yield from _entry(name, item)


def _is_error(item: Any) -> bool:
    return inspect.isclass(item) and issubclass(item, qlogic.errors.QLogicError)


def _entry(name: str, item: Any) -> Iterator[str]:
    has_parameters = inspect.isfunction(item) or inspect.isfunction(item.__init__)
    yield f"### {name}"
    if has_parameters and not hasattr(item, "__members__"):
        yield f"`{name}{_parameters(item)}`"
    yield _prose(item)
    if inspect.isclass(item):
        yield "\n".join(_members(item))


def _members(kind: type) -> Iterator[str]:
    # The estimators have their methods from bases that are not public.
    bases = [base for base in kind.__mro__[1:] if base.__module__.startswith("qlogic.learn")]
    for name, member in ChainMap(*map(vars, [kind, *bases])).items():
        is_property = isinstance(member, property | cached_property)
        is_method = inspect.isroutine(member) and callable(getattr(kind, name))
        if name[0] != "_" and (is_property or is_method) and member.__doc__:
            function = member if is_property else getattr(kind, name)
            if getattr(function, "__module__", "qlogic").startswith(("qlogic", "functools")):
                summary = " ".join(_prose(member).split("\n\n")[0].split())
                yield f"- `{name}{'' if is_property else _parameters(function)}`: {summary}"


def _parameters(function: Any) -> str:
    parameters = inspect.signature(function).parameters.values()
    bare = [p.replace(annotation=p.empty) for p in parameters if p.name != "self"]
    return re.sub(r"<(?:function|Quantifier) (\w+)[^>]*>", r"\1", str(inspect.Signature(bare)))


def _prose(item: Any) -> str:
    """A docstring without its examples, and with whatever looks like a tag kept as text."""
    paragraphs = inspect.cleandoc(item.__doc__ or "").split("\n\n")
    return _escaped("\n\n".join(p for p in paragraphs if not p.startswith(">>>")))


def _escaped(text: str) -> str:
    parts = text.split("`")
    parts[::2] = [part.replace("<", r"\<").replace("*", r"\*") for part in parts[::2]]
    return "`".join(parts)


def cli_page() -> Iterator[str]:
    yield "# Command-line reference"
    statuses = "\n".join(f"| {status:d} | {meaning} |" for status, meaning in MEANINGS.items())
    yield CLI_INTRO.format(statuses=statuses, grace=GRACE_SECONDS)
    group: Any = typer.main.get_command(app)
    rows = {
        name: {_row(p): p for p in command.params if not p.hidden}
        for name, command in group.commands.items()
    }
    uses = Counter(row for own in rows.values() for row, p in own.items() if _is_option(p))
    reading = [row for row, p in rows["check"].items() if hasattr(Reading, p.name)]
    shared = [row for row, n in uses.items() if n >= SHARED_BY and row not in reading]
    for name, command in group.commands.items():
        own = rows[name]
        arguments = [p.metavar or p.name.upper() for p in own.values() if not _is_option(p)]
        yield f"## {' '.join([name, *arguments])}"
        yield _escaped(inspect.cleandoc(command.help).replace("\b\n", ""))
        yield _table(row for row in own if row not in reading and row not in shared)
        for kind, listed in ("shared", shared), ("reading", reading):
            flags = ", ".join(f"`{p.opts[0]}`" for row, p in own.items() if row in listed)
            if own.keys() >= set(listed):
                yield f"It takes all [{kind} options](#{kind}-options)."
            elif flags:
                yield f"Of the [{kind} options](#{kind}-options), it takes {flags}."
    yield from ("## Shared options", _table(shared), "## Reading options", _table(reading))


def _is_option(parameter: Any) -> bool:
    return parameter.param_type_name == "option"


def _row(p: Any) -> str:
    flags = p.opts if _is_option(p) else []
    usage = " ".join(filter(None, [", ".join(flags), p.metavar])) or p.name.upper()
    is_plain = isinstance(p.default, int | float | str) and not isinstance(p.default, bool)
    default = f" Default: {p.default}." if is_plain else ""
    cells = f"`{usage}`", _escaped(f"{p.help or ''}{default}")
    return "| {} | {} |".format(*(cell.replace("|", r"\|") for cell in cells))


def _table(rows: Iterable[str]) -> str:
    return "\n".join(["| | |", "|---|---|", *rows])


def pages() -> dict[Path, str]:
    return {
        Path(__file__).with_name(name): "\n\n".join([NOTICE, *filter(None, page)]) + "\n"
        for name, page in (("api.md", api_page()), ("cli.md", cli_page()))
    }


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
