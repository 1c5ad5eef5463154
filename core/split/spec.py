"""This module defines the settings that both split-learning studies have."""

from collections import ChainMap
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, model_validator

from ..base.parts import Deferred
from ..base.spec import OneOf, Ordered, OwnName, Several, Spec, setting
from ..data.hub import Source
from ..data.images import PHOTO_SIZE, SIZE
from ..results import Result
from .parts import CAUSAL, DECODERS, EVERY_NETWORK, LANGUAGE_MODELS, NETWORKS, OWN_NETWORK, PRETRAINED, PROBES

if TYPE_CHECKING:
    from .variant import SplitVariant

Cut = Annotated[int, Field(ge=1)]
SMALLEST_IMAGE = 16  # SSIM needs more than its window.
PROBE_SHARE = 0.7  # This share of the gradients may be labelled, and the rest are scored (authors' code).
MOST_TOKENS, MOST_CHARACTERS = 200, 2000  # A language model gets at most this much of a text.
RECOVERY = ("token_accuracy", "word_accuracy", "exact_match")
PLANTED = tuple(f"{kind}_{metric}" for kind in ("names", "digits") for metric in ("token_accuracy", "exact_match"))
TEXT_SETTINGS = ("sentences", "attacker_tokens", "server_sentences", "bits")


