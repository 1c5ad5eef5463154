"""Audits of embeddings whose leak is known, because we made them."""

import hashlib
from dataclasses import replace

import numpy as np
import torch

from core import CliffSpec
from core.cliff.engine.audit import Audit
from core.cliff.engine.queries import remembering
from core.cliff.engine.split import split_rows
from core.data.encoding import RowEncoder

CPU = torch.device("cpu")
SMALL = {
    "attacks": ["cascade", "joint", "direct_opt", "wgan", "tabsyn", "uifv"],
    "hidden": [64],
    "reference_rows": 800,
    "target_rows": 300,
    "queries": 1000,
    "denoiser_width": 32,
    **dict.fromkeys(("epochs", "joint_epochs"), 15),
}


def narrowed(table):
    """Two known columns and the sensitive ones, which keeps the generators quick to train."""
    kept = [*table.known[:2], *table.sensitive]
    columns = tuple(table.columns[column] for column in kept)
    return replace(table, columns=columns, values=table.values[:, kept], known=(0, 1), sensitive=(2, 3, 4))


def audit_of(table, query, **settings):
    spec = CliffSpec(**SMALL | settings)
    split = split_rows(spec, len(table.labels), 0)
    return Audit(spec, table, split, table.values[split.reference], remembering(query), 0, CPU)


def noise(rows):
    seeds = (int.from_bytes(hashlib.sha256(row.tobytes()).digest()[:8]) for row in rows)
    return np.stack([np.random.default_rng(seed).normal(size=16) for seed in seeds])


def leak_of(table):
    columns = tuple(table.columns[column] for column in table.sensitive)
    return lambda rows: RowEncoder.unscaled(columns).encode(rows[:, table.sensitive])
