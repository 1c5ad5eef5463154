"""What the two models hand to the measures."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from ..work import Progress
from .requests import World

Predict = Callable[[np.ndarray], np.ndarray]  # from encoded rows to logits


@dataclass(frozen=True)
class Response:
    """One method's model, in one case of one world, and what it cost."""

    predict: Predict  # (rows,)
    replay: Predict | None = None  # (rounds + 1, rows), for a method that moves by rounds
    bytes: float = 0  # of one round, both ways
    seconds: float = 0  # of one round: this model's share of its batch's time
    facts: dict[str, float] = field(default_factory=dict)  # metrics that only this method has


Responses = dict[tuple[str, str], Response]  # by the metrics' prefix (empty, or UNTUNED) and the method


class Engine(Protocol):
    @property
    def batch(self) -> int:
        """How many worlds to pass at once."""

    def retrain(self, worlds: Sequence[World]) -> list[list[Response]]:
        """By world and case."""

    def respond(self, worlds: Sequence[World], progress: Progress) -> list[list[Responses]]:
        """By world and case: the original model, retraining and every method."""
