"""This module defines a measured number, which travels with its interval and its coordinates."""

from dataclasses import dataclass, field
from typing import Any, Self

Coordinate = str | int | float | None
MEASURES = ("metric", "value", "low", "high", "n")


@dataclass(frozen=True)
class Row:
    """This class holds one number, its 95% interval, the count of records behind it and its coordinates."""

    metric: str
    value: float
    low: float | None = None
    high: float | None = None
    n: int | None = None
    at: dict[str, Coordinate] = field(default_factory=dict)

    def __getitem__(self, coordinate: str) -> Any:
        return self.at.get(coordinate)

    @property
    def bounds(self) -> tuple[float, float]:
        return (self.value, self.value) if self.low is None or self.high is None else (self.low, self.high)

    def exceeds(self, other: "Row") -> bool:
        """Tell whether this number is the larger one beyond both intervals."""
        return self.bounds[0] > other.bounds[1]

    def placed(self, **coordinates: Coordinate) -> "Row":
        """Return the same number with more coordinates. A null coordinate is an absent one."""
        given = (self.at | coordinates).items()
        at: dict[str, Coordinate] = {name: value for name, value in given if value is not None}
        return Row(self.metric, self.value, self.low, self.high, self.n, at)

    def flat(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in MEASURES} | self.at

    @classmethod
    def from_flat(cls, flat: dict[str, Any]) -> Self:
        at = {name: value for name, value in flat.items() if name not in MEASURES and value is not None}
        return cls(flat["metric"], flat["value"], flat["low"], flat["high"], flat["n"], at)
