"""This module defines the federated models and the unlearning methods. Each is one record in one table."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from ..base.parts import BLUE, BROWN, GOLD, GREEN, GREY, PINK, VIOLET, Deferred, Label, Part, by_name, titles

engine = partial(Deferred, f"{__package__}.engine")
OWN_MODEL, LISTED = "own", "listed"  # Only a user's own data has this model and this request.


@dataclass(frozen=True)
class Model(Part):
    """Its function gets the request and the device, and returns an `Engine`."""

    methods: tuple[str, ...]  # A run has these methods unless its spec chooses others.
    column_methods: tuple[str, ...]  # It has these when a column is to be forgotten.


@dataclass(frozen=True)
class Knob:
    """A knob is the one setting by which a method is tuned on the MLP."""

    title: str
    mildest: float
    strongest: float
    usual: float  # A run that does not tune takes this.

    def grid(self, count: int) -> list[float]:
        """Return that many settings at even ratios, from the mildest to the strongest."""
        if count == 1:
            return [self.usual]
        ratio = (self.strongest / self.mildest) ** (1 / (count - 1))
        return [float(f"{self.mildest * ratio**index:.2g}") for index in range(count)]


@dataclass(frozen=True)
class Method(Label):
    """Its function gets a trained torch model and an `UnlearningData`, and returns the model after unlearning.

    An engine may have a faster way to the same model. The forest's method and the ways to train have no function.
    """

    function: Callable[..., Any] | None
    does: str = ""  # The picture shows these few plain words after its title.
    models: tuple[str, ...] = ("logistic", "mlp")
    rows_only: bool = False  # If this is set, it cannot forget a column.
    knob: Knob | None = None
    beforehand: bool = False  # If this is set, it is a way to train, after which nothing is done.


@dataclass(frozen=True)
class Audit:
    """An audit is one membership attack on one kind of people. Its name and its control are metrics."""

    name: str
    control: str
    title: str

    @property
    def named(self) -> str:
        """Name the metric of the share of people whom it finds at 1% false alarms."""
        return self.name.replace("_auc", "_tpr")


ORDINARY = Audit("membership_auc", "control_auc", "Ordinary people")
INFORMED = Audit("informed_auc", "informed_control_auc", "Ordinary people, knowing all other rows")
CANARIES = Audit("canary_auc", "canary_control_auc", "Planted people")
EXTREMES = Audit("extremes_auc", "extremes_control_auc", "Extreme scores")  # Only the check of a user's model has it.
AUDITS = (ORDINARY, INFORMED, CANARIES, EXTREMES)
PUSH = "Weight on the withdrawn rows"
METHODS = by_name(
    Method("exact", "Shard refitting", GOLD, None, "regrows the trees they touched", ("forest",)),
    Method(
        "early_stopping",
        "Stopping early",
        BLUE,
        None,
        "a way to train, chosen before anyone withdraws",
        ("mlp",),
        rows_only=True,
        knob=Knob("Rounds of training", 32, 2, 4),
        beforehand=True,
    ),
    Method(
        "dp_sgd",
        "Private training",
        VIOLET,
        None,
        "a way to train, with noise that hides each person",
        ("mlp",),
        rows_only=True,
        knob=Knob("Epsilon", 16, 1, 4),
        beforehand=True,
    ),
    Method(
        "federaser", "FedEraser", GREEN, engine("methods:federaser"), "replays training without them", rows_only=True
    ),
    Method(
        "shrink",
        "Shrinking",
        BROWN,
        engine("methods:shrink"),
        "scales the model down, then trains briefly",
        ("mlp",),
        rows_only=True,
        knob=Knob("Share of each weight kept", 0.5, 0.03, 0.1),
    ),
    Method(
        "scrub",
        "SCRUB variant",
        GOLD,
        engine("methods:scrub"),
        "pushes them out, then repairs",
        rows_only=True,
        knob=Knob(PUSH, 0.03, 3, 1),
    ),
    Method("newton", "Newton step", GOLD, engine("methods:newton"), "undoes them in one jump", ("logistic",), True),
    Method(
        "finetune",
        "Fine-tuning",
        BROWN,
        engine("methods:finetune"),
        "trains on with the others",
        knob=Knob("Weight on the other rows", 1, 16, 1),
    ),
    Method(
        "gradient_difference",
        "Gradient difference",
        BLUE,
        engine("methods:gradient_difference"),
        "pushes them out as it trains",
        rows_only=True,
        knob=Knob(PUSH, 0.03, 1, 1),
    ),
    Method(
        "kl",
        "KL minimisation",
        VIOLET,
        engine("methods:kl"),
        "pushes them out, holds the rest",
        rows_only=True,
        knob=Knob(PUSH, 0.03, 1, 1),
    ),
    Method(
        "gradient_ascent",
        "Gradient ascent",
        PINK,
        engine("methods:gradient_ascent"),
        "trains backwards on them",
        rows_only=True,
        knob=Knob(PUSH, 0.01, 0.3, 1),
    ),
)
GRADIENT_METHODS = ("finetune", "gradient_ascent", "gradient_difference", "kl")
MODELS = by_name(
    Model(
        "logistic",
        "Logistic regression",
        GREY,
        engine("federated:logistic"),
        (*GRADIENT_METHODS, "newton"),
        ("finetune",),
    ),
    Model("forest", "Random forest", GREY, engine("forest:Forest"), ("exact",), ("exact",)),
    Model(
        "mlp",
        "Neural network",
        GREY,
        engine("federated:mlp"),
        (*GRADIENT_METHODS, "scrub", "federaser", "shrink", "early_stopping", "dp_sgd"),
        ("finetune",),
    ),
)
BASELINES = by_name(
    Label("original", "Doing nothing", GREY),
    Label("retrain", "Retraining", GREEN),
    Label("constant", "Always yes", GREY),
)
REQUESTS = {
    "rows": "Random people",
    "person": "One person",
    "client": "A whole client",
    "group": "A group",
    "columns": "A column",
}
OWN_METHOD = Method("own", "Your method", VIOLET, None)  # This made the model that a user checks.
CHECKED = {"before": "original", "after": "own", "retrained": "retrain"}  # Each model of a check has this `method`.
FEWEST = 10  # A check needs so many people in a group.
LABELS: dict[str, Label] = {**METHODS, **BASELINES, OWN_METHOD.name: OWN_METHOD}
TITLES = titles(LABELS, MODELS) | REQUESTS | {OWN_MODEL: "Your own model", LISTED: "A list of people"}
TITLES |= {"guess": "Commonest value", "other_columns": "The other columns"}


def is_beforehand(method: str) -> bool:
    return method in METHODS and METHODS[method].beforehand


def label_of(method: str) -> Label:
    """Return a method's label. One that a user passed as a function has the name that they gave it."""
    return LABELS.get(method) or Label(method, method, VIOLET)
