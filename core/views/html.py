"""This module holds small pieces of HTML, styled by `style.css`.

MarkupSafe escapes every `str`, and only `Html` passes as it is.
"""

import base64
import re
from collections.abc import Iterable, Sequence

from markupsafe import Markup, escape

from ..base.spec import Spec
from ..results import Row
from ..results.archive import picture_format
from .claims import Claim
from .words import interval, setting_text, value

Html = Markup


def tag(name: str, classes: str = "", *children: str, **attributes: str) -> Html:
    given = {key.replace("_", "-"): text for key, text in ({"class": classes} | attributes).items() if text}
    pairs = "".join(f' {key}="{escape(text)}"' for key, text in given.items())
    inside = "" if name in ("img", "input") else f"{''.join(map(escape, children))}</{name}>"
    return Html(f"<{name}{pairs}>{inside}")


def join(pieces: Iterable[str]) -> Html:
    return Html().join(pieces)


def sentence(markdown: str) -> Html:
    """Render one of our answers, whose only markup is bold type and code."""
    if not markdown:
        return Html()
    coded = re.sub(r"`(.+?)`", lambda span: f"<code>{span[1].replace('*', '&ast;')}</code>", str(escape(markdown)))
    return tag("p", "", Html(re.sub(r"\*\*(.+?)\*\*", r"<b>\1</b>", coded)))


def icon(name: str) -> Html:
    """Draw a Material Symbol, from the font that Streamlit serves."""
    return tag("span", "ll-icon", name, aria_hidden="true", translate="no")


def picture(content: bytes, alt: str) -> Html:
    source = f"data:image/{picture_format(content)};base64,{base64.b64encode(content).decode()}"
    return tag("img", "ll-picture", src=source, alt=alt)


def measured(row: Row) -> Html:
    """Draw a value with its interval beside it, unless it was counted and has none."""
    note = [" ", tag("small", "", interval(row))] if row.low != row.high else []
    return tag("span", "ll-number", value(row), *note)


Cell = str | Row | None


def table(headings: Sequence[str], lines: Iterable[Sequence[Cell]], classes: str = "") -> Html:
    def cell(content: Cell) -> Html:
        return tag("td", "", measured(content) if isinstance(content, Row) else content or "–")

    head = tag("tr", "", *(tag("th", "", heading, scope="col") for heading in headings))
    body = (tag("tr", "", *map(cell, line)) for line in lines)
    content = tag("table", f"ll-table {classes}", tag("thead", "", head), tag("tbody", "", *body))
    # It can take the focus, so that the keyboard scrolls a table that is wider than its place.
    return tag("div", "ll-scroll", content, tabindex="0", role="group", aria_label=f"Table: {', '.join(headings)}")


def _badge(claim: Claim) -> Html:
    looks = {"Reproduced": ("ll-good", "check"), "Different": ("ll-bad", "compare_arrows")}
    look, symbol = looks.get(claim.verdict, ("", "remove"))
    return tag("span", f"ll-badge {look}", icon(symbol), claim.verdict)


def claims_table(claims: Sequence[Claim], path: str) -> Html:
    """`path` is that of the page with the claims' evidence."""

    def evidence(claim: Claim) -> Html:
        link = tag("a", "", "See the evidence", href=claim.link(path), aria_label=f"See the evidence: {claim.text}")
        return tag("span", "", claim.evidence, " ", link)

    lines = ((claim.text, _badge(claim), evidence(claim)) for claim in claims)
    return table(("The paper says", "Verdict", "What we measured"), lines, "ll-claims")


def claim_card(claim: Claim) -> Html:
    """Draw a claim with its verdict, beside the figures on which that rests."""
    words = tag("div", "", tag("h2", "", claim.text), tag("p", "", _badge(claim), " ", claim.evidence))
    headings = list(dict.fromkeys(heading for cells in claim.figures.values() for heading in cells))
    lines = ((name, *map(cells.get, headings)) for name, cells in claim.figures.items())
    return tag("div", "ll-claim", words, table(("Where", *headings), lines) if headings else "")


def settings_table(spec: Spec) -> Html:
    fields = type(spec).model_fields
    lines = (
        (tag("code", "", name), setting_text(chosen), fields[name].description)
        for name, chosen in spec.identity().items()
        if name not in spec.unused
    )
    return table(("Setting", "In this run", "Meaning"), lines)
