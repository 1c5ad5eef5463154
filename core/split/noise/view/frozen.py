"""This module shows a `noise` result on a network that is only run, where the noise's price is changed answers."""

from ....base.parts import GREEN, Label
from ....results import Row
from ....views.diagram import hundred
from ....views.html import Html, sentence
from ....views.scene import Choices, Summary
from ....views.words import headline, in_hundred, scored
from ...parts import NEIGHBOURS
from ...view.scores import at_sigma
from ...view.wording import FrozenScene
from ..spec import spec_of
from . import figures
from .scene import NoiseScene

METHOD = """
This network is **already trained**, and is only run, so it cannot adapt to the noise. The device adds Gaussian noise to
its activations before it sends them. At sigma 1 the noise is as large as the activations themselves.

The server knows the noise, and trains a new decoder against it at each sigma. **PSNR** is how close a rebuilt image is,
pixel by pixel: each 6 dB halves the error.

The price is the share of the network's answers that the noise changes. For a network that searches for similar photos,
it is the share of each photo's ten nearest neighbours.
"""


class FrozenNoiseScene(NoiseScene, FrozenScene):
    main_table = figures.sigma_table
    about_defences = "The one defence here is noise. Its sigma is in units of the activations' root mean square."
    usual_sigma = 1  # The noise is then as large as the activations.
    last_layers = "unchanged"

    @property
    def _answers(self) -> str:
        return "search results" if self.spec.searches else "answers"

    @property
    def useful(self) -> Label:
        return Label("agreement", f"{self._answers.capitalize()} that stay the same", GREEN)

    def _agreement(self, sigma: float) -> Row:
        return self.result.one("agreement", sigma=sigma)

    def answer(self, at: Choices) -> str:
        if not (sigma := at["sigma"]):
            return f"With no noise, the model works as usual. {self.seen(at)}"
        changed = 100 - in_hundred(self._agreement(sigma).value)
        return f"Noise at level {sigma:g} changes **{changed} in a hundred** of the {self._answers}. {self.seen(at)}"

    def expert(self, at: Choices) -> str:
        kept = f"the {NEIGHBOURS} nearest neighbours" if self.spec.searches else "top answers"
        return (
            f"The network is {self.network}, and sigma 1 is as large as its activations. Of "
            f"{kept}, {scored(self._agreement(at['sigma']))} stay. "
            f"{self.image_line(at, at_sigma(self.result, at['sigma']))} It trains against the noise."
        )

    def tally(self, at: Choices) -> Html:
        same = in_hundred(self._agreement(at["sigma"]).value)
        job = "searches for similar photos" if self.spec.searches else "names what is in each photo"
        marks = hundred(("good", same, "stay the same"), ("leak", 100 - same, "are changed by the noise"))
        return sentence(f"**What it costs.** The model {job}. Of 100 {self._answers}:") + marks

    def summary(self) -> Summary:
        findings = [
            f"With noise of **sigma {sigma:g}**, {headline(self._agreement(sigma))} of the {self._answers} stay the "
            f"same. A server that {self.image_finding(at_sigma(self.result, sigma))}"
            for sigma in spec_of(self.result).slider_sigmas
        ]
        attacker = f"{self.attacker()} It knows the noise, and trains against it."
        return Summary(findings, attacker, [*self.limits(), "This noise carries no formal guarantee."])
