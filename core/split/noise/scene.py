"""This module describes a `noise` result for the page and the report."""

from functools import partial

from ...base.parts import GREEN, Label
from ...results.collection import ResultCollection
from ...views.chart import Chart
from ...views.diagram import diagram, hundred, item, party, wire
from ...views.html import Html, sentence, tag
from ...views.scene import Choices, Control, Exhibits, Figure, ReportFigures, Summary
from ...views.words import in_hundred
from .. import photos, pictures
from .. import text as shared
from ..parts import STAGES
from ..scene import PhotoScene
from . import charts, frontier, text
from .spec import spec_of

CHARTS = {"noise": "By noise", "images": "Images", "labels": "Labels", "groups": "Two groups"}


class NoiseScene(PhotoScene):
    @property
    def useful(self) -> Label:
        """Name the metric that says what the network is still good for."""
        return Label("accuracy", "Right answers", GREEN)

    def make_controls(self) -> dict[str, Control]:
        sigmas, (least, most, start) = text.sigmas(self.result), frontier.accuracy_range(self.result)
        percents = {each: f"{each}%" for each in range(least, most + 1)}
        return {
            "sigma": Control("Noise (sigma)", {at: f"{at:g}" for at in sigmas}, text.usual_sigma(self.result)),
            **self.photo_controls(),
            "leak": Control("The chart, or the frontier of every defence for", CHARTS),
            "lowest": Control("The lowest accuracy I accept, on the frontier", percents, start),
        }

    def journey(self, at: Choices) -> photos.Journey:
        return photos.journey(self.result, at["photo"], at["size"], "noise", f"{at['sigma']:g}")

    def note(self, at: Choices) -> str:
        return "Random numbers added before sending" if at["sigma"] else "Nothing is added before sending"

    def answer(self, at: Choices) -> str:
        return text.plain_answer(self.result, at["sigma"], self.journey(at).likeness)

    def expert(self, at: Choices) -> str:
        image = shared.image_line(self.result, self.journey(at), text.inversion(self.result, at["sigma"]))
        return f"{text.accuracy_line(self.result, at['sigma'])} {image} It knows the noise, and trains against it."

    def diagram(self, at: Choices) -> Html:
        client = party(
            "Client",
            item("image", "Image", "never sent"),
            item("layers", "First layers", f"up to cut {spec_of(self.result).cut}"),
            item("blur_on", "Noise", f"sigma {at['sigma']:g}", moving=True),
        )
        server = party(
            "Server, which may attack",
            item("layers", "Last layers", "unchanged" if spec_of(self.result).frozen else "trained with the noise"),
            item("image_search", "Decoder", "trained afresh against it"),
        )
        return diagram(client, wire("noisy activations"), server)

    def tally(self, at: Choices) -> Html:
        result, sigma = self.result, at["sigma"]
        right, lost = in_hundred(text.accuracy(result, sigma).value), text.answers_lost(result, sigma)
        cause = "lost to the noise" if text.costs_accuracy(result, sigma) else "fewer, which may be chance"
        marks = hundred(("good", right, "right"), ("leak", lost, cause), ("empty", 100 - right - lost, "wrong anyway"))
        about = f"**What it costs.** The model names what is in 100 photos. {text.mistakes(result, sigma)}"
        return sentence(about) + marks

    def picture(self, at: Choices) -> list[Html]:
        result, sigma = self.result, at["sigma"]
        return [
            pictures.network(result, spec_of(result).cut, f"noise {sigma:g}" if sigma else "no noise"),
            pictures.strip(
                self.journey(at), "The numbers, with noise added" if sigma else "The numbers, with no noise"
            ),
            pictures.chooser(result, self.takes_photo),
            tag("div", "ll-tally", self.tally(at)),
        ]

    def chart(self, at: Choices) -> tuple[Chart, str]:
        if at.get("leak", "noise") == "noise":
            return charts.trade_chart(self.result, at["sigma"], self.useful), "What noise hides, and what it costs"
        chart = charts.frontier_chart(self.result, at["leak"], at["sigma"], at["lowest"] / 100)
        return chart, "Accuracy against leak, for every defence"

    def chart_note(self, at: Choices) -> str:
        return "" if at.get("leak", "noise") == "noise" else frontier.advice(self.result, at["leak"], at["lowest"])

    def summary(self) -> Summary:
        finding = [text.finding(self.result, sigma) for sigma in sorted({0, self.usual["sigma"]})]
        attacker = f"{shared.attacker_note(self.result)} Both know the defence, and train afresh against it."
        limits = [*shared.limits(self.result), "Noise without clipping carries no formal guarantee."]
        return Summary(finding, attacker, limits)

    def evidence(self) -> list[Figure]:
        result, sigma = self.result, self.usual["sigma"]
        return [
            ("How closely images are rebuilt", charts.sigma_chart(result, "psnr")),
            (f"One picture's way through this network, at sigma {sigma:g}", pictures.strip(self.journey(self.usual))),
            ("The same picture, as it is rebuilt at each sigma", self.every_position(self.usual)),
            ("What the noise costs", charts.sigma_chart(result, self.useful.name)),
        ]

    def exhibits(self, at: Choices, results: ResultCollection) -> Exhibits:
        result, found = self.result, super().exhibits(at, results)
        found.charts.update({name: partial(charts.sigma_chart, result, name) for name in (self.useful.name, "psnr")})
        if spec_of(result).frozen:
            return Exhibits(found.charts, {"main": partial(charts.sigma_table, result)})
        for leak in frontier.LEAKS:
            found.charts[f"frontier-{leak}"] = partial(charts.frontier_chart, result, leak, 0, at["lowest"] / 100)
        labels = {f"labels-{stage}": partial(charts.label_defence_table, result, stage) for stage in STAGES}
        return Exhibits(found.charts, {"main": partial(charts.image_defence_table, result), **labels})

    def report_figures(self) -> ReportFigures:
        result = self.result
        defences: list[Figure] = [
            ("For images", charts.image_defence_table(result)),
            ("For labels, during training", charts.label_defence_table(result, "training")),
        ]
        about = "The cost is in accuracy. An epsilon has delta = 0.00001, and covers one release of one image."
        return ReportFigures(self.evidence(), self.diagram(self.usual), defences, about)
