"""This module sets a paper's claims beside our results. Each verdict is computed from the result on show."""

import re
import tomllib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any, Literal, TypeVar
from urllib.parse import urlencode

from ..base import paths
from ..base.spec import Spec
from ..results import Result, Row
from .words import listed, number

T = TypeVar("T")
Verdict = Literal["Reproduced", "Different", "Not tested at this size", "Not tested"]
KINDS = ("Reproduced", "Different", "Not tested")
NAMING_WORDS = 10
# How near a figure must come to the published one, beyond its own interval.
TOLERANCE = {"psnr": 1.5, "ssim": 0.02, "accuracy": 0.03, "label_accuracy": 0.03, "label_auc": 0.03}
MEASURES = {"psnr": "a PSNR", "ssim": "an SSIM", "label_auc": "an AUC"}
MEASURES |= dict.fromkeys(("accuracy", "label_accuracy"), "an accuracy")
Figures = Mapping[str, Mapping[str, Row | str]]  # Each line has a name, and its cells by their headings.


@dataclass(frozen=True)
class Claim:
    text: str  # This is in plain words, and the evidence has the field's terms.
    verdict: Verdict
    evidence: str
    figures: Figures = field(default_factory=dict)  # The verdict rests on these.
    address: Mapping[str, Any] = field(default_factory=dict)  # This is the view of its page that agrees with it.

    @property
    def name(self) -> str:
        """Name the claim in an address."""
        return "-".join(re.findall(r"\w+", self.text.lower())[:NAMING_WORDS])

    def showing(self, figures: Figures) -> "Claim":
        return replace(self, figures=figures)

    def adding(self, evidence: str, figures: Figures) -> "Claim":
        """Add a finding that bears on the claim, and that does not change its verdict."""
        return replace(self, evidence=f"{self.evidence} {evidence}", figures={**self.figures, **figures})

    def link(self, path: str) -> str:
        return f"{path}?{urlencode({'claim': self.name, **self.address})}"


def shown_in(tab: str, claims: Sequence[Claim], result: Result, **choices: Any) -> list[Claim]:
    """Give the claims a tab, a result and the explorer's choices. A claim keeps any that it has already."""
    address = {"tab": tab, "result": result.key, **choices}
    return [replace(claim, address=address | dict(claim.address)) for claim in claims]


def by_line(names: Iterable[str], columns: Mapping[str, Iterable[Row | str]]) -> Figures:
    """Turn columns of cells into lines."""
    return {name: dict(zip(columns, cells, strict=True)) for name, *cells in zip(names, *columns.values(), strict=True)}


@cache
def published(paper: str) -> dict[str, Any]:
    return tomllib.loads((paths.ASSETS / "published" / f"{paper}.toml").read_text(encoding="utf-8"))


def present(found: Iterable[T | None]) -> list[T]:
    return [each for each in found if each]


def untested(text: str) -> Claim:
    return Claim(text, "Not tested", "No result at hand measures this.")


def judge(text: str, holds: bool, evidence: str, reason: str = "We do not know why.") -> Claim:
    """Judge a claim about a direction or an order, which a run of any size can test."""
    return Claim(text, "Reproduced", evidence) if holds else Claim(text, "Different", f"{evidence} {reason}".strip())


def at_paper_size(spec: Spec) -> bool:
    return spec.preset == "paper" and spec.changes().keys() <= {"seed", "repeats", "precision", *spec.subject}


def compare(
    text: str, spec: Spec, ours: Sequence[Row], theirs: Sequence[float], reason: str = "We do not know why."
) -> Claim:
    """Judge a claim about magnitudes, which only a run of the paper's size can test."""
    if len(ours) != len(theirs):
        return Claim(text, "Not tested at this size", "This run leaves that measurement out.")
    measures = " and ".join(dict.fromkeys(MEASURES[row.metric] for row in ours))
    evidence = f"We measure {measures} of {figures(ours)}."
    if not at_paper_size(spec):
        return Claim(text, "Not tested at this size", evidence)
    near = (
        row.bounds[0] - TOLERANCE[row.metric] <= figure <= row.bounds[1] + TOLERANCE[row.metric]
        for row, figure in zip(ours, theirs, strict=True)
    )
    return judge(text, all(near), evidence, reason)


def figures(rows: Sequence[Row]) -> str:
    return listed([number(row.metric, row.value) for row in rows])


def kind(claim: Claim) -> str:
    return next(name for name in KINDS if claim.verdict.startswith(name))


def tally(claims: Sequence[Claim]) -> str:
    counts = {name: count for name in KINDS if (count := sum(kind(claim) == name for claim in claims))}
    return (
        listed([f"**{count} {'is' if count == 1 else 'are'} {name.lower()}**" for name, count in counts.items()])
        or "none is judged"
    )
