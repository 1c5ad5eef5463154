"""This module keeps the finished pieces of a run, so that a stopped run resumes."""

import logging
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from ..base.files import writing
from . import archive
from .result import Findings

log = logging.getLogger(__name__)
T = TypeVar("T")


def _unless_damaged(piece: Path, read: Callable[[Path], T]) -> T | None:
    try:
        return read(piece)
    except archive.DAMAGE:
        log.warning("Skipped %s: it is damaged, so that piece is computed again.", piece)
        piece.unlink(missing_ok=True)
        return None


class Checkpoints:
    """This class holds the finished pieces of one run, so that a stopped run resumes.

    Only their owner can read them, since they may hold a user's records. Without a folder nothing is kept.
    """

    def __init__(self, folder: Path | None = None) -> None:
        self.folder = folder
        self._conditions: dict[str, str] = {}
        earlier = max((header.get("seconds", 0.0) for header in self._headers().values()), default=0.0)
        self._started: float = time.monotonic() - earlier

    def _headers(self) -> dict[Path, dict[str, Any]]:
        pieces = self.folder.glob("*.zip") if self.folder else ()
        return {piece: header for piece in pieces if (header := _unless_damaged(piece, archive.read_header))}

    def insist(self, **conditions: str) -> None:
        """Record how this run computes. If a kept piece was computed otherwise, say so and start afresh."""
        self._conditions |= conditions
        headers = self._headers()
        for name, value in conditions.items():
            if others := {header.get("conditions", {}).get(name) for header in headers.values()} - {value}:
                was = others.pop() or "not recorded"
                log.warning("This run starts afresh, since its checkpoints' %s was %s and is now %s.", name, was, value)
                for piece in headers:
                    with writing(piece):
                        piece.unlink(missing_ok=True)
                self._started = time.monotonic()
                return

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
            header = {"seconds": self.seconds, "conditions": self._conditions}
            archive.write(self.folder / f"{name}.zip", header, findings, private=True)

    def keep(self, name: str, compute: Callable[..., Findings], *arguments: object) -> Findings:
        """Return the piece of that name, computed only if it was not kept before."""
        findings = self.load(name)
        if findings is None:
            findings = compute(*arguments)
            self.save(name, findings)
        return findings
