"""Can someone without the other people's rows tell who was in the training data? This attack is for the MLP.

The attacker holds the test and validation people, on whom no attacked model trains. Its own models learn from those,
and tell it how easy a person is to predict (difficulty calibration, after Watson and others, 2022). A model that is
surer of someone than their ease explains has probably seen them.

We also grant it the general shape of each method's trace: a line and a spread for each label and each role, taken from
shadow runs. Without that it misses a method that overshoots. It never sees those runs' rows.

Each trial leaves some people out as strangers, and keeps as many out of the request. Those stayers are the control.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.stats import rankdata

from ...base import stats
from ...base.progress import Progress
from ...engine.tensors import derive_seed
from ...results import Row
from ..parts import ORDINARY
from ..spec import FALSE_ALARMS
from .data import Rows
from .observing import Key, Observer, along_rounds
from .outcomes import Engine
from .requests import Request, Trial

ROLES = STRANGER, STAYER, LEAVER = range(3)
SHARE = 1 / 8  # of the people whom a request could name are strangers, and as many are stayers
MOST = 200  # people of each role are judged in one model
REFERENCES = 16  # models that the attacker trains
FEWEST_AUDITS = 8  # models, over which the interval is taken
PRIOR = 8  # A role's fit starts from this many made-up people who follow the fit of the role before it.


@dataclass(frozen=True)
class Sighting:
    """This class holds what one model says of the people who are judged in it."""

    logits: np.ndarray  # (rounds, people), signed so that a higher one is surer of the person's label
    ease: np.ndarray  # (people,), the same from the attacker's own models
    labels: np.ndarray
    roles: np.ndarray

    @property
    def design(self) -> np.ndarray:
        return np.column_stack([np.ones_like(self.ease), self.ease])

    def moments(self) -> np.ndarray:
        """Return the sums (rounds, roles, labels, 3, 3) of the products of 1, ease and logit."""
        columns = np.stack(np.broadcast_arrays(1.0, self.ease, self.logits), axis=1)  # (rounds, 3, people)
        cells = [columns[..., (self.roles == role) & (self.labels == label)] for role in ROLES for label in (0, 1)]
        return np.stack([cell @ cell.swapaxes(1, 2) for cell in cells], axis=1).reshape(-1, len(ROLES), 2, 3, 3)


@dataclass(frozen=True)
class Fit:
    """This class holds, for one role, a Gaussian around a line in the ease."""

    line: np.ndarray  # (rounds, labels, 2)
    variance: np.ndarray  # (rounds, labels)

    def updated(self, moments: np.ndarray) -> Self:
        """Fit the moments (rounds, labels, 3, 3), with this fit as the prior."""
        line = np.linalg.solve(
            moments[..., :2, :2] + PRIOR * np.eye(2), moments[..., :2, 2:] + PRIOR * self.line[..., None]
        )[..., 0]
        residual = np.concatenate([-line, np.ones_like(line[..., :1])], axis=-1)
        squares = np.einsum("...i,...ij,...j", residual, moments, residual).clip(min=0)
        return type(self)(line, (squares + PRIOR * self.variance) / (moments[..., 0, 0] + PRIOR))

    def log_density(self, seen: Sighting) -> np.ndarray:
        centre, variance = (self.line[:, seen.labels] * seen.design).sum(axis=-1), self.variance[:, seen.labels]
        return -(np.square(seen.logits - centre) / variance + np.log(variance)) / 2


def fit_roles(moments: np.ndarray) -> list[Fit]:
    """Fit each role from the one before, so that few shadow runs never hide a method that forgets nobody."""
    fits = [Fit(np.zeros((len(moments), 2, 2)), np.ones((len(moments), 2)))]
    for role in ROLES:
        fits.append(fits[-1].updated(moments[:, role]))
    return fits[1:]


def evidence(fits: Sequence[Fit], seen: Sighting, role: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the log likelihood ratios (rounds, people) of that role to a stranger's: for its people, and strangers."""
    scores = fits[role].log_density(seen) - fits[STRANGER].log_density(seen)
    return scores[:, seen.roles == role], scores[:, seen.roles == STRANGER]


def judge(fits: Sequence[Fit], seen: Sighting) -> np.ndarray:
    """Return the AUC (2, rounds) of leavers against strangers within this one model, and that of stayers."""
    aucs = []
    for role in (LEAVER, STAYER):
        inside, outside = evidence(fits, seen, role)
        ranks, count = rankdata(np.hstack([inside, outside]), axis=1), inside.shape[1]
        aucs.append((ranks[:, :count].mean(axis=1) - (count + 1) / 2) / outside.shape[1])
    return np.array(aucs)


