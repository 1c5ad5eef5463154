"""Specs of the two split-learning studies."""

from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, model_validator

from .base import Several, Spec, setting
from .origin import OwnName

CUTS = (1, 2, 3, 4)
SIGMAS = (0, 0.1, 0.25, 0.5, 1, 2, 4, 8)
Cut = Annotated[int, Field(ge=1, le=4)]
Strength = Annotated[float, Field(ge=0, le=1e6)]
Method = Literal["centralized", "fl", "sl", "sflv1", "sflv2"]
Attacker = Literal["published", "strong"]
IMAGE_DEFENCES = ("noise", "clipped_noise", "nopeek")
LABEL_DEFENCES = ("gradient_noise", "max_norm", "marvell")
PROBE_SHARE = 0.7  # of the gradients may be labelled; the rest are scored (authors' code)


def shrinkage(cut: int) -> int:
    """How many times smaller than the image the activations' side is. Their channels are `width` times this."""
    return (1, 1, 2, 4)[cut - 1]


class SplitSpec(Spec):
    """The network, its training and the attackers' budgets."""

    dataset: Literal["cifar10", "digits"] | OwnName = setting("cifar10", "The images.", "paper")
    width: int = setting(64, "Channels of the ResNet-18's first stage.", "paper", ge=8, le=128, multiple_of=8)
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
    attackers: Several[Attacker] = setting(
        ("published", "strong"), "The authors' decoder and probe, ours, or both.", "ours", min_length=1
    )
    decoder_images: int = setting(
        50_000, "Training images that a decoder learns from, at most.", "authors' code", ge=50, le=50_000
    )
    decoder_epochs: int = setting(30, "Passes of a decoder over its images.", "paper", ge=1, le=200)
    decoder_batch_size: int = setting(256, "Images in a decoder's step.", "authors' code", ge=4, le=1024)
    gradients: int = setting(
        4000, "Cut gradients collected, at most; label attacks score 30% of them.", "authors' code", ge=50, le=10_000
    )
    labelled: Several[Annotated[int, Field(ge=10)]] = setting(
        (2800,), "Numbers of gradients whose label the attacker knows, at most.", "authors' code", min_length=1
    )

    @property
    def best_attacker(self) -> Attacker:
        """The attacker whose pictures and decoders are kept."""
        return "strong" if "strong" in self.attackers else "published"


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


class CutSpec(SplitSpec):
    """What each cut gives away, about images and about labels."""

    study: ClassVar[str] = "cut"
    presets: ClassVar[dict[str, dict[str, Any]]] = {
        "quick": QUICK | {"repeats": 1, "clients": 3, "rounds": 5, "methods": ("sflv1",), "labelled": (20, 280)},
        "standard": STANDARD
        | {
            "repeats": 1,
            "rounds": 12,
            "batch_size": 16,
            "learning_rate": 2e-3,
            "decoder_epochs": 3,
            "sflv2_cuts": (2,),
        },
        "paper": {},
    }

    repeats: int = setting(3, "Independent trainings.", "paper", ge=1, le=100)
    methods: Several[Method] = setting(
        ("centralized", "fl", "sl", "sflv1", "sflv2"), "Training methods; the attacks read SFLV1's network.", "paper"
    )
    sflv2_cuts: Several[Cut] = setting(
        CUTS, "Cuts for SFLV2, the one method that needs a training for each.", "ours", min_length=1
    )
    labelled: Several[Annotated[int, Field(ge=10)]] = setting(
        (20, 100, 500, 2800), "Numbers of gradients whose label the attacker knows, at most.", "ours", min_length=1
    )

    @model_validator(mode="after")
    def _trains_sflv1(self) -> Self:
        if "sflv1" not in self.methods:
            raise ValueError("'methods' must include sflv1, whose network is the one attacked")
        return self


class NoiseSpec(SplitSpec):
    """What each defence at one cut buys and costs. Training is plain split learning."""

    study: ClassVar[str] = "noise"
    presets: ClassVar[dict[str, dict[str, Any]]] = {
        "quick": QUICK
        | {"rounds": 2, "attackers": ("strong",), "labelled": (280,)}
        | dict.fromkeys(("clipped_noise", "nopeek", "gradient_noise", "max_norm", "marvell"), ()),
        "standard": STANDARD | {"rounds": 3, "decoder_epochs": 2},
        "paper": {},
    }

    cut: Cut = setting(2, "Where the network is cut.", "paper")
    clients: int = setting(1, "Clients that take turns.", "authors' code", ge=1, le=50)
    rounds: int = setting(25, "Passes over the training images.", "authors' code", ge=1, le=500)
    learning_rate: float = setting(1e-3, "Adam's step size, at its peak.", "authors' code", gt=0, le=0.1)
    decoder_epochs: int = setting(25, "Passes of a decoder over its images.", "authors' code", ge=1, le=200)
    sigmas: Several[Strength] = setting(SIGMAS, "Deviations of unclipped noise; 0 is always run.", "paper")
    clipped_noise: Several[Strength] = setting(
        (1, 4, 32), "Deviations of noise on activations clipped to a root mean square of 1.", "ours"
    )
    nopeek: Several[Strength] = setting((1, 10), "Weights of NoPeek's distance correlation in the loss.", "ours")
    gradient_noise: Several[Strength] = setting(
        (1, 10), "Lengths of the noise on a gradient, in units of the batch's longest gradient.", "ours"
    )
    max_norm: Several[Annotated[float, Field(ge=0, le=1)]] = setting(
        (1,), "Shares of max_norm's variance; 1 is the method as published.", "ours"
    )
    marvell: Several[Strength] = setting(
        (1, 16), "Marvell's noise power, in units of the squared gap between the groups' mean gradients.", "ours"
    )

    def defences(self) -> list[tuple[str, float]]:
        """Every (defence, strength) that needs its own training. Strength 0 is the undefended run."""
        strengths = {
            name: getattr(self, "sigmas" if name == "noise" else name) for name in IMAGE_DEFENCES + LABEL_DEFENCES
        }
        return [(name, strength) for name, values in strengths.items() for strength in values if strength > 0]
