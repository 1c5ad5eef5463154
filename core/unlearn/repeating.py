"""This module writes the call that gives a result again, where that call takes a user's models, methods or list."""

from ..results import Result
from .parts import LISTED, OWN_MODEL
from .spec import spec_of


def call(result: Result) -> str:
    """Return nothing where the usual command will do."""
    spec, origin = spec_of(result), result.provenance.origin
    if names := result.details.get("own_methods"):
        given = ", ".join(f"{name}={value!r}" for name, value in ({"preset": spec.preset} | spec.changes()).items())
        functions = ", ".join(f"{name!r}: your_function" for name in names)
        return f"leaklab.run(leaklab.UnlearnSpec({given}), methods={{{functions}}})"
    if not origin or not origin.in_python or spec.forget != LISTED:
        return ""
    target = repr(origin.arguments["target"])
    if "models" in origin.arguments:
        given = ", ".join(f"{name}={name}" for name in ("withdrawn", "unseen", *origin.arguments["models"]))
        return f"leaklab.check_forgetting(table, {target}, {given})"
    reading = {name: value for name, value in origin.arguments.items() if name not in ("target", "set")}
    columns = dict(pair.split("=", 1) for pair in origin.arguments["set"]) if spec.model == OWN_MODEL else {}
    settings = {"study": spec.study, "preset": spec.preset} | reading | spec.changes() | columns
    texts = {"withdrawn": "ids"} | {name: repr(value) for name, value in settings.items() if name != "dataset"}
    return f"leaklab.audit(data, {target}, {', '.join(f'{name}={text}' for name, text in texts.items())})"
