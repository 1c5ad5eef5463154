"""This module computes the study `cut`. It trains by each method, and then attacks SFLV1's network at every cut."""

from dataclasses import replace
from functools import partial

import numpy as np
from torch import nn

from ...base.progress import Progress
from ...results import Findings, Row
from ...results.checkpoints import Checkpoints
from ..cut.spec import CutSpec
from ..parts import METHODS, OTHER_IMAGES
from .batches import DeviceImages
from .costs import cost_rows
from .gallery import Pipeline, Show, compact_weights, for_visitors, pictures_for, stored_halves
from .inversion import Encoder, fit_decoders, score_decoders, score_mean_image
from .label_attacks import label_rows
from .seeds import over_seeds
from .training import Trained, Training, train

SOURCES = {
    "trained": "on the client's images",
    OTHER_IMAGES.name: "on other images",
    "untrained": "against an untrained network",
}


def _one_seed(spec: CutSpec, data: DeviceImages, checkpoints: Checkpoints, seed: int, progress: Progress) -> Findings:
    own, images, labels, others = progress.split(3, 1 + 2 * len(spec.chosen_decoders), 1, 3 * (len(spec.methods) - 1))
    training = Training(spec, data, seed, "sflv1")
    trained = train(training, checkpoints, own.named("Training by SFLV1"))
    findings = _image_leak(training, trained, checkpoints, images)
    findings += Findings(
        label_rows(training, trained, tuple(spec.cuts), checkpoints, labels.named("Reading labels from gradients"))
    )
    return findings + Findings(_method_rows(spec, training, trained, checkpoints, others))


def _method_rows(
    spec: CutSpec, sflv1: Training, trained: Trained, checkpoints: Checkpoints, progress: Progress
) -> list[Row]:
    rows = []
    for method, part in progress.each(spec.methods):
        for cuts, piece in part.each(spec.trainings(method)):
            curve = trained.rows  # FL is SFLV1 without the cut
            if METHODS[method].averaged != "everything" or METHODS[method].resets:
                training = Training(spec, sflv1.data, sflv1.seed, method, cuts[0] or 1)
                curve = train(training, checkpoints, piece.named(f"Training by the method {method}")).rows
            for cut in cuts:
                costs = cost_rows(spec, len(sflv1.data.y_train), sflv1.data.classes, method, cut or 1)
                rows += [row.placed(method=method, cut=cut) for row in curve + costs]
    return rows


def _image_leak(training: Training, trained: Trained, checkpoints: Checkpoints, progress: Progress) -> Findings:
    spec, encoder = training.spec, Encoder(training, trained.network)
    untrained = Encoder(training, training.new_network().eval(), "untrained")
    references = [row.placed(cut=cut) for row in score_mean_image(training.data) for cut in spec.cuts]
    findings = Findings(references)
    attacks = [(encoder, attacker) for attacker in spec.chosen_decoders]
    attacks += [(replace(encoder, name=OTHER_IMAGES.name), spec.best_decoder), (untrained, spec.best_decoder)]
    for (source, attacker), part in progress.each(attacks):
        part = part.named(f"Training the {attacker} decoder {SOURCES[source.name]}")
        name = f"inversion-{training.name}-{source.name}-{attacker}"
        findings += checkpoints.keep(name, _invert, source, attacker, checkpoints, part)
    return findings


def _invert(encoder: Encoder, attacker: str, checkpoints: Checkpoints, progress: Progress) -> Findings:
    decoders = fit_decoders(encoder, attacker, tuple(encoder.training.spec.cuts), checkpoints, progress)
    rows = [row.placed(attacker=attacker) for row in score_decoders(encoder, decoders)]
    if encoder.name == "untrained":
        return Findings([row.placed(attack="untrained") for row in rows])
    training, label = encoder.training, encoder.name if encoder.name == OTHER_IMAGES.name else attacker
    findings = Findings([row.placed(attack="inversion") for row in rows])
    for cut, decoder in decoders.items():
        pipeline = _pipeline(encoder.network[:cut], decoder, label, cut)
        findings += Findings(images=pipeline.show(pictures_for(training), training.data.device))
    if label == training.spec.best_decoder:  # A user's own photo needs only these.
        kept = {"encoder.": encoder.network[:-1]} | {f"decoder{cut}.": decoder for cut, decoder in decoders.items()}
        findings += Findings(weights=compact_weights(kept))
    return findings


def _pipeline(client: nn.Module, decoder: nn.Module, label: str, cut: int) -> Pipeline:
    return Pipeline(lambda picture, _: client(picture), decoder, label, str(cut))


def open_stored(spec: CutSpec, weights: dict[str, np.ndarray]) -> Show:
    """Rebuild a result's stored networks, for a visitor's photo at every cut."""
    halves = {cut: stored_halves(spec, weights, cut, ("encoder.", f"decoder{cut}.")) for cut in spec.cuts}
    return for_visitors([_pipeline(*halves[cut], spec.best_decoder, cut) for cut in spec.cuts])


compute = partial(over_seeds, _one_seed)
