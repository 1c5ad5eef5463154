"""This module computes how well the remaining columns give a forgotten one away.

No unlearning method can take that back.
"""

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

from ...base import stats
from ...results import Row
from .data import Data
from .requests import find_column

# Small, slow-growing trees, since the smallest tables have a few hundred rows.
BOOSTING = {"max_depth": 4, "learning_rate": 0.05, "early_stopping": False, "random_state": 0}


def recover(data: Data, name: str) -> list[Row]:
    """Read the column from the others on test rows by boosted trees, beside its commonest or its median value."""
    index = find_column(data.encoder.columns, name)
    column, kept = data.encoder.columns[index], data.sources != index
    taught, truth = data.train.values[:, index], data.test.values[:, index]
    if column.categories:
        model, usual = (
            HistGradientBoostingClassifier(l2_regularization=1, **BOOSTING),
            np.bincount(taught.astype(int)).argmax(),
        )
    else:
        model, usual = HistGradientBoostingRegressor(loss="absolute_error", **BOOSTING), np.median(taught)

    def score(predicted: np.ndarray) -> Row:
        if column.categories:
            return stats.share("accuracy", predicted == truth)
        return stats.mean("nmae", np.abs(predicted - truth) / (column.high - column.low or 1))

    read = score(model.fit(data.train.x[:, kept], taught).predict(data.test.x[:, kept]))
    guess = score(np.full(len(truth), usual))
    others = [row.placed(attack="other_columns") for row in (read, stats.advantage(read, guess))]
    return [row.placed(column=column.name) for row in (guess.placed(attack="guess"), *others)]
