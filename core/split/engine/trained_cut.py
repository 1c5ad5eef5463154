"""This module computes the study `cut`. It trains by each method, and then attacks SFLV1's network at every cut."""

from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np
from torch import nn

from ...base.progress import Progress
from ...results import Findings, Row
from ...results.checkpoints import Checkpoints
from ..cut.spec import CutSpec
from ..parts import METHODS, OTHER_IMAGES, SIMULATOR
from ..spec import SplitSpec
from .batches import DeviceImages
from .costs import cost_rows
from .gallery import Pipeline, Show, compact_weights, for_visitors, pictures_for, stored_halves
from .inversion import Decoders, Encoder, fit_watched, score_decoders, score_mean_image
from .label_attacks import label_rows
from .seeds import over_seeds
from .simulator import overhear, simulate
from .training import Trained, Training, train

SOURCES = {
    "trained": "on the client's images",
    OTHER_IMAGES.name: "on other images",
    "untrained": "against an untrained network",
}


def _one_seed(spec: CutSpec, data: DeviceImages, checkpoints: Checkpoints, seed: int, progress: Progress) -> Findings:
    shares = 3, 1 + 2 * len(spec.chosen_decoders), 2 * len(spec.simulated_cuts) / len(spec.cuts), 1
    own, images, simulating, labels, others = progress.split(*shares, 3 * (len(spec.methods) - 1))
    training = Training(spec, data, seed, "sflv1")
    trained = train(training, checkpoints, own.named("Training by SFLV1"))
    findings = _image_leak(training, trained, checkpoints, images)
    for cut, part in simulating.each(spec.simulated_cuts):
        at_cut, part = replace(training, cut=cut), part.named(f"Training a stand-in for the client's half at cut {cut}")
        arguments = at_cut, trained.network, spec.simulator_steps, checkpoints, part
        findings += checkpoints.keep(f"simulator-{at_cut.name}", _simulated, *arguments)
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
    training, network = encoder.training, encoder.network
    pictures, label = pictures_for(training), attacker if encoder.name == "trained" else encoder.name

    def watch(seen: int, decoders: Decoders) -> dict[str, bytes]:
        pipelines = (_pipeline(network[:cut], decoder, label, cut) for cut, decoder in decoders.items())
        stages = (pipeline.stage(seen, pictures, training.data.device) for pipeline in pipelines)
        return {name: image for images in stages for name, image in images.items()}

    cuts, chosen = tuple(training.spec.cuts), label == attacker
    decoders, stages = fit_watched(encoder, attacker, cuts, checkpoints, progress, watch if chosen else None)
    rows = [row.placed(attacker=attacker) for row in score_decoders(encoder, decoders)]
    if encoder.name == "untrained":
        return Findings([row.placed(attack="untrained") for row in rows])
    findings = Findings([row.placed(attack="inversion") for row in rows], images=stages)
    for cut, decoder in decoders.items():
        findings += Findings(images=_pipeline(network[:cut], decoder, label, cut).show(pictures, training.data.device))
    kept = {_prefix(training.spec, label, cut): decoder for cut, decoder in decoders.items()}
    return findings + Findings(weights=compact_weights({"encoder.": network[:-1]} | kept) if chosen else {})


def _simulated(
    training: Training, network: nn.Sequential, steps: int, checkpoints: Checkpoints, progress: Progress
) -> Findings:
    cut, label = training.cut, SIMULATOR.name
    decoder = simulate(training, overhear(training, network), steps, checkpoints, progress)
    rows = [row.placed(attack=label) for row in score_decoders(Encoder(training, network, label), {cut: decoder})]
    images = _pipeline(network[:cut], decoder, label, cut).show(pictures_for(training), training.data.device)
    return Findings(rows, {}, images, compact_weights({_prefix(training.spec, label, cut): decoder}))


def _prefix(spec: SplitSpec, label: str, cut: int) -> str:
    """Name the stored weights of an attacker's decoder."""
    return f"decoder{cut}." if label == spec.best_decoder else f"{label}.decoder{cut}."


def _pipeline(client: nn.Module, decoder: nn.Module, label: str, cut: int) -> Pipeline:
    return Pipeline(lambda picture, _: client(picture), decoder, label, str(cut))


def open_stored(spec: CutSpec, weights: dict[str, np.ndarray]) -> Show:
    """Rebuild a result's stored networks, for a visitor's photo at every cut and against every stored attacker."""
    kinds = {name: name for name in spec.chosen_decoders} | {SIMULATOR.name: spec.best_decoder}
    pipelines = [
        _pipeline(*stored_halves(spec, weights, cut, ("encoder.", _prefix(spec, label, cut)), kind), label, cut)
        for (label, kind), cut in product(kinds.items(), spec.cuts)
        if any(name.startswith(_prefix(spec, label, cut)) for name in weights)
    ]
    return for_visitors(pipelines)


compute = partial(over_seeds, _one_seed)
