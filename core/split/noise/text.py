"""This module words what a `noise` result says."""

from ...results import Result, Row
from ...views import provenance
from ...views.words import counted, headline, in_hundred, points, scored, value
from ..photos import Likeness
from ..text import image_finding, image_rows, rebuilds
from .spec import spec_of

MISTAKES = 3  # The picture names this many.


def sigmas(result: Result) -> list[float]:
    return result.positions("sigma", "psnr", defence="noise")


def usual_sigma(result: Result) -> float:
    """Return the measured sigma nearest to the one that the paper recommends."""
    return min(sigmas(result), key=lambda sigma: abs(sigma - 4))


def accuracy(result: Result, sigma: float) -> Row:
    return result.one("accuracy", defence="noise", sigma=sigma)


def inversion(result: Result, sigma: float, metric: str = "psnr", attacker: str | None = None) -> Row:
    return image_rows(result, attacker or spec_of(result).best_decoder, metric, defence="noise", sigma=sigma)[0]


def costs_accuracy(result: Result, sigma: float) -> bool:
    return accuracy(result, 0).exceeds(accuracy(result, sigma))


def answers_lost(result: Result, sigma: float) -> int:
    """Count how many fewer answers in a hundred are right than without noise."""
    return max(0, in_hundred(accuracy(result, 0).value) - in_hundred(accuracy(result, sigma).value))


def plain_answer(result: Result, sigma: float, likeness: Likeness) -> str:
    seen = f"The server never gets the photo, {rebuilds(likeness, 'it')}."
    if not sigma:
        return f"With no noise, **{in_hundred(accuracy(result, 0).value)} answers in 100** are right. {seen}"
    if not costs_accuracy(result, sigma):
        return f"Noise at level {sigma:g} costs **no right answers** that we can measure. {seen}"
    lost = counted(answers_lost(result, sigma), "more mistake")
    return f"With noise at level {sigma:g}, the model makes **{lost} in a hundred**. {seen}"


def mistakes(result: Result, sigma: float) -> str:
    """Name the first test images that the network gets right without noise, and wrong with it."""
    names, answers = provenance.dataset(result).classes, result.details.get("answers")
    if not (names and answers and costs_accuracy(result, sigma)):
        return ""
    each = zip(result.details["labels"], answers["0"], answers[f"{sigma:g}"], strict=True)
    wrong = [f"{names[truth]} → {names[noisy]}" for truth, clean, noisy in each if truth == clean != noisy]
    return f"Now wrong: {', '.join(wrong[:MISTAKES])}."


def accuracy_line(result: Result, sigma: float) -> str:
    without = f", against {scored(accuracy(result, 0))} without noise" if sigma else ""
    return f"Accuracy: {scored(accuracy(result, sigma))}{without}."


def finding(result: Result, sigma: float) -> str:
    clean, noisy, image = accuracy(result, 0), accuracy(result, sigma), inversion(result, sigma)
    seen = f"A server that {image_finding(result, image)}"
    if not sigma:
        return f"With **no noise** the model is {headline(clean)} accurate. {seen}"
    cost = f"**{points(clean.value - noisy.value)}** of accuracy"
    if not costs_accuracy(result, sigma):
        cost = "no accuracy that we can measure"
    return f"Noise of **sigma {sigma:g}** costs {cost} ({value(noisy)} against {value(clean)}). {seen}"
