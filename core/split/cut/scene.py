"""This module describes a `cut` result for the page and the report."""

from ...data.images import SIZE
from ...views.chart import Chart
from ...views.diagram import diagram, item, party, wire
from ...views.html import Html
from ...views.scene import Choices, Control, Figure, ReportFigures, Scene, Summary
from .. import photos
from .. import text as shared
from ..parts import DECODERS, NETWORKS
from . import charts, text
from .spec import spec_of


class CutScene(Scene):
    unit = "images"

    def make_controls(self) -> dict[str, Control]:
        result, about = self.result, "Where the network is split. A deeper cut leaves more layers with the client."
        return {
            "cut": Control("Cut layer", {at: str(at) for at in spec_of(result).cuts}, text.USUAL_CUT, about),
            "attacker": Control("Attacker", {name: DECODERS[name].title for name in shared.decoders(result)}),
            "size": photos.size_control(result),
            "labelled": Control("Labels known beforehand", {n: f"{n:,}" for n in shared.labelled_counts(result)}),
        }

    def answer(self, at: Choices) -> str:
        return text.answer(self.result, at["cut"], at["attacker"], at["labelled"])

    def diagram(self, at: Choices) -> Html:
        *titles, last = NETWORKS[spec_of(self.result).network].stages
        layers = enumerate(zip(titles, shared.shapes(self.result), strict=True), start=1)
        stages = [
            item("image", "Image", f"3 × {SIZE} × {SIZE}"),
            *(item("layers", title, " × ".join(map(str, shape)), cut == at["cut"]) for cut, (title, shape) in layers),
            item("layers", last, "and classifier"),
            item("sell", "Label", f"1 of {shared.classes(self.result)}"),
        ]
        client, server = party("Client", *stages[: at["cut"] + 1]), party("Server", *stages[at["cut"] + 1 :])
        return diagram(client, wire("activations", "gradients"), server)

    def picture(self, at: Choices) -> Html:
        return photos.gallery(self.result, f"{at['attacker']}-{at['cut']}", at["size"])

    def chart(self, at: Choices) -> tuple[Chart, str]:
        chart = charts.both_leaks_chart(self.result, at["cut"], at["attacker"], at["labelled"])
        return chart, "The image leak and the label leak, by cut"

    def teaser(self) -> tuple[str, Html]:
        cut, attacker = self.usual["cut"], self.usual["attacker"]
        return text.image_answer(self.result, cut, attacker), photos.strip(self.result, f"{attacker}-{cut}")

    def size(self) -> list[str]:
        return shared.size(self.result)

    def summary(self) -> Summary:
        result, spec, labelled = self.result, spec_of(self.result), self.usual["labelled"]
        first = text.image_answer(result, spec.cuts[0], spec.best_decoder)
        last = text.answer(result, spec.cuts[-1], spec.best_decoder, labelled)
        return Summary([first, last], shared.SERVER, shared.limits(result))

    def report_figures(self) -> ReportFigures:
        result, cut = self.result, self.usual["cut"]
        evidence: list[Figure] = [
            ("How closely images are rebuilt", charts.image_chart(result, "psnr")),
            (f"Pictures sent through this network, and rebuilt at cut {cut}", self.picture(self.usual)),
            (f"Labels read from the gradients at cut {cut}", charts.probe_chart(result, cut, "finished")),
        ]
        about = "The one defence here is a deeper cut, which costs the clients work. The study `noise` tries others."
        return ReportFigures(evidence, self.diagram(self.usual), [("Each cut", charts.cut_table(result))], about)
