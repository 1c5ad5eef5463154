"""This module describes a `noise` result for the page and the report."""

from ...views.chart import Chart
from ...views.diagram import diagram, item, party, wire
from ...views.html import Html
from ...views.scene import Choices, Control, Figure, ReportFigures, Scene, Summary
from .. import photos
from .. import text as shared
from . import charts, frontier, text
from .spec import spec_of


class NoiseScene(Scene):
    unit = "images"

    def make_controls(self) -> dict[str, Control]:
        about = "The standard deviation of the Gaussian noise that the client adds to every activation."
        sigmas, (least, most, start) = text.sigmas(self.result), frontier.accuracy_range(self.result)
        percents = {each: f"{each}%" for each in range(least, most + 1)}
        return {
            "sigma": Control("Noise (sigma)", {at: f"{at:g}" for at in sigmas}, text.usual_sigma(self.result), about),
            "size": photos.size_control(self.result),
            "leak": Control("Leak", {"images": "Images", "labels": "Labels", "groups": "Two groups"}),
            "lowest": Control("The lowest accuracy I accept", percents, start, whole_percent=True),
        }

    def answer(self, at: Choices) -> str:
        return text.answer(self.result, at["sigma"])

    def diagram(self, at: Choices) -> Html:
        client = party(
            "Client",
            item("image", "Image", "never sent"),
            item("layers", "First layers", f"up to cut {spec_of(self.result).cut}"),
            item("blur_on", "Noise", f"sigma {at['sigma']:g}", moving=True),
        )
        server = party(
            "Server, which may attack",
            item("layers", "Last layers", "trained with the noise"),
            item("image_search", "Decoder", "trained afresh against it"),
        )
        return diagram(client, wire("noisy activations"), server)

    def picture(self, at: Choices) -> Html:
        return photos.gallery(self.result, f"noise-{at['sigma']:g}", at["size"])

    def chart(self, at: Choices) -> tuple[Chart, str]:
        chart = charts.frontier_chart(self.result, at["leak"], at["sigma"], at["lowest"] / 100)
        return chart, "Accuracy against leak, for every defence"

    def teaser(self) -> tuple[str, Html]:
        return self.answer(self.usual), photos.strip(self.result, f"noise-{self.usual['sigma']:g}", first=2)

    def size(self) -> list[str]:
        return shared.size(self.result)

    def summary(self) -> Summary:
        finding = [text.answer(self.result, sigma) for sigma in sorted({0, self.usual["sigma"]})]
        limits = [*shared.limits(self.result), "Noise without clipping carries no formal guarantee."]
        return Summary(finding, f"{shared.SERVER} Both know the defence, and train afresh against it.", limits)

    def report_figures(self) -> ReportFigures:
        result, sigma = self.result, self.usual["sigma"]
        evidence: list[Figure] = [
            ("How closely images are rebuilt", charts.sigma_chart(result, "psnr")),
            (f"Pictures sent through this network, and rebuilt at sigma {sigma:g}", self.picture(self.usual)),
            ("What the noise costs", charts.sigma_chart(result, "accuracy")),
        ]
        defences: list[Figure] = [
            ("For images", charts.image_defence_table(result)),
            ("For labels, during training", charts.label_defence_table(result, "training")),
        ]
        about = "The cost is in accuracy. An epsilon has delta = 0.00001, and covers one release of one image."
        return ReportFigures(evidence, self.diagram(self.usual), defences, about)
