"""Leaklab's engine. What is exported here is the public Python interface; the rest is private."""

from .api import audit
from .errors import LeaklabError
from .runs.runner import run
from .runs.store import load
from .specs import CliffSpec, CutSpec, NoiseSpec, Provenance, Result, Row, Spec, UnlearnSpec
from .version import __version__

__all__ = [
    "CliffSpec",
    "CutSpec",
    "LeaklabError",
    "NoiseSpec",
    "Provenance",
    "Result",
    "Row",
    "Spec",
    "UnlearnSpec",
    "__version__",
    "audit",
    "load",
    "run",
]
