"""The study `cliff`: release the targets' embeddings, and run each attack at every K."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

from .. import stats
from ..data.tables import Table, load_table
from ..specs import CliffSpec, Findings
from ..tensors import derive_seed
from ..work import Checkpoints, Progress
from .baselines import guess, known_only
from .models import Query, remembering, tabpfn_query
from .probing import cascade, joint
from .scoring import BASELINES, advantages, score
from .threat import Attack, Attacker, Recovery, Targets

# Each attack, and roughly how long it takes beside the others.
ATTACKS: dict[str, tuple[Attack, float]] = {
    "guess": (guess, 0.1),
    "known_only": (known_only, 1),
    "joint": (joint, 3),
    "cascade": (cascade, 10),
}
SUPPORT_SHARE, REFERENCE_SHARE = 0.4, 0.5  # authors' code
RECORDS_SHOWN = 12


@dataclass(frozen=True)
class Split:
    """Row numbers. No row is in two parts."""

    support: np.ndarray
    reference: np.ndarray
    targets: np.ndarray


def split_rows(spec: CliffSpec, count: int, seed: int) -> Split:
    """Every repeat attacks the same targets, and draws its own support and reference rows from the rest."""
    support = min(spec.support_rows, round(SUPPORT_SHARE * count))
    reference = min(spec.reference_rows, round(REFERENCE_SHARE * count))
    order = np.random.default_rng(derive_seed(spec.seed, "targets")).permutation(count)
    targets, rest = np.split(order, [min(spec.target_rows, count - support - reference)])
    rest = np.random.default_rng(derive_seed(seed, "reference")).permutation(rest)
    return Split(rest[:support], rest[support : support + reference], targets)


def compute(spec: CliffSpec, device: torch.device, checkpoints: Checkpoints, progress: Progress) -> Findings:
    table = load_table(spec.dataset)
    found = {
        seed: checkpoints.keep(f"seed-{seed}", _one_seed, spec, table, seed, device, part)
        for seed, part in progress.each(spec.seeds)
    }
    rows = [row.placed(seed=seed) for seed, findings in found.items() for row in findings.rows]
    return Findings(stats.pool(rows) + rows, found[spec.seed].details)


def _one_seed(spec: CliffSpec, table: Table, seed: int, device: torch.device, progress: Progress) -> Findings:
    progress.named("Fitting the embedding model")
    split = split_rows(spec, len(table.labels), seed)
    query = tabpfn_query(spec, table.values[split.support], table.labels[split.support], derive_seed(seed, "model"))
    return audit_query(spec, table, split, remembering(query), seed, device, progress)


def audit_query(
    spec: CliffSpec, table: Table, split: Split, query: Query, seed: int, device: torch.device, progress: Progress
) -> Findings:
    """Run and score every attack on the embeddings that `query` makes."""
    attacker = Attacker(
        spec, seed, device, table.columns, table.known, table.sensitive, query, table.values[split.reference]
    )
    people = table.values[split.targets]
    targets = Targets(query(people), attacker.reveal(people))
    columns, rows, recoveries = [table.columns[column] for column in table.sensitive], [], {}
    parts = progress.split(*(cost for _, cost in ATTACKS.values()))
    for (name, (attack, _)), part in zip(ATTACKS.items(), parts, strict=True):
        recoveries[name] = attack(attacker, targets, part.named(f"Running the attack {name}"))
        place = {"attack": name, "attacker": None if name in BASELINES else "published"}
        for k, values in enumerate(recoveries[name].values):
            rows += [row.placed(k=k, **place) for row in score(columns, values, people[:, table.sensitive])]
    sizes = {"support_rows": len(split.support), "reference_rows": len(split.reference)}
    return Findings(rows + advantages(rows), sizes | _examples(table, people, recoveries["cascade"]))


def _examples(table: Table, people: np.ndarray, recovery: Recovery) -> dict[str, Any]:
    """The first targets, not chosen in any way, and what the cascade made of them at each K."""

    def shown(columns: tuple[int, ...], values: np.ndarray) -> dict[str, str]:
        return {table.columns[c].name: table.columns[c].show(value) for c, value in zip(columns, values, strict=True)}

    names = [table.columns[column].name for column in table.sensitive]
    records = [
        {
            "known": shown(table.known, person[list(table.known)]),
            "hidden": shown(table.sensitive, person[list(table.sensitive)]),
            "recovered": [shown(table.sensitive, values[index]) for values in recovery.values],
        }
        for index, person in enumerate(people[:RECORDS_SHOWN])
    ]
    return {"orders": [[names[attribute] for attribute in order] for order in recovery.orders], "records": records}
