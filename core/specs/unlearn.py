"""Spec of the unlearning benchmark. The paper gives few settings, so most are ours."""

from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field

from .base import Several, Spec, setting


class UnlearnSpec(Spec):
    """How near each unlearning method comes to retraining, at each rate."""

    study: ClassVar[str] = "unlearn"
    subject: ClassVar[tuple[str, ...]] = ("dataset",)
    presets: ClassVar[dict[str, dict[str, Any]]] = {
        "quick": {"repeats": 3, "rows": 5000},
        "standard": {"rows": 20_000},
        "paper": {},
    }

    dataset: Literal["adult", "german", "heart"] = setting("adult", "The table.", "paper")
    model: Literal["logistic"] = setting("logistic", "The federated model.", "paper")
    forget: Literal["rows"] = setting("rows", "What is to be forgotten.", "paper")
    repeats: int = setting(10, "Independent runs, each with its own clients and request.", "paper", ge=1, le=100)
    rates: Several[Annotated[float, Field(ge=0.01, le=0.5)]] = setting(
        (0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5),
        "Shares of the training rows to forget; the paper has 5, 10 and 20%.",
        "ours",
        min_length=1,
        max_length=50,
    )
    rows: int = setting(50_000, "Rows used, at most; a fifth of them are for testing.", "ours", ge=200, le=200_000)
    clients: int = setting(5, "Clients that share the training rows.", "ours", ge=1, le=50)
    rounds: int = setting(50, "Rounds of FedAvg, in training and retraining.", "ours", ge=1, le=500)
    local_steps: int = setting(5, "Full-batch steps that a client takes in a round.", "ours", ge=1, le=50)
    learning_rate: float = setting(0.5, "Step size in training and retraining.", "ours", gt=0, le=10)
    l2: float = setting(1e-4, "Weight of the squared-length penalty in training.", "ours", ge=0, le=0.1)
    unlearning_rounds: int = setting(20, "Rounds of each gradient method.", "ours", ge=1, le=500)
    unlearning_step: float = setting(0.05, "Step size of each gradient method; it is not tuned.", "ours", gt=0, le=10)