class SplitSpec(Spec):
    """These settings describe the network, its training and the attackers' budgets."""

    revision: ClassVar[int] = 3
    case: ClassVar[tuple[str, ...]] = ("dataset", "network")
    probes_use_activations: ClassVar[bool] = False  # Otherwise a probe reads the gradients alone.
    always_hashed: ClassVar[frozenset[str]] = Spec.always_hashed | {
        *("width", "train_images", "test_images", "clients", "skew", "rounds", "batch_size", "learning_rate"),
        *("schedule", "shift", "precision", "attackers", "decoder_images", "decoder_epochs", "decoder_batch_size"),
        *("gradients", "labelled"),
    }

    dataset: Literal["cifar10", "digits", "bsds500", "banking77"] | OwnName = setting(
        "cifar10", "The images or sentences.", "paper"
    )
    network: Annotated[str, OneOf(ChainMap(LANGUAGE_MODELS, PRETRAINED, NETWORKS), [OWN_NETWORK.name, CAUSAL.name])] = (
        setting(
            "resnet18",
            "The network that is cut. Leaklab trains resnet18 itself, and the others are pretrained. A language model "
            "may also be given by its hub name or folder.",
            "paper",
        )
    )
    language_model: str = setting("", "The hub name or folder that `network` gave.", "ours", max_length=1000)
    sentences: int = setting(200, "Sentences that are attacked, at most.", "ours", ge=2, le=5000)
    attacker_tokens: int = setting(
        6000, "Tokens that the attacker's linear map learns from.", "ours", ge=200, le=50_000
    )
    image_size: int = setting(
        SIZE, "Side of the images that a network of your own takes.", "ours", ge=SMALLEST_IMAGE, le=512
    )
    pixels: Literal["rgb", "imagenet", "grey"] = setting(
        "rgb", "What a network of your own takes: colours from 0 to 1, standardised as for ImageNet, or grey.", "ours"
    )
    layers: Ordered[str] = setting((), "The layers after which a network of your own is cut.", "ours")
    width: int = setting(64, "Channels of the network's first stage.", "paper", ge=8, le=128, multiple_of=8)
    train_images: int = setting(50_000, "Training images, at most.", "paper", ge=100, le=50_000)
    test_images: int = setting(10_000, "Test images, at most.", "paper", ge=50, le=10_000)
    clients: int = setting(5, "Clients that share the training images.", "authors' code", ge=1, le=50)
    skew: float = setting(
        0, "How unevenly classes fall on clients: 0 is IID, else Dirichlet with alpha = 1 / skew.", "ours", ge=0, le=100
    )
    rounds: int = setting(50, "Training rounds, each one pass over every client's images.", "paper", ge=1, le=500)
    batch_size: int = setting(256, "Images in a training step.", "authors' code", ge=8, le=1024)
    learning_rate: float = setting(1e-4, "Adam's step size, at its peak.", "authors' code", gt=0, le=0.1)
    schedule: Literal["constant", "one_cycle"] = setting(
        "constant", "Step size over the run; one_cycle rises, then falls to zero.", "authors' code"
    )
    shift: int = setting(4, "Largest random shift of a training image, in pixels.", "ours", ge=0, le=8)
    precision: Literal["mixed", "float32"] = setting(
        "mixed", "Arithmetic of training; mixed uses bfloat16 where the processor has it.", "ours"
    )
    attackers: Several[Literal["published", "strong"]] = setting(
        ("published", "strong"), "The authors' decoder and probe, ours, or both.", "ours", min_length=1
    )
    decoders: Several[Annotated[str, OneOf(DECODERS)]] = setting(
        (), "Attacks on the images; empty is those of `attackers`.", "ours"
    )
    probes: Several[Annotated[str, OneOf(PROBES)]] = setting(
        (), "Probes that read the labels; empty is those of `attackers`.", "ours"
    )
    decoder_images: int = setting(
        50_000, "Training images that a decoder learns from, at most.", "authors' code", ge=50, le=50_000
    )
    decoder_epochs: int = setting(30, "Passes of a decoder over its images.", "paper", ge=1, le=200)
    decoder_batch_size: int = setting(256, "Images in a decoder's step.", "authors' code", ge=2, le=1024)
    gradients: int = setting(
        4000, "Cut gradients collected, at most; label attacks score 30% of them.", "authors' code", ge=50, le=10_000
    )
    labelled: Several[Annotated[int, Field(ge=10)]] = setting(
        (2800,), "Numbers of gradients whose label the attacker knows, at most.", "authors' code", min_length=1
    )

    @model_validator(mode="before")
    @classmethod
    def _takes_any_language_model(cls, given: Any) -> Any:
        network = given.get("network") if isinstance(given, dict) else None
        is_other = isinstance(network, str | Path) and network not in EVERY_NETWORK
        if is_other and ("/" in str(network) or Path(str(network)).is_dir()):
            return given | {"network": CAUSAL.name, "language_model": str(network)}
        return given

    @classmethod
    def variant_for(cls, network: str) -> "SplitVariant":
        """Return the record that says how this study treats a network. No other line tells the variants apart."""
        return Deferred(__package__, f"{cls.study}.{EVERY_NETWORK[network].variant}").load()

    @classmethod
    def preset_for(cls, given: Mapping[str, Any]) -> dict[str, Any]:
        """Return the preset of the network's variant. If no network is given, the dataset brings its first one."""
        suited = [name for name, network in EVERY_NETWORK.items() if given.get("dataset") in network.datasets]
        network = next(name for name in (str(given.get("network")), *suited, *NETWORKS) if name in EVERY_NETWORK)
        return {"network": network} | cls.variant_for(network).presets.get(str(given.get("preset", "quick")), {})

    @model_validator(mode="after")
    def _suits_its_network(self) -> Self:
        if not self.is_own and self.dataset not in (datasets := EVERY_NETWORK[self.network].datasets):
            suited = " or ".join(datasets) or "an audit, which gives the module"
            raise ValueError(f"'network' does not suit the dataset: {self.network} goes with {suited}")
        if self.network == CAUSAL.name and not self.language_model:
            raise ValueError("'network' must be the language model's hub name or folder")
        usual = self.filled_in(dict(self))
        for name in sorted(self.unused):
            if getattr(self, name) != usual[name]:
                raise ValueError(f"{name!r} has no effect on the network {self.network}; leave it out")
        return self

    @property
    def variant(self) -> "SplitVariant":
        return self.variant_for(self.network)

    @property
    def unused(self) -> frozenset[str]:
        for_own = () if self.network == OWN_NETWORK.name else ("image_size", "pixels", "layers")
        for_causal = () if self.network == CAUSAL.name else ("language_model",)
        for_text = () if self.source else TEXT_SETTINGS
        return frozenset((*for_own, *for_causal, *for_text, *self.variant.unused)).intersection(type(self).model_fields)

    @property
    def source(self) -> Source | None:
        """Return where the language model lies, if the network is one."""
        if self.network in LANGUAGE_MODELS:
            return LANGUAGE_MODELS[self.network].source
        return Source(self.language_model) if self.network == CAUSAL.name else None

    @property
    def texts_needed(self) -> int:
        return self.sentences

    @property
    def searches(self) -> bool:
        return self.network in PRETRAINED and PRETRAINED[self.network].searches

    @property
    def stages(self) -> tuple[str, ...]:
        """Name the parts of the network. Cut c lies after the first c of them."""
        if self.network == OWN_NETWORK.name:
            return (*(f"Up to {layer}" for layer in self.layers), "The rest")
        return EVERY_NETWORK[self.network].stages

    @property
    def cuts(self) -> range:
        return range(1, len(self.stages))

    @property
    def chosen_decoders(self) -> tuple[str, ...]:
        return self.decoders or self.attackers

    @property
    def chosen_probes(self) -> tuple[str, ...]:
        return self.probes or self.attackers

    @property
    def best_decoder(self) -> str:
        """Name the decoder whose weights are kept and whose pictures are shown first."""
        return _ours_or_first(self.chosen_decoders)

    @property
    def best_probe(self) -> str:
        return _ours_or_first(self.chosen_probes)

    @property
    def papers_decoder(self) -> str:
        """Name the decoder by which the paper's claims are judged, which is the paper's own if the run has it."""
        return "published" if "published" in self.chosen_decoders else self.best_decoder

    def check_cuts(self, name: str, *cuts: int) -> None:
        if self.cuts and max(cuts) > self.cuts[-1]:
            raise ValueError(f"{name!r} cannot be {max(cuts)}, since the network has {len(self.cuts)} cuts")


