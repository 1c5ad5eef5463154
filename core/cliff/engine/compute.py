"""This module computes the study `cliff`. It audits the embeddings as they are, and then behind each defence."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
import torch

from ...base import stats
from ...base.errors import LeaklabError
from ...base.progress import Progress
from ...data.tables import Table
from ...engine.tensors import derive_seed
from ...results import Findings
from ...results.checkpoints import Checkpoints
from ..details import NOISY, Coverage
from ..parts import DEFENCES, OUR_ATTACKS, OWN_MODELS
from ..spec import CliffSpec
from . import fitted
from .audit import Audit
from .correspondence import correspondence
from .defences import Owner, epsilon, released_once
from .models import SentenceEncoder, open_model
from .plan import plan
from .queries import CHUNK, Query, remembering, unanswered
from .reference import reference_rows
from .scoring import advantages
from .sentences import written
from .split import Split, split_table
from .strong import affordable_queries

PROBED, UNSEEN = 20, 1e-3  # rows, and the share of their spread that a column must move their embeddings by
DRAWN = 64  # Behind noise, a result keeps this many numbers of each record's embedding.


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
    return replace(found[spec.seed], rows=stats.pool(rows) + rows)


def _one_seed(
    spec: CliffSpec, table: Table, seed: int, device: torch.device, checkpoints: Checkpoints, progress: Progress
) -> Findings:
    slow = spec.generator == "llm" or table.sentences
    preparing, auditing = progress.named("Preparing the embeddings").split(1 if slow else 0.01, 1)
    split, where = split_table(spec, table, seed), "cuda" if device.type == "cuda" else "cpu"
    with open_encoder(spec, table, split, seed, where, preparing) as (query, given, truncated):

        def generate() -> Findings:
            rows, made = reference_rows(spec, table, split.reference, seed, where, preparing)
            return Findings(details=made, weights={"rows": rows})

        # A language model's rows are worth keeping over a restart. Shadow rows are in the table.
        reference = generate() if spec.regime == "shadow" else checkpoints.keep(f"reference-{seed}", generate)
        audit = Audit(spec, table, split, reference.weights["rows"], remembering(query), seed, device, given)
        findings = run_audit(audit, checkpoints, auditing)
        return findings + Findings(details=reference.details | _describe(audit) | _coverage(audit, truncated))


@contextmanager
def open_encoder(
    spec: CliffSpec, table: Table, split: Split, seed: int, device: str, progress: Progress
) -> Iterator[tuple[Query, np.ndarray | None, int]]:
    """Yield the query function, every row's embedding if only the user can spell the rows, and how many were cut."""
    if spec.model in OWN_MODELS:
        yield table.encoder or unanswered, table.embeddings, 0
        return
    support, labels = table.values[split.support], table.labels[split.support]
    with open_model(spec, support, labels, derive_seed(seed, "model"), device) as embed:
        texts = np.array(table.sentences or (), dtype=object)
        given = [embed(texts[start : start + CHUNK]) for start, _ in progress.each(range(0, len(texts), CHUNK))]
        query = embed if spec.has_support else lambda rows: embed(written(table.columns, rows))
        yield (
            query,
            np.concatenate(given) if given else None,
            embed.truncated if isinstance(embed, SentenceEncoder) else 0,
        )


def run_audit(audit: Audit, checkpoints: Checkpoints, progress: Progress) -> Findings:
    spec, pieces, seed, finding = audit.spec, plan(audit.spec), audit.seed, 6 if audit.table.known else 0.1
    costs = (finding, finding, 1, *(piece.cost for piece in pieces), 2 if spec.faults else 0, 8 * len(spec.defences()))
    guessing, linking, varying, *attacking, rounding, defending = progress.split(*costs)
    audit = audit.with_rivals(guessing.named("Measuring the baselines"))
    baselines, risks = audit.baselines(), audit.risks(linking.named("Seeking people among the embeddings"))
    findings = Findings([row.placed(attack=name) for name, each in baselines.items() for row in audit.score(each)])
    computed = None if spec.model == "own-embeddings" else _computed(audit)
    findings += audit.utility(audit.released) + risks.linkage(computed, audit.released) + risks.subgroups()
    findings += risks.without_embeddings(baselines["known_only"])
    findings += checkpoints.keep(f"examples-{seed}", audit.by_examples, varying.named("Learning from few examples"))
    for piece, part in zip(pieces, attacking, strict=True):
        part = part.named(f"Running {piece.title}")
        findings += checkpoints.keep(f"{piece.name}-{seed}", audit.attack, piece, part, risks)
    if spec.is_own and not spec.queries:
        findings += audit.with_fewer_examples()
    if audit.table.fitted is not None:
        findings += fitted.attack(audit, Progress())
    if spec.faults:
        findings += checkpoints.keep(f"rounding-{seed}", audit.rounding, rounding.named("Injecting rounding error"))
    for (name, strength), part in defending.named("Trying the defences").each(spec.defences()):
        part = part.named(f"Attacking behind {name} at {strength:g}")
        findings += checkpoints.keep(f"{name}-{strength!r}-{seed}", _behind, audit, name, strength, part)
    return _to_store(audit, findings + Findings(advantages(findings.rows)))


