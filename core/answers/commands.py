"""The command, or the call, that gives a result again."""

import shlex
from collections.abc import Mapping
from typing import Any

from ..specs import OWN_MODELS, Origin, Result, Spec, make_spec
from ..specs.audits import audit_settings
from .words import setting_text


def command(spec: Spec) -> str:
    return shlex.join(["leaklab", "run", spec.study, "--preset", spec.preset, *_set(spec.changes())])


def repeat(result: Result) -> str:
    origin, spec = result.provenance.origin, result.spec
    if origin is None:
        return command(spec)
    usual = audit_settings(spec.study, getattr(spec, "model", None)) | {"dataset": spec.dataset, "preset": spec.preset}
    plain = make_spec(spec.study, usual).identity() | {"preset": "quick"}
    changes = {name: chosen for name, chosen in spec.identity().items() if chosen != plain[name] and name != "columns"}
    changes |= {"tune": spec.identity()["tune"]} if "unlearning_step" in changes else {}
    changes |= {"records": origin.shown} if origin.shown else {}
    return (_call if origin.in_python else _audit)(spec, origin, changes)


def _set(changes: Mapping[str, Any]) -> list[str]:
    texts = (f"{name}={setting_text(chosen, ',') or '[]'}" for name, chosen in changes.items())
    return [word for text in texts for word in ("--set", text)]


def _audit(spec: Spec, origin: Origin, changes: Mapping[str, Any]) -> str:
    """As typed in the folder of the file."""
    words = ["leaklab", "audit", "./" * origin.name.startswith("-") + origin.name]
    words += ["--study", spec.study] * (spec.study != "cliff")
    for name, given in origin.arguments.items():
        if isinstance(given, dict):
            name, given = "kind", [f"{column}={kind}" for column, kind in given.items()]
        words += [word for text in ([given] if isinstance(given, str) else given) for word in (f"--{name}", text)]
    return shlex.join(words + _set(changes))


def _call(spec: Spec, origin: Origin, changes: Mapping[str, Any]) -> str:
    given = {"study": spec.study} if spec.study != "cliff" else {}
    texts = {name: repr(chosen) for name, chosen in (given | origin.arguments | dict(changes)).items()}
    if (model := getattr(spec, "model", "")) in OWN_MODELS:
        texts.setdefault("embeddings", model.removeprefix("own-"))
    return f"leaklab.audit(data, {', '.join(f'{name}={text}' for name, text in texts.items())})"
