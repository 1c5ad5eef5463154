"""This module runs every study at a tiny size on a device and on the CPU, and compares the two."""

import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING

from ..base.metrics import scale_of
from ..base.spec import Spec
from ..contract.study import Study
from ..results import Result, Row
from ..studies import STUDIES, make_spec, open_store
from .functions import Returns
from .runner import run_anew

if TYPE_CHECKING:
    from ..data.own.uploads import OwnData

# Rounding can flip a single answer, so a tolerance is for the mean difference over one metric's rows of one part.
SHARES, DECIBELS, RELATIVE = 0.05, 0.2, 0.05
# These are chosen among near ties, or divide by a small error, so rounding may move them far.
UNSTABLE = (
    "worst_advantage",
    "fewer_advantage",
    "advantage",
    "chosen_strength",
    "precision",
    "baseline_precision",
    "step_size",
    "did_nothing",
)
PARTS = ("attack", "attacker", "defence", "method")


@dataclass(frozen=True)
class Comparison:
    name: str
    numbers: int
    mismatches: list[str]
    seconds: float
    cpu_seconds: float


def self_check(device: str) -> Iterator[Comparison]:
    """The device runs twice: with the CPU's random numbers to be compared, and then with its own to be timed."""
    from ..engine.tensors import CpuDraws, choose_device

    device = choose_device(device).type
    for study in STUDIES.values():
        checks = _checks(study)
        for number, (spec, own) in enumerate(checks, start=1):
            with CpuDraws():
                found, _ = _timed(spec, own, device)
            expected, cpu_seconds = _timed(spec, own, "cpu")
            seconds = cpu_seconds if device == "cpu" else _timed(spec, own, device)[1]
            name = f"{study.name} {number} of {len(checks)}" if len(checks) > 1 else study.name
            yield Comparison(name, len(expected.rows), mismatches(found, expected), seconds, cpu_seconds)


def _checks(study: Study) -> list[tuple[Spec, "OwnData | None"]]:
    audits = (prepare() for prepare in study.audit_checks)
    plain = ((make_spec(study.name, settings), None) for settings in study.checks)
    return [*plain, *((job.spec, job.data) for job in audits)]


def _timed(spec: Spec, own: "OwnData | None", device: str) -> tuple[Result, float]:
    """Nothing is read from the user's store, and nothing is left in it."""
    with tempfile.TemporaryDirectory() as folder:
        spec, started = spec.model_copy(update={"device": device}), time.perf_counter()
        return run_anew(spec, Returns(), store=open_store([Path(folder)]), own=own), time.perf_counter() - started


def mismatches(found: Result, expected: Result) -> list[str]:
    """Name each metric of each attack, defence or method whose rows differ by more than its tolerance."""
    theirs, pairs = {_place(row): row.value for row in found.rows}, defaultdict(list)
    for row in (row for row in expected.rows if row.metric.removeprefix("tuned_") not in UNSTABLE):
        part = " ".join([row.metric, *(f"{name}={row[name]}" for name in PARTS if row[name])])
        pairs[part, row.metric].append((row.value, theirs.get(_place(row))))
    return [f"{part}: {problem}" for (part, metric), each in pairs.items() if (problem := _problem(metric, each))]


def _place(row: Row) -> tuple[object, ...]:
    return row.metric, *sorted(row.at.items())


def _problem(metric: str, pairs: list[tuple[float, float | None]]) -> str:
    differences = [abs(ours - theirs) for ours, theirs in pairs if theirs is not None]
    if not differences:
        return "the device gave no such number"
    allowed = max(RELATIVE * fmean(abs(ours) for ours, _ in pairs), SHARES)
    if metric.endswith("psnr") or scale_of(metric).most == 1:
        allowed = DECIBELS if metric.endswith("psnr") else SHARES
    return "" if fmean(differences) <= allowed else f"it differs by {fmean(differences):.3g}, and may by {allowed:.3g}"
