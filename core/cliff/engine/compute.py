"""This module computes the study `cliff`. It audits the embeddings as they are, and then behind each defence."""

from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace

import numpy as np
import torch

from ... import stats
from ...data.tables import Table
from ...errors import LeaklabError
from ...results import Findings
from ...tensors import derive_seed
from ...work import Checkpoints, Progress
from ..parts import DEFENCES, OUR_ATTACKS, OWN_MODELS
from ..spec import CliffSpec
from .audit import Audit
from .defences import Owner, defend, epsilon
from .models import open_model
from .plan import plan
from .queries import Query, remembering, unanswered
from .reference import reference_rows
from .scoring import advantages
from .split import Split, split_rows

PROBED, UNSEEN = 20, 1e-3  # rows, and the share of their spread that a column must move their embeddings by


def compute(
    spec: CliffSpec, table: Table, device: torch.device, checkpoints: Checkpoints, progress: Progress
) -> Findings:
    if not table.sensitive or (spec.model in OWN_MODELS and table.embeddings is None):
        raise LeaklabError(f"The data {spec.dataset} has no secret columns or no embeddings; audit its file anew.")
    found = {
        seed: checkpoints.keep(f"seed-{seed}", _one_seed, spec, table, seed, device, checkpoints, part)
        for seed, part in progress.each(spec.seeds)
    }
    rows = [row.placed(seed=seed) for seed, findings in found.items() for row in findings.rows]
    return Findings(stats.pool(rows) + rows, found[spec.seed].details)


def _one_seed(
    spec: CliffSpec, table: Table, seed: int, device: torch.device, checkpoints: Checkpoints, progress: Progress
) -> Findings:
    writing, auditing = progress.named("Preparing the embeddings").split(1 if spec.generator == "llm" else 0.01, 1)
    split = split_rows(spec, len(table.labels), seed).with_both_classes(table.labels)
    where = "cuda" if device.type == "cuda" else "cpu"
    given = table.embeddings if spec.model == "own-embeddings" else None
    with _encoder(spec, table, split, seed, where) as query:

        def generate() -> Findings:
            rows, made = reference_rows(spec, table, split.reference, seed, where, writing)
            return Findings(details=made, weights={"rows": rows})

        # A language model's rows are worth keeping over a restart. Shadow rows are in the table.
        reference = generate() if spec.regime == "shadow" else checkpoints.keep(f"reference-{seed}", generate)
        audit = Audit(spec, table, split, reference.weights["rows"], remembering(query), seed, device, given)
        return run_audit(audit, checkpoints, auditing) + Findings(details=reference.details | _describe(audit))


def _encoder(spec: CliffSpec, table: Table, split: Split, seed: int, device: str) -> AbstractContextManager[Query]:
    if spec.model in OWN_MODELS:
        return nullcontext(table.encoder or unanswered)
    support, labels = table.values[split.support], table.labels[split.support]
    return open_model(spec, support, labels, derive_seed(seed, "model"), device)


def run_audit(audit: Audit, checkpoints: Checkpoints, progress: Progress) -> Findings:
    spec, pieces, seed = audit.spec, plan(audit.spec), audit.seed
    costs = (1, *(piece.cost for piece in pieces), 2 if spec.faults else 0, 5 * len(spec.defences()))
    guessing, *attacking, rounding, defending = progress.split(*costs)
    findings = checkpoints.keep(f"baselines-{seed}", audit.baselines, guessing.named("Measuring the baselines"))
    findings += audit.utility()
    for piece, part in zip(pieces, attacking, strict=True):
        findings += checkpoints.keep(f"{piece.name}-{seed}", audit.attack, piece, part.named(f"Running {piece.title}"))
    if spec.faults:
        findings += checkpoints.keep(f"rounding-{seed}", audit.rounding, rounding.named("Injecting rounding error"))
    for (name, strength), part in replace(defending, message="").each(spec.defences()):
        part = part.named(f"Attacking behind {name} at {strength:g}")
        findings += checkpoints.keep(f"{name}-{strength!r}-{seed}", _behind, audit, name, strength, part)
    return findings + Findings(advantages(findings.rows))


def _behind(audit: Audit, defence: str, strength: float, progress: Progress) -> Findings:
    """Train the cascade and our added attacks afresh, as an attacker whose queries pass through the same defence."""
    added = tuple(name for name in audit.spec.attacks if name in OUR_ATTACKS)
    spec, table = audit.spec.model_copy(update={"attacks": added}), audit.table
    held = audit.split.support if len(audit.split.support) else audit.split.reference  # a user's encoder has no support
    if audit.given is None:
        owner = Owner(spec, audit.seed, audit.device, table.columns, table.values[held], audit.query)
        defended = replace(audit, query=defend(owner, defence, strength))
    else:  # a row's number stands for the row
        owner = Owner(spec, audit.seed, audit.device, table.columns, held, audit.embed)
        defended = replace(audit, given=defend(owner, defence, strength)(np.arange(len(audit.given))))
    defended = replace(defended, spec=spec).up_to(spec.other_k)
    rows = defended.utility().rows
    for piece, part in progress.each(plan(spec)):
        rows += defended.attack(piece, part).rows
    if DEFENCES[defence].bounded:
        rows.append(stats.exact("epsilon", epsilon(owner, strength), len(audit.people)))
    return Findings([row.placed(defence=defence, strength=strength) for row in rows])


def _is_unseen(audit: Audit, column: int) -> bool:
    """Tell whether the model is blind to a column, so that no attack can find it.

    Every family ignores one that is constant in its support rows. An outlier, or float32, can flatten another.
    """
    if audit.spec.model in OWN_MODELS:
        return False
    cells = np.unique(audit.table.values[audit.split.support, column])
    low, high = audit.people[:PROBED].copy(), audit.people[:PROBED].copy()
    low[:, column], high[:, column] = cells[len(cells) // 4], cells[-1 - len(cells) // 4]  # two ordinary values
    return bool(np.abs(audit.query(high) - audit.query(low)).max() < UNSEEN * audit.query(low).std())


def _describe(audit: Audit) -> dict[str, object]:
    table, support = audit.table, audit.table.values[audit.split.support]
    return {
        "support_rows": len(support),
        "reference_rows": len(audit.reference),
        "acs_year": table.year,
        "known": [table.columns[column].name for column in table.known],
        "ignored": [table.columns[column].name for column in table.sensitive if _is_unseen(audit, column)],
        "records": audit.records(),
    }
