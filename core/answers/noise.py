"""What a `noise` result says."""

import math

from ..specs import NoiseSpec, Result, Row
from .claims import Claim, compare, judge, published, shown_in
from .cut import likeness, mean_image
from .words import headline, points, scored, value

CHANCE = 0.1  # ten classes


def sigmas(result: Result) -> list[float]:
    return result.positions("sigma", "accuracy", defence="noise")


def usual_sigma(result: Result) -> float:
    """The measured sigma nearest to the one that the paper recommends."""
    return min(sigmas(result), key=lambda sigma: abs(sigma - 4))


def accuracy(result: Result, sigma: float) -> Row:
    return result.one("accuracy", defence="noise", sigma=sigma)


def inversion(result: Result, sigma: float, metric: str = "psnr", attacker: str | None = None) -> Row:
    assert isinstance(result.spec, NoiseSpec)
    return result.one(metric, defence="noise", sigma=sigma, attacker=attacker or result.spec.best_attacker)


def answer(result: Result, sigma: float) -> str:
    clean, noisy = accuracy(result, 0), accuracy(result, sigma)
    image, blind = inversion(result, sigma), mean_image(result)
    seen = f"rebuilds images **{likeness(image, blind)}**, at {headline(image)}"
    if not sigma:
        return (
            f"With **no noise** the model is {headline(clean)} accurate, and the server {seen} against "
            f"{value(blind)} for a blind guess."
        )
    cost = (
        f"**{points(clean.value - noisy.value)}** of accuracy"
        if clean.exceeds(noisy)
        else "no accuracy that we can measure"
    )
    return (
        f"Noise of **sigma {sigma:g}** costs {cost} ({value(noisy)} against {value(clean)}). The server {seen}, "
        f"against {value(inversion(result, 0))} without noise and {value(blind)} for a blind guess."
    )


def claims(result: Result) -> list[Claim]:
    """Judged by the paper's own decoder, if the run has it."""
    assert isinstance(result.spec, NoiseSpec)
    attacker = "published" if "published" in result.spec.attackers else "strong"
    return shown_in("By sigma", [*_moderate_noise(result, attacker), *_heavy_noise(result, attacker)])


def _theirs(metric: str, sigma: float) -> float:
    table = published("split")["noise"]
    return table[metric][table["sigma"].index(sigma)]


def _left_out(texts: tuple[str, ...], sigma: float) -> list[Claim]:
    return [Claim(text, "Not tested at this size", f"This run leaves out sigma {sigma}.") for text in texts]


def _moderate_noise(result: Result, attacker: str) -> list[Claim]:
    holds, hurts, ssim, level = texts = (
        "Accuracy holds out to sigma 4, where it is 2 points down.",
        "Up to there, noise hurts the attacker more than the model.",
        "SSIM falls from 0.98 to 0.85 at sigma 4.",
        "Accuracy is 90.1% without noise, and near 88% at sigma 4.",
    )
    if 4 not in sigmas(result):
        return _left_out(texts, 4)
    clean, noisy = accuracy(result, 0), accuracy(result, 4)
    sharp, blurred = (inversion(result, sigma, "ssim", attacker) for sigma in (0, 4))
    margin = math.hypot(clean.value - clean.bounds[0], noisy.bounds[1] - noisy.value)
    model_loss = _share_lost(clean, noisy, CHANCE)
    attacker_loss = _share_lost(sharp, blurred, mean_image(result, "ssim").value)
    return [
        judge(
            holds,
            clean.value - noisy.value - margin <= _theirs("accuracy", 0) - _theirs("accuracy", 4),
            f"Ours goes from {scored(clean)} to {scored(noisy)}.",
            "A likely cause: a narrower network, trained for less time, has fewer channels to average the noise over.",
        ),
        judge(
            hurts,
            attacker_loss > model_loss,
            f"Of what each has over a blind guess, the attacker's SSIM loses {attacker_loss:.0%} and the model's "
            f"accuracy {model_loss:.0%}.",
        ),
        compare(ssim, result.spec, [sharp, blurred], [_theirs("ssim", 0), _theirs("ssim", 4)]),
        compare(level, result.spec, [clean, noisy], [_theirs("accuracy", 0), _theirs("accuracy", 4)]),
    ]


def _share_lost(before: Row, after: Row, blind: float) -> float:
    return (before.value - after.value) / (before.value - blind) if before.value > blind else 0.0


def _heavy_noise(result: Result, attacker: str) -> list[Claim]:
    survives, quality, costs, level = texts = (
        "The attack survives sigma 8.",
        "It still reaches 22 dB and an SSIM of 0.74 there.",
        "By sigma 8 the noise costs accuracy.",
        "Accuracy is then 84%.",
    )
    if 8 not in sigmas(result):
        return _left_out(texts, 8)
    clean, noisy, blind = accuracy(result, 0), accuracy(result, 8), mean_image(result)
    psnr, ssim = (inversion(result, 8, metric, attacker) for metric in ("psnr", "ssim"))
    return [
        judge(survives, psnr.exceeds(blind), f"It reaches {scored(psnr)}, and the mean image {scored(blind)}."),
        compare(quality, result.spec, [psnr, ssim], [_theirs("psnr", 8), _theirs("ssim", 8)]),
        judge(costs, clean.exceeds(noisy), f"Ours goes from {scored(clean)} to {scored(noisy)}."),
        compare(level, result.spec, [noisy], [_theirs("accuracy", 8)]),
    ]