def _computed(audit: Audit) -> np.ndarray:
    """Return the targets' embeddings as their rows give them again. A user's function may answer otherwise."""
    return audit.query(audit.people) if audit.spec.model == "own-encoder" and audit.spec.queries else audit.released


def _to_store(audit: Audit, findings: Findings) -> Findings:
    """Keep the records' embeddings and, where its model can be opened again, the attack's weights."""
    if not audit.spec.records:
        return replace(findings, weights={})
    centred = audit.released - audit.released.mean(axis=0)
    embeddings = (centred[: audit.spec.records] / (centred.std() or 1)).astype(np.float16)
    return replace(findings, weights=({} if audit.spec.is_own else findings.weights) | {"embeddings": embeddings})


def defend(audit: Audit, name: str, strength: float) -> tuple[Audit, np.ndarray]:
    """Return the audit behind a defence, and the targets' embeddings as anyone can compute them who has their rows."""
    spec, split, part = audit.spec, audit.split, DEFENCES[name]
    held = split.support if spec.has_support else split.reference
    if part.of_secrets and not spec.has_support:  # In the rows that erasure was fitted to, no linear attack can learn.
        half = len(held) // 2
        held, audit = (
            held[half:],
            replace(audit, split=replace(split, reference=held[:half]), reference=audit.reference[:half]),
        )
    owner = Owner(spec, audit.seed, audit.device, audit.table, audit.table.values[held], audit.embed(held))
    defence = part.function(owner, strength)
    if part.of_rows:
        return replace(audit, query=defence, given=None), defence(audit.people)
    # The seed is stored with the result, so noise on a user's data must not come from it.
    random = None if spec.is_own else np.random.default_rng(derive_seed(audit.seed, "embedding noise"))
    given = None if audit.given is None else released_once(lambda rows: defence(rows, random), audit.given, audit.table)
    defended = replace(audit, query=lambda rows: defence(audit.query(rows), random), given=given)
    return defended, defence.without_noise(_computed(audit))


def _behind(audit: Audit, defence: str, strength: float, progress: Progress) -> Findings:
    """Train the cascade and our added attacks afresh, as an attacker whose queries pass through the same defence."""
    added = tuple(name for name in audit.spec.attacks if name in OUR_ATTACKS)
    spec, (linking, attacking) = audit.spec.model_copy(update={"attacks": added, "risks": False}), progress.split(1, 2)
    defended, computed = defend(replace(audit, spec=spec), defence, strength)
    risks = defended.risks(linking)
    findings = defended.utility(audit.released) + risks.linkage(computed, defended.released)
    for piece, part in attacking.each(plan(spec)):
        findings += defended.attack(piece, part, risks, every_k=False)
    rows = [row for row in findings.rows if not row["subgroup"]]
    if DEFENCES[defence].bounded:
        rows.append(stats.exact("epsilon", epsilon(computed.shape[1], strength), len(audit.people)))
    rows, name = [row.placed(defence=defence, strength=strength) for row in rows], f"{NOISY}{strength:g}"
    if defence != "noise" or not spec.records:
        return Findings(rows)
    # Beside the embeddings as they are, the noisy ones would give the noise away.
    drawn = {} if spec.is_own else {name: defended.released[: spec.records, :DRAWN].astype(np.float16)}
    return Findings(rows, {name: findings.details}, weights=drawn)


def _is_unseen(audit: Audit, column: int) -> bool:
    """Tell whether the model is blind to a column, so that no attack can find it.

    Every family ignores one that is constant in its support rows. An outlier, or float32, can flatten another.
    """
    if not audit.spec.has_support:
        return False
    cells = np.unique(audit.table.values[audit.split.support, column])
    low, high = audit.people[:PROBED].copy(), audit.people[:PROBED].copy()
    low[:, column], high[:, column] = cells[len(cells) // 4], cells[-1 - len(cells) // 4]  # two ordinary values
    return bool(np.abs(audit.query(high) - audit.query(low)).max() < UNSEEN * audit.query(low).std())


def _describe(audit: Audit) -> dict[str, object]:
    table, support = audit.table, audit.table.values[audit.split.support]
    queries = affordable_queries(audit.sides()[0])
    return ({"fewer_queries": queries} if queries < audit.spec.queries else {}) | {
        "support_rows": len(support),
        "reference_rows": len(audit.reference),
        "acs_year": table.year,
        "known": [table.columns[column].name for column in table.known],
        "ignored": [table.columns[column].name for column in table.sensitive if _is_unseen(audit, column)],
        "untested": {secret.column.name: secret.left_out for secret in audit.judge.secrets if secret.left_out},
        "records": audit.records(),
    }


def _coverage(audit: Audit, truncated: int) -> dict[str, object]:
    """Record what the audit of a user's table covered. An upload that holds no groups cannot show that."""
    if audit.table.groups is None:
        return {}
    secrets, theirs = audit.judge.secrets, audit.spec.model in OWN_MODELS and audit.spec.regime == "shadow"
    coverage = Coverage(
        too_few={each.column.name: [group.label for group in each.too_few] for each in secrets if each.too_few},
        blank={each.column.name: int((~each.filled).sum()) for each in secrets if not each.filled.all()},
        truncated=truncated,
        correspondence=correspondence(audit.table, audit.split, *audit.sides(0)) if theirs else None,
    )
    return {"coverage": coverage.model_dump()}
