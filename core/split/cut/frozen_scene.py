"""This module describes a `cut` result on a network that is not trained. With no gradients, a cut's price is work."""

from ...results import Row
from ...views.chart import Chart
from ...views.diagram import hundred
from ...views.html import Html, sentence
from ...views.scene import Choices, ReportFigures, Summary
from ...views.words import byte_count, in_hundred, literal, value
from .. import text as shared
from . import charts, text
from .scene import CutScene
from .spec import spec_of


class FrozenCutScene(CutScene):
    def _work(self, cut: int) -> Row:
        return self.result.one("client_share", cut=cut)

    def _sent(self, cut: int) -> str:
        return byte_count(self.result.one("bytes", cut=cut).value)

    def _image(self, cut: int) -> Row:
        return text.inversion(self.result, spec_of(self.result).best_decoder)[cut - 1]

    def _label_line(self, cut: int, labelled: int | None) -> str:
        if labelled is None:
            return ""
        return " " + text.label_line(self.result, *text.reading(self.result, cut, self.usual["attacker"], labelled))

    def note(self, at: Choices) -> str:
        layers = spec_of(self.result).layers
        return f"After {literal(layers[at['cut'] - 1])}" if layers else super().note(at)

    def answer(self, at: Choices) -> str:
        seen = shared.rebuilds(self.journey(at).likeness, "it")
        work = f"**{self._work(at['cut']).value:.0%} of the work**"
        return f"Your device does {work}. The server never gets the photo, {seen}."

    def expert(self, at: Choices) -> str:
        image = shared.image_line(self.result, self.journey(at), self._image(at["cut"]))
        network = shared.network_name(spec_of(self.result))
        return f"The network is {network}. {image}{self._label_line(at['cut'], at.get('labelled'))}"

    def tally(self, at: Choices) -> Html:
        work, photo = in_hundred(self._work(at["cut"]).value), byte_count(3 * spec_of(self.result).image_size ** 2)
        about = f"**What it costs.** Your device sends {self._sent(at['cut'])} for {photo} of pixels. Of the work:"
        return sentence(about) + hundred(("good", work, "on your device"), ("empty", 100 - work, "on the server"))

    def chart(self, at: Choices) -> tuple[Chart, str]:
        return charts.leak_and_work_chart(self.result, at["cut"]), "What a deeper cut hides, and what it costs"

    def summary(self) -> Summary:
        result, spec = self.result, spec_of(self.result)
        findings = [
            f"At **cut {cut}**{f', after {literal(spec.layers[cut - 1])}' if spec.layers else ''}, a server that "
            f"{shared.image_finding(result, self._image(cut))} The client does {value(self._work(cut))} of the work, "
            f"and sends {self._sent(cut)} for an image.{self._label_line(cut, self.usual.get('labelled'))}"
            for cut in spec.cuts
        ]
        limits = shared.limits(result)
        if spec.is_own and "labelled" not in self.controls:
            limits.append("Labels were not attacked, since the network has no output for each class of the images.")
        return Summary(findings, shared.attacker_note(result), limits)

    def report_figures(self) -> ReportFigures:
        about = "The one defence here is a deeper cut, which costs the client work. The study `noise` tries noise."
        return ReportFigures(
            self.evidence(), self.diagram(self.usual), [("Each cut", charts.cost_table(self.result))], about
        )
