"""Spec of the embedding audit."""

from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field

from .base import Spec, setting


class CliffSpec(Spec):
    """What can be read back from a row's embedding, for each number K of known attributes."""

    study: ClassVar[str] = "cliff"
    presets: ClassVar[dict[str, dict[str, Any]]] = {
        "quick": {
            "support_rows": 256,
            "reference_rows": 1500,
            "target_rows": 500,
            "hidden": (128, 64),
            "batch_size": 128,
            "learning_rate": 5e-3,
            "epochs": 20,
            "joint_epochs": 30,
        },
        "standard": {
            "repeats": 3,
            "support_rows": 512,
            "hidden": (256, 128),
            "batch_size": 128,
            "learning_rate": 3e-3,
            "epochs": 40,
            "joint_epochs": 60,
        },
        "paper": {},
    }

    dataset: Literal["adult", "german", "heart"] = setting("adult", "The table.", "paper")
    model: Literal["tabpfn-small"] = setting("tabpfn-small", "The model that makes the embeddings.", "ours")
    regime: Literal["shadow"] = setting("shadow", "Where the attacker's reference rows come from.", "paper")
    fingerprint: bool = setting(False, "Whether TabPFN appends a hash of the row as a column.", "ours")
    support_rows: int = setting(
        4000, "Rows in the model's private context; at most 40% of the table.", "authors' code", ge=20, le=10_000
    )
    reference_rows: int = setting(
        5000, "Rows that the attacker learns from; at most 50% of the table.", "authors' code", ge=50, le=50_000
    )
    target_rows: int = setting(
        1000, "Rows that are attacked; at most what the other two leave.", "authors' code", ge=20, le=50_000
    )
    hidden: tuple[Annotated[int, Field(ge=4, le=2048)], ...] = setting(
        (512, 512, 256, 128), "Widths of a decoder's layers.", "authors' code", min_length=1, max_length=8
    )
    batch_size: int = setting(64, "Rows in a decoder's step.", "authors' code", ge=8, le=4096)
    learning_rate: float = setting(1e-3, "AdamW's first step size.", "authors' code", gt=0, le=0.1)
    epochs: int = setting(100, "Passes of a cascade decoder, at most.", "authors' code", ge=1, le=1000)
    patience: int = setting(15, "Passes without gain before a cascade decoder stops.", "authors' code", ge=1, le=1000)
    joint_epochs: int = setting(200, "Passes of the joint decoder.", "authors' code", ge=1, le=1000)
