"""This module words what a `noise` result says."""

from ...results import Result, Row
from ...views.words import headline, points, value
from ..text import likeness, mean_image
from .spec import spec_of


def sigmas(result: Result) -> list[float]:
    return result.positions("sigma", "accuracy", defence="noise")


def usual_sigma(result: Result) -> float:
    """Return the measured sigma nearest to the one that the paper recommends."""
    return min(sigmas(result), key=lambda sigma: abs(sigma - 4))


def accuracy(result: Result, sigma: float) -> Row:
    return result.one("accuracy", defence="noise", sigma=sigma)


def inversion(result: Result, sigma: float, metric: str = "psnr", attacker: str | None = None) -> Row:
    return result.one(metric, defence="noise", sigma=sigma, attacker=attacker or spec_of(result).best_decoder)


def answer(result: Result, sigma: float) -> str:
    clean, noisy = accuracy(result, 0), accuracy(result, sigma)
    image, baseline = inversion(result, sigma), mean_image(result)
    seen = f"rebuilds images **{likeness(image, baseline)}**, at {headline(image)}"
    if not sigma:
        return (
            f"With **no noise** the model is {headline(clean)} accurate, and the server {seen} against "
            f"{value(baseline)} for a blind guess."
        )
    cost = (
        f"**{points(clean.value - noisy.value)}** of accuracy"
        if clean.exceeds(noisy)
        else "no accuracy that we can measure"
    )
    return (
        f"Noise of **sigma {sigma:g}** costs {cost} ({value(noisy)} against {value(clean)}). The server {seen}, "
        f"against {value(inversion(result, 0))} without noise and {value(baseline)} for a blind guess."
    )
