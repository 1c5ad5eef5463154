"""This module computes the study `noise`.

It trains behind each defence, and lets an attacker who knows it start afresh.
"""

import math
from functools import partial

import torch

from ... import stats
from ...privacy import gaussian_epsilon
from ...results import Findings, Row
from ...work import Checkpoints, Progress
from ..noise.spec import NoiseSpec
from ..parts import DEFENCES, IMAGE_DEFENCES
from . import gallery
from .batches import DeviceImages, inference_batch, pixels
from .defences import Defence
from .inversion import Encoder, fit_decoders, score_decoders, score_mean_image
from .seeds import label_rows, over_seeds
from .training import Trained, Training, train


def _one_seed(spec: NoiseSpec, data: DeviceImages, seed: int, checkpoints: Checkpoints, progress: Progress) -> Findings:
    findings = Findings(score_mean_image(data), images=gallery.originals(Training(spec, data, seed, "sl")))
    for defence, part in progress.each([Defence(), *(Defence(*setting) for setting in spec.defences())]):
        findings += _one_defence(Training(spec, data, seed, "sl", spec.cut, defence), checkpoints, part)
    return Findings([row.placed(cut=spec.cut) for row in findings.rows], images=findings.images)


def _one_defence(training: Training, checkpoints: Checkpoints, progress: Progress) -> Findings:
    """An image defence meets the image attack, a label defence the label attacks, and no defence both."""
    name, strength = training.defence.name, training.defence.strength
    title = f"{name} at {strength:g}" if name else "no defence"
    learning, inverting, reading = progress.split(4, 2, 1)
    trained = train(training, checkpoints, learning.named(f"Training with {title}"))
    found = Findings(trained.rows)
    if name in (None, *IMAGE_DEFENCES):
        inverting = inverting.named(f"Inverting activations with {title}")
        found += checkpoints.keep(f"inversion-{training.name}", _invert, training, trained, checkpoints, inverting)
    sigma_zero = [] if name else [row.placed(defence="noise", sigma=0.0, strength=0.0) for row in found.rows]
    if name not in IMAGE_DEFENCES:
        reading = reading.named(f"Reading labels with {title}")
        found += Findings(label_rows(training, trained, (training.cut,), checkpoints, reading))
    place = {"defence": name, "strength": strength or None, "sigma": training.defence.sigma or None}
    return Findings([row.placed(**place) for row in found.rows] + sigma_zero, images=found.images)


def _invert(training: Training, trained: Trained, checkpoints: Checkpoints, progress: Progress) -> Findings:
    encoder, defence = Encoder(training, trained.network), training.defence
    findings = Findings(_signal_rows(training, trained))
    for attacker, part in progress.each(training.spec.chosen_decoders):
        decoders = fit_decoders(encoder, attacker, (training.cut,), checkpoints, part)
        findings += Findings(
            [row.placed(attack="inversion", attacker=attacker) for row in score_decoders(encoder, decoders)]
        )
        if attacker == training.spec.best_decoder:
            label = f"{defence.name or 'noise'}-{defence.strength:g}"
            findings += Findings(images=gallery.reconstructions(encoder, decoders, label))
    return findings


@torch.no_grad()
def _signal_rows(training: Training, trained: Trained) -> list[Row]:
    """Measure how loud the activations are beside the noise and, where they are clipped, what that guarantees."""
    data, defence, client = training.data, training.defence, trained.network[: training.cut]
    batches = data.x_test.split(inference_batch(data.device))
    power = torch.cat([defence.signal(client(pixels(batch))).square().mean(dim=(1, 2, 3)) for batch in batches]).cpu()
    rows = [stats.mean("activation_rms", power.sqrt())]
    if defence.sigma:
        rows.append(stats.mean("snr", power / defence.sigma**2))
    if defence.name and DEFENCES[defence.name].bounded:
        # Any two images' clipped activations are at most twice the clipping length apart.
        sensitivity = 2 * math.sqrt(client(pixels(data.x_test[:1])).numel())
        rows.append(stats.exact("epsilon", gaussian_epsilon(sensitivity, defence.sigma), len(power)))
    return rows


compute = partial(over_seeds, _one_seed)
