"""Times whole commands, each in a fresh process. Every module with a list `CASES` adds to them."""

from benchmarks.commands.case import Case, Input, command, data, snippet

__all__ = ["Case", "Input", "command", "data", "snippet"]
