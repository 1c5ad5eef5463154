"""This module writes the call that gives a result again, or nothing where the usual command will do."""

from collections.abc import Mapping
from typing import Any

from ...results import Origin, Result
from ..details import federation_of
from ..parts import LISTED
from ..spec import spec_of


def federation(result: Result) -> str:
    """Write the call of a run that took a user's methods, or their list of people."""
    spec, origin = spec_of(result), result.provenance.origin
    if names := federation_of(result).own_methods:
        given = ", ".join(f"{name}={value!r}" for name, value in ({"preset": spec.preset} | spec.changes()).items())
        functions = ", ".join(f"{name!r}: your_function" for name in names)
        return f"leaklab.run(leaklab.UnlearnSpec({given}), methods={{{functions}}})"
    return _audit(result, origin, {}) if origin and origin.in_python and spec.forget == LISTED else ""


def check(result: Result) -> str:
    """Write the call of a check that took a user's models, or a DataFrame of their predictions."""
    if not (origin := result.provenance.origin) or not origin.in_python:
        return ""
    if "models" not in origin.arguments:
        return _audit(result, origin, dict(pair.split("=", 1) for pair in origin.arguments["set"]))
    given = ", ".join(f"{name}={name}" for name in ("withdrawn", "unseen", *origin.arguments["models"]))
    return f"leaklab.check_forgetting(table, {origin.arguments['target']!r}, {given})"


def _audit(result: Result, origin: Origin, columns: Mapping[str, Any]) -> str:
    settings = {
        "study": result.study,
        "preset": result.spec.preset,
        **origin.arguments,
        **result.spec.changes(),
        **columns,
    }
    texts = {"withdrawn": "ids"} | {name: repr(value) for name, value in settings.items()}
    given = (f"{name}={text}" for name, text in texts.items() if name not in ("dataset", "target", "set"))
    return f"leaklab.audit(data, {texts['target']}, {', '.join(given)})"
