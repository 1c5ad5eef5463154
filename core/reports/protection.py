"""This module writes the report of a protection: the audit of what is released, with the search that led to it."""

from collections.abc import Mapping
from typing import Any

from ..contract.protection import Protection
from ..results import Origin
from ..views.ruling import on_record
from ..views.scene import Decision
from . import candidates
from .commands import protecting


def protection_report(protection: Protection, original: Origin, settings: Mapping[str, Any]) -> str:
    """Return the report's HTML. `original` describes the files that were given."""
    from .report import report  # which imports Plotly

    given = original.arguments.get("embeddings", "the embeddings given")
    facts = on_record(protection.goal, protection.met)
    if protection.met:
        facts[f"SHA-256 of {given}, before protection"] = original.embeddings_sha256
    decision = Decision(
        candidates.finding(protection),
        facts,
        candidates.figures(protection),
        candidates.cautions(protection),
        protecting(original, protection.goal, settings),
        stands_alone=protection.met,
    )
    return report([protection.result], decision=decision)
