"""Can anyone still tell who was in the training data? This attack has shadow models, after U-LiRA (Hayes and
others, 2024).

Some people are candidates. In each trial a few of them were trained on and then withdrew, as part of a request of the
case's size; the others never took part. The attacker knows everyone else's rows and the method, but not how rows were
partitioned, nor who else withdrew. Shadow trials teach it each candidate's logit either way, and it judges the audited
ones. Of a forest it knows the partition and the seeds too, as the server does; fresh trees would drown any one row.
"""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ... import stats
from ...results import Row
from ...tensors import derive_seed
from ...work import Progress
from .data import Data, features
from .outcomes import Engine
from .requests import Request

MOST_INSIDE = {"logistic": 20, "forest": 5}  # candidates in one trial. Each one regrows whole trees of a forest.
CANDIDATES = 32  # wanted at least, where there are enough shadow trials to have had each inside
SIGHTINGS = 4  # shadow trials in which a candidate is inside, at least
YARDSTICKS = 100  # test rows, by whose logits each model's own are centred and scaled
ODDNESS = 1  # deviations from the mean to a canary's numbers. At 3, canaries mask each other: Adult's AUC falls to 0.7.


def attack(request: Request, engine_of: Callable[[Request], Engine], canaries: bool, progress: Progress) -> list[Row]:
    """Return the attack's AUC for each case and method.

    A group of one person leaves nobody to compare with, and no rows.
    """
    spec, rng = request.spec, np.random.default_rng(derive_seed(request.spec.seed, "audit", canaries))
    eligible = np.flatnonzero(request.eligible)
    inside = min(MOST_INSIDE[spec.model], *request.sizes, len(eligible) // (2 if request.group else 4))
    if not inside:
        return []
    parts = max(2, min(-(-CANDIDATES // inside), spec.shadows // SIGHTINGS, len(eligible) // (2 * inside)))
    candidates = rng.choice(eligible, inside * parts, replace=False)
    rows = request.data.train.first[candidates]
    if canaries:
        request = replace(request, data=plant_canaries(request, rows, rng))
    members = np.vstack(
        [draw_members(count, inside, parts, rng) for count in (spec.shadows, spec.repeats * spec.audits)]
    )
    observed = _observe(request, engine_of(request), candidates, members, canaries, progress)
    metric, audited = "canary_auc" if canaries else "membership_auc", members[spec.shadows :]
    found = []
    for (q, prefix, method), logits in observed.items():
        scores = likelihood_ratios(logits[: spec.shadows], members[: spec.shadows], logits[spec.shadows :])
        each: dict[int | None, slice] = {
            seed: slice(index, None, spec.repeats) for index, seed in enumerate(spec.seeds)
        }
        for seed, trials in {None: slice(None), **each}.items():
            row = stats.auc(metric, scores[trials].ravel(), audited[trials].ravel())
            row = replace(row, metric=prefix + metric, n=len(candidates))
            found.append(row.placed(method=method, seed=seed, **request.cases[q].at))
    return found


def draw_members(trials: int, inside: int, parts: int, rng: np.random.Generator) -> np.ndarray:
    """Draw who is inside, as (trials, candidates). Each run of `parts` trials has every candidate inside once."""
    runs = [rng.permutation(inside * parts) // inside == np.arange(parts)[:, None] for _ in range(-(-trials // parts))]
    return np.vstack(runs)[:trials]


def likelihood_ratios(shadow: np.ndarray, members: np.ndarray, audited: np.ndarray) -> np.ndarray:
    """Return for each audited logit, the log ratio of its candidate's two Gaussians, inside to outside.

    They share one variance, which few shadow trials estimate better than two. Since they may lie either way round, a
    method that overshoots is found as well as one that stops short.
    """
    inside, outside = (np.mean(shadow, axis=0, where=group) for group in (members, ~members))
    variance = np.square(shadow - np.where(members, inside, outside)).mean(axis=0)
    evidence = (inside - outside) * (audited - (inside + outside) / 2)
    return np.divide(evidence, variance, out=np.sign(evidence), where=variance > 0)


def plant_canaries(request: Request, at: np.ndarray, rng: np.random.Generator) -> Data:
    """Put made-up people in those rows, with any category, high or low numbers, and the label that a fit would not
    give.
    """
    data, encoder = request.data, request.data.encoder
    values = encoder.centre + ODDNESS * encoder.deviation * rng.choice([-1, 1], (len(at), len(encoder.columns)))
    for index, column in enumerate(encoder.columns):
        if column.categories:
            values[:, index] = rng.integers(len(column.categories), size=len(at))
    if request.group:
        values[:, request.group.column] = request.group.value
    x, y = data.train.x.astype(float), data.train.y - data.train.y.mean()
    fit = np.linalg.solve(x.T @ x + np.eye(x.shape[1]), x.T @ y)
    return data.with_training_rows(at, values, features(encoder, values) @ fit < 0)


def _observe(
    request: Request, engine: Engine, candidates: np.ndarray, members: np.ndarray, canaries: bool, progress: Progress
) -> dict[tuple[int, str, str], np.ndarray]:
    """For each case and method, return the candidates' logits (trials, candidates)."""
    train, observed = request.data.train, defaultdict(list)
    x = np.vstack([train.x[train.first[candidates]], request.data.test.x[:YARDSTICKS]])
    people, partition = np.arange(len(train.first)), request.spec.seed if request.spec.model == "forest" else None
    for start, part in progress.each(range(0, len(members), engine.batch)):
        trials = [
            request.trial(
                derive_seed(request.spec.seed, "audited world", canaries, index),
                np.isin(people, candidates[inside]),
                np.isin(people, candidates[~inside]),
                partition,
            )
            for index, inside in enumerate(members[start : start + engine.batch], start)
        ]
        for cases in engine.unlearn(trials, part):
            for q, outcomes in enumerate(cases):
                for key, outcome in outcomes.items():
                    observed[q, *key].append(
                        _standardise(*np.split(outcome.predict(x).astype(float), [len(candidates)]))
                    )
    return {key: np.array(logits) for key, logits in observed.items()}


def _standardise(logits: np.ndarray, yardsticks: np.ndarray) -> np.ndarray:
    """Standardise logits by those of test rows, so that a shift of all answers hides nothing."""
    return (logits - yardsticks.mean()) / (yardsticks.std() or 1)
