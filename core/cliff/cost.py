"""This module estimates the seconds that one repeat of an embedding audit takes.

The constants are fitted to timed runs.
"""

from itertools import pairwise

from ..data.catalogue import describe
from .parts import COMPARISONS, MODELS
from .spec import CliffSpec


def seconds(spec: CliffSpec) -> float:
    rows = describe(spec.dataset).rows
    reference, targets = min(spec.reference_rows, rows / 2), min(spec.target_rows, rows / 10)
    weights = sum(before * after for before, after in pairwise((128, *spec.hidden)))
    model = MODELS.get(spec.model, MODELS["tabpfn-small"])  # A user's encoder is taken to be as quick as that one.
    per_row = 2e-4 * (1 + min(spec.support_rows, rows * 0.4) / 1000) * (3 if model.family == "mitra" else 1)
    per_row = 0.025 if spec.reads_sentences else per_row * (100 if model.official else 1)
    masked = 6 if spec.has_support or "published" in spec.attackers else 1
    embedding = per_row * (masked * (reference + targets) + spec.queries)
    passes = 8 * spec.epochs + spec.joint_epochs  # The cascade trains about eight decoders to the joint attack's one.
    published = 5e-10 * weights * reference * passes if "published" in spec.attackers else 0
    strong = 2e-5 * (reference + spec.queries) * spec.strong_epochs if "strong" in spec.attackers else 0
    others = 6e-5 * reference * spec.prior_epochs * len(set(spec.attacks) & set(COMPARISONS))
    writing = 10 * reference if spec.uses_language_model else 0
    return 3 + writing + embedding + published + strong + others + len(spec.defences()) * (published / 6 + strong)


def note_seconds(spec: CliffSpec) -> float:
    """Estimate short notes through an encoder of MiniLM's size."""
    return 30 + 4e-3 * (spec.reference_rows + spec.target_rows) + 8 * (1 + len(spec.defences()))
