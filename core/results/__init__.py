"""This package holds the result type, its file and the store."""

from .provenance import FORMAT, Origin, Provenance
from .result import Coordinate, Findings, Result, Row

__all__ = ["FORMAT", "Coordinate", "Findings", "Origin", "Provenance", "Result", "Row"]
