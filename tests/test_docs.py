"""Runs the manual's examples.

On each page, `python` blocks run in order, `pycon` blocks are doctests, and in `console` blocks
each `$ qlogic` line must print what follows it, where `...` stands for anything.
"""

import doctest
import re
import shlex
import shutil
from pathlib import Path

import pytest

from docs import make_reference

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def blocks(page):
    return re.findall(
        r"^```(python|pycon|console)\n(.*?)^```", page.read_text("utf-8"), re.S | re.M
    )


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p)], ids=lambda page: page.name)
def test_examples(page, cli, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__main__"}
    for kind, text in blocks(page):
        if kind == "python":
            exec(compile(text, page.name, "exec"), names)
        elif kind == "pycon":
            test = doctest.DocTestParser().get_doctest(text, names, page.name, page.name, 0)
            assert not doctest.DocTestRunner(optionflags=FLAGS).run(test, clear_globs=False).failed
            names = test.globs
        else:
            for command, shown in re.findall(r"^\$ qlogic (.*)\n((?:(?!\$ ).*\n)*)", text, re.M):
                result = cli(*shlex.split(command, comments=True))
                assert result.exit_code in (0, 1), result.stderr
                assert doctest.OutputChecker().check_output(shown, result.stdout, FLAGS), (
                    f"qlogic {command} printed:\n{result.stdout}"
                )


def test_links_lead_somewhere():
    for page in [*PAGES, *ROOT.glob("*/README.md")]:
        prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text("utf-8"), flags=re.S)
        for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
            path = page.parent / target if target else page
            assert path.exists(), f"{page.name} links to {target}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", path.read_text("utf-8").lower(), re.M)
                assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]


def test_the_reference_is_current():
    for path, text in make_reference.pages().items():
        assert path.read_text("utf-8") == text, "run `make reference`"
