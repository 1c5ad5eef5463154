"""This module computes the study `unlearn`.

It trains, answers a request by each method, and asks whether the model forgot.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from statistics import fmean

import numpy as np
import torch

from ... import stats
from ...data.tables import Table
from ...results import Coordinate, Findings, Row
from ...work import Checkpoints, Progress
from ..parts import MODELS
from ..spec import UNTUNED, UnlearnSpec
from . import membership
from .data import prepare
from .outcomes import Engine
from .requests import Request, Trial, find_column, read_request
from .scoring import Judge

OF_FORGOTTEN = ("residual", "band", f"{UNTUNED}residual")  # scored on the rows that each seed forgets


def compute(
    spec: UnlearnSpec, table: Table, device: torch.device, checkpoints: Checkpoints, progress: Progress
) -> Findings:
    request, engine_of = read_request(spec, prepare(spec, table)), partial(MODELS[spec.model].function, device=device)
    attacked = spec.shadows + spec.repeats * spec.audits if spec.is_attacked else 0
    first, *attacks = progress.split(2 * spec.repeats, attacked, attacked)
    findings = checkpoints.keep("seeds", run_seeds, request, engine_of(request), first.named("Unlearning"))

    def attack(canaries: bool, part: Progress) -> Findings:
        part = part.named(f"Attacking {'canaries' if canaries else 'ordinary rows'} with shadow models")
        return Findings(membership.attack(request, engine_of, canaries, part))

    for canaries, part in zip((False, True), attacks if attacked else (), strict=False):
        findings += checkpoints.keep("canaries" if canaries else "members", attack, canaries, part)
    return findings + _proxies(request) if spec.forget == "columns" else findings


def _proxies(request: Request) -> Findings:
    from .proxies import recover

    columns = (find_column(request.data.encoder.columns, str(case.at["column"])) for case in request.cases)
    return Findings([row for index in columns for row in recover(request.data, index)])


@dataclass
class Tally:
    """This class holds one case's scores, seed after seed. The dictionaries are by method, with the metrics' prefix."""

    finals: list[Row] = field(default_factory=list)
    curves: list[Row] = field(default_factory=list)
    f1_curves: dict[str, list[list[float]]] = field(default_factory=dict)
    seconds: dict[str, list[float]] = field(default_factory=dict)

    def add(self, judge: Judge, variance: list[Row], seed: int, at: dict[str, Coordinate]) -> None:
        self.finals += _place(judge.fidelity(np.ones(len(judge.test.y))), "", method="constant", seed=seed, **at)
        self.finals += _place(variance, "", method="retrain", seed=seed, **at)
        for (prefix, method), outcome in judge.outcomes.items():
            rows, curve, seconds = judge.score(outcome)
            self.finals += _place(rows, prefix, method=method, seed=seed, **at)
            self.curves += _place(curve, prefix, method=method, **at)
            self.seconds.setdefault(prefix + method, []).append(seconds)
            if curve:
                f1 = [round(row.value, 3) for row in curve if row.metric == "f1"]
                self.f1_curves.setdefault(prefix + method, []).append(f1)

    def rows(self, forgotten: int) -> list[Row]:
        """`forgotten` counts the distinct rows that any seed forgets."""
        pooled = stats.pool(self.finals + self.curves)
        return [replace(row, n=forgotten) if row.metric in OF_FORGOTTEN else row for row in pooled] + self.finals


def run_seeds(request: Request, engine: Engine, progress: Progress) -> Findings:
    """Return each seed's outcome, and the outcome and curves of all seeds together.

    Seconds are details and not rows, so that one spec always gives the same rows.
    """
    trials, tallies = [request.trial(seed) for seed in request.spec.seeds], [Tally() for _ in request.cases]
    for trial in trials:
        request.check(trial)
    for seed, q, judge, variance in _judged(request, engine, trials, progress):
        tallies[q].add(judge, variance, seed, request.cases[q].at)
    distinct = (np.any([_scored(request, trial, q) for trial in trials], axis=0).sum() for q in range(len(tallies)))
    details = _sizes(request, trials) | {
        "f1_curves": [tally.f1_curves for tally in tallies],
        "seconds": [{name: fmean(each) for name, each in tally.seconds.items()} for tally in tallies],
    }
    return Findings([row for tally, n in zip(tallies, distinct, strict=True) for row in tally.rows(int(n))], details)


def _judged(
    request: Request, engine: Engine, trials: Sequence[Trial], progress: Progress
) -> Iterator[tuple[int, int, Judge, list[Row]]]:
    """For each seed and case, its models and the retraining variance."""
    for start, part in progress.each(range(0, len(trials), engine.batch)):
        batch = trials[start : start + engine.batch]
        again = engine.retrain([request.repartitioned(trial) for trial in batch])
        for trial, cases, twins in zip(batch, engine.unlearn(batch, part), again, strict=True):
            for q, (outcomes, twin) in enumerate(zip(cases, twins, strict=True)):
                judge = Judge(request.data.test, request.data.train.x[_scored(request, trial, q)], outcomes)
                yield trial.seed, q, judge, judge.retraining_variance(twin)


def _scored(request: Request, trial: Trial, q: int) -> np.ndarray:
    """Return the forgotten rows. A column is forgotten in every row."""
    return trial.present if request.spec.forget == "columns" else trial.forgotten[q]


def _place(rows: Sequence[Row], prefix: str, **at: Coordinate) -> list[Row]:
    return [Row(prefix + row.metric, row.value, row.low, row.high, row.n, row.at).placed(**at) for row in rows]


def _sizes(request: Request, trials: Sequence[Trial]) -> dict[str, object]:
    """Lists follow the cases, and counts that differ by seed are means."""
    train, forgotten = request.data.train, np.array([trial.forgotten for trial in trials])
    return {
        "train_rows": len(train.y),
        "train_people": len(train.first),
        "forgotten_rows": [round(count) for count in forgotten.sum(axis=2).mean(axis=0)],
        "forgotten_people": [round(count) for count in forgotten[..., train.first].sum(axis=2).mean(axis=0)],
        "columns": [case.at["column"] for case in request.cases if "column" in case.at],
        "group": request.group and request.group.name,
    }
