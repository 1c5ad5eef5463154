"""This module defines the networks, training methods, attacks and defences of split learning.

Each is one record in one table.
"""

from dataclasses import dataclass
from functools import partial
from typing import Literal

from ..parts import BLUE, GREEN, GREY, PINK, VIOLET, Deferred, Label, Part, by_name, titles

engine = partial(Deferred, f"{__package__}.engine")
PREPARE_AUDIT = Deferred(__package__, "own:prepare")


@dataclass(frozen=True)
class Network(Part):
    """Its function gets the width and the number of classes, and returns a list of torch modules."""

    stages: tuple[str, ...]  # These are the modules' titles. Cut c lies after the first c of them.


@dataclass(frozen=True)
class Method(Label):
    about: str
    averaged: Literal["nothing", "the client's half", "everything"]  # The rest passes from client to client.
    split: bool = True


@dataclass(frozen=True)
class Defence(Part):
    """Its function depends on what it acts on.

    On activations, it maps them to the signal, to which Gaussian noise of the given strength is then added. On the
    loss, it maps images and activations to a penalty. On gradients, it returns the noise for a batch of flat ones.
    """

    acts_on: Literal["activations", "loss", "gradients"]
    setting: str = ""  # The spec lists its strengths in this field, or else in the field of its own name.
    bounded: bool = False  # A signal whose root mean square is at most 1 gives the noise an epsilon.


RESNET_STAGES = ("Stem", "Group 1", "Group 2", "Group 3", "Group 4")
NETWORKS = by_name(
    Network("resnet18", "ResNet-18", GREY, engine("resnet:resnet18"), RESNET_STAGES),
)
METHODS = by_name(
    Method("centralized", "Centralized", GREEN, "All images go to one machine", "nothing", split=False),
    Method("fl", "FL", GREY, "Clients train whole copies, which are averaged", "everything", split=False),
    Method("sl", "SL", BLUE, "Split; clients take turns with one model", "nothing"),
    Method("sflv1", "SFLV1", PINK, "Split; both halves are averaged", "everything"),
    Method("sflv2", "SFLV2", VIOLET, "Split; only the clients' half is averaged", "the client's half"),
)
# A decoder is an attack on images. Its function gets the activations' channels and how many times smaller than the
# image they are, and returns a `Decoder`.
DECODERS = by_name(
    Part("published", "Paper's attack", BLUE, engine("decoders:PublishedDecoder")),
    Part("strong", "Our attack", PINK, engine("decoders:StrongDecoder")),
)
# A probe learns from gradients whose labels are known. `engine/probes.py` says what its function gets and returns.
PROBES = by_name(
    Part("published", "Paper's probe", BLUE, engine("probes:published_probe")),
    Part("strong", "Our probe", PINK, engine("probes:strong_probe")),
)
# These tell two groups of classes apart. The function gets flat gradients and the groups of the first ones.
GROUP_ATTACKS = by_name(
    Part("norm", "Norm attack", GREEN, engine("label_attacks:norm_attack")),
    Part("direction", "Direction attack", VIOLET, engine("label_attacks:direction_attack")),
)
DEFENCES = by_name(
    Defence("noise", "Noise", PINK, engine("defences:unchanged"), "activations", setting="sigmas"),
    Defence("clipped_noise", "Clipped noise", BLUE, engine("defences:clip"), "activations", bounded=True),
    Defence("nopeek", "NoPeek", GREEN, engine("defences:distance_correlation"), "loss"),
    Defence("gradient_noise", "Gradient noise", PINK, engine("defences:isotropic_noise"), "gradients"),
    Defence("max_norm", "max_norm", GREEN, engine("defences:max_norm_noise"), "gradients"),
    Defence("marvell", "Marvell", BLUE, engine("marvell:marvell_noise"), "gradients"),
)
LABEL_DEFENCES = tuple(name for name, defence in DEFENCES.items() if defence.acts_on == "gradients")
IMAGE_DEFENCES = tuple(name for name in DEFENCES if name not in LABEL_DEFENCES)
MEAN_IMAGE, UNTRAINED = Label("mean_image", "Mean image", GREY), Label("untrained", "Untrained network", GREY)
NO_GRADIENT = Label("no_gradient", "Without the gradients", GREY)
# The best decoder is also trained on images that the client never had. Its metrics have this name as a prefix.
OTHER_IMAGES = Label("other_images", "Ours, from other photos", VIOLET)
STAGES = {"finished": "From the finished model", "training": "During training"}  # Gradients are collected at these.
TITLES = titles(
    NETWORKS, METHODS, PROBES, DECODERS, GROUP_ATTACKS, DEFENCES, by_name(MEAN_IMAGE, UNTRAINED, NO_GRADIENT)
)
