"""This module computes the study `cut`. It trains by each method, and then attacks SFLV1's network at every cut."""

from functools import partial

import numpy as np
from torch import nn

from ...results import Findings, Row
from ...work import Checkpoints, Progress
from ..cut.spec import CutSpec
from ..parts import METHODS
from . import gallery
from .batches import DeviceImages
from .costs import cost_rows
from .inversion import Encoder, fit_decoders, score_decoders, score_mean_image
from .network import export_weights
from .seeds import label_rows, over_seeds
from .training import Trained, Training, train

LARGE_LAYER = 200_000  # weights; no layer of width 16 has as many


def _one_seed(spec: CutSpec, data: DeviceImages, seed: int, checkpoints: Checkpoints, progress: Progress) -> Findings:
    own, images, labels, others = progress.split(3, 2 * len(spec.chosen_decoders), 1, 3 * (len(spec.methods) - 1))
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
            if METHODS[method].averaged != "everything":
                training = Training(spec, sflv1.data, sflv1.seed, method, cuts[0] or 1)
                curve = train(training, checkpoints, piece.named(f"Training by the method {method}")).rows
            for cut in cuts:
                costs = cost_rows(spec, len(sflv1.data.y_train), sflv1.data.classes, method, cut or 1)
                rows += [row.placed(method=method, cut=cut) for row in curve + costs]
    return rows


def _image_leak(training: Training, trained: Trained, checkpoints: Checkpoints, progress: Progress) -> Findings:
    attackers, encoder = training.spec.chosen_decoders, Encoder(training, trained.network)
    untrained = Encoder(training, training.new_network().eval(), "untrained")
    references = [row.placed(cut=cut) for row in score_mean_image(training.data) for cut in training.spec.cuts]
    findings = Findings(references, images=gallery.originals(training))
    attacks = [*((encoder, attacker) for attacker in attackers), (untrained, training.spec.best_decoder)]
    for (source, attacker), part in progress.each(attacks):
        part = part.named(f"Inverting the {source.name} network with the {attacker} decoder")
        name = f"inversion-{training.name}-{source.name}-{attacker}"
        findings += checkpoints.keep(name, _invert, source, attacker, checkpoints, part)
    return findings


def _invert(encoder: Encoder, attacker: str, checkpoints: Checkpoints, progress: Progress) -> Findings:
    decoders = fit_decoders(encoder, attacker, tuple(encoder.training.spec.cuts), checkpoints, progress)
    rows = [row.placed(attacker=attacker) for row in score_decoders(encoder, decoders)]
    if encoder.name == "untrained":
        return Findings([row.placed(attack="untrained") for row in rows])
    weights: dict[str, np.ndarray] = {}
    if attacker == encoder.training.spec.best_decoder:  # all that a user's own photo needs
        kept = {"encoder": encoder.network[:-1]} | {f"decoder{cut}": decoder for cut, decoder in decoders.items()}
        weights = {name: _compact(array) for name, array in export_weights(nn.ModuleDict(kept)).items()}
    images = gallery.reconstructions(encoder, decoders, f"{attacker}-{{cut}}")
    return Findings([row.placed(attack="inversion") for row in rows], images=images, weights=weights)


def _compact(weights: np.ndarray) -> np.ndarray:
    """Keep large layers in half precision, so that a result of width 64 is small enough to bundle."""
    return weights.astype(np.float16) if weights.size > LARGE_LAYER else weights


compute = partial(over_seeds, _one_seed)
