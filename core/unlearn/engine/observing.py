"""This module defines what a membership attack sees of a model: its logits on the people in question."""

from collections.abc import Iterator

import numpy as np

from .outcomes import Outcome, Outcomes, Predict
from .requests import Request

Key = tuple[int, str, str]  # a case, a prefix of the metrics and a method
YARDSTICKS = 100  # test rows, by whose logits each model's own are centred and scaled
UNMOVED = 1e-4  # Standardised logits this close to the original's differ only by rounding.


class Observer:
    """An observation has the shape (rounds, people). The last of its rounds is the end, and may be the only one."""

    def __init__(self, request: Request, curves: bool) -> None:
        self.yardsticks, self.curves = request.data.test.x[:YARDSTICKS], curves
        self.rounds: dict[Key, int] = {}  # A user's method may take other rounds in each trial. The first one decides.

    def observe(self, q: int, outcomes: Outcomes, x: np.ndarray) -> Iterator[tuple[Key, np.ndarray, np.ndarray]]:
        """Yield each model's logits, the original's first, with a mask of the rounds that left it untouched."""
        original = self.standardised(outcomes["", "original"].predict, x)
        for (prefix, method), outcome in outcomes.items():
            logits = self._logits((q, prefix, method), outcome, x, self.curves and not prefix)
            yield (q, prefix, method), logits, np.abs(logits - original).max(axis=1) < UNMOVED

    def standardised(self, predict: Predict, x: np.ndarray) -> np.ndarray:
        """Standardise logits by those of test rows, so that a shift of all answers hides nothing."""
        logits, yardsticks = np.split(predict(np.vstack([x, self.yardsticks])).astype(float), [len(x)], axis=-1)
        spread = yardsticks.std(axis=-1, keepdims=True)
        return (logits - yardsticks.mean(axis=-1, keepdims=True)) / np.where(spread > 0, spread, 1)

    def _logits(self, key: Key, outcome: Outcome, x: np.ndarray, curve: bool) -> np.ndarray:
        if not curve or not outcome.replay:
            return self.standardised(outcome.predict, x)[None]
        path = self.standardised(outcome.replay, x)
        rounds = np.arange(self.rounds.setdefault(key, len(path)))
        return path[np.append(rounds.clip(max=len(path) - 1), -1)]


def along_rounds(values: np.ndarray) -> Iterator[tuple[int | None, np.ndarray]]:
    """Pair each entry along an observation's rounds with its coordinate, which is null for the end."""
    return zip([*range(len(values) - 1), None], values, strict=True)
