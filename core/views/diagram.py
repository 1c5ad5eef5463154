"""This module holds the pieces of a diagram: who holds what, what crosses the wire, and how many in a hundred."""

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


def hundred(*groups: tuple[str, int, str]) -> Html:
    """Draw a hundred marks in two rows, and their key. Each group has a tone, a count and its words."""
    tones = [f"ll-tone-{tone}" for tone, count, _ in groups for _ in range(count)]
    marks = tag("div", "ll-hundred", *(tag("i", tone) for tone in tones[::2] + tones[1::2]), aria_hidden="true")
    key = (
        tag("span", f"ll-tone-{tone}", tag("i"), tag("b", "", str(count)), f" {words}")
        for tone, count, words in groups
        if count
    )
    return marks + tag("div", "ll-key", *key)
