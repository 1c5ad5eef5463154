"""This module shows a `cut` result on a network that is only run, where a deeper cut's price is work."""

from ....results import Row
from ....views.chart import Chart
from ....views.diagram import hundred
from ....views.html import Html, sentence
from ....views.scene import Choices, Summary
from ....views.words import byte_count, in_hundred, literal, value
from ...view.wording import FrozenScene
from . import figures
from .scene import CutScene

METHOD = """
This network is **already trained**, and is only run. A device runs its first layers and sends their output, the
**activations**, to a server, which runs the rest.

The server also holds the device's half, as anyone does who can download the network. It sends photos of its own through
that half, and trains a small **decoder** from activations back to pixels. The decoder is scored on photos that it has
never seen, beside the mean image. Each photo on show is scored by itself, and the answer's words follow how well its
edges come back.

A deeper cut leaves more of the work on the device. That is the price of what it hides.
"""


class FrozenCutScene(CutScene, FrozenScene):
    main_table = figures.cost_table
    about_defences = "The one defence here is a deeper cut, which costs the client work. The study `noise` tries noise."

    def _work(self, at: Choices) -> Row:
        return self.result.one("client_share", cut=at["cut"])

    def _sent(self, at: Choices) -> str:
        return byte_count(self.result.one("bytes", cut=at["cut"]).value)

    def note(self, at: Choices) -> str:
        return f"After {literal(self.spec.layers[at['cut'] - 1])}" if self.spec.layers else super().note(at)

    def answer(self, at: Choices) -> str:
        return f"Your device does **{self._work(at).value:.0%} of the work**. {self.seen(at)}"

    def expert(self, at: Choices) -> str:
        return f"The network is {self.network}. {super().expert(at)}"

    def tally(self, at: Choices) -> Html:
        work, photo = in_hundred(self._work(at).value), byte_count(3 * self.spec.image_size**2)
        about = f"**What it costs.** Your device sends {self._sent(at)} for {photo} of pixels. Of the work:"
        return sentence(about) + hundred(("good", work, "on your device"), ("empty", 100 - work, "on the server"))

    def chart(self, at: Choices) -> tuple[Chart, str]:
        return figures.leak_and_work_chart(self.result, at["cut"]), "What a deeper cut hides, and what it costs"

    def _finding(self, at: Choices) -> str:
        layer = f", after {literal(self.spec.layers[at['cut'] - 1])}" if self.spec.layers else ""
        return (
            f"At **cut {at['cut']}**{layer}, a server that {self.image_finding(self.image_score(at))} The client does "
            f"{value(self._work(at))} of the work, and sends {self._sent(at)} for an image.{self.label_line(at)}"
        )

    def summary(self) -> Summary:
        limits = self.limits()
        if self.spec.is_own and "labelled" not in self.controls:
            limits.append("Labels were not attacked, since the network has no output for each class of the images.")
        return Summary([self._finding(self.usual | {"cut": cut}) for cut in self.spec.cuts], self.attacker(), limits)
