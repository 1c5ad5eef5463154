"""This module tunes the MLP's methods, and measures what each of their settings trades.

Each method has one knob. As a method's authors would, we try its settings in every run, and keep one for all runs. The
choice sees only the validation and the training rows, and never a test row, the retrained model or our attacks.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...base import stats
from ...base.progress import Progress
from ...results import Findings, Row
from ..parts import METHODS, ORDINARY
from ..spec import TRADE
from . import outsider
from .data import Data
from .outcomes import Engine, Predict
from .requests import Request, Trial
from .standard import usefulness

MOST_LOSS = 0.02  # of balanced accuracy on validation rows. Test rows differ, so it is below the scorecard's margin.
TIE = 0.01  # A stronger setting must bring the tuner's own attack this much nearer to chance.


class Scores(NamedTuple):
    """These are what the tuner knows of a model."""

    usefulness: float  # This is the balanced accuracy on validation rows,
    loss: float  # and this the balanced cross-entropy.
    retained: float  # This is the balanced accuracy on the rows that stay.
    edge: float  # This is the AUC, less 0.5, with which its confidence tells the withdrawn from validation people.


def tune(request: Request, engine_of: Callable[[Request], Engine], progress: Progress) -> Findings:
    """Return each setting's usefulness on test rows and, as the detail `strengths`, each case's chosen settings."""
    swept, test = request.swept(), request.data.test
    scores: dict[tuple[int, str], list[Scores]] = defaultdict(list)
    rows = []
    for trial, q, method, predict in _models(swept, engine_of(swept), progress):
        scores[q, method].append(score(predict, swept.data, trial, q))
        right = stats.balanced_accuracy(predict(test.x) > 0, test.y)
        rows.append(right.placed(method=method, seed=trial.seed, **swept.cases[q].at))
    means = {key: Scores(*np.mean(seeds, axis=0)) for key, seeds in scores.items()}
    chosen = [
        {
            method: choose(method, means[first, "original"], [means[first + k, method] for k in range(swept.tries)])
            for method in swept.spec.methods
        }
        for first in range(0, len(swept.cases), swept.tries)
    ]
    return Findings(list(_traded(swept, stats.pool(rows))), {"strengths": chosen})


def attack(request: Request, engine_of: Callable[[Request], Engine], progress: Progress) -> list[Row]:
    """Attack every setting of every method, in the same trials as the chosen ones."""
    swept, wanted = request.swept(), (ORDINARY.name, ORDINARY.named)
    rows = outsider.attack(swept, engine_of, progress)
    return list(_traded(swept, [row for row in rows if row.metric in wanted and row["seed"] is None]))


def score(predict: Predict, data: Data, trial: Trial, q: int) -> Scores:
    """Score a model. The edge counts only the order within each class, so a model gains nothing by being unsure."""
    train, validation, gone, retained = data.train, data.validation, trial.forgotten[q], trial.retained[q]
    known, new = predict(train.x), predict(validation.x)
    ours, theirs = np.where(train.y, known, -known), np.where(validation.y, new, -new)
    ranks = [
        stats.share_below(ours[gone & (train.y == label)], theirs[validation.y == label])
        for label in np.unique(validation.y)
    ]
    return Scores(
        float(usefulness(new, validation.y)),
        float(usefulness(theirs, validation.y, lambda margins, _: np.logaddexp(0, -margins))),
        float(usefulness(known[retained], train.y[retained])),
        float((np.concatenate(ranks) - 0.5).sum() / gone.sum()),
    )


def choose(method: str, original: Scores, tried: Sequence[Scores]) -> float | None:
    """Choose a strength from the scores of each setting, the mildest first. None is to do nothing.

    A way to train is chosen before anyone withdraws. Early stopping takes the lowest loss, and DP-SGD the smallest
    epsilon that keeps the model useful. A shortcut takes the mildest useful setting among those that forget best. A few
    validation rows can miss a collapse, so it must also keep half of its lead over guessing on the rows that stay.
    """
    knob = METHODS[method].knob
    assert knob
    options, (useful, loss, retained, edge) = [None, *knob.grid(len(tried))], np.transpose([original, *tried])
    if method == "early_stopping":
        return options[loss.argmin()]
    if method == "dp_sgd":
        return options[max(1, np.flatnonzero(useful >= useful[:2].max() - MOST_LOSS)[-1])]
    allowed = (useful >= original.usefulness - MOST_LOSS) & (retained >= min(retained[0], (retained[0] + 0.5) / 2))
    edges = np.where(allowed, np.abs(edge), np.inf)
    return options[(edges <= edges.min() + TIE).argmax()]


def _models(swept: Request, engine: Engine, progress: Progress) -> Iterator[tuple[Trial, int, str, Predict]]:
    """Yield every model of every seed, with its trial, its case and its method."""
    trials = [swept.trial(seed) for seed in swept.spec.seeds]
    for start, part in progress.each(range(0, len(trials), engine.batch)):
        batch = trials[start : start + engine.batch]
        for trial, cases in zip(batch, engine.audit(batch, part), strict=True):
            for q, outcomes in enumerate(cases):
                yield from ((trial, q, method, outcome.predict) for (_, method), outcome in outcomes.items())


def _traded(swept: Request, rows: Sequence[Row]) -> Iterator[Row]:
    """Give the rows of a sweep their own metrics, and each setting's strength in place of its number."""
    for row in rows:
        if (method := METHODS.get(row["method"])) and method.knob:
            yield replace(row, metric=TRADE + row.metric).placed(
                strength=method.knob.grid(swept.tries)[row["strength"]]
            )
