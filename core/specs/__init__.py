"""The four specs and the result type."""

from .base import CASE, PRESETS, Spec, options
from .cliff import ADDED_ATTACKS, EMBEDDING_DEFENCES, FEW_SHOT_ROWS, OTHER_ATTACKS, OWN_MODELS, PROBES, CliffSpec
from .origin import OWN, Origin
from .parse import SPECS, make_spec, parse_settings, read_toml, spec_type
from .result import FORMAT, Findings, Provenance, Result, Row
from .split import CUTS, IMAGE_DEFENCES, LABEL_DEFENCES, PROBE_SHARE, CutSpec, NoiseSpec, SplitSpec, shrinkage
from .unlearn import UNTUNED, UnlearnSpec

__all__ = [
    "ADDED_ATTACKS",
    "CASE",
    "CUTS",
    "EMBEDDING_DEFENCES",
    "FEW_SHOT_ROWS",
    "FORMAT",
    "IMAGE_DEFENCES",
    "LABEL_DEFENCES",
    "OTHER_ATTACKS",
    "OWN",
    "OWN_MODELS",
    "PRESETS",
    "PROBES",
    "PROBE_SHARE",
    "SPECS",
    "UNTUNED",
    "CliffSpec",
    "CutSpec",
    "Findings",
    "NoiseSpec",
    "Origin",
    "Provenance",
    "Result",
    "Row",
    "Spec",
    "SplitSpec",
    "UnlearnSpec",
    "make_spec",
    "options",
    "parse_settings",
    "read_toml",
    "shrinkage",
    "spec_type",
]
