"""This module holds the attacker's reference rows in each regime, and the statistical generator of made-up rows."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ...base.progress import Progress
from ...data.tables import Column, Table
from ...engine.tensors import derive_seed
from ..spec import FEW_SHOT_ROWS, CliffSpec
from .language_model import write_rows
from .rows import from_schema, vary


def reference_rows(
    spec: CliffSpec, table: Table, available: np.ndarray, seed: int, device: str, progress: Progress
) -> tuple[np.ndarray, dict[str, Any]]:
    """Return as many rows as there are row numbers in `available`, and how they were made."""
    if spec.regime == "shadow":
        return table.values[available], {"generator": None, "real_rows": len(available)}
    real = available[: FEW_SHOT_ROWS if spec.regime == "few_shot" else 0]
    examples, random = table.values[real], np.random.default_rng(derive_seed(seed, "generator"))
    if spec.generator == "statistical":
        rows = _statistical(table.columns, examples, len(available), random)
        return rows, {"generator": "statistical", "real_rows": len(real)}
    labelled = np.column_stack([examples, table.labels[real]])
    columns = (*table.columns, table.outcome)
    rows, repaired = write_rows(spec.language_model, columns, labelled, len(available), random, device, progress)
    return rows[:, :-1], {"generator": spec.language_model, "real_rows": len(real), "repaired_share": repaired}


def _statistical(
    columns: Sequence[Column], examples: np.ndarray, count: int, random: np.random.Generator
) -> np.ndarray:
    return vary(columns, examples, count, random) if len(examples) else from_schema(columns, count, random)
