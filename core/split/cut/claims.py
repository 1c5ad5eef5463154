"""This module judges the paper's claims about the cut, judged by one result."""

from itertools import pairwise

from ...results import Result, Row
from ...results.collection import ResultCollection
from ...views.claims import Claim, compare, figures, judge, published, shown_in
from ...views.words import value
from ..text import label_baseline, labelled_counts
from .spec import CutSpec, spec_of
from .text import inversion, probe

SAME_IMAGE = 0.98  # From this SSIM up, we take a reconstruction for its original.


def claims(results: ResultCollection) -> list[Claim]:
    result = next(results.each(network="resnet18"), None)
    return claims_of(result) if result else []


def claims_of(result: Result) -> list[Claim]:
    """Judge them by the paper's own attacks, if the run has them."""
    spec = spec_of(result)
    attacker = "published" if "published" in spec.chosen_decoders else spec.best_decoder
    falls, rises = _falls(inversion(result, attacker)), _rises(probe(result, attacker, labelled_counts(result)[-1]))
    opposite = judge(
        "The two leaks move in opposite directions, so no cut is simply more private.",
        falls and rises,
        f"From cut 1 to cut 4 the image leak {'falls' if falls else 'does not fall steadily'}, "
        f"and the label leak {'rises' if rises else 'does not rise beyond its interval'}.",
        "",
    )
    return [
        *shown_in("Image leak", _image_claims(result, spec, attacker)),
        *shown_in("Label leak", [*_label_claims(result, attacker), opposite]),
        *shown_in("Training methods", _training(result)),
    ]


def _falls(rows: list[Row]) -> bool:
    return all(first.value > second.value for first, second in pairwise(rows)) and rows[0].exceeds(rows[-1])


def _rises(rows: list[Row]) -> bool:
    return rows[-1].exceeds(rows[0])


def _image_claims(result: Result, spec: CutSpec, attacker: str) -> list[Claim]:
    psnr, ssim, theirs = inversion(result, attacker), inversion(result, attacker, "ssim"), published("split")["cut"]
    best = inversion(result, spec.best_decoder, "ssim")[0]
    return [
        judge("Reconstructions get steadily worse as the cut deepens.", _falls(psnr), f"PSNR by cut: {figures(psnr)}."),
        compare("PSNR falls from 41.8 dB at cut 1 to 24.3 dB at cut 4.", spec, psnr, theirs["psnr"]),
        compare("SSIM falls from 0.995 to 0.81.", spec, ssim, theirs["ssim"]),
        judge(
            "A reconstruction at cut 1 is, in effect, the original image.",
            best.value >= SAME_IMAGE,
            f"The best attack of this run reaches an SSIM of {value(best)}, where 1 is identical.",
        ),
    ]


def _label_claims(result: Result, attacker: str) -> list[Claim]:
    theirs, most = published("split")["cut"], labelled_counts(result)[-1]
    labels = probe(result, attacker, most)
    baselines = [label_baseline(result, most, cut=row["cut"]) for row in labels]
    norm = result.series("cut", "label_auc", attack="norm", stage="finished")
    other_model = "The paper attacks a separately trained and more accurate network here."
    return [
        judge(
            "A gradient's length alone tells two groups of classes apart, at every cut.",
            len(norm) == len(spec_of(result).cuts) and all(row.bounds[0] > 0.5 for row in norm),
            f"AUC by cut: {figures(norm)}, where 0.5 is chance.",
            other_model,
        ),
        compare("That AUC is about 0.64.", result.spec, norm, theirs["label_auc"], other_model),
        judge(
            "A probe reads the ten-class label from the gradient, far above chance.",
            all(row.exceeds(baseline) for row, baseline in zip(labels, baselines, strict=True)),
            f"By cut: {figures(labels)}, against {figures(baselines)} without the gradients.",
        ),
        compare(
            "It reads 56% at cut 1, and 69 to 72% deeper.", result.spec, labels, theirs["label_accuracy"], other_model
        ),
        judge(
            "The label leak rises as the cut deepens.",
            _rises(labels),
            f"By cut: {figures(labels)}.",
            "With so many labelled gradients a probe has little room left to rise.",
        ),
    ]


def _training(result: Result) -> list[Claim]:
    accuracy = result.series("cut", "accuracy", method="sflv1")
    middle = sum(published("split")["cut"]["accuracy_range"]) / 2
    return [
        compare("SFLV1 reaches 74 to 79% accuracy in 50 rounds.", result.spec, accuracy[:1], [middle]),
        judge(
            "That accuracy varies with the cut.",
            len({row.value for row in accuracy}) > 1,
            f"Ours is {value(accuracy[0])} at every cut, because SFLV1 is FedAvg wherever the network is cut.",
            "The authors' code makes the server's optimiser anew for each batch, which is the likely cause.",
        ),
    ]
