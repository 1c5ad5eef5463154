"""The study `cliff`: audit the embeddings as they are, and then behind each defence."""

from dataclasses import replace

import torch

from .. import stats
from ..data.tables import Table, load_table
from ..specs import CliffSpec, Findings
from ..tensors import derive_seed
from ..work import Checkpoints, Progress
from .audit import Audit
from .defences import Owner, defend, epsilon
from .models import open_model
from .queries import remembering
from .reference import reference_rows
from .scoring import advantages
from .split import split_rows

STEPS = {
    "cascade": "Running Cascade Probing",
    "joint": "Running Joint Probing",
    "strong": "Running our attack",
    "comparisons": "Running the comparison attacks",
}


def compute(spec: CliffSpec, device: torch.device, checkpoints: Checkpoints, progress: Progress) -> Findings:
    table = load_table(spec.dataset, spec.acs_year)
    found = {
        seed: checkpoints.keep(f"seed-{seed}", _one_seed, spec, table, seed, device, checkpoints, part)
        for seed, part in progress.each(spec.seeds)
    }
    rows = [row.placed(seed=seed) for seed, findings in found.items() for row in findings.rows]
    return Findings(stats.pool(rows) + rows, found[spec.seed].details)


def _one_seed(
    spec: CliffSpec, table: Table, seed: int, device: torch.device, checkpoints: Checkpoints, progress: Progress
) -> Findings:
    writing, auditing = progress.split(1 if spec.generator == "llm" else 0.01, 1)
    split, where = split_rows(spec, len(table.labels), seed), "cuda" if device.type == "cuda" else "cpu"
    support, labels = table.values[split.support], table.labels[split.support]
    writing = writing.named("Fitting the embedding model")
    with open_model(spec, support, labels, derive_seed(seed, "model"), where) as query:

        def generate() -> Findings:
            rows, made = reference_rows(spec, table, split.reference, seed, where, writing)
            return Findings(details=made, weights={"rows": rows})

        # A language model's rows are worth keeping over a restart. Shadow rows are in the table.
        reference = generate() if spec.regime == "shadow" else checkpoints.keep(f"reference-{seed}", generate)
        audit = Audit(spec, table, split, reference.weights["rows"], remembering(query), seed, device)
        return run_audit(audit, checkpoints, auditing) + Findings(details=reference.details | _describe(audit))


def run_audit(audit: Audit, checkpoints: Checkpoints, progress: Progress) -> Findings:
    spec, plan, seed = audit.spec, audit.plan(), audit.seed
    costs = (1, *(cost for _, cost in plan), 2 * bool(spec.faults), 5 * len(spec.defences()))
    guessing, *attacking, rounding, defending = progress.split(*costs)
    findings = checkpoints.keep(f"baselines-{seed}", audit.baselines, guessing.named("Measuring the baselines"))
    findings += audit.utility()
    for (piece, _), part in zip(plan, attacking, strict=True):
        findings += checkpoints.keep(f"{piece}-{seed}", audit.attack, piece, part.named(STEPS[piece]))
    if spec.faults:
        findings += checkpoints.keep(f"rounding-{seed}", audit.rounding, rounding.named("Injecting rounding error"))
    for (name, strength), part in defending.each(spec.defences()):
        part = part.named(f"Attacking behind {name} at {strength:g}")
        findings += checkpoints.keep(f"{name}-{strength!r}-{seed}", _behind, audit, name, strength, part)
    return findings + Findings(advantages(findings.rows))


def _behind(audit: Audit, defence: str, strength: float, progress: Progress) -> Findings:
    """The cascade, trained afresh by an attacker whose queries pass through the same defence."""
    spec, table = audit.spec.model_copy(update={"attacks": ()}), audit.table
    owner = Owner(spec, audit.seed, audit.device, table.columns, table.values[audit.split.support], audit.query)
    defended = replace(audit, spec=spec, query=defend(owner, defence, strength)).up_to(spec.other_k)
    rows = defended.utility().rows
    for (piece, _), part in progress.each(defended.plan()):
        rows += defended.attack(piece, part).rows
    if defence == "clipped_noise":
        rows.append(stats.exact("epsilon", epsilon(owner, strength), len(audit.people)))
    return Findings([row.placed(defence=defence, strength=strength) for row in rows])


def _describe(audit: Audit) -> dict[str, object]:
    table, support = audit.table, audit.table.values[audit.split.support]
    return {
        "support_rows": len(support),
        "reference_rows": len(audit.reference),
        "acs_year": table.year,
        "known": [table.columns[column].name for column in table.known],
        # Every family ignores a column that is constant in its support rows, so no attack can find that one.
        "ignored": [table.columns[column].name for column in table.sensitive if len(set(support[:, column])) == 1],
        "records": audit.records(),
    }
