"""The settings that an audit of a user's own data starts from, beyond its preset. All are ours."""

from typing import Any

from .cliff import OWN_MODELS

DEFENCES: dict[str, dict[str, Any]] = {
    "cliff": {"noise": (0.3, 1), "pca": (0.9,), "clipped_noise": (3,)},
    "noise": {"clipped_noise": (4,), "nopeek": (1,), "gradient_noise": (1,), "max_norm": (1,), "marvell": (1,)},
}


def audit_settings(study: str, model: str | None = None, defences: bool = False) -> dict[str, Any]:
    settings = DEFENCES.get(study, {}) if defences else {}
    if study != "cliff":
        return settings
    settings = settings | {"attacks": ("cascade",), "attackers": ("strong",), "records": 0}
    if model in OWN_MODELS:  # no time goes into a model of ours, so more rows are affordable
        settings |= {"model": model, "attacks": ("cascade", "linear"), "reference_rows": 6000, "target_rows": 2000}
    return settings | ({"queries": 0, "strong_epochs": 60} if model == "own-embeddings" else {})
