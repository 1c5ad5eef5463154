"""This module holds what the scenes of a language model share, on both pages."""

from abc import abstractmethod
from typing import Any, ClassVar

from ...base.parts import BLUE, PINK, Label
from ...results import Row
from ...results.collection import ResultCollection
from ...views.chart import LineChart, axis
from ...views.diagram import diagram, item, party, wire
from ...views.html import Html
from ...views.passage import PassageScene
from ...views.scene import Choices, Exhibits, Figure, ReportFigures
from ...views.words import literal, scored, value
from ..parts import LANGUAGE_MODELS, TITLES
from ..spec import MOST_TOKENS, SplitSpec, spec_of
from ..text.schema import COMMONEST, NO_TRAFFIC, PURE_NOISE, details_of
from . import drawing
from .terms import TEXT_TERMS

WORDS, DIGITS = Label("word_accuracy", "Words read", PINK), Label("digits_exact_match", "Planted numbers read", BLUE)
MEASURES = {
    "exact_match": "Whole sentences",
    "token_accuracy": "Tokens",
    "names_exact_match": "Planted names",
    "digits_exact_match": "Planted numbers",
}
ATTACK = """
A device runs the first blocks of a public **language model** on a sentence, and sends each **token's** state to a
server, which runs the rest. The words themselves are never sent.

The server holds the device's blocks too, as anyone does who can download the model. A linear map, fitted on public
sentences and random tokens, proposes tokens for each state. The server runs them through those blocks from left to
right, and keeps the one that gives the state which it received. Where none does, it tries more, up to the whole
vocabulary.

Each sentence ends in a made-up name and a random number of eight digits, which no guess can find.
"""


class TextScene(PassageScene):
    unit = "sentences"
    terms = TEXT_TERMS
    titles = TITLES
    credit = "The names and numbers at the ends of the sentences are random."
    about_defences: ClassVar[str]

    @abstractmethod
    def cut(self, at: Choices) -> int: ...

    def table_note(self) -> str:
        return f"{self.about_defences} The last three lines get no signal, and show what guessing finds."

    @property
    def spec(self) -> SplitSpec:
        return spec_of(self.result)

    @property
    def model(self) -> str:
        """Name the model, in Markdown."""
        return literal(self.spec.language_model) if self.spec.language_model else TITLES[self.spec.network]

    @property
    def sentence_limit(self) -> str:
        return f"It may have {MOST_TOKENS} tokens, or about 150 English words."

    def read(self, metric: str, at: Choices) -> Row:
        return self.result.one(metric, attack="inversion", **{self.slider: at[self.slider]})

    def baseline(self, metric: str) -> Row:
        """Return the better of the two guesses that see no traffic."""
        guesses = (self.result.one(metric, attack=each.name) for each in (NO_TRAFFIC, COMMONEST))
        return max(guesses, key=lambda row: row.value)

    def baseline_lines(self) -> list[list[Any]]:
        labels = (NO_TRAFFIC, COMMONEST, PURE_NOISE)
        return [[each.title, *(self.result.one(metric, attack=each.name) for metric in MEASURES)] for each in labels]

    def leak_chart(self, at: Choices, title: str) -> LineChart:
        ticks = dict(self.controls[self.slider].options)
        chart = LineChart(self.slider, ticks, title, axis("", tickformat=".0%", range=[0, 1.12]))
        for label in (DIGITS, WORDS):
            chart.line(self.result.series(self.slider, label.name, attack="inversion"), label)
        chart.level(self.baseline(WORDS.name), "Words guessed without the numbers")
        chart.mark(at[self.slider], self.read(WORDS.name, at))
        return chart.of(self.result)

    def thumbnail(self, at: Choices) -> Html:
        numbers = f"{details_of(self.result).width:,} numbers for each token"
        sent = f"{numbers}, with noise added" if at.get("sigma") else numbers
        return self.passage(at, ("Sent", sent), "Read by the server", "words")

    def picture(self, at: Choices) -> list[Html]:
        marker = "cut" if "sigma" not in at else f"noise {at['sigma']:g}" if at["sigma"] else "no noise"
        blocks = drawing.stages([0.8] * details_of(self.result).blocks, self.cut(at), marker, "block")
        return [blocks, self.thumbnail(at), self.chooser()]

    def diagram(self, at: Choices) -> Html:
        cut, blocks = self.cut(at), details_of(self.result).blocks
        client = party(
            "Client", item("chat", "Sentence", "never sent"), item("layers", "First blocks", f"{cut} of {blocks}", True)
        )
        server = party(
            "Server, which may attack",
            item("layers", "Last blocks", "and the next word"),
            item("manage_search", "Search", "with a copy of the first blocks"),
        )
        return diagram(client, wire("a state for each token"), server)

    def recovery(self, at: Choices) -> str:
        """Give the attack's scores with their baseline."""
        tokens, exact, digits = (self.read(each, at) for each in ("token_accuracy", "exact_match", DIGITS.name))
        return (
            f"Of {tokens.n:,} sentences it reads {scored(exact)} exactly, and {scored(digits)} of their planted "
            f"numbers. Token accuracy is {scored(tokens)}, against {value(self.baseline(tokens.metric))} for a guess."
        )

    def attacker(self) -> str:
        return (
            f"The server, or anyone who sees the traffic. It holds {self.model}, as the client does, and public "
            "sentences from Banking77. It sees how many tokens a sentence has."
        )

    def limits(self) -> list[str]:
        return [
            "The attack needs the client's blocks. A client whose blocks are secret, or fine-tuned, was not tested.",
            f"A text is cut to under {MOST_TOKENS} tokens, and a name and a number are planted at its end.",
        ]

    def model_note(self) -> str:
        public = self.spec.network in LANGUAGE_MODELS
        return f"This was measured on {self.model}, {'a real public' if public else 'your'} language model."

    def size(self) -> list[str]:
        return [self.model, f"{details_of(self.result).sentences:,} sentences"]

    def report_figures(self) -> ReportFigures:
        chart, title = self.chart(self.usual)
        evidence: list[Figure] = [
            (title, chart),
            (f"One sentence, as it is read at each {self.slider}", self.every_position(self.usual)),
        ]
        table = "What each setting hides", self.main_table()
        return ReportFigures(evidence, self.diagram(self.usual), [table], self.about_defences)

    def exhibits(self, at: Choices, results: ResultCollection) -> Exhibits:
        return Exhibits(super().exhibits(at, results).charts, {"main": self.main_table})
