"""This module draws a text's way there and back: as it is, as the numbers that are sent, and as it is read."""

from abc import abstractmethod
from collections.abc import Iterable
from dataclasses import replace

from ..results import Findings, Result
from ..results.schema import OWN_PICTURE
from ..results.shown import TYPED, joined, picture_name
from .html import Html, Table, picture, tag
from .scene import Choices, Control, Scene

LONG = 180  # A text of more characters is set in smaller type.


def said(text: str) -> Html:
    return tag("p", "ll-said", text, dir="auto")


def marked(words: Iterable[tuple[str, bool]]) -> Html:
    """Mark each word as right or wrong. A wrong one is struck through, so that colour is not the only sign."""
    return said(Html(" ").join(tag("mark" if right else "del", "", word or "…") for word, right in words))


class PassageScene(Scene):
    """This is a scene of a result that keeps texts for show, and may take a visitor's own."""

    @abstractmethod
    def main_table(self) -> Table:
        """Draw what is read, beside its baselines."""

    @abstractmethod
    def table_note(self) -> str:
        """Say how to read that table."""

    def with_sentence(self, answer: Findings) -> Result:
        both = joined(answer, self.result)  # The visitor's sentence comes first.
        return replace(self.result, details=both.details, images=both.images)

    def sentence_control(self) -> dict[str, Control]:
        names = {name: _title(name) for name in self.result.details["shown"]}
        return {"sentence": Control("Sentence", names, place="picture", on_site=True)}

    def passage(self, at: Choices, sent: tuple[str, str], read_by: str, counted: str) -> Html:
        """`sent` is the title and the note of the numbers, and `counted` names what is right or wrong."""

        def step(classes: str, title: str, note: str, content: Html) -> Html:
            return tag("div", classes, tag("div", "", tag("b", "", title), " ", tag("small", "", note)), content)

        name, position = at["sentence"], self.controls[self.slider].options[at[self.slider]]
        shown, numbers, back, note = self.result.details["shown"][name], said("…"), said("Reading…"), ""
        if read := shown["read"].get(position):
            numbers = picture(self.result.images[picture_name(name, position)], "The numbers, drawn as grey cells")
            back, note = marked(read), f": {sum(right for _, right in read)} of {len(read)} {counted} right"
        steps = (
            step("ll-private", "Private", "never shared", said(shown["text"])),
            step("ll-sent", *sent, numbers),
            step("ll-rebuilt", read_by, f"from those numbers alone{note}", back),
        )
        return tag("div", "ll-passage ll-long" if len(shown["text"]) > LONG else "ll-passage", *steps)

    def chooser(self) -> Html:
        """Draw a button for each text and, on the owner's dashboard, the box that takes their own."""
        titles = enumerate(self.controls["sentence"].options.values())
        buttons = (tag("button", "", title, data_key="sentence", data_option=str(index)) for index, title in titles)
        examples = tag("div", "ll-buttons", *buttons, role="group", aria_label="Sentence")
        return tag("div", "ll-sentences", tag("span", "", "Examples"), examples, self._box())

    def every_position(self, at: Choices) -> Html:
        shown, label = self.result.details["shown"][at["sentence"]], self.slider.capitalize()
        positions = (each for each in self.controls[self.slider].options.values() if each in shown["read"])
        lines = (tag("b", "", f"{label} {each}") + marked(shown["read"][each]) for each in positions)
        return tag("div", "ll-readings", tag("b", "", "Private"), said(shown["text"]), *lines)

    def _box(self) -> Html:
        """The browser is told neither to remember what is typed, nor to send it to a spelling service."""
        private = {"autocomplete": "off", "spellcheck": "false", "aria_label": "Your own sentence", "dir": "auto"}
        field = tag("input", "", type="text", placeholder="Type a sentence of your own", **private)
        form = tag("form", "ll-typing", field, tag("button", "", "Send"), tag("small", "", self.sentence_offer))
        return form if self.sentence_offer else Html()


def _title(name: str) -> str:
    if name == TYPED:
        return "Yours"
    return f"Row {name.removeprefix(OWN_PICTURE)}" if name.startswith(OWN_PICTURE) else name
