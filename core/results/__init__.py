"""This package holds the result type, its file and the store."""

from ..base.row import Coordinate, Row
from .provenance import FORMAT, Origin, Provenance
from .result import Findings, Result

__all__ = ["FORMAT", "Coordinate", "Findings", "Origin", "Provenance", "Result", "Row"]
