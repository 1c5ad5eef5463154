"""This module writes the command, or the call, that gives a result again."""

import shlex
from collections.abc import Mapping
from typing import Any

from ..base.passing import Goal
from ..base.spec import OWN, Spec
from ..results import Origin, Result
from ..studies import STUDIES, make_spec, studies_taking
from ..views.words import setting_text


def command(spec: Spec) -> str:
    return shlex.join(["leaklab", "run", spec.study, "--preset", spec.preset, *_set(spec.changes())])


def repeat(result: Result) -> str:
    if call := STUDIES[result.study].repeat(result):
        return call
    origin = result.provenance.origin
    spec = result.spec
    audit = STUDIES[result.study].audit_of(result.provenance.origin)
    if origin is None or audit is None:
        return command(spec)
    plain = make_spec(spec.study, audit.usual(spec) | {"dataset": spec.dataset, "preset": spec.preset})
    changes = spec.changes(plain.model_copy(update={"preset": "quick"}))
    if origin.shown:
        changes["records"] = origin.shown
    study = {} if spec.study == studies_taking("table")[0].name else {"study": spec.study}
    arguments = study | {
        name: given for name, given in origin.arguments.items() if name != "sensitive" or not origin.chosen
    }
    return _call(spec, arguments | changes) if origin.in_python else _on_file("audit", origin, arguments, changes)


def _set(changes: Mapping[str, Any]) -> list[str]:
    texts = (f"{name}={setting_text(chosen, ',') or '[]'}" for name, chosen in changes.items())
    return [word for text in texts for word in ("--set", text)]


def options(arguments: Mapping[str, Any]) -> list[str]:
    """Write the arguments of `audit` as the command line takes them."""
    words = []
    for name, given in arguments.items():
        if isinstance(given, dict):
            name, given = "kind", [f"{column}={kind}" for column, kind in given.items()]
        name = {"identifiers": "identifier", "phrases": "phrase"}.get(name, name)
        words += [word for text in ([given] if isinstance(given, str) else given) for word in (f"--{name}", text)]
    return words


def _on_file(command: str, origin: Origin, arguments: Mapping[str, Any], changes: Mapping[str, Any]) -> str:
    """Write the command as it is typed in the folder of the file."""
    name = f"./{origin.name}" if origin.name.startswith("-") else origin.name
    return shlex.join(["leaklab", command, name, *options(arguments), *_set(changes)])


def limit_options(goal: Goal) -> dict[str, str]:
    return {name.replace("_", "-"): str(share) for name, share in vars(goal).items() if share is not None}


def protecting(origin: Origin, goal: Goal, settings: Mapping[str, Any]) -> str:
    limits = {name: share for name, share in vars(goal).items() if share is not None}
    if origin.in_python:
        given = (
            f"{name}={chosen!r}"
            for name, chosen in {**origin.arguments, **limits, **settings}.items()
            if name != "embeddings"
        )
        return f"leaklab.protect(data, {'embeddings=embeddings, ' * bool(origin.embeddings_hash)}{', '.join(given)})"
    output = "protected.parquet" if "text" in origin.arguments else "protected.npy"
    return _on_file("protect", origin, origin.arguments | limit_options(goal) | {"output": output}, settings)


def _call(spec: Spec, arguments: Mapping[str, Any]) -> str:
    texts = {name: repr(chosen) for name, chosen in arguments.items()}
    if (model := getattr(spec, "model", "")).startswith(OWN):
        texts.setdefault("embeddings", model.removeprefix(OWN))
    return f"leaklab.audit(data, {', '.join(f'{name}={text}' for name, text in texts.items())})"
