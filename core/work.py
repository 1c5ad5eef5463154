"""This module defines what a study is handed while it runs: a place to report progress, and one to keep finished
pieces.
"""

import logging
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from pathlib import Path
from typing import TypeVar

from .results import Findings, archive

log = logging.getLogger(__name__)
T = TypeVar("T")
Report = Callable[[float, str], None]  # the share of the run that is done, and what is happening


@dataclass(frozen=True)
class Progress:
    """This class is a stretch of the progress bar. `report` may raise to stop the run."""

    report: Report = lambda done, message: None
    start: float = 0
    length: float = 1
    message: str = ""

    def named(self, message: str) -> "Progress":
        self.report(self.start, message)
        return replace(self, message=message)

    def reach(self, share: float) -> None:
        self.report(self.start + self.length * share, self.message)

    def split(self, *weights: float) -> list["Progress"]:
        unit = self.length / sum(weights)
        starts = accumulate(weights, initial=0)
        return [
            replace(self, start=self.start + unit * start, length=unit * weight)
            for start, weight in zip(starts, weights, strict=False)
        ]

    def each(self, items: Sequence[T]) -> Iterator[tuple[T, "Progress"]]:
        """Yield each item with its equal share of this stretch."""
        for index, item in enumerate(items):
            part = replace(self, start=self.start + self.length * index / len(items), length=self.length / len(items))
            self.report(part.start, self.message)
            yield item, part


def _seconds(piece: Path) -> float:
    return archive.read_header(piece)["seconds"]


def _unless_damaged(piece: Path, read: Callable[[Path], T]) -> T | None:
    try:
        return read(piece)
    except archive.DAMAGE:
        log.warning("Skipped %s: it is damaged, so that piece is computed again.", piece)
        piece.unlink(missing_ok=True)
        return None


class Checkpoints:
    """This class holds the finished pieces of one run, so that a stopped run resumes.

    Without a folder nothing is kept.
    """

    def __init__(self, folder: Path | None = None) -> None:
        self.folder = folder
        pieces = folder.glob("*.zip") if folder else []
        earlier = max((_unless_damaged(piece, _seconds) or 0.0 for piece in pieces), default=0.0)
        self._started: float = time.monotonic() - earlier

    @property
    def seconds(self) -> float:
        """Return time spent on the run, counting the kept work of earlier starts."""
        return time.monotonic() - self._started

    def load(self, name: str) -> Findings | None:
        if self.folder and (self.folder / f"{name}.zip").exists():
            return _unless_damaged(self.folder / f"{name}.zip", archive.read)
        return None

    def save(self, name: str, findings: Findings) -> None:
        if self.folder:
            archive.write(self.folder / f"{name}.zip", {"seconds": self.seconds}, findings)

    def keep(self, name: str, compute: Callable[..., Findings], *arguments: object) -> Findings:
        """Return the piece of that name, computed only if it was not kept before."""
        findings = self.load(name)
        if findings is None:
            findings = compute(*arguments)
            self.save(name, findings)
        return findings
