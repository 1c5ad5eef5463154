"""This module holds the pieces of a diagram that shows who holds what, and what crosses the wire."""

from .html import Html, icon, tag


def item(symbol: str, title: str, note: str, moving: bool = False) -> Html:
    """Draw one thing that a party holds. The one that the slider changes is `moving`."""
    words = tag("div", "", tag("b", "", title), tag("small", "", note))
    return tag("div", "ll-item ll-moving" if moving else "ll-item", icon(symbol), words)


def party(name: str, *items: Html) -> Html:
    held = tag("div", "ll-items", *items)
    return tag("div", "ll-party", tag("div", "ll-who", name), held, style=f"flex-grow:{len(items)}")


def wire(there: str, back: str = "") -> Html:
    return tag("div", "ll-wire", tag("div", "ll-there", there), tag("div", "ll-back", back) if back else "")


def diagram(*parts: Html) -> Html:
    return tag("div", "ll-diagram", *parts, role="group", aria_label="Who holds what")
