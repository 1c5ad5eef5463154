"""This module reports how far a run has come."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import TypeVar

T = TypeVar("T")
Report = Callable[[float, str], None]  # the share of the run that is done, and what is happening


@dataclass(frozen=True)
class Progress:
    """This class is a stretch of the progress bar. `report` may raise to stop the run."""

    report: Report = lambda done, message: None
    start: float = 0
    length: float = 1
    message: str = ""

    @classmethod
    def to(cls, report: Report | None) -> "Progress":
        """Return the whole bar, which reports to that function if there is one."""
        return cls(report) if report else cls()

    def nested(self, done: float, message: str) -> None:
        """Report a whole run's progress as this stretch."""
        self.report(self.start + self.length * done, message)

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
