"""This package is Leaklab's engine. What it exports is the public Python interface, and the rest is private."""

from .base.errors import LeaklabError
from .base.passing import Ruling
from .base.spec import Spec
from .base.version import __version__
from .cliff.spec import CliffSpec
from .contract.protection import Protection
from .data.transform import Transform
from .reports.exports import results_table, save_figure, save_table
from .results import Provenance, Result, Row
from .runs.runner import run
from .split.cut.spec import CutSpec
from .split.noise.spec import NoiseSpec
from .studies import load
from .unlearn.spec import UnlearnSpec
from .workflows.audit import audit, judge
from .workflows.forgetting import check_forgetting
from .workflows.protect import embed_notes, embed_queries, protect

__all__ = [
    "CliffSpec",
    "CutSpec",
    "LeaklabError",
    "NoiseSpec",
    "Protection",
    "Provenance",
    "Result",
    "Row",
    "Ruling",
    "Spec",
    "Transform",
    "UnlearnSpec",
    "__version__",
    "audit",
    "check_forgetting",
    "embed_notes",
    "embed_queries",
    "judge",
    "load",
    "protect",
    "results_table",
    "run",
    "save_figure",
    "save_table",
]
