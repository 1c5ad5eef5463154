"""This module sets a paper's claims beside our results. Each verdict is computed from the result on show."""

import tomllib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, Literal, TypeVar

from .. import paths
from ..results import Result, Row
from ..spec import Spec
from .words import listed, number

T = TypeVar("T")
Verdict = Literal["Reproduced", "Different", "Not tested at this size", "Not tested"]
KINDS = ("Reproduced", "Different", "Not tested")
# How near a figure must come to the published one, beyond its own interval.
TOLERANCE = {"psnr": 1.5, "ssim": 0.02, "accuracy": 0.03, "label_accuracy": 0.03, "label_auc": 0.03}


@dataclass(frozen=True)
class Claim:
    text: str
    verdict: Verdict
    evidence: str
    tab: str = "Paper and ours"  # where its page shows that evidence
    key: str | None = None  # of the result to open there, if not the usual one


def shown_in(tab: str, claims: Sequence[Claim], result: Result | None = None) -> list[Claim]:
    return [replace(claim, tab=tab, key=result.key if result else None) for claim in claims]


@cache
def published(paper: str) -> dict[str, Any]:
    return tomllib.loads((paths.ASSETS / "published" / f"{paper}.toml").read_text(encoding="utf-8"))


def present(found: Iterable[T | None]) -> list[T]:
    return [each for each in found if each]


def untested(text: str) -> Claim:
    return Claim(text, "Not tested", "No result at hand measures this.")


def judge(text: str, holds: bool, evidence: str, reason: str = "We do not know why.") -> Claim:
    """Judge a claim about a direction or an order, which a run of any size can test."""
    return Claim(text, "Reproduced", evidence) if holds else Claim(text, "Different", f"{evidence} {reason}")


def at_paper_size(spec: Spec) -> bool:
    return spec.preset == "paper" and spec.changes().keys() <= {"seed", "repeats", "precision", *spec.subject}


def compare(
    text: str, spec: Spec, ours: Sequence[Row], theirs: Sequence[float], reason: str = "We do not know why."
) -> Claim:
    """Judge a claim about magnitudes, which only a run of the paper's size can test."""
    if len(ours) != len(theirs):
        return Claim(text, "Not tested at this size", "This run leaves that measurement out.")
    evidence = f"Ours: {figures(ours)}."
    if not at_paper_size(spec):
        return Claim(text, "Not tested at this size", evidence)
    near = (
        row.bounds[0] - TOLERANCE[row.metric] <= figure <= row.bounds[1] + TOLERANCE[row.metric]
        for row, figure in zip(ours, theirs, strict=True)
    )
    return judge(text, all(near), evidence, reason)


def figures(rows: Sequence[Row]) -> str:
    return ", ".join(number(row.metric, row.value) for row in rows)


def kind(claim: Claim) -> str:
    return next(name for name in KINDS if claim.verdict.startswith(name))


def tally(claims: Sequence[Claim]) -> str:
    counts = {name: sum(kind(claim) == name for claim in claims) for name in KINDS}
    return listed([f"**{count} {'is' if count == 1 else 'are'} {name.lower()}**" for name, count in counts.items()])
