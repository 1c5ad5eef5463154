"""The study `unlearn`: train, take a request, answer it by each method, and ask whether the model forgot."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean

import numpy as np
import torch

from .. import stats
from ..data.tables import Table
from ..specs import UNTUNED, Findings, Row, UnlearnSpec
from ..specs.result import Coordinate
from ..work import Checkpoints, Progress
from . import membership
from .data import prepare
from .requests import Request, World, find_column, read_request
from .responses import Engine
from .scoring import Judge

OF_FORGOTTEN = ("residual", "band", f"{UNTUNED}residual")  # scored on the rows that each seed forgets


def compute(
    spec: UnlearnSpec, table: Table, device: torch.device, checkpoints: Checkpoints, progress: Progress
) -> Findings:
    request, engine_of = read_request(spec, prepare(spec, table)), _engine(spec, device)
    attacked = (spec.shadows + spec.repeats * spec.audits) * (spec.shadows > 0 and spec.forget != "columns")
    first, *attacks = progress.split(2 * spec.repeats, attacked, attacked)
    findings = checkpoints.keep("seeds", run_seeds, request, engine_of(request), first.named("Unlearning"))

    def attack(canaries: bool, part: Progress) -> Findings:
        part = part.named(f"Attacking {'canaries' if canaries else 'ordinary rows'} with shadow models")
        return Findings(membership.attack(request, engine_of, canaries, part))

    for canaries, part in zip((False, True), attacks if attacked else (), strict=False):
        findings += checkpoints.keep("canaries" if canaries else "members", attack, canaries, part)
    return findings + _proxies(request) if spec.forget == "columns" else findings


def _engine(spec: UnlearnSpec, device: torch.device) -> Callable[[Request], Engine]:
    if spec.model == "forest":
        from .forest import Forest  # scikit-learn takes a second to import

        return Forest
    from .logistic import Logistic

    return lambda request: Logistic(request, device)


def _proxies(request: Request) -> Findings:
    from .proxies import recover

    columns = (find_column(request.data.encoding.columns, str(case.at["column"])) for case in request.cases)
    return Findings([row for index in columns for row in recover(request.data, index)])


@dataclass
class Tally:
    """One case's scores, seed after seed. The dictionaries are by method, with the metrics' prefix."""

    outcomes: list[Row] = field(default_factory=list)
    curves: list[Row] = field(default_factory=list)
    f1_curves: dict[str, list[list[float]]] = field(default_factory=dict)
    seconds: dict[str, list[float]] = field(default_factory=dict)

    def add(self, judge: Judge, band: list[Row], seed: int, at: dict[str, Coordinate]) -> None:
        self.outcomes += _place(judge.fidelity(np.ones(len(judge.test.y))), "", method="constant", seed=seed, **at)
        self.outcomes += _place(band, "", method="retrain", seed=seed, **at)
        for (prefix, method), response in judge.responses.items():
            rows, curve, seconds = judge.outcome(response)
            self.outcomes += _place(rows, prefix, method=method, seed=seed, **at)
            self.curves += _place(curve, prefix, method=method, **at)
            self.seconds.setdefault(prefix + method, []).append(seconds)
            if curve:
                f1 = [round(row.value, 3) for row in curve if row.metric == "f1"]
                self.f1_curves.setdefault(prefix + method, []).append(f1)

    def rows(self, forgotten: int) -> list[Row]:
        """`forgotten` counts the distinct rows that any seed forgets."""
        pooled = stats.pool(self.outcomes + self.curves)
        return [replace(row, n=forgotten) if row.metric in OF_FORGOTTEN else row for row in pooled] + self.outcomes


def run_seeds(request: Request, engine: Engine, progress: Progress) -> Findings:
    """Each seed's outcome, and the outcome and curves of all seeds together.

    Seconds are details and not rows, so that one spec always gives the same rows.
    """
    worlds, tallies = [request.world(seed) for seed in request.spec.seeds], [Tally() for _ in request.cases]
    for world in worlds:
        request.check(world)
    for seed, q, judge, band in _judged(request, engine, worlds, progress):
        tallies[q].add(judge, band, seed, request.cases[q].at)
    distinct = (np.any([_scored(request, world, q) for world in worlds], axis=0).sum() for q in range(len(tallies)))
    details = _sizes(request, worlds) | {
        "f1_curves": [tally.f1_curves for tally in tallies],
        "seconds": [{name: fmean(each) for name, each in tally.seconds.items()} for tally in tallies],
    }
    return Findings([row for tally, n in zip(tallies, distinct, strict=True) for row in tally.rows(int(n))], details)


def _judged(
    request: Request, engine: Engine, worlds: Sequence[World], progress: Progress
) -> Iterator[tuple[int, int, Judge, list[Row]]]:
    """For each seed and case, its models and the band of two retrainings."""
    for start, part in progress.each(range(0, len(worlds), engine.batch)):
        batch = worlds[start : start + engine.batch]
        again = engine.retrain([request.dealt_anew(world) for world in batch])
        for world, cases, twins in zip(batch, engine.respond(batch, part), again, strict=True):
            for q, (responses, twin) in enumerate(zip(cases, twins, strict=True)):
                judge = Judge(request.data.test, request.data.train.x[_scored(request, world, q)], responses)
                yield world.seed, q, judge, judge.band(twin)


def _scored(request: Request, world: World, q: int) -> np.ndarray:
    """The forgotten rows. A column is forgotten in every row."""
    return world.present if request.spec.forget == "columns" else world.forgotten[q]


def _place(rows: Sequence[Row], prefix: str, **at: Coordinate) -> list[Row]:
    return [Row(prefix + row.metric, row.value, row.low, row.high, row.n, row.at).placed(**at) for row in rows]


def _sizes(request: Request, worlds: Sequence[World]) -> dict[str, object]:
    """Lists follow the cases, and counts that differ by seed are means."""
    train, forgotten = request.data.train, np.array([world.forgotten for world in worlds])
    return {
        "train_rows": len(train.y),
        "train_people": len(train.first),
        "forgotten_rows": [round(count) for count in forgotten.sum(axis=2).mean(axis=0)],
        "forgotten_people": [round(count) for count in forgotten[..., train.first].sum(axis=2).mean(axis=0)],
        "columns": [case.at["column"] for case in request.cases if "column" in case.at],
        "group": request.group and request.group.name,
    }
