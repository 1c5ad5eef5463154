"""This module writes the command, or the call, that gives a result again."""

import shlex
from collections.abc import Mapping
from typing import Any

from ..results import Origin, Result
from ..spec import OWN, Spec
from ..studies import STUDIES, make_spec, studies_taking
from ..views.words import setting_text


def command(spec: Spec) -> str:
    return shlex.join(["leaklab", "run", spec.study, "--preset", spec.preset, *_set(spec.changes())])


def repeat(result: Result) -> str:
    if call := STUDIES[result.study].repeat(result):
        return call
    origin, spec, audit = result.provenance.origin, result.spec, STUDIES[result.study].audit
    if origin is None or audit is None:
        return command(spec)
    plain = make_spec(spec.study, audit.usual(spec) | {"dataset": spec.dataset, "preset": spec.preset})
    changes = spec.changes(plain.model_copy(update={"preset": "quick"}))
    if origin.shown:
        changes["records"] = origin.shown
    study = {} if spec.study == studies_taking("table")[0].name else {"study": spec.study}
    return _call(spec, study | origin.arguments | changes) if origin.in_python else _audit(origin, study, changes)


def _set(changes: Mapping[str, Any]) -> list[str]:
    texts = (f"{name}={setting_text(chosen, ',') or '[]'}" for name, chosen in changes.items())
    return [word for text in texts for word in ("--set", text)]


def _audit(origin: Origin, study: dict[str, str], changes: Mapping[str, Any]) -> str:
    """Write the command as it is typed in the folder of the file."""
    words = ["leaklab", "audit", f"./{origin.name}" if origin.name.startswith("-") else origin.name]
    for name, given in (study | origin.arguments).items():
        if isinstance(given, dict):
            name, given = "kind", [f"{column}={kind}" for column, kind in given.items()]
        words += [word for text in ([given] if isinstance(given, str) else given) for word in (f"--{name}", text)]
    return shlex.join(words + _set(changes))


def _call(spec: Spec, arguments: Mapping[str, Any]) -> str:
    texts = {name: repr(chosen) for name, chosen in arguments.items()}
    if (model := getattr(spec, "model", "")).startswith(OWN):
        texts.setdefault("embeddings", model.removeprefix(OWN))
    return f"leaklab.audit(data, {', '.join(f'{name}={text}' for name, text in texts.items())})"
