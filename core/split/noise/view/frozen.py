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
from . import figures, frontier, sending_less
from .scene import NoiseScene

METHOD = """
This network is **already trained**, and its weights stay as they are. The device adds Gaussian noise to its activations
before it sends them. At sigma 1 the noise is as large as the activations themselves.

Both sides adapt at each sigma. The attacker trains a new decoder against the noise. The server trains a small
**denoiser** in front of its half, on the same photos and with at least as much computing. **PSNR** is how close a
rebuilt image is, pixel by pixel: each 6 dB halves the error.

The price is the share of the network's answers that the noise still changes. For a network that searches for similar
photos, it is the share of each photo's ten nearest neighbours. The fainter line is that of a server with no denoiser.

A **bottleneck** is a small pair of networks at the cut. The device's part sends a few channels, clipped and with a
little noise, and the server's part widens them again. They learn together to give the activations back.
"""


class FrozenNoiseScene(NoiseScene, FrozenScene):
    main_table = figures.sigma_table
    about_defences = "Sigma is in units of the activations' root mean square."
    usual_sigma = 1  # The noise is then as large as the activations.
    last_layers = "with their weights unchanged"

    @property
    def _answers(self) -> str:
        return "search results" if self.spec.searches else "answers"

    @property
    def _adapts(self) -> bool:
        """Tell whether the result measured a server that adapts, which those of release 0.1.0 did not."""
        return frontier.usefulness(self.result) == "adapted_agreement"

    @property
    def _server(self) -> str:
        return "a server that adapts" if self._adapts else "a server that does not adapt"

    @property
    def useful(self) -> Label:
        return Label(frontier.usefulness(self.result), f"{self._answers.capitalize()} kept by {self._server}", GREEN)

    def _kept(self, sigma: float) -> Row:
        return self.result.one(self.useful.name, sigma=sigma)

    def _otherwise(self, sigma: float) -> str:
        plain = self.result.one("agreement", sigma=sigma)
        return f", and one that does not keeps {scored(plain)}" if self._adapts and sigma else ""

    def answer(self, at: Choices) -> str:
        if not (sigma := at["sigma"]):
            return f"With no noise, the model works as usual. {self.seen(at)}"
        kept = f"**{in_hundred(self._kept(sigma).value)} {self._answers} in a hundred**"
        return f"At noise {sigma:g}, {self._server} keeps {kept}. {self.seen(at, 'It never gets the photo')}"

    def expert(self, at: Choices) -> str:
        sigma, kept = at["sigma"], f"the {NEIGHBOURS} nearest neighbours" if self.spec.searches else "top answers"
        return (
            f"The network is {self.network}, and sigma 1 is as large as its activations. Of {kept}, {self._server} "
            f"keeps {scored(self._kept(sigma))}{self._otherwise(sigma)}. "
            f"{self.image_line(at, self.image_score(at))} It trains against the noise."
        )

    def tally(self, at: Choices) -> Html:
        same = in_hundred(self._kept(at["sigma"]).value)
        job = "searches for similar photos" if self.spec.searches else "names what is in each photo"
        marks = hundred(("good", same, "stay the same"), ("leak", 100 - same, "are changed by the noise"))
        return sentence(f"**What it costs.** The model {job}. Of 100 {self._answers}:") + marks

    def summary(self) -> Summary:
        findings = [
            f"With noise of **sigma {sigma:g}**, {self._server} keeps {headline(self._kept(sigma))} of the "
            f"{self._answers}{self._otherwise(sigma)}. A server that {self.image_finding(at_sigma(self.result, sigma))}"
            for sigma in spec_of(self.result).slider_sigmas
        ]
        attacker = f"{self.attacker()} It knows the defence, and trains against it."
        limits = [*self.limits(), "This noise carries no formal guarantee."]
        return Summary([*findings, *sending_less.findings(self.result)], attacker, limits)