def _ours_or_first(names: tuple[str, ...]) -> str:
    return "strong" if "strong" in names else names[0]


def spec_of(result: Result) -> SplitSpec:
    assert isinstance(result.spec, SplitSpec)
    return result.spec


QUICK: dict[str, Any] = {
    "dataset": "digits",
    "width": 8,
    "train_images": 1200,
    "test_images": 400,
    "batch_size": 32,
    "learning_rate": 3e-3,
    "schedule": "one_cycle",
    "shift": 0,
    "decoder_images": 600,
    "decoder_epochs": 2,
    "decoder_batch_size": 16,
    "gradients": 400,
}
STANDARD: dict[str, Any] = {
    "width": 16,
    "train_images": 20_000,
    "test_images": 4000,
    "batch_size": 32,
    "learning_rate": 3e-3,
    "schedule": "one_cycle",
    "shift": 2,
    "decoder_images": 10_000,
    "decoder_batch_size": 16,
}
CHECK: dict[str, Any] = {
    **{"train_images": 100, "test_images": 100, "rounds": 1, "decoder_images": 50, "decoder_epochs": 1},
    **{"gradients": 100, "labelled": (40,), "precision": "float32"},
    "learning_rate": 1e-4,  # Larger steps would let a difference in rounding grow.
}
FROZEN_FULL: dict[str, Any] = {
    "dataset": "bsds500",
    "image_size": PHOTO_SIZE,
    "repeats": 1,
    "attackers": ("strong",),
    "train_images": 2000,
    "test_images": 200,
    "decoder_images": 1500,
    "decoder_batch_size": 4,
    "gradients": 1000,
    "labelled": (20, 700),
}
FROZEN_QUICK = FROZEN_FULL | {
    "train_images": 300,
    "test_images": 100,
    "decoder_images": 300,
    "decoder_epochs": 3,
    "decoder_batch_size": 2,
}
