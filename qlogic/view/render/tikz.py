"""A picture as TikZ, with a named node for each world, so that it can be edited."""

import re

from qlogic.view.palette import INK
from qlogic.view.scene import Arrow, Scene, Shape
from qlogic.view.typesetting import Text

__all__ = ["to_tikz"]

_SYMBOLS = {
    "¬": "lnot", "∧": "land", "∨": "lor", "→": "to", "↔": "leftrightarrow", "⊤": "top", "⊥": "bot",
    "◇": "Diamond", "□": "Box", "⟨": "langle", "⟩": "rangle", "≤": "leq", "≥": "geq", "∪": "cup",
    "≠": "neq", "✓": "checkmark", "✗": "times",
    "α": "alpha", "β": "beta", "γ": "gamma", "δ": "delta", "ε": "varepsilon", "ζ": "zeta",
    "η": "eta", "θ": "theta", "ι": "iota", "κ": "kappa", "λ": "lambda", "μ": "mu", "ν": "nu",
    "ξ": "xi", "π": "pi", "ρ": "rho", "σ": "sigma", "τ": "tau", "υ": "upsilon", "φ": "varphi",
    "χ": "chi", "ψ": "psi", "ω": "omega", "Γ": "Gamma", "Δ": "Delta", "Θ": "Theta", "Λ": "Lambda",
    "Ξ": "Xi", "Π": "Pi", "Σ": "Sigma", "Φ": "Phi", "Ψ": "Psi", "Ω": "Omega", "∅": "emptyset",
}  # fmt: skip
# pdfLaTeX stops at these characters. What stands for them works in text and in a formula.
_MATH = {
    **{symbol: rf"\ensuremath{{\{command}}}" for symbol, command in _SYMBOLS.items()},
    **{chr(ord("₀") + digit): rf"\ensuremath{{{{}}_{digit}}}" for digit in range(10)},
}
_ESCAPES = {
    **{character: "\\" + character for character in "#$%&_{}"},
    **{character: f"{{{character}}}" for character in "[]!?,"},
    "-": r"-\kern0pt{}",
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",
    "'": r"\textquotesingle{}",
    "`": r"\textasciigrave{}",
    "…": r"\dots{}",
    **_MATH,
}
_PREAMBLE = r"""% Needs \usepackage{tikz,amsmath,amssymb}.
\begin{tikzpicture}[x=1pt, y=-1pt, >=latex, inner sep=0pt, align=center, line width=0.8pt]"""
_DOCUMENT = r"""\documentclass{article}
\usepackage{tikz,amsmath,amssymb}
\begin{document}
\setbox0=\hbox{%
PICTURE}
% The page is as large as the picture.
\ifdefined\pdfpagewidth\else\let\pdfpagewidth\pagewidth\let\pdfpageheight\pageheight\fi
\pdfpagewidth=\dimexpr\wd0+16pt\relax \pdfpageheight=\dimexpr\ht0+16pt\relax
\hoffset=\dimexpr8pt-1in\relax \voffset=\hoffset
\shipout\box0
\end{document}
"""


def to_tikz(scene: Scene, standalone: bool = False) -> str:
    """The scene as a `tikzpicture`, or as a document that holds one."""
    body = [
        *(_shape(shape, f" (n{i})") for i, shape in enumerate(scene.nodes)),
        *map(_arrow, scene.arrows),
        *map(_label, scene.texts),
        *(_shape(shape, "") for shape in scene.tags),
    ]
    colors = sorted(set(re.findall(r"=ql([0-9A-F]{6})\b", "".join(body))))
    definitions = [rf"\definecolor{{ql{color}}}{{HTML}}{{{color}}}" for color in colors]
    picture = "\n  ".join([_PREAMBLE, *definitions, *body]) + "\n\\end{tikzpicture}"
    return _DOCUMENT.replace("PICTURE", picture) if standalone else picture + "\n"


def _color(color: str) -> str:
    return "ql" + color[1:].upper()


def _point(point: complex) -> str:
    return f"({point.real:.1f},{point.imag:.1f})"


def _font(text: Text) -> str:
    return rf"font=\fontsize{{{text.size:g}}}{{12}}\selectfont, text={_color(text.color)}"


def _content(text: Text) -> str:
    if text.latex:
        return f"${text.latex.translate(str.maketrans(_MATH))}$"
    escaped = "".join(_ESCAPES.get(character, character) for character in text.text)
    return rf"\textbf{{{escaped}}}" if text.bold else escaped


def _label(text: Text) -> str:
    backing = ", fill=white, inner sep=1.5pt" if text.backed else ""
    return rf"\node[{_font(text)}{backing}] at {_point(text.at)} {{{_content(text)}}};"


def _shape(shape: Shape, name: str) -> str:
    center, size = shape.box
    options = [
        f"circle, minimum size={size.real:.1f}pt"
        if size.real == size.imag
        else f"rounded corners={shape.box.radius - 0.1:.1f}pt, "
        f"minimum width={size.real:.1f}pt, minimum height={size.imag:.1f}pt",
        f"draw={_color(INK)}, fill={_color(shape.fill)}, line width={0.8 * shape.thickness:.2g}pt",
        *(["dashed"] if shape.dashed else []),
        *map(_font, shape.lines[:1]),
    ]
    content = r"\\{}".join(map(_content, shape.lines))
    return rf"\node[{', '.join(options)}]{name} at {_point(center)} {{{content}}};"


def _arrow(arrow: Arrow) -> str:
    start, first, *_, second, end = arrow.curve
    ends = [_point(start), _point(end)]
    if arrow.ends is not None and arrow.ends[0] != arrow.ends[1]:
        ends = [f"(n{i})" for i in arrow.ends]
    straight = abs(first - (2 * start + end) / 3) < 0.1
    way = "--" if straight else f".. controls {_point(first)} and {_point(second)} .."
    tips = ("-", "->", "<->")[arrow.heads] + ", dashed" * arrow.dashed
    return rf"\draw[{tips}, draw={_color(arrow.color)}] {ends[0]} {way} {ends[1]};"
