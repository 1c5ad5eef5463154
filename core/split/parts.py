"""This module defines the networks, training methods, attacks and defences of split learning, each as one record."""

from collections import ChainMap
from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import Any, Literal

from ..base.parts import BLUE, GOLD, GREEN, GREY, PINK, VIOLET, Deferred, Label, Part, by_name, titles
from ..data.hub import Source
from ..data.texts import PUBLIC

engine = partial(Deferred, f"{__package__}.engine")
PREPARE_AUDIT = Deferred(__package__, "own:prepare")
FROZEN_CHECK = engine("check:frozen_audit")
PREPARE_TEXT_AUDIT = Deferred(__package__, "text.own:prepare")
TEXT_CHECK = engine("tiny_language:audit")
FROZEN, TEXT = "variants:FROZEN", "variants:TEXT"


@dataclass(frozen=True)
class Network(Part):
    """Its function gets the width and the number of classes, and returns a list of torch modules."""

    stages: tuple[str, ...]  # These are the modules' titles. Cut c lies after the first c of them.
    _: KW_ONLY
    variant: str = "variants:TRAINED"  # This record, in `cut/` and in `noise/`, says how each study treats it.
    datasets: tuple[str, ...] = ("cifar10", "digits")  # It takes these, and a user's own images.


@dataclass(frozen=True, kw_only=True)
class Downloaded(Network):
    """Leaklab runs this network and never trains it."""

    repository: str
    commit: str
    megabytes: int
    credit: str

    @property
    def source(self) -> Source:
        return Source(self.repository, self.commit)


@dataclass(frozen=True, kw_only=True)
class Pretrained(Downloaded):
    """This network takes photos. Its function gets the file of weights, and returns one module."""

    layers: tuple[str, ...]  # The cuts lie after the submodules of these names.
    searches: bool = False  # Its answer is an embedding, which finds similar photos. Otherwise it names a class.
    variant: str = FROZEN
    datasets: tuple[str, ...] = ("bsds500",)


@dataclass(frozen=True)
class Method(Label):
    about: str
    averaged: Literal["nothing", "the client's half", "everything"]  # The rest passes from client to client.
    split: bool = True
    resets: bool = False  # The server makes its optimiser anew for every batch.

    @property
    def depends_on_cut(self) -> bool:
        return self.resets or self.averaged == "the client's half"


@dataclass(frozen=True)
class Defence(Part):
    """Its function depends on what it acts on.

    On activations, it maps them to the signal, to which Gaussian noise of the given strength is then added. On the
    loss, it maps images and activations to a penalty. On gradients, it returns the noise for a batch of flat ones.
    On the network, it gets the activations' shape and the strength, and returns layers for the two sides of the cut.
    """

    acts_on: Literal["activations", "loss", "gradients", "network"]
    setting: str = ""  # The spec lists its strengths in this field, or else in the field of its own name.
    bounded: bool = False  # A signal whose root mean square is at most 1 gives the noise an epsilon.


