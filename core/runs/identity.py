"""What makes two runs the same run."""

import hashlib
import json
import subprocess
from dataclasses import dataclass
from typing import Self

from .. import paths
from ..data.catalogue import hash_dataset
from ..data.models import Announce, find_weights, hash_weights
from ..specs import OWN, OWN_MODELS, CliffSpec, Spec
from ..version import __version__


def _name(spec: Spec, *more: object) -> str:
    text = json.dumps([spec.study, spec.revision, spec.identity(), *more], sort_keys=True)
    return f"{spec.study}-{hashlib.sha256(text.encode()).hexdigest()[:16]}"


def spec_name(spec: Spec) -> str:
    """A name for the spec alone, which needs neither its data nor its model."""
    return _name(spec)


@dataclass(frozen=True)
class Identity:
    key: str
    data_hash: str
    model_hash: str | None

    @classmethod
    def of(cls, spec: Spec, announce: Announce = lambda notice: None) -> Self:
        """Reads the data and the model's weights, and fetches them first if it has to."""
        data_hash, model_hash = spec.dataset.removeprefix(OWN), None  # own data is named by its hash
        if not spec.is_own:
            data_hash = hash_dataset(spec.dataset, getattr(spec, "acs_year", 0), announce)
        if isinstance(spec, CliffSpec) and spec.model not in OWN_MODELS:  # the other studies train their models
            model_hash = hash_weights(spec.model, find_weights(spec.model, spec.weights, announce))
        return cls(_name(spec, data_hash, model_hash), data_hash, model_hash)


def code_version() -> str:
    """The release, and in a checkout also the commit."""
    if not (paths.ROOT / ".git").exists():
        return __version__
    try:
        commit = subprocess.run(
            ["git", "describe", "--always", "--dirty"], cwd=paths.ROOT, capture_output=True, text=True, check=True
        )
    except (OSError, subprocess.CalledProcessError):
        return __version__
    return f"{__version__}+{commit.stdout.strip()}"
