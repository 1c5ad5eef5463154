"""This module draws a sentence's way to the server and back."""

from collections.abc import Iterable

from ...results import Result
from ...results.schema import OWN_PICTURE
from ...views.diagram import typing_box
from ...views.html import Html, join, picture, tag
from ..text.schema import TYPED, details_of

LONG = 30  # A sentence of more words is set in smaller type.


def title_of(name: str) -> str:
    if name == TYPED:
        return "Yours"
    return f"Row {name.removeprefix(OWN_PICTURE)}" if name.startswith(OWN_PICTURE) else name


def read_back(words: Iterable[tuple[str, bool]]) -> Html:
    """Mark each word as right or wrong. A wrong one is struck through, so that colour is not the only sign."""
    marks = (tag("mark" if right else "del", "", word or "…") for word, right in words)
    return tag("p", "ll-said", Html(" ").join(marks), dir="auto")


def strip(result: Result, name: str, position: str, sent: str) -> Html:
    """Draw the sentence as it is, as it is sent, and as the server reads it."""

    def step(classes: str, title: str, note: str, content: Html) -> Html:
        return tag("div", classes, tag("div", "", tag("b", "", title), " ", tag("small", "", note)), content)

    shown = details_of(result).shown[name]
    numbers, back = tag("p", "ll-said", "Sending…"), tag("p", "ll-said", "Reading…")
    note = "from those numbers alone"
    if read := shown.read.get(position):
        numbers = picture(result.images[f"sent-{position}/{name}"], "The numbers that are sent, drawn as grey cells")
        back, note = read_back(read), f"{note}: {sum(right for _, right in read)} of {len(read)} words right"
    steps = (
        step("ll-private", "Private", "never sent", tag("p", "ll-said", " ".join(shown.words), dir="auto")),
        step("ll-sent", "Sent", sent, numbers),
        step("ll-rebuilt", "Read by the server", note, back),
    )
    return tag("div", "ll-passage ll-long" if len(shown.words) > LONG else "ll-passage", *steps)


def chooser(result: Result, offer: str) -> Html:
    """Draw a button for each sentence and, with an offer, the box that takes a visitor's own."""
    names = enumerate(details_of(result).shown)
    buttons = (tag("button", "", title_of(name), data_key="sentence", data_option=str(index)) for index, name in names)
    examples = tag("div", "ll-buttons", *buttons, role="group", aria_label="Sentence")
    return tag("div", "ll-sentences", tag("span", "", "Examples"), examples, typing_box(offer) if offer else "")


def every_position(result: Result, name: str, captions: dict[str, str]) -> Html:
    shown = details_of(result).shown[name]
    lines = (join([tag("b", "", each), read_back(shown.read[at])]) for at, each in captions.items() if at in shown.read)
    return tag(
        "div", "ll-readings", tag("b", "", "Private"), tag("p", "ll-said", " ".join(shown.words), dir="auto"), *lines
    )
