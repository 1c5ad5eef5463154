"""This module defines what makes two runs the same run."""

import hashlib
import json
import subprocess
from dataclasses import dataclass
from typing import Self

from ..base import paths
from ..base.spec import OWN, Spec
from ..base.version import __version__
from ..data.downloads import Announce, silent
from ..studies import STUDIES


def _name(spec: Spec, revision: int, *more: object) -> str:
    text = json.dumps([spec.study, revision, spec.hashed(), *more], sort_keys=True)
    return f"{spec.study}-{hashlib.sha256(text.encode()).hexdigest()[:16]}"


def spec_name(spec: Spec) -> str:
    """Return a name for the spec alone, which needs neither its data nor its model."""
    return _name(spec, spec.revision)


@dataclass(frozen=True)
class Identity:
    key: str
    data_hash: str
    model_hash: str | None

    @classmethod
    def of(cls, spec: Spec, announce: Announce = silent) -> Self:
        """Read the data and the model's weights, and fetch them first if necessary."""
        inputs = STUDIES[spec.study].inputs
        data_hash = spec.dataset.removeprefix(OWN) if spec.is_own else inputs.hash_data(spec, announce)
        model_hash = inputs.hash_model(spec, announce)
        return cls(_name(spec, spec.revision, data_hash, model_hash), data_hash, model_hash)

    def after(self, spec: Spec, returned: str) -> Self:
        """Return the identity of a run in which a user's functions returned what has that hash."""
        key = _name(spec, spec.revision, self.data_hash, self.model_hash, returned)
        return type(self)(key, self.data_hash, self.model_hash or returned)

    def keys_so_far(self, spec: Spec) -> list[str]:
        """Return the key that the run has had at each revision of its study."""
        return [_name(spec, revision, self.data_hash, self.model_hash) for revision in range(1, spec.revision + 1)]


def engine_fingerprint() -> str:
    """Hash the source of everything that computes a number. Unlike a commit, this follows every edit."""
    patterns = ("*/engine/*.py", "engine/*.py", "data/*.py", "base/stats.py", "base/privacy.py")
    files = sorted(file for pattern in patterns for file in (paths.ROOT / "core").glob(pattern))
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:12]


def code_version() -> str:
    """Return the release, and in a checkout also the commit."""
    if not (paths.ROOT / ".git").exists():
        return __version__
    try:
        commit = subprocess.run(
            ["git", "describe", "--always", "--dirty"], cwd=paths.ROOT, capture_output=True, text=True, check=True
        )
    except (OSError, subprocess.CalledProcessError):
        return __version__
    return f"{__version__}+{commit.stdout.strip()}"