RESET = "SFLV1, with the server's optimiser made anew for each batch"
RESNET_STAGES = ("Stem", "Group 1", "Group 2", "Group 3", "Group 4")
NETWORKS = by_name(
    Network("resnet18", "ResNet-18", GREY, engine("resnet:resnet18"), RESNET_STAGES),
)
PRETRAINED = by_name(
    Pretrained(
        "resnet18-imagenet",
        "ImageNet's ResNet-18",
        GREY,
        engine("pretrained:resnet18"),
        RESNET_STAGES,
        layers=("maxpool", "layer1", "layer2", "layer3"),
        repository="timm/resnet18.a1_in1k",
        commit="491b427b45c94c7fb0e78b5474cc919aff584bbf",
        megabytes=47,
        credit="Ross Wightman, Hugo Touvron and Hervé Jégou (2021)",
    ),
    Pretrained(
        "dinov2-small",
        "DINOv2 small",
        GREY,
        engine("pretrained:dinov2"),
        ("Block 1", "Blocks 2 and 3", "Blocks 4 to 6", "Blocks 7 to 9", "Blocks 10 to 12"),
        layers=tuple(f"encoder.layer.{block}" for block in (0, 2, 5, 8)),
        repository="facebook/dinov2-small",
        commit="ed25f3a31f01632728cabb09d1542f84ab7b0056",
        megabytes=88,
        credit="Maxime Oquab and others (2023)",
        searches=True,
    ),
)
OWN_NETWORK = Network("own", "Your network", GREY, engine("pretrained:cut_own"), (), variant=FROZEN, datasets=())
# A language model's own configuration says how many blocks it has, so these records list no stages.
_language_model = partial(Downloaded, colour=GREY, function=engine("language:load"), stages=(), variant=TEXT)
LANGUAGE_MODELS = by_name(
    _language_model(
        "distilgpt2",
        "DistilGPT2",
        datasets=(PUBLIC,),
        repository="distilbert/distilgpt2",
        commit="2290a62682d06624634c1f46a6ad5be0f47f38aa",
        megabytes=353,
        credit="Hugging Face (2019)",
    ),
    _language_model(
        "gpt2",
        "GPT-2",
        datasets=(PUBLIC,),
        repository="openai-community/gpt2",
        commit="607a30d783dfa663caf39e06633721c8d4cfcd7e",
        megabytes=548,
        credit="Alec Radford and others (2019)",
    ),
)
CAUSAL = Network("causal", "Your language model", GREY, engine("language:load"), (), variant=TEXT, datasets=(PUBLIC,))
DOWNLOADED = ChainMap[str, Any](LANGUAGE_MODELS, PRETRAINED)
EVERY_NETWORK = ChainMap[str, Any](by_name(CAUSAL, OWN_NETWORK), LANGUAGE_MODELS, PRETRAINED, NETWORKS)
SHOWN = 4  # An audit keeps this many of a user's images, if it is asked to keep any.
NEIGHBOURS = 10  # A search returns this many photos.
METHODS = by_name(
    Method("centralized", "Centralized", GREEN, "All images go to one machine", "nothing", split=False),
    Method("fl", "FL", GREY, "Clients train whole copies, which are averaged", "everything", split=False),
    Method("sl", "SL", BLUE, "Split; clients take turns with one model", "nothing"),
    Method("sflv1", "SFLV1", PINK, "Split; both halves are averaged", "everything"),
    Method("sflv1_reset", "SFLV1, as its authors ran it", GOLD, RESET, "everything", resets=True),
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
    Defence("bottleneck", "Bottleneck", GOLD, engine("bottleneck:layers"), "network", bounded=True),
    Defence("gradient_noise", "Gradient noise", PINK, engine("defences:isotropic_noise"), "gradients"),
    Defence("max_norm", "max_norm", GREEN, engine("defences:max_norm_noise"), "gradients"),
    Defence("marvell", "Marvell", BLUE, engine("marvell:marvell_noise"), "gradients"),
)
LABEL_DEFENCES = tuple(name for name, defence in DEFENCES.items() if defence.acts_on == "gradients")
IMAGE_DEFENCES = tuple(name for name in DEFENCES if name not in LABEL_DEFENCES)
MEAN_IMAGE, UNTRAINED = Label("mean_image", "Mean image", GREY), Label("untrained", "Untrained network", GREY)
CONTROL = Label("control", "Control, with the image planted", GREY)
NO_GRADIENT = Label("no_gradient", "Without the gradients", GREY)
# The best decoder is also trained on images that the client never had. Its metrics have this name as a prefix.
OTHER_IMAGES = Label("other_images", "Ours, from other photos", VIOLET)
# This attacker of images lacks the client's half. Its rows have this name as their `attack`.
SIMULATOR = Label("simulator", "Ours, without the client's half", GOLD)
STAGES = {"finished": "From the finished model", "training": "During training"}  # Gradients are collected at these.
BASELINES = by_name(MEAN_IMAGE, UNTRAINED, NO_GRADIENT, CONTROL)
TITLES = titles(EVERY_NETWORK, METHODS, PROBES, DECODERS, GROUP_ATTACKS, DEFENCES, BASELINES, by_name(SIMULATOR))
TITLES["quantisation"] = "Quantisation"
