"""This module computes the study `cliff` on free text: it audits the notes' vectors, and then each defence."""

from dataclasses import replace
from itertools import cycle

import numpy as np
import torch

from ...base import stats
from ...base.progress import Progress
from ...data.texts import Corpus, Texts, random_names
from ...engine.tensors import derive_seed
from ...results import Findings, Row
from ...results.checkpoints import Checkpoints
from ...results.shown import joined
from ..notes.schema import NoteDetails, phrase_name
from ..spec import CliffSpec
from . import note_gallery
from .identifier_audit import IdentifierAudit
from .note_encoder import NoteEncoder
from .note_lab import Defended, Lab
from .secret_audit import SecretAudit
from .word_audit import WordAudit

TEST_MESSAGES, NAMED_EVERY, PHRASE = 3080, 5, "stolen"  # Of Banking77, one message in five gets a made-up name.


def with_secrets(spec: CliffSpec, public: Texts) -> Corpus:
    """Return Banking77's test messages to attack, and then its training messages, with names planted in some."""
    attacked = min(spec.target_rows, TEST_MESSAGES, spec.reference_rows // 2)
    texts = public[np.append(np.arange(attacked), np.arange(TEST_MESSAGES, len(public))[: spec.reference_rows])]
    names = random_names(len(texts), np.random.default_rng(derive_seed(spec.seed, "names")))
    names = [name if place == 0 else "" for name, place in zip(names, cycle(range(NAMED_EVERY)))]
    notes = tuple(f"{name}: {text}" if name else text for name, text in zip(names, texts.texts, strict=True))
    roles = {"identifier_names": ("name",), "identifiers": (tuple(names),), "phrases": (PHRASE,)}
    return Corpus(notes, texts.labels, people=np.arange(len(notes)), **roles)  # type: ignore[arg-type]


def open_lab(spec: CliffSpec, texts: Texts, device: torch.device, progress: Progress) -> Lab:
    corpus = texts if isinstance(texts, Corpus) else with_secrets(spec, texts)
    encoder = corpus.encoder() if corpus.encoder else NoteEncoder.open(spec, "cuda" if device.type == "cuda" else "cpu")
    lab = Lab(spec, corpus, encoder, device, progress.named("Embedding the notes"))
    lab.check_encoder()
    return lab


def named_secrets(lab: Lab, defended: Defended, attacked: range, known: range, thorough: bool, seed: int) -> list[Row]:
    audits = (kind(lab, defended, attacked, known, thorough, seed) for kind in (IdentifierAudit, SecretAudit))
    return [row for audit in audits for row in audit.rows()]


def compute(
    spec: CliffSpec, texts: Texts, device: torch.device, checkpoints: Checkpoints, progress: Progress
) -> Findings:
    embedding, attacking = progress.split(1, spec.repeats * (2 + len(spec.defences()) / 2))
    lab = open_lab(spec, texts, device, embedding)
    sizes = _sizes(lab)
    found = {seed: _one_seed(lab, seed, checkpoints, part) for seed, part in attacking.each(spec.seeds)}
    rows, first = [row.placed(seed=seed) for seed, each in found.items() for row in each.rows], found[spec.seed]
    details = NoteDetails.model_validate(first.details | sizes).model_dump(mode="json")
    return replace(first, rows=stats.pool(rows) + rows, details=details)


def _one_seed(lab: Lab, seed: int, checkpoints: Checkpoints, progress: Progress) -> Findings:
    plain, defending = progress.split(4, len(lab.spec.defences()))
    found = checkpoints.keep(f"plain-{seed}", _release, lab, None, None, seed, plain.named("Reading the notes back"))
    for (name, strength), part in defending.each(lab.spec.defences()):
        part = part.named(f"Attacking behind {name} at {strength:g}")
        found = joined(
            found, checkpoints.keep(f"{name}-{strength!r}-{seed}", _release, lab, name, strength, seed, part)
        )
    return found


def _release(lab: Lab, name: str | None, strength: float | None, seed: int, progress: Progress) -> Findings:
    """Attack the vectors as they were given, or behind a defence, which is fitted to people who are no targets."""
    attacked, known = lab.parts
    # The seed is stored with the result, so noise on a user's data must not come from it.
    random = None if lab.spec.is_own else np.random.default_rng(derive_seed(seed, "embedding noise"))
    defended = lab.defend(name, strength, known, random) if name else lab.as_given()
    words = WordAudit(lab, defended, attacked, known, seed=seed)
    rows = [*words.rows(), *([] if name else words.control())]
    progress.reach(0.6)
    rows += named_secrets(lab, defended, attacked, known, True, seed)
    rows += [] if lab.corpus.transform else lab.usefulness(defended)
    shown = note_gallery.show(words, strength or 0) if name in (None, "noise") else Findings()
    details = shown.details | ({} if name else {"guesses": words.guesses})
    return replace(shown, rows=[row.placed(defence=name, strength=strength) for row in rows], details=details)


def _sizes(lab: Lab) -> dict[str, object]:
    corpus, (attacked, known) = lab.corpus, lab.parts
    groups: dict[str, list[str]] = {name: [] for name in corpus.secret_names}
    for name, _, group in corpus.tested_groups(lab.spec.rarest):
        groups[name].append(group.label)
    mentioned = (sum(held for _, held in column[: len(attacked)]) for column in lab.mentions)
    return {
        "attacked": len(attacked),
        "known": len(known),
        "vectors": len(lab.stored.vectors),
        "width": lab.stored.vectors.shape[1],
        "identifiers": dict(zip(corpus.identifier_names, mentioned, strict=True)),
        "phrases": {phrase_name(place): int(lab.held[:, place].sum()) for place in range(len(corpus.phrases))},
        "groups": groups,
        "queries": len(corpus.queries),
        "values": {} if lab.spec.is_own else {phrase_name(0): PHRASE},
    }
