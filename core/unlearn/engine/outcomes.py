"""This module defines what the models hand to the measures."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from ...base.progress import Progress
from .requests import Trial

Predict = Callable[[np.ndarray], np.ndarray]  # from encoded rows to logits
FLOAT = 4  # bytes


@dataclass(frozen=True)
class Outcome:
    """This class holds one method's model, in one case of one trial, and what it cost."""

    predict: Predict  # (rows,)
    replay: Predict | None = None  # (rounds + 1, rows), for a method that moves by rounds
    bytes: float = 0  # of one round, both ways
    seconds: float = 0  # of one round: this model's share of its batch's time
    rounds: int = 0  # that it ran. A replay stays at its end after them.
    stopped: bool | None = None  # If the stopping rule applies to it, this says whether the rule ended it.
    facts: dict[str, float] = field(default_factory=dict)  # metrics that only this method has


Outcomes = dict[tuple[str, str], Outcome]  # by the metrics' prefix (empty, or TUNED) and the method


class Engine(Protocol):
    @property
    def batch(self) -> int:
        """Return how many trials to pass at once."""

    def retrain(self, trials: Sequence[Trial]) -> list[list[Outcome]]:
        """Return the retrained model of each trial and case."""

    def unlearn(self, trials: Sequence[Trial], progress: Progress) -> list[list[Outcomes]]:
        """Return the original model, the retrained one and every method's, for each trial and case."""

    def audit(self, trials: Sequence[Trial], progress: Progress) -> list[list[Outcomes]]:
        """Return the same models to an attack, which does not ask what they cost."""
