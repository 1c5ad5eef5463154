"""This module judges the paper's claims about noise by one result."""

import math

from ....results import Result, Row
from ....results.collection import ResultCollection
from ....views.claims import Claim, Figures, compare, figures, judge, published, shown_in
from ....views.words import scored, value
from ...parts import MEAN_IMAGE, TITLES
from ...schema import QUALITY
from ...view.scores import accuracy_at, at_sigma, mean_image
from ..spec import PAPERS_CUT, spec_of

CHANCE = 0.1  # There are ten classes.
HURTS = "Up to there, noise hurts the attacker more than the model."
SURVIVES = "Photos still come back through noise of 8."


def claims(results: ResultCollection) -> list[Claim]:
    result = next(results.each(network="resnet18", cut=PAPERS_CUT), None)
    return claims_of(result, results) if result else []


def claims_of(result: Result, results: ResultCollection) -> list[Claim]:
    """Judge the claims by one result, or by one at hand if its cut is not the paper's. Others add to the evidence."""
    if spec_of(result).cut != PAPERS_CUT:
        return claims(results)
    attacker = spec_of(result).papers_decoder
    each = {4: _moderate_noise(result, attacker), 8: _heavy_noise(result, attacker)}
    judged = [
        claim.showing(_figures(result, attacker, sigma))
        for sigma, claims in each.items()
        for claim in shown_in("By sigma", claims, result, sigma=f"{sigma:g}")
    ]
    return [_with_bottleneck(_with_adapting(claim, results), results) for claim in judged]


def _with_adapting(claim: Claim, results: ResultCollection) -> Claim:
    """Add what noise does on a real network whose server adapts, to the claim about who is hurt more."""
    for real in results.each(network="resnet18-imagenet", cut=PAPERS_CUT) if claim.text == HURTS else ():
        if kept := real.find("adapted_agreement", sigma=1):
            likeness = at_sigma(real, 1, "ssim")
            words = (
                f"On ImageNet's ResNet-18 at sigma 1, a server that adapts keeps {value(kept)} of its answers, and the "
                f"photos keep an SSIM of {value(likeness)}."
            )
            return claim.adding(
                words, {"ImageNet's ResNet-18, sigma 1": {"Answers kept": kept, "SSIM, ours": likeness}}
            )
    return claim


def _with_bottleneck(claim: Claim, results: ResultCollection) -> Claim:
    """Add what the paper's network leaks through a bottleneck, to the claim that photos survive noise."""
    for result in results.each(network="resnet18") if claim.text == SURVIVES else ():
        if rows := result.select("psnr", defence="bottleneck", attacker=spec_of(result).best_decoder):
            words = f"Bottlenecks at cut {spec_of(result).cut}, which the paper does not try, leave {figures(rows)}."
            return claim.adding(words, {f"Bottleneck {row['strength']:g}": {"PSNR, ours": row} for row in rows})
    return claim


def _figures(result: Result, attacker: str, sigma: float) -> Figures:
    headings = {f"{metric.upper()}, {TITLES[attacker].lower()}": metric for metric in QUALITY}
    lines = {
        f"Sigma {each:g}": {"Accuracy": accuracy_at(result, each)}
        | {heading: at_sigma(result, each, metric, attacker) for heading, metric in headings.items()}
        for each in spec_of(result).slider_sigmas
        if each in (0, sigma)
    }
    return lines | {MEAN_IMAGE.title: {heading: mean_image(result, metric) for heading, metric in headings.items()}}


def _theirs(metric: str, sigma: float) -> float:
    table = published("split")["noise"]
    return table[metric][table["sigma"].index(sigma)]


def _left_out(texts: tuple[str, ...], sigma: float) -> list[Claim]:
    return [Claim(text, "Not tested at this size", f"This run leaves out sigma {sigma}.") for text in texts]


def _moderate_noise(result: Result, attacker: str) -> list[Claim]:
    holds, hurts, ssim, level = texts = (
        "Noise of 4 costs only 2 right answers in a hundred.",
        HURTS,
        "That noise takes the rebuilt photos' likeness from 0.98 to 0.85.",
        "About 90% of the answers are right without noise, and 88% with it.",
    )
    if 4 not in spec_of(result).slider_sigmas:
        return _left_out(texts, 4)
    clean, noisy = accuracy_at(result, 0), accuracy_at(result, 4)
    sharp, blurred = (at_sigma(result, sigma, "ssim", attacker) for sigma in (0, 4))
    margin = math.hypot(clean.value - clean.bounds[0], noisy.bounds[1] - noisy.value)
    model_loss = _share_lost(clean, noisy, CHANCE)
    attacker_loss = _share_lost(sharp, blurred, mean_image(result, "ssim").value)
    return [
        judge(
            holds,
            clean.value - noisy.value - margin <= _theirs("accuracy", 0) - _theirs("accuracy", 4),
            f"Our accuracy goes from {scored(clean)} to {scored(noisy)}.",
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


def _share_lost(before: Row, after: Row, baseline: float) -> float:
    return (before.value - after.value) / (before.value - baseline) if before.value > baseline else 0.0


def _heavy_noise(result: Result, attacker: str) -> list[Claim]:
    survives, quality, costs, level = texts = (
        SURVIVES,
        "They then score 22 for exact pixels, and have a likeness of 0.74.",
        "Noise of 8 costs right answers.",
        "With that much noise, 84% of the answers are right.",
    )
    if 8 not in spec_of(result).slider_sigmas:
        return _left_out(texts, 8)
    clean, noisy, baseline = accuracy_at(result, 0), accuracy_at(result, 8), mean_image(result)
    psnr, ssim = (at_sigma(result, 8, metric, attacker) for metric in ("psnr", "ssim"))
    return [
        judge(
            survives,
            psnr.exceeds(baseline),
            f"The attack reaches a PSNR of {scored(psnr)}, and the mean image {scored(baseline)}.",
        ),
        compare(quality, result.spec, [psnr, ssim], [_theirs("psnr", 8), _theirs("ssim", 8)]),
        judge(costs, clean.exceeds(noisy), f"Our accuracy goes from {scored(clean)} to {scored(noisy)}."),
        compare(level, result.spec, [noisy], [_theirs("accuracy", 8)]),
    ]
