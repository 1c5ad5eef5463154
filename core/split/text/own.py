"""This module prepares an audit of a user's own sentences."""

from dataclasses import replace

from ...base.errors import LeaklabError
from ...base.progress import Progress
from ...contract.auditing import AuditJob, Question
from ...data.own.notes import Notes
from ...data.own.sheet import Sheet
from ...data.own.uploads import OwnData
from ...data.texts import Texts
from ..own import records_asked_for
from ..parts import LANGUAGE_MODELS
from ..spec import MOST_CHARACTERS, SplitSpec

FEWEST = 10  # sentences


def prepare(kind: type[SplitSpec], sheet: Sheet, question: Question, _progress: Progress) -> AuditJob:
    """Draw the sentences that the study needs. A target gives the classes that a server is to learn from them."""
    if question.sensitive or question.known or question.embeddings is not None or question.secrets_in_text:
        raise LeaklabError(f"The study {kind.study} takes a column of text and a target, and no other roles.")
    if question.encoder is not None:
        raise LeaklabError(f"The study {kind.study} takes no encoder; name a language model with --network.")
    settings = dict(question.settings)
    shown = records_asked_for(settings)
    spec = replace(question, settings=settings).spec(kind, {"network": next(iter(LANGUAGE_MODELS))})
    if not spec.source:
        raise LeaklabError(f"The network {spec.network} reads no text; give a language model's name or folder.")
    notes = Notes.of(sheet, question.text, FEWEST)
    drawn = notes.sample(spec.texts_needed, spec.seed)
    texts = Texts(tuple(text[:MOST_CHARACTERS] for text in drawn.texts), drawn.labels(question.target), shown=shown)
    return AuditJob.of(spec, OwnData(texts, drawn.origin(question.target).changed(shown=shown)))
