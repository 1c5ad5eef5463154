"""This module estimates the seconds that the pieces of a run take, with constants that are fitted to timed runs."""

from ..data.catalogue import describe
from ..data.images import PHOTO_SIZE
from .spec import SplitSpec


def _step_seconds(spec: SplitSpec) -> float:
    """Estimate one image's pass through one training step."""
    return 2e-3 * (spec.width / 16) ** 1.4


def training_seconds(spec: SplitSpec) -> float:
    return _step_seconds(spec) * min(spec.train_images, describe(spec.dataset).rows) * spec.rounds


def decoder_seconds(spec: SplitSpec) -> float:
    """Estimate one decoder at one cut."""
    images = min(spec.decoder_images, spec.train_images, describe(spec.dataset).rows)
    return 0.6 * _step_seconds(spec) * images * spec.decoder_epochs


def simulator_seconds(spec: SplitSpec, steps: int) -> float:
    """Estimate a stand-in for the client's half at one cut, in steps of 32 images, with its decoder."""
    return _step_seconds(spec) * 32 * steps + decoder_seconds(spec)


def probe_seconds(spec: SplitSpec) -> float:
    """Estimate the label attacks of both stages at one cut."""
    return 3e-4 * spec.width * min(spec.gradients, spec.test_images) * len(spec.chosen_probes)


def frozen_seconds(spec: SplitSpec) -> float:
    """Estimate one decoder on a frozen network, with the passes through that network."""
    passing = 0.08 if spec.network == "dinov2-small" else 0.015
    each = passing * (spec.decoder_images + 2 * spec.test_images) + 0.02 * spec.decoder_images * spec.decoder_epochs
    return each * (spec.image_size / PHOTO_SIZE) ** 2


def text_seconds(spec: SplitSpec, links: int, noisy: int = 0) -> float:
    """Estimate a language model of DistilGPT2's size over that many links, of which some have noise."""
    return 20 + 2 * links + spec.sentences * (0.07 * links + 0.25 * noisy)
