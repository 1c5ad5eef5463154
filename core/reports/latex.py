"""This module writes one of our HTML tables as LaTeX."""

import re
from xml.etree.ElementTree import Element, fromstring

import pandas as pd

from ..views.html import Html

SYMBOLS = {"−": "$-$", "–": "--", "±": r"$\pm$", "×": r"$\times$", "·": r"$\cdot$", "\u00a0": "~"}
SYMBOLS |= {"<": r"\textless{}", ">": r"\textgreater{}"}


def to_latex(table: Html) -> str:
    """Return a `tabular`, which needs the package booktabs. An interval or a note goes in brackets."""
    headings, *lines = ([_text(cell).strip() for cell in line] for line in fromstring(table).iter("tr"))
    latex = pd.DataFrame(lines, columns=headings).to_latex(index=False, escape=True).translate(str.maketrans(SYMBOLS))
    return re.sub(
        r"^(?=[\[*])", "{}", latex, flags=re.MULTILINE
    )  # The command before a row would take these as its own.


def _text(element: Element) -> str:
    if element.get("aria-hidden"):
        return ""
    text = (element.text or "") + "".join(_text(child) + (child.tail or "") for child in element)
    text = " ".join(filter(None, text.split(" "))) or element.get("aria-label", "")
    return f" ({text})" if element.tag == "small" and text else text
