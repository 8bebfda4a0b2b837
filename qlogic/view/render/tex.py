"""Users' text for LaTeX. It stays text, and pdfLaTeX gets through it whatever its script."""

import re
import unicodedata
from collections.abc import Iterable

from qlogic.logic.latex import MATH

__all__ = ["LETTER_MACRO", "escaped", "guarded", "node_names"]

_ESCAPES = {
    **{character: "\\" + character for character in "#$%&_{}"},
    **{character: f"{{{character}}}" for character in "[]!?"},
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",
    "'": r"\textquotesingle{}",
    "`": r"\textasciigrave{}",
    **{character: rf"\ensuremath{{{math}}}" for character, math in MATH.items()},
}
# Letters that pdfLaTeX knows, but that its default fonts lack.
_ONLY_IN_T1 = frozenset("«»‹›‚„ÐðÞþĐđŊŋĄąĘęĮįŲųǪǫ˛")
LETTER_MACRO = r"""% A letter that LaTeX has not been set up for shows as its code.
\providecommand{\qlLetter}[2]{\ifdefined\Umathcode#1\else
  \ifcsname u8:\detokenize{#1}\endcsname#1\else\mbox{\tiny[#2]}\fi\fi}"""


def escaped(text: str) -> str:
    r"""Text for text mode.

    >>> print(escaped("50% of φ--"))
    50\% of \ensuremath{{\varphi}}-{}-
    """
    plain = "".join(_ESCAPES.get(c, c) for c in unicodedata.normalize("NFC", text))
    return guarded(re.sub(r"([-,])(?=\1)", r"\1{}", plain))  # no ligatures


def guarded(source: str) -> str:
    """LaTeX in which no letter outside ASCII is an error."""

    def letter(match: re.Match[str]) -> str:
        if match[0] in _ONLY_IN_T1:
            return rf"{{\ifdefined\Umathcode\else\fontencoding{{T1}}\selectfont\fi {match[0]}}}"
        return rf"\qlLetter{{{match[0]}}}{{{ord(match[0]):04X}}}"

    return re.sub(r"[^\0-\x7f]", letter, source)


def node_names(worlds: Iterable[str]) -> list[str]:
    """Distinct names for TikZ's nodes: the worlds' own, as far as TikZ allows.

    >>> node_names(["w 1", "(0, 1)", "0_1", "φé", "w 1"])
    ['w 1', '0_1-2', '0_1', 'phie', 'w 1-2']
    """
    wanted = [(_allowed(world), world) for world in worlds]
    names, taken = [""] * len(wanted), set[str]()
    for i in sorted(range(len(wanted)), key=lambda i: wanted[i][0] != wanted[i][1]):
        name, count = wanted[i][0], 1
        while name in taken:
            name = f"{wanted[i][0]}-{(count := count + 1)}"
        names[i] = name
        taken.add(name)
    return names


def _allowed(world: str) -> str:
    def spelled(match: re.Match[str]) -> str:
        if not match[0].isalpha():
            return "" if unicodedata.combining(match[0]) else "_"
        name = unicodedata.name(match[0], "")
        return name.split()[-1].lower() if name.startswith("GREEK") else f"u{ord(match[0]):04x}"

    text = re.sub(r"[^\0-\x7f]", spelled, unicodedata.normalize("NFKD", world))
    words = re.findall(r"[\w'-]+(?: [\w'-]+)*", text[:60])
    # TikZ reads these words as the start of a computation, or as a node of its own.
    return re.sub(r"^(intersection|current) ", r"\1_", "_".join(words)) or "world"
