"""This module simulates a federation: it trains, answers a request by each method, and asks if the model forgot."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from statistics import fmean
from typing import Any

import numpy as np
import torch

from ...base import stats
from ...base.progress import Progress
from ...data.tables import Table
from ...results import Coordinate, Findings, Row
from ...results.checkpoints import Checkpoints
from ..parts import MODELS
from ..spec import TUNED, UnlearnSpec, prefixed
from . import informed, outsider, strengths
from .data import prepare
from .outcomes import Engine, Outcome, Outcomes
from .requests import Request, Trial, read_request
from .scoring import Judge, fidelity

OF_FORGOTTEN = ("residual", "band", "confidence")  # scored on the rows that each seed forgets


def compute(
    spec: UnlearnSpec,
    table: Table,
    device: torch.device,
    checkpoints: Checkpoints,
    progress: Progress,
    methods: Mapping[str, Callable[..., Any]] | None = None,
) -> Findings:
    """Run every seed and every attack. `methods` are a user's own, which run beside the spec's."""
    request = replace(read_request(spec, prepare(spec, table)), own_methods=methods or {})
    engine_of, attacks = partial(MODELS[spec.model].function, device=device), _attacks(spec)
    sweep = spec.repeats * spec.step_sizes if spec.knobbed else 0
    tuning, first, *parts = progress.split(sweep, 2 * spec.repeats, *(trials for _, _, trials in attacks.values()))
    findings = Findings()
    if spec.knobbed:
        tuned = checkpoints.keep("tuning", strengths.tune, request, engine_of, tuning.named("Tuning the methods"))
        request, findings = request.tuned(tuned.details["strengths"]), Findings(tuned.rows)
    findings += checkpoints.keep("seeds", run_seeds, request, engine_of(request), first.named("Unlearning"))

    def run(attack: Callable[..., list[Row]], part: Progress) -> Findings:
        return Findings(attack(request, engine_of, progress=part))

    for (name, (doing, attack, _)), part in zip(attacks.items(), parts, strict=True):
        findings += checkpoints.keep(name, run, attack, part.named(doing))
    if spec.forget == "columns":
        from .proxies import recover

        findings += Findings([row for case in request.cases for row in recover(request.data, str(case.at["column"]))])
    return replace(findings, rows=[_shortened(row) for row in findings.rows])


def _attacks(spec: UnlearnSpec) -> dict[str, tuple[str, Callable[..., list[Row]], int]]:
    """Return each attack under its checkpoint's name, with a message and its work in trials."""
    trials = spec.shadows + spec.repeats * spec.audits
    attacks: dict[str, tuple[str, Callable[..., list[Row]], int]] = {
        "members": ("Attacking ordinary rows with shadow models", partial(informed.attack, canaries=False), 2 * trials),
        "canaries": ("Attacking canaries with shadow models", partial(informed.attack, canaries=True), 2 * trials),
    }
    if spec.model == "mlp":
        attacks["outsider"] = "Attacking without the other people's rows", outsider.attack, trials
    if spec.knobbed:
        attacks["trades"] = "Attacking each setting of the methods", strengths.attack, trials * spec.step_sizes // 2
    return attacks if spec.is_attacked else {}


def _shortened(row: Row) -> Row:
    """Keep four digits of an interval and six of a curve, which halves the size of a result."""
    value = row.value if row["round"] is None else float(f"{row.value:.6g}")
    low, high = (value if bound == row.value else float(f"{bound:.4g}") for bound in row.bounds)
    return replace(row, value=value, low=min(low, value), high=max(high, value))


