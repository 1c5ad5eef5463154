"""This module writes the report of a protection: the audit of what is released, with the search that led to it."""

from collections.abc import Mapping
from typing import Any

from ..contract.protection import Protection
from .candidates import decision
from .commands import protecting


def protection_report(protection: Protection, facts: dict[str, str], settings: Mapping[str, Any]) -> str:
    from .report import report  # which imports Plotly

    origin = protection.result.provenance.origin
    assert origin
    decided = decision(protection, facts, protecting(origin, protection.goal, settings))
    return report([protection.result], decision=decided)
