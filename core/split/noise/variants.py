"""This module holds the variants of the study `noise`: a network that Leaklab trains, one that it only runs, and a
language model.
"""

from collections.abc import Iterator
from typing import Any

from ...results import Result
from ...results.schema import Place
from .. import cost
from ..parts import DEFENCES, IMAGE_DEFENCES, engine
from ..schema import QUALITY, NoiseDetails, controlled_rows, inversion_rows, label_rows, other_images_rows, schema
from ..spec import FROZEN_FULL, FROZEN_QUICK
from ..text import schema as text_schema
from ..variant import IMAGE_SETTINGS, TEXT_PRESET, TRAINING_SETTINGS, SplitVariant, text_variant, trained_variant
from .spec import ONLY_NOISE, OTHER_DEFENCES, NoiseSpec, spec_of
from .view import frozen, text, trained
from .view.claims import claims_of

FROZEN_SIGMAS = (0, 0.25, 0.5, 1, 2, 4)
COSTS = ("bytes", "client_share")


def _trained_rows(result: Result) -> Iterator[Place]:
    spec = spec_of(result)
    yield from ((metric, {"cut": spec.cut, "attack": "mean_image"}) for metric in QUALITY)
    for name, strength in [(None, None), ("noise", 0), *spec.defences()]:
        sigma = strength if name and DEFENCES[name].acts_on == "activations" else None
        at: dict[str, Any] = {"cut": spec.cut, "defence": name, "strength": strength, "sigma": sigma}
        yield "accuracy", at
        if name in (None, *IMAGE_DEFENCES):
            yield "activation_rms", at
            yield from ((metric, at) for metric in COSTS if result.provenance.revision > 2)
            yield from inversion_rows(result, at)
        if name in (None, "noise"):
            yield from other_images_rows(result, at)
        if name not in IMAGE_DEFENCES:
            yield from label_rows(result, at)


def _pictures(result: Result) -> list[str]:
    labels = ["noise", "sent"] if result.provenance.revision > 1 else ["noise"]
    on_slider = [f"{label}-{sigma:g}" for label in labels for sigma in spec_of(result).slider_sigmas]
    return on_slider + [f"bottleneck-{strength:g}" for strength in spec_of(result).bottlenecks]


def _trained_seconds(spec: NoiseSpec) -> float:
    inverting, probing = len(spec.chosen_decoders) * cost.decoder_seconds(spec), cost.probe_seconds(spec)
    attacks = [inverting if name in IMAGE_DEFENCES else probing for name, _ in spec.defences()]
    other_images = len(spec.slider_sigmas) * cost.decoder_seconds(spec)
    return other_images + (len(attacks) + 1) * 1.2 * cost.training_seconds(spec) + sum(attacks) + inverting + probing


TRAINED = trained_variant(
    schema=schema(NoiseSpec, _trained_rows, _pictures, NoiseDetails),
    scene=trained.TrainedNoiseScene,
    method=trained.METHOD,
    compute=engine("trained_noise:compute"),
    live=engine("trained_noise:open_stored"),
    seconds=_trained_seconds,
    presets=NoiseSpec.presets,
    tabs=("accuracy", "less", "frontier", "images", "labels", "photo"),
    claims=claims_of,
)


def _frozen_rows(result: Result) -> Iterator[Place]:
    spec = spec_of(result)
    yield from ((metric, {"cut": spec.cut, "attack": "mean_image"}) for metric in QUALITY)
    for sigma in spec.slider_sigmas:
        at = {"cut": spec.cut, "defence": "noise", "strength": sigma, "sigma": sigma}
        yield from [("agreement", at), *controlled_rows(result, at)]
    for name, strength in [("noise", 0), *spec.defences()] if result.provenance.revision > 2 else ():
        at = {"cut": spec.cut, "defence": name, "strength": strength, "sigma": strength if name == "noise" else None}
        yield from [*((metric, at) for metric in ("adapted_agreement", *COSTS)), *controlled_rows(result, at)]


FROZEN = SplitVariant(
    schema=schema(NoiseSpec, _frozen_rows, _pictures),
    scene=frozen.FrozenNoiseScene,
    method=frozen.METHOD,
    compute=engine("frozen_noise:compute"),
    live=engine("frozen_noise:open_stored"),
    seconds=lambda spec: (1 + 3 * len(spec.defences())) * cost.frozen_seconds(spec),
    presets={
        "quick": FROZEN_QUICK | ONLY_NOISE | {"sigmas": (0, 0.25, 1, 4)},
        "standard": FROZEN_FULL | ONLY_NOISE | {"sigmas": FROZEN_SIGMAS, "decoder_epochs": 2},
        "paper": FROZEN_FULL | ONLY_NOISE | {"sigmas": FROZEN_SIGMAS},
    },
    tabs=("agreement", "less", "photo"),
    unused=(*TRAINING_SETTINGS, *OTHER_DEFENCES, "probes", "gradients", "labelled"),
)


def _text_rows(result: Result) -> Iterator[Place]:
    spec = spec_of(result)
    noise = ({"defence": "noise", "strength": sigma, "sigma": sigma} for sigma in spec.slider_sigmas)
    for defence in (*noise, *({"defence": "quantisation", "strength": bits} for bits in spec.bits)):
        at: dict[str, Any] = {"cut": spec.cut} | defence
        yield from ((metric, at) for metric in ("bytes", "agreement", "denoised_agreement", "adapted_agreement"))
        yield from text_schema.recovery_rows(at | {"attack": "inversion"})


TEXT_FULL = TEXT_PRESET | ONLY_NOISE | {"sigmas": (0, 0.5, 1, 2, 4, 6, 8), "bits": (4, 8)}
TEXT = text_variant(
    schema=text_schema.schema(NoiseSpec, _text_rows),
    scene=text.TextNoiseScene,
    method=text.METHOD,
    compute=engine("text:compute_noise"),
    live=engine("text:open_noise"),
    seconds=lambda spec: cost.text_seconds(spec, len(spec.slider_sigmas) + len(spec.bits), len(spec.defences())),
    presets={
        "quick": TEXT_FULL | {"sentences": 30, "sigmas": (0, 1, 4, 8), "bits": (4,), "server_sentences": 1000},
        "standard": TEXT_FULL,
        "paper": TEXT_FULL | {"sentences": 1000, "server_sentences": 10_000},
    },
    unused=(*IMAGE_SETTINGS, *OTHER_DEFENCES, "bottleneck"),
)
