"""This module words what a `cut` result says."""

from ...results import Result, Row
from ...views.words import headline, value
from ..text import label_guess, likeness, mean_image
from .spec import spec_of

USUAL_CUT = 2  # The paper adds its noise here.


def inversion(result: Result, attacker: str, metric: str = "psnr") -> list[Row]:
    return result.series("cut", metric, attack="inversion", attacker=attacker)


def probe(result: Result, attacker: str, labelled: int, stage: str = "finished") -> list[Row]:
    """Return the scores of that attacker's probe, or of the run's best probe if that attacker has none."""
    spec = spec_of(result)
    name = attacker if attacker in spec.chosen_probes else spec.best_probe
    return result.series("cut", "label_accuracy", attack="probe", attacker=name, labelled=labelled, stage=stage)


def image_answer(result: Result, cut: int, attacker: str) -> str:
    image, baseline = inversion(result, attacker)[cut - 1], mean_image(result)
    return (
        f"At **cut {cut}** the server rebuilds images **{likeness(image, baseline)}**, at {headline(image)} against "
        f"{value(baseline)} for a blind guess."
    )


def answer(result: Result, cut: int, attacker: str, labelled: int) -> str:
    labels, guess = probe(result, attacker, labelled)[cut - 1], label_guess(result)
    reading = f"reads {headline(labels)} of the rest" if labels.exceeds(guess) else f"finds nothing: {headline(labels)}"
    return (
        f"{image_answer(result, cut, attacker)} In a second setting the server keeps the labels secret, and a client "
        f"who knows {labelled:,} of them {reading} from the gradients, against {value(guess)} by guessing."
    )
