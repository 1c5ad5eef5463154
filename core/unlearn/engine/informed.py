"""Can someone who knows everyone else's rows tell who was in the training data? This attack has shadow models, after
U-LiRA (Hayes and others, 2024).

Some people are candidates. In each trial a few of them were trained on and then withdrew, as part of a request of the
case's size; the others never took part. The attacker knows everyone else's rows and the method, but not how rows were
partitioned, nor who else withdrew. Shadow trials teach it each candidate's logit either way, and it judges the audited
ones. Of a forest it knows the partition and the seeds too, as the server does; fresh trees would drown any one row.

Each case has a control in the same trial, in which the candidates stay in training and others withdraw in their place.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from ...base import stats
from ...base.progress import Progress
from ...engine.tensors import derive_seed
from ...results import Row
from ..parts import CANARIES, INFORMED, LISTED, ORDINARY, Audit
from ..spec import FALSE_ALARMS
from .data import Data, features
from .observing import Key, Observer, along_rounds
from .outcomes import Engine
from .requests import Request, Trial

MOST_INSIDE = {"logistic": 20, "mlp": 20, "forest": 5}  # candidates in one trial. Each regrows whole trees of a forest.
CANDIDATES = 32  # wanted at least, where there are enough shadow trials to have had each inside
SIGHTINGS = 4  # shadow trials in which a candidate is inside, at least
ODDNESS = 1  # deviations from the mean to a canary's numbers. At 3, canaries mask each other: Adult's AUC falls to 0.7.
WILD = 4  # A model counts for less once its squared errors are this many times those of the median model.
REFITS = 4  # each with the weights that the fit before it gives


def attack(request: Request, engine_of: Callable[[Request], Engine], canaries: bool, progress: Progress) -> list[Row]:
    """Return the AUC of the attack and of its control, for each case and method.

    A group of one person leaves nobody to compare with, and no rows.
    """
    spec, rng = request.spec, np.random.default_rng(derive_seed(request.spec.seed, "audit", canaries))
    eligible = np.flatnonzero(request.eligible)
    inside = min(
        MOST_INSIDE[spec.model], *request.sizes, len(eligible) // (2 if spec.forget in ("group", LISTED) else 4)
    )
    if not inside:
        return []
    parts = max(2, min(-(-CANDIDATES // inside), spec.shadows // SIGHTINGS, len(eligible) // (2 * inside)))
    candidates = rng.choice(eligible, inside * parts, replace=False)
    if canaries:
        request = replace(request, data=plant_canaries(request, request.data.train.first[candidates], rng))
    members = np.vstack(
        [draw_members(count, inside, parts, rng) for count in (spec.shadows, spec.repeats * spec.audits)]
    )
    kind = CANARIES if canaries else INFORMED if spec.model == "mlp" else ORDINARY
    trials = [_trial(request, candidates, inside, canaries, index) for index, inside in enumerate(members)]
    engine, observer = engine_of(replace(request, cases=2 * request.cases)), Observer(request, kind is ORDINARY)
    observed = _observe(engine, observer, trials, request.data.train.x[request.data.train.first[candidates]], progress)
    return [
        row
        for (q, prefix, method), scores in _scores(observed, members, spec.shadows)
        for row in _rows(request, q, prefix, kind, scores, members[spec.shadows :], method)
    ]


def draw_members(trials: int, inside: int, parts: int, rng: np.random.Generator) -> np.ndarray:
    """Draw who is inside, as (trials, candidates). Each run of `parts` trials has every candidate inside once."""
    runs = [rng.permutation(inside * parts) // inside == np.arange(parts)[:, None] for _ in range(-(-trials // parts))]
    return np.vstack(runs)[:trials]


def likelihood_ratios(shadow: np.ndarray, members: np.ndarray, audited: np.ndarray) -> np.ndarray:
    """Return for each audited logit, the log ratio of its candidate's two Gaussians, inside to outside.

    They share one variance, which few shadow trials estimate better than two. Since they may lie either way round, a
    method that overshoots is found as well as one that stops short. A method may wreck a few of the models and leave
    the rest alone, so a model that lies far from the others is taken to have a variance of its own.
    """
    errors = np.square(shadow - np.median(shadow, axis=0))
    for _ in range(REFITS):
        usual = WILD * np.median(errors.mean(axis=1))
        weights = _trust(errors, usual)
        inside, outside = (np.average(shadow, axis=0, weights=weights * group) for group in (members, ~members))
        errors = np.square(shadow - np.where(members, inside, outside))
    variance = (weights * errors).mean(axis=0)
    evidence = (inside - outside) * (audited - (inside + outside) / 2)
    nearest = np.minimum(np.square(audited - inside), np.square(audited - outside))
    return _trust(nearest, usual) * np.divide(evidence, variance, out=np.sign(evidence), where=variance > 0)


def _trust(errors: np.ndarray, usual: float) -> np.ndarray:
    """Return a weight (models, 1) from squared errors (models, candidates). It is 1 unless they pass the usual."""
    each = errors.mean(axis=1, keepdims=True)
    return np.divide(usual, each, out=np.ones_like(each), where=(each > usual) & (usual > 0))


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


def _trial(request: Request, candidates: np.ndarray, members: np.ndarray, canaries: bool, index: int) -> Trial:
    spec, people = request.spec, np.arange(len(request.data.train.first))
    seed = derive_seed(spec.seed, "audited world", canaries, index)
    partition = spec.seed if spec.model == "forest" else None
    inside, outside = (np.isin(people, candidates[which]) for which in (members, ~members))
    return request.controlled(request.trial(seed, inside, outside, partition), inside, seed)


def _observe(
    engine: Engine, observer: Observer, trials: list[Trial], x: np.ndarray, progress: Progress
) -> dict[Key, list[tuple[np.ndarray, np.ndarray]]]:
    """For each case and method, return each trial's logits and the rounds that left its model untouched."""
    observed = defaultdict(list)
    for start, part in progress.each(range(0, len(trials), engine.batch)):
        for cases in engine.audit(trials[start : start + engine.batch], part):
            for q, outcomes in enumerate(cases):
                for key, logits, untouched in observer.observe(q, outcomes, x):
                    observed[key].append((logits, untouched))
    return observed