def audits(request: Request) -> int:
    """Return how many models are attacked in all."""
    return request.spec.repeats * max(request.spec.audits, -(-FEWEST_AUDITS // request.spec.repeats))


def attack(request: Request, engine_of: Callable[[Request], Engine], progress: Progress) -> list[Row]:
    """Return the AUC of the attack and of its control, for each case, method and round, and the share that it names.

    A group or a client of fewer than three people cannot fill the three roles, and gets no rows.
    """
    spec = request.spec
    if min(_nameable(request, request.trial(spec.seed)).sum(), len(request.eligible) // 4) < len(ROLES):
        return []
    learning, judging = progress.split(spec.shadows, audits(request))
    watch = Watch(request, engine_of(request), _ease(request, engine_of))
    moments: dict[Key, np.ndarray] = {}
    for key, seen, _ in watch.sightings(range(spec.shadows), learning):
        moments[key] = moments.get(key, 0) + seen.moments()
    fits, aucs, ends = {key: fit_roles(each) for key, each in moments.items()}, defaultdict(list), defaultdict(list)
    watch.judged.clear()
    for key, seen, untouched in watch.sightings(range(spec.shadows, spec.shadows + audits(request)), judging):
        original = key[0], "", "original"
        aucs[key].append(judge(fits[key], seen))
        aucs[key][-1][:, untouched] = aucs[original][-1]
        ends[key].append([scores[-1] for scores in evidence(fits[original if untouched[-1] else key], seen, LEAVER)])
    return [
        replace(row, n=len(watch.judged[q])).placed(method=method, **request.cases[q].at)
        for (q, prefix, method), each in aucs.items()
        for row in _rows(request, np.array(each), ends[q, prefix, method])
    ]


class Watch:
    """This class runs trials, and shows each of their models to the attacker."""

    def __init__(self, request: Request, engine: Engine, ease: np.ndarray) -> None:
        self.request, self.engine, self.ease = request, engine, ease
        self.observer = Observer(request, curves=not request.tries)
        self.people = request.data.train[request.data.train.first]
        self.judged: dict[int, set[int]] = defaultdict(set)  # by case, the people who were leavers or strangers

    def sightings(self, indices: range, progress: Progress) -> Iterator[tuple[Key, Sighting, np.ndarray]]:
        """Yield each model, the original one first, with a mask of the rounds at which it is still the original."""
        for start, part in progress.each(range(0, len(indices), self.engine.batch)):
            drawn = [draw(self.request, index) for index in indices[start : start + self.engine.batch]]
            for (_, roles), cases in zip(drawn, self.engine.audit([trial for trial, _ in drawn], part), strict=True):
                for q, outcomes in enumerate(cases):
                    who = np.concatenate(roles[q])
                    self.judged[q].update(roles[q][STRANGER], roles[q][LEAVER])
                    known = self.ease[who], self.people.y[who].astype(int), np.repeat(ROLES, list(map(len, roles[q])))
                    for key, logits, untouched in self.observer.observe(q, outcomes, self.people.x[who]):
                        yield key, Sighting(np.where(self.people.y[who], logits, -logits), *known), untouched


def draw(request: Request, index: int) -> tuple[Trial, list[list[np.ndarray]]]:
    """Return a trial and, for each case, the people in each role. All three are drawn from the same people."""
    seed, train = derive_seed(request.spec.seed, "outsider", index), request.data.train
    rng, people = np.random.default_rng(seed), np.arange(len(train.first))
    pool = rng.permutation(people[_nameable(request, request.trial(seed))])
    size = min(MOST, max(1, round(SHARE * len(pool))))
    strangers, stayers = pool[:size], pool[size : 2 * size]
    trial = request.trial(seed, outside=np.isin(people, pool[: 2 * size]))
    trial = replace(trial, present=~np.isin(train.people, strangers))
    return trial, [[strangers, stayers, pool[gone[pool]][:MOST]] for gone in trial.forgotten[:, train.first]]


def _nameable(request: Request, trial: Trial) -> np.ndarray:
    """Return a mask of the people whom this trial's request could name."""
    return trial.forgotten[0, request.data.train.first] if request.spec.forget == "client" else request.eligible


def _ease(request: Request, engine_of: Callable[[Request], Engine]) -> np.ndarray:
    """Return how sure the attacker's own models are of each training person's label."""
    data, spec = request.data, request.spec.model_copy(update={"forget": "person", "skew": 0})
    held = [data.test, replace(data.validation, people=data.validation.people + len(data.test.first))]
    own = Rows(*(np.concatenate(parts) for parts in zip(*(vars(rows).values() for rows in held), strict=True)))
    theirs = Request(spec, replace(data, train=own, listed=None), request.cases[:1], None)
    trials = [theirs.trial(derive_seed(spec.seed, "reference", index)) for index in range(REFERENCES)]
    people, observer = data.train[data.train.first], Observer(request, curves=False)
    logits = [observer.standardised(outcome.predict, people.x) for (outcome,) in engine_of(theirs).retrain(trials)]
    return np.where(people.y, 1, -1) * np.mean(logits, axis=0)


def _rows(request: Request, aucs: np.ndarray, ends: list[list[np.ndarray]]) -> Iterator[Row]:
    """Turn AUCs (models, 2, rounds), and each model's last scores of leavers and strangers, into rows.

    An AUC's interval is Student's, over the models.
    """
    for metric, values in zip((ORDINARY.name, ORDINARY.control), aucs.swapaxes(0, 1), strict=True):
        yield from (stats.mean(metric, column).placed(round=round_) for round_, column in along_rounds(values.T))
    for index, seed in enumerate(request.spec.seeds):
        yield stats.mean(ORDINARY.name, aucs[index :: request.spec.repeats, 0, -1]).placed(seed=seed)
    leavers, strangers = map(np.concatenate, zip(*ends, strict=True))
    yield stats.true_positive_rate(ORDINARY.named, leavers, strangers, FALSE_ALARMS)
