"""This module writes a table as LaTeX."""

from collections.abc import Sequence

from ..views.html import Table

ESCAPES = {letter: f"\\{letter}" for letter in "&%$#_{}"} | {"\n": " ", "\r": " ", "\u00a0": "~"}
ESCAPES |= {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
ESCAPES |= {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
ESCAPES |= {"−": "$-$", "–": "--", "±": r"$\pm$", "×": r"$\times$", "·": r"$\cdot$"}


def to_latex(table: Table) -> str:
    """Return a `tabular`, which needs the package booktabs. An interval or a note goes in brackets."""
    headings, *lines = map(_line, table.texts())
    opening = rf"\begin{{tabular}}{{{'l' * len(table.headings)}}}"
    return "\n".join([opening, r"\toprule", headings, r"\midrule", *lines, r"\bottomrule", r"\end{tabular}", ""])


def _line(cells: Sequence[str]) -> str:
    """Return one row. The command before it would take a leading bracket or star as its own, so braces come first."""
    text = " & ".join(cell.translate(str.maketrans(ESCAPES)) for cell in cells)
    return ("{}" if text.startswith(("[", "*")) else "") + text + r" \\"
