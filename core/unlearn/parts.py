"""This module defines the federated models and the unlearning methods. Each is one record in one table."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from ..parts import BLUE, BROWN, GOLD, GREEN, GREY, PINK, VIOLET, Deferred, Label, Part, by_name, titles

engine = partial(Deferred, f"{__package__}.engine")


@dataclass(frozen=True)
class Model(Part):
    """Its function gets the request and the device, and returns an `Engine`."""

    methods: tuple[str, ...]  # A run has these methods unless its spec chooses others.
    column_methods: tuple[str, ...]  # It has these when a column is to be forgotten.


@dataclass(frozen=True)
class Method(Label):
    """Its function gets a trained torch model and an `UnlearningData`, and returns the model after unlearning.

    An engine may have a faster way to the same model. The forest is no torch model, so its method has no function.
    """

    function: Callable[..., Any] | None
    models: tuple[str, ...] = ("logistic",)


METHODS = by_name(
    Method("exact", "Shard refitting", GOLD, None, models=("forest",)),
    Method("newton", "Newton step", GOLD, engine("methods:newton")),
    Method("finetune", "Fine-tuning", BROWN, engine("methods:finetune")),
    Method("gradient_difference", "Gradient difference", BLUE, engine("methods:gradient_difference")),
    Method("kl", "KL minimisation", VIOLET, engine("methods:kl")),
    Method("gradient_ascent", "Gradient ascent", PINK, engine("methods:gradient_ascent")),
)
GRADIENT_METHODS = ("finetune", "gradient_ascent", "gradient_difference", "kl")
MODELS = by_name(
    Model(
        "logistic",
        "Logistic regression",
        GREY,
        engine("logistic:Logistic"),
        (*GRADIENT_METHODS, "newton"),
        ("finetune",),
    ),
    Model("forest", "Random forest", GREY, engine("forest:Forest"), ("exact",), ("exact",)),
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
LABELS: dict[str, Label] = {**METHODS, **BASELINES}
TITLES = titles(LABELS, MODELS) | REQUESTS | {"guess": "Commonest value", "other_columns": "The other columns"}
