"""This module defines the record of one way to study a network, and what `cut` and `noise` share of each way."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from ..contract.study import Variant
from ..data.texts import PUBLIC
from ..views.claims import Claim
from .parts import TITLES
from .spec import SplitSpec
from .view.scores import PAPERS_WIDTH

TRAINING_SETTINGS = (
    *("width", "clients", "skew", "rounds", "batch_size", "learning_rate", "schedule", "shift"),
    *("attackers", "decoders"),  # A frozen network has a decoder of its own.
)
IMAGE_SETTINGS = (
    *TRAINING_SETTINGS,
    *("train_images", "test_images", "precision", "probes", "gradients", "labelled"),
    *("decoder_images", "decoder_epochs", "decoder_batch_size"),
)
TEXT_PRESET = {"dataset": PUBLIC, "repeats": 1}
PASSES = {"rounds": "train_images", "decoder_epochs": "decoder_images"}


@dataclass(frozen=True, kw_only=True)
class SplitVariant(Variant):
    presets: Mapping[str, dict[str, Any]]
    method: str  # The page explains the method in this Markdown,
    tabs: tuple[str, ...] = ()  # and draws these of its tabs.
    unused: tuple[str, ...] = ()  # These settings have no effect.
    describe: Callable[[SplitSpec], str] = lambda spec: TITLES[spec.network]  # A list of results names the network so.
    claims: Callable[..., list[Claim]] | None = None  # It judges the paper by one result, if that is like the paper's.
    kind: str = "Photos"  # The page's switch has this name for what the network takes.
    fewest_classes: int = 1  # A user's images need this many.
    # Each of these settings counts passes over another's number of images. An audit of fewer images raises it.
    passes: Mapping[str, str] = field(default_factory=dict)


def _trained_network(spec: SplitSpec) -> str:
    return "our small network" if spec.width < PAPERS_WIDTH else "the paper's network"


trained_variant = partial(SplitVariant, describe=_trained_network, fewest_classes=2, passes=PASSES)
text_variant = partial(SplitVariant, kind="Text", tabs=("scores", "readings"))
