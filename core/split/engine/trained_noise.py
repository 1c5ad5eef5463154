"""This module computes the study `noise`. It trains behind each defence, which an attacker then knows."""

import math
from dataclasses import replace
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn

from ...base import stats
from ...base.privacy import gaussian_epsilon
from ...base.progress import Progress
from ...engine.tensors import generator
from ...results import Findings, Row
from ...results.checkpoints import Checkpoints
from ..noise.spec import NoiseSpec
from ..parts import DEFENCES, IMAGE_DEFENCES, OTHER_IMAGES
from .batches import DeviceImages, inference_batch, pixels
from .costs import link_costs
from .defences import Defence
from .gallery import Pipeline, Show, compact_weights, for_visitors, pictures_for, rebuilt_only, stored_halves
from .inversion import Encoder, fit_decoders, score_decoders, score_mean_image
from .label_attacks import label_rows
from .seeds import over_seeds
from .training import Trained, Training, classify, train


def _one_seed(spec: NoiseSpec, data: DeviceImages, checkpoints: Checkpoints, seed: int, progress: Progress) -> Findings:
    found = Findings(score_mean_image(data))
    for defence, part in progress.each([Defence(), *(Defence(*setting) for setting in spec.defences())]):
        found += _one_defence(Training(spec, data, seed, "sl", spec.cut, defence), checkpoints, part)
    details = {"labels": data.y_test.tolist(), "answers": found.details}
    return replace(found, rows=[row.placed(cut=spec.cut) for row in found.rows], details=details)


def _one_defence(training: Training, checkpoints: Checkpoints, progress: Progress) -> Findings:
    """Train behind a defence, and attack what it guards: the images or the labels, and with no defence both."""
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
    is_noise = name and DEFENCES[name].acts_on == "activations"
    place = {"defence": name, "strength": strength or None, "sigma": strength if is_noise else None}
    return replace(found, rows=[row.placed(**place) for row in found.rows] + sigma_zero)


def _invert(training: Training, trained: Trained, checkpoints: Checkpoints, progress: Progress) -> Findings:
    """Attack the images. The slider's positions also get the attacker who has only other images."""
    spec, encoder = training.spec, Encoder(training, trained.network)
    on_slider, attacks = training.defence.name in (None, "noise"), [(encoder, name) for name in spec.chosen_decoders]
    if on_slider:
        attacks.append((replace(encoder, name=OTHER_IMAGES.name), spec.best_decoder))
    findings = Findings(_signal_rows(training, trained))
    for (source, attacker), part in progress.each(attacks):
        decoders = fit_decoders(source, attacker, (training.cut,), checkpoints, part)
        rows = score_decoders(source, decoders)
        findings += Findings([row.placed(attack="inversion", attacker=attacker) for row in rows])
        if source is encoder and attacker == spec.best_decoder:
            findings += _to_show(training, trained, decoders[training.cut], on_slider)
    return findings


def _to_show(training: Training, trained: Trained, decoder: nn.Module, on_slider: bool) -> Findings:
    defence, client = training.defence, trained.network[: training.cut]
    images = _pipeline(client, decoder, defence, training.seed).show(pictures_for(training), training.data.device)
    if not on_slider:
        return Findings(images=rebuilt_only(images))
    weights = compact_weights(dict(zip(_prefixes(defence.strength), (client, decoder), strict=True)))
    return Findings([], {f"{defence.strength:g}": classify(training, trained.network).tolist()}, images, weights)


def _prefixes(sigma: float) -> tuple[str, str]:
    return f"noise-{sigma:g}.encoder.", f"noise-{sigma:g}.decoder."


def _pipeline(client: nn.Module, decoder: nn.Module, defence: Defence, seed: int) -> Pipeline:
    def send(picture: Tensor, name: str) -> Tensor:
        return defence.send(client(picture), generator(seed, "gallery", name, device=picture.device))

    return Pipeline(send, decoder, defence.name or "noise", f"{defence.strength:g}")


def open_stored(spec: NoiseSpec, weights: dict[str, np.ndarray]) -> Show:
    """Rebuild a result's stored networks, for a visitor's photo at every sigma."""
    halves = {
        sigma: stored_halves(spec, weights, spec.cut, _prefixes(sigma), spec.best_decoder)
        for sigma in spec.slider_sigmas
    }
    return for_visitors([_pipeline(*halves[each], Defence("noise", each), spec.seed) for each in halves])


@torch.no_grad()
def _signal_rows(training: Training, trained: Trained) -> list[Row]:
    """Measure what sending costs, how loud it is beside the noise and, where it is clipped, what that guarantees."""
    data, defence, client = training.data, training.defence, trained.network[: training.cut]
    batches = data.x_test.split(inference_batch(data.device))
    power = torch.cat([defence.signal(client(pixels(batch))).square().mean(dim=(1, 2, 3)) for batch in batches]).cpu()
    image = pixels(data.x_test[:1])
    rows = [
        stats.mean("activation_rms", power.sqrt()),
        *link_costs(partial(client, image), partial(trained.network, image)),
    ]
    if defence.sigma:
        rows.append(stats.mean("snr", power / defence.sigma**2))
    if defence.name and DEFENCES[defence.name].bounded:
        # Any two images' clipped activations are at most twice the clipping length apart.
        sensitivity = 2 * math.sqrt(client(image).numel())
        rows.append(stats.exact("epsilon", gaussian_epsilon(sensitivity, defence.sigma), len(power)))
    return rows


compute = partial(over_seeds, _one_seed)
