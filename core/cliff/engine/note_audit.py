"""This module holds what the attacks on one release of notes share.

The attacker has the encoder and knows the transform. So it can embed any text of its own as the owner would.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from ...base import stats
from ...base.stats import Errors
from ...data.transform import Transform
from ...engine.tensors import derive_seed
from ...results import Row
from ..verdict import METRIC
from .note_encoder import Chunks
from .note_lab import Defended, Lab

COMPARISONS = 6  # No secret meets more attacks and measures than this.
PLANTED = 100  # A control plants a secret in so many notes.


@dataclass(frozen=True)
class NoteAudit:
    """Each kind of secret has a subclass, whose rows say how far each of its attacks beats the baseline."""

    lab: Lab
    defended: Defended
    attacked: range
    known: range  # The attacker holds these people's notes, and their secrets.
    thorough: bool = True  # Otherwise only the quicker attacks run, and none of the controls.
    seed: int = 0

    @cached_property
    def targets(self) -> Chunks:
        return self.defended.released.of(self.attacked)

    @cached_property
    def examples(self) -> Chunks:
        """Return the attacker's notes as they would be released, but for the noise."""
        own = (self.lab.redacted if self.defended.redacts else self.lab.plain).of(self.known)
        return own.holding(self.defended.transform.without_noise(own.vectors))

    def signal(self, texts: Sequence[str]) -> np.ndarray:
        return self.defended.transform.without_noise(self.lab.encoder(texts)).astype(np.float32)

    def random(self, use: str) -> np.random.Generator:
        return np.random.default_rng(derive_seed(self.seed, "notes", use))

    def advantage(self, errors: Errors, baselines: Sequence[Errors]) -> Row:
        secrets = 1 + len(self.lab.mentions) + self.lab.held.shape[1]
        return stats.share_removed(METRIC, errors, baselines, COMPARISONS * secrets, self.lab.spec.tries)

    def planted(self, openings: list[str]) -> Chunks:
        """Return some targets' first chunks, each with an opening of ours, embedded without any defence."""
        chunks = self.lab.redacted.of(self.attacked)
        assert chunks.texts is not None
        firsts = chunks.texts[np.unique(chunks.people, return_index=True)[1]]
        vectors = self.lab.encoder([opening + text for opening, text in zip(openings, firsts, strict=False)])
        return Chunks(vectors, np.arange(len(vectors)), np.arange(len(vectors)))

    def noisy(self, signal: np.ndarray) -> np.ndarray:
        noise = self.random("noise").standard_normal(signal.shape, dtype=np.float32)
        return np.asarray(signal + self.defended.transform.sigma * noise, np.float32)

    def undefended(self) -> Self:
        """Return the quick audit of the same notes without any defence, which is a control."""
        return replace(self, defended=Defended(Transform(unit=True), False, self.lab.plain), thorough=False)