@dataclass
class Tally:
    """This class holds one case's scores, seed after seed. The dictionaries are by method, with the metrics' prefix."""

    at: dict[str, Coordinate]
    finals: list[Row] = field(default_factory=list)
    only_pooled: list[Row] = field(default_factory=list)
    f1_curves: dict[str, list[list[float]]] = field(default_factory=dict)
    seconds: dict[str, list[float]] = field(default_factory=dict)

    def add(self, judge: Judge, twin: Outcome) -> None:
        """Add one seed's scores. `twin` is a second retraining."""
        y, at = judge.test.y, self.at | {"seed": judge.trial.seed}
        self.finals += _place(fidelity(np.ones(len(y)), y), "", method="constant", **at)
        self.finals += _place(judge.retraining_variance(twin), "", method="retrain", **at)
        for (prefix, method), outcome in judge.outcomes.items():
            (rows, pooled), curve = judge.score(outcome), judge.curve(outcome.replay) if outcome.replay else []
            if prefix:
                curve = [row for row in curve if row.metric != "balanced_accuracy"]
            self.finals += _place(rows, prefix, method=method, **at)
            self.only_pooled += _place(pooled + curve, prefix, method=method, **at)
            rounds = next(row.value for row in rows if row.metric == "rounds")
            self.seconds.setdefault(prefix + method, []).append(rounds * outcome.seconds)
            if curve:
                f1 = [round(row.value, 3) for row in curve if row.metric == "f1"]
                self.f1_curves.setdefault(prefix + method, []).append(f1)

    def rows(self, forgotten: int) -> list[Row]:
        """Return the pooled rows and each seed's. `forgotten` counts the distinct rows that any seed forgets."""
        pooled = stats.pool(self.finals + self.only_pooled)
        counted = (
            replace(row, n=forgotten) if row.metric.removeprefix(TUNED) in OF_FORGOTTEN else row for row in pooled
        )
        return [*counted, *self.finals]


def run_seeds(request: Request, engine: Engine, progress: Progress) -> Findings:
    """Return each seed's outcome, and the outcome and curves of all seeds together.

    Seconds are details and not rows, so that one spec always gives the same rows.
    """
    trials, tallies = [request.trial(seed) for seed in request.spec.seeds], [Tally(case.at) for case in request.cases]
    for trial in trials:
        request.check(trial)
    for trial, cases, twins in _unlearned(request, engine, trials, progress):
        for q, (tally, outcomes, twin) in enumerate(zip(tallies, cases, twins, strict=True)):
            tally.add(Judge(request, trial, q, outcomes), twin)
    distinct = np.any([request.scored(trial) for trial in trials], axis=0).sum(axis=1)
    details = _sizes(request, trials) | {
        "f1_curves": [tally.f1_curves for tally in tallies],
        "seconds": [{name: fmean(each) for name, each in tally.seconds.items()} for tally in tallies],
    }
    return Findings([row for tally, n in zip(tallies, distinct, strict=True) for row in tally.rows(int(n))], details)


def _unlearned(
    request: Request, engine: Engine, trials: Sequence[Trial], progress: Progress
) -> Iterator[tuple[Trial, list[Outcomes], list[Outcome]]]:
    """Yield each trial with its cases' models, and a second retraining of each case."""
    for start, part in progress.each(range(0, len(trials), engine.batch)):
        batch = trials[start : start + engine.batch]
        again = engine.retrain([request.repartitioned(trial) for trial in batch])
        yield from zip(batch, engine.unlearn(batch, part), again, strict=True)


def _place(rows: Sequence[Row], prefix: str, **at: Coordinate) -> list[Row]:
    return [Row(prefixed(prefix, row.metric), row.value, row.low, row.high, row.n, row.at).placed(**at) for row in rows]


def _sizes(request: Request, trials: Sequence[Trial]) -> dict[str, object]:
    """Return the run's sizes. Lists follow the cases, and counts that differ by seed are means."""
    data, forgotten = request.data, np.array([trial.forgotten for trial in trials])
    return {
        "train_rows": len(data.train.y),
        "train_people": len(data.train.first),
        "held_out_people": len(data.test.first) + len(data.validation.first),
        "forgotten_rows": [round(count) for count in forgotten.sum(axis=2).mean(axis=0)],
        "forgotten_people": [round(count) for count in forgotten[..., data.train.first].sum(axis=2).mean(axis=0)],
        "columns": [case.at["column"] for case in request.cases if "column" in case.at],
        "group": request.group and request.group.name,
    } | ({"own_methods": list(request.own_methods)} if request.own_methods else {})
