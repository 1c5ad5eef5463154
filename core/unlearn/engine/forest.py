"""This module holds a federated forest in shards (after Bourtoule and others' SISA, 2021), which unlearns by refitting.

Each client splits its people into shards and sends the server the trees of each. A tree's rows, columns and seed are
drawn without regard to the data, so a tree that a request does not touch is the one that retraining would grow again.
Trees are scikit-learn's, and grow on the CPU.
"""

import time
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import logit
from sklearn import config_context
from sklearn.tree import DecisionTreeRegressor

from ...base.progress import Progress
from ...engine.tensors import derive_seed
from .outcomes import Outcome, Outcomes
from .requests import Request, Trial

COLUMN_SHARE = 2 / 3  # of the table's columns, that one tree may use
LEAF_ROWS = 2
NODE = 16  # bytes: a feature, a threshold or an answer, and two children
SURE = 1e-6  # a probability is kept this far from 0 and 1, to have a logit


@dataclass(frozen=True)
class Plan:
    """This class holds what one tree learns from, of the rows that are there."""

    rows: np.ndarray
    copies: np.ndarray  # of each row: a Poisson bootstrap, so that one row's count does not depend on the others
    features: np.ndarray
    seed: int


@dataclass(frozen=True)
class Tree:
    features: np.ndarray
    rows: int
    grown: DecisionTreeRegressor  # on labels of 0 and 1 it splits as Gini's classifier does, and checks less

    def probabilities(self, x: np.ndarray) -> np.ndarray:
        return self.grown.tree_.predict(x[:, self.features])[:, 0]


class Forest:
    batch = 1

    def __init__(self, request: Request, device: object = None, grown: dict[object, Tree] | None = None) -> None:
        self.request, self.train, self.grown = request, request.data.train, grown

    def retrain(self, trials: Sequence[Trial]) -> list[list[Outcome]]:
        return [[self._refit(trial, self._plans(trial), q) for q in range(len(trial.forgotten))] for trial in trials]

    def unlearn(self, trials: Sequence[Trial], progress: Progress) -> list[list[Outcomes]]:
        return [self._unlearn(trial, part) for trial, part in progress.each(trials)]

    def audit(self, trials: Sequence[Trial], progress: Progress) -> list[list[Outcomes]]:
        """Unlearn for an attack, which asks for no cost. So a tree with the same rows and features is grown once."""
        return [Forest(self.request, grown={})._unlearn(trial, part) for trial, part in progress.each(trials)]

    def _unlearn(self, trial: Trial, progress: Progress) -> list[Outcomes]:
        plans = self._plans(trial)
        original = [self._grow(plan, trial.present, np.ones(self.train.x.shape[1], bool)) for plan in plans]
        return [
            {
                ("", "original"): Outcome(lambda x: vote(original, x)),
                ("", "retrain"): self._refit(trial, plans, q),
                ("", "exact"): self._refit(trial, plans, q, original),
            }
            for q, _ in progress.each(range(len(trial.forgotten)))
        ]

    def _plans(self, trial: Trial) -> list[Plan]:
        spec, sources = self.request.spec, self.request.data.sources
        rng, columns = np.random.default_rng(derive_seed(trial.seed, "forest")), sources.max() + 1
        shards = trial.owners * spec.shards + rng.integers(spec.shards, size=len(trial.owners))[self.train.people]
        plans = []
        for shard in range(spec.clients * spec.shards):
            rows = np.flatnonzero(shards == shard)
            for _ in range(spec.trees):
                copies, chosen = rng.poisson(size=len(rows)), rng.permutation(columns) < COLUMN_SHARE * columns
                features = np.flatnonzero(chosen[sources[:-1]])
                plans.append(Plan(rows[copies > 0], copies[copies > 0], features, int(rng.integers(2**31))))
        return plans

    def _refit(self, trial: Trial, plans: list[Plan], q: int, original: list[Tree | None] | None = None) -> Outcome:
        """Grow the trees that the case touches or, without an original forest, all of them."""
        started, features, retained = time.perf_counter(), self.request.cases[q].features, trial.retained[q]
        trees, fresh = list(original or [None] * len(plans)), []
        for index, plan in enumerate(plans):
            if original is None or trial.forgotten[q, plan.rows].any() or not features[plan.features].all():
                trees[index] = self._grow(plan, retained, features)
                fresh.append(trees[index])
        sent = NODE * sum(tree.grown.tree_.node_count for tree in fresh if tree)
        facts, seconds = {"refitted": sum(map(bool, fresh)) / len(plans)}, time.perf_counter() - started
        return Outcome(lambda x: vote(trees, x), None, sent, seconds, int(bool(fresh)), facts=facts)

    def _grow(self, plan: Plan, there: np.ndarray, allowed: np.ndarray) -> Tree | None:
        rows, copies, features = plan.rows[there[plan.rows]], plan.copies[there[plan.rows]], plan.features
        features = features[allowed[features]]
        if not len(rows) or not len(features):
            return None
        if self.grown is None:
            return self._fit(rows, copies, features, plan.seed)
        if (key := (plan.seed, rows.tobytes(), features.tobytes())) not in self.grown:
            self.grown[key] = self._fit(rows, copies, features, plan.seed)
        return self.grown[key]

    def _fit(self, rows: np.ndarray, copies: np.ndarray, features: np.ndarray, seed: int) -> Tree:
        tree = DecisionTreeRegressor(max_features="sqrt", min_samples_leaf=LEAF_ROWS, random_state=seed)
        with config_context(skip_parameter_validation=True):
            tree.fit(self.train.x[rows][:, features], self.train.y[rows], copies, check_input=False)
        return Tree(features, len(rows), tree)


def vote(trees: Sequence[Tree | None], x: np.ndarray) -> np.ndarray:
    """Return the logit of the trees' mean probability, less that of their roots', which balances the classes.

    Balancing here, and not by weights in training, keeps each tree free of other shards' counts.
    """
    grown = [tree for tree in trees if tree]
    shares = np.array([tree.rows for tree in grown]) / sum(tree.rows for tree in grown)
    answers = shares @ np.reshape([tree.probabilities(x) for tree in grown], (len(grown), len(x)))
    usual = shares @ [tree.grown.tree_.value[0, 0, 0] for tree in grown]
    return logit(np.clip(answers, SURE, 1 - SURE)) - logit(np.clip(usual, SURE, 1 - SURE))
