"""This module describes a `noise` result on a network that is not trained.

There the noise's price is changed answers.
"""

from ...base.parts import GREEN, Label
from ...results import Row
from ...views.diagram import hundred
from ...views.html import Html, sentence
from ...views.scene import Choices, Control, ReportFigures, Summary
from ...views.words import headline, in_hundred, scored
from .. import text as shared
from ..parts import NEIGHBOURS, PRETRAINED
from . import charts, text
from .scene import NoiseScene
from .spec import spec_of

USUAL_SIGMA = 1  # The noise is then as large as the activations.


class FrozenNoiseScene(NoiseScene):
    @property
    def _searches(self) -> bool:
        network = PRETRAINED.get(spec_of(self.result).network)
        return bool(network and network.searches)

    @property
    def _answers(self) -> str:
        return "search results" if self._searches else "answers"

    @property
    def useful(self) -> Label:
        return Label("agreement", f"{self._answers.capitalize()} that stay the same", GREEN)

    def _agreement(self, sigma: float) -> Row:
        return self.result.one("agreement", sigma=sigma)

    def make_controls(self) -> dict[str, Control]:
        sigmas = text.sigmas(self.result)
        usual = min(sigmas, key=lambda sigma: abs(sigma - USUAL_SIGMA))
        return {"sigma": Control("Noise (sigma)", {at: f"{at:g}" for at in sigmas}, usual), **self.photo_controls()}

    def answer(self, at: Choices) -> str:
        seen = f"The server never gets the photo, {shared.rebuilds(self.journey(at).likeness, 'it')}."
        if not at["sigma"]:
            return f"With no noise, the model works as usual. {seen}"
        changed = 100 - in_hundred(self._agreement(at["sigma"]).value)
        return f"Noise at level {at['sigma']:g} changes **{changed} in a hundred** of the {self._answers}. {seen}"

    def expert(self, at: Choices) -> str:
        result, sigma = self.result, at["sigma"]
        kept = f"the {NEIGHBOURS} nearest neighbours" if self._searches else "top answers"
        return (
            f"The network is {shared.network_name(spec_of(result))}, and sigma 1 is as large as its activations. Of "
            f"{kept}, {scored(self._agreement(sigma))} stay. "
            f"{shared.image_line(result, self.journey(at), text.inversion(result, sigma))} It trains against the noise."
        )

    def tally(self, at: Choices) -> Html:
        same = in_hundred(self._agreement(at["sigma"]).value)
        job = "searches for similar photos" if self._searches else "names what is in each photo"
        marks = hundred(("good", same, "stay the same"), ("leak", 100 - same, "are changed by the noise"))
        return sentence(f"**What it costs.** The model {job}. Of 100 {self._answers}:") + marks

    def summary(self) -> Summary:
        result = self.result
        findings = [
            f"With noise of **sigma {sigma:g}**, {headline(self._agreement(sigma))} of the {self._answers} stay the "
            f"same. A server that {shared.image_finding(result, text.inversion(result, sigma))}"
            for sigma in text.sigmas(result)
        ]
        attacker = f"{shared.attacker_note(result)} It knows the noise, and trains against it."
        return Summary(findings, attacker, [*shared.limits(result), "This noise carries no formal guarantee."])

    def report_figures(self) -> ReportFigures:
        about = "The one defence here is noise. Its sigma is in units of the activations' root mean square."
        return ReportFigures(
            self.evidence(), self.diagram(self.usual), [("Each sigma", charts.sigma_table(self.result))], about
        )