def _scores(
    observed: dict[Key, list[tuple[np.ndarray, np.ndarray]]], members: np.ndarray, shadows: int
) -> Iterator[tuple[Key, np.ndarray]]:
    """Yield scores (rounds, audited trials, candidates). A model that was left untouched gets the original's."""
    scores = {}
    for key, trials in observed.items():
        logits, untouched = (np.stack(parts, axis=1) for parts in zip(*trials, strict=True))
        scores[key] = np.array(
            [likelihood_ratios(each[:shadows], members[:shadows], each[shadows:]) for each in logits]
        )
        yield key, np.where(untouched[:, shadows:, None], scores[key[0], "", "original"], scores[key])


def _rows(
    request: Request, q: int, prefix: str, kind: Audit, scores: np.ndarray, members: np.ndarray, method: str
) -> Iterator[Row]:
    spec, (is_control, case) = request.spec, divmod(q, len(request.cases))
    metric, at = prefix + (kind.control if is_control else kind.name), {"method": method} | request.cases[case].at

    def auc(scores: np.ndarray, members: np.ndarray) -> Row:
        return replace(stats.auc(metric, scores.ravel(), members.ravel()), n=members.shape[1]).placed(**at)

    yield from (auc(each, members).placed(round=round_) for round_, each in along_rounds(scores))
    for index, seed in enumerate(() if is_control else spec.seeds):
        yield auc(scores[-1, index :: spec.repeats], members[index :: spec.repeats]).placed(seed=seed)
    if not is_control:
        named = stats.true_positive_rate(prefix + kind.named, scores[-1][members], scores[-1][~members], FALSE_ALARMS)
        yield replace(named, n=members.shape[1]).placed(**at)
