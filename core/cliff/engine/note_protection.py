"""This module fits defences to the vectors of a user's notes, and attacks them for the search.

The first third of the people are the targets of an ordinary audit, which confirms a release. Of the others, the search
attacks some, and the attacker learns from the rest, to whom each defence is fitted too.
"""

from dataclasses import dataclass, replace

from threadpoolctl import threadpool_limits

from ...base.progress import Progress
from ...contract.protection import Candidate, Scores
from ...data.texts import Corpus
from ...data.transform import TextSteps, Transform
from ...engine.tensors import choose_device
from ...results import Row
from ..spec import CliffSpec
from ..verdict import METRIC, worst
from .note_lab import Defended
from .notes import named_secrets, open_lab
from .word_audit import WordAudit

SEARCHED = 0.35  # The search attacks this share of the people who are no target of an ordinary audit.


@dataclass
class NoteTrials:
    spec: CliffSpec
    corpus: Corpus
    steps: TextSteps
    progress: Progress

    def __post_init__(self) -> None:
        self.lab = open_lab(self.spec, self.corpus, choose_device(self.spec.device), self.progress)
        rest = self.lab.parts[1]
        self.searched, self.known = rest[: int(SEARCHED * len(rest))], rest[int(SEARCHED * len(rest)) :]

    def with_encoder(self, corpus: Corpus) -> Corpus:
        """Let an audit use the encoder that is open here, which remembers what it has embedded."""
        return replace(corpus, encoder=lambda: self.lab.encoder)

    def released(self, defence: str | None, strength: float | None) -> tuple[Transform, Corpus]:
        """Fit a defence, and return it with the corpus whose vectors have gone through it."""
        defended = self._defended(defence, strength)
        transform = replace(defended.transform, text=replace(self.steps, redacts=defended.redacts))
        vectors = {"embeddings": defended.released.vectors, "owners": defended.released.notes}
        return transform, self.with_encoder(replace(self.corpus, transform=transform, **vectors))  # type: ignore[arg-type]

    @threadpool_limits.wrap(limits=1, user_api="blas")  # type: ignore[untyped-decorator]
    def tried(self, name: str, defence: str | None, strength: float | None, progress: Progress) -> Candidate:
        """Run the quicker attacks behind a defence. The words count only if no secret is named."""
        progress.named(f"Trying: {name}")
        defended = self._defended(defence, strength)
        audit = self.lab, defended, self.searched, self.known, False, self.spec.seed
        rows = [row for row in named_secrets(*audit) if row.metric == METRIC]
        if not (self.corpus.identifiers or self.corpus.phrases or self.corpus.secret_names):
            rows = [row for row in WordAudit(*audit).rows() if row.metric == METRIC]
        rows = rows or [Row(METRIC, 0, 0, 1, 0)]  # Too few people leave the advantage open.
        kept, *relevant = self.lab.usefulness(defended)
        return Candidate(name, defence, strength, Scores(worst(rows), kept, relevance=next(iter(relevant), None)))

    def informed(self, *_: object) -> list[object]:
        """Nobody is sought among notes."""
        return []

    def _defended(self, defence: str | None, strength: float | None) -> Defended:
        return self.lab.defend(defence, strength, self.known, None)
