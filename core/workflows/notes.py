"""This module holds what `protect` needs to know of notes, and puts later notes and queries through its transform."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..base.errors import LeaklabError
from ..base.passing import Goal
from ..base.progress import Progress
from ..cliff.notes import own, tested
from ..cliff.parts import REDACTED, REDACTION, engine
from ..cliff.spec import CliffSpec
from ..contract.auditing import AuditJob, Question
from ..contract.protection import Written
from ..data.own.alignment import Match
from ..data.own.corpus import read_queries
from ..data.own.embeddings import Embeddings
from ..data.own.notes import cells_of
from ..data.own.roles import people_of
from ..data.own.sheet import Sheet
from ..data.own.survey import PIECE, Survey
from ..data.redaction import Redactor
from ..data.texts import PUBLIC, Corpus
from ..data.transform import TextSteps, Transform
from ..results import Result
from ..runs.runner import compute
from ..studies import open_store
from .rows import on_order, stored_behind

STRENGTHS = {"noise": (0.5, 1, 2, 4, 8), "pca": (0.75, 0.9, 0.97), "int8": (1,), "binary": (1,)}
IN_CHUNKS = "A long note has several vectors, so each has the number of its row and of its chunk beside it."


class NotesToProtect:
    rules: Any = tested

    def __init__(self, sheet: Sheet, question: Question, output: Path | None) -> None:
        spec, self.drawn = own.draw(sheet, question)
        self.job, self.sheet, self.output = AuditJob.of(spec, self.drawn.data), self.drawn.notes.sheet, output
        corpus = self.job.data.content
        assert isinstance(corpus, Corpus)
        person = self.sheet.ids.name if self.sheet.ids else ""
        if person in (*corpus.identifier_names, *corpus.secret_names):
            raise LeaklabError(
                f"The ids go out with the vectors, so {person!r} cannot be a secret; use another id (--id)."
            )
        roles = self.drawn.notes.field.name, person, corpus.identifier_names, corpus.phrases
        self.corpus, self.steps = corpus, TextSteps(str(question.encoder), *roles, corpus.whole)

    def audit(self, progress: Progress) -> Result:
        """Audit the notes as they are, with the encoder that the search then goes on to use."""
        embedding, attacking = progress.split(1, 2)
        self._trials = engine("note_protection:NoteTrials")(self.job.spec, self.corpus, self.steps, embedding)
        if not self.corpus.whole:
            notes = filter(None, _texts(self.sheet, self.steps))
            check_format(self.output, any(self._trials.lab.encoder.split(note)[1:] for note in notes))
        data = replace(self.job.data, content=self._trials.with_encoder(self.corpus))
        open_store().save(result := compute(self.job.spec, data, attacking))
        return result

    def trials(self, _goal: Goal) -> Any:
        return self._trials

    def defences(self) -> list[tuple[str, float]]:
        plain = [(name, each) for name in STRENGTHS for each in STRENGTHS[name]]
        redacted = [(REDACTION.name, 1), *((REDACTED + name, each) for name, each in plain)]
        return [*plain, *(redacted if self.steps.identifiers or self.steps.phrases else ())]

    def written(self, transform: Transform, released: Any) -> Written:
        """If the audit had every note, the file holds the very vectors that it attacked."""
        matched, rows = self.drawn.matched, self.drawn.notes.rows
        if matched and not (transform.text and transform.text.redacts):
            return stored_behind(matched, transform, self.drawn.vectors, released.embeddings)
        by_note = np.split(released.embeddings, np.flatnonzero(np.diff(released.owners)) + 1)
        audited = dict(zip(rows.tolist(), by_note, strict=True)) if len(rows) == len(self.drawn.notes.usable) else {}
        return embedded(
            self.sheet, transform, self._trials.lab.encoder, matched if self.corpus.whole else None, audited
        )


def _texts(sheet: Sheet, steps: TextSteps) -> list[str | None]:
    """Return each row's note as it is to be embedded, or None if it is empty."""
    rows = np.arange(sheet.rows)
    notes = given = cells_of(sheet.field(steps.column), rows)
    if steps.redacts:
        columns = [cells_of(sheet.field(name), rows) for name in steps.identifiers]
        redactor = Redactor.of(steps.phrases, (value for column in columns for value in column))
        notes = redactor.each(given, columns, people_of(sheet, rows))
    return [note if text else None for note, text in zip(notes, given, strict=True)]


def _chunk_counts(encoder: Any, notes: list[str | None]) -> np.ndarray:
    return np.array([len(encoder.split(note)) if note else 1 for note in notes])


def check_format(output: Path | None, in_chunks: bool) -> None:
    if output and output.suffix.lower() == ".npy" and in_chunks:
        raise LeaklabError("Long notes give several vectors each, which need ids; write .parquet or .jsonl.")


def embedded(
    sheet: Sheet,
    transform: Transform,
    encoder: Any,
    matched: Match | None = None,
    audited: Mapping[int, np.ndarray] = {},
) -> Written:
    """Embed every note behind the transform. With stored vectors, each keeps its place and its ids."""
    steps = transform.text
    assert steps
    notes, rows = _texts(sheet, steps), matched.owners if matched else np.arange(sheet.rows)
    notes = [notes[row] if row >= 0 else None for row in rows]
    counts = np.ones(len(rows), int) if steps.whole else _chunk_counts(encoder, notes)
    of_vectors = replace(transform, text=None)
    missing = np.repeat([note is None for note in notes], counts)
    width = of_vectors(np.ones((1, transform.takes or 1))).shape[1]

    def chunks(row: int, note: str | None) -> list[str]:
        if note is None or row in audited:
            return []
        return [note] if steps.whole else encoder.split(note)

    def pieces() -> Iterator[np.ndarray]:
        null = np.full((1, width), np.nan)
        for start in range(0, len(rows), PIECE):
            numbers, some = rows[start : start + PIECE].tolist(), notes[start : start + PIECE]
            texts = list(map(chunks, numbers, some))
            fresh = [text for each in texts for text in each]
            vectors = of_vectors(encoder.embed(fresh)) if fresh else null[:0]
            by_note = zip(numbers, some, np.split(vectors, np.cumsum(list(map(len, texts)))[:-1]), strict=True)
            released = [null if note is None else audited.get(row, each) for row, note, each in by_note]
            yield np.concatenate(released, dtype=np.float32)

    survey = Survey(width, missing, np.zeros(0, np.uint64))
    if matched:
        return Written(replace(matched.embeddings, survey=survey), pieces, on_order(matched))
    layout = Embeddings(
        sheet.name, np.zeros((len(missing), 0), np.float32), survey, ids=_ids(sheet, counts), person=steps.person
    )
    return Written(layout, pieces, [IN_CHUNKS] * int(counts.max() > 1))


def _ids(sheet: Sheet, counts: np.ndarray) -> pd.DataFrame:
    """Give each vector its person's id and, where that does not tell it from the others, its row and its chunk."""
    rows, ids = np.repeat(np.arange(sheet.rows), counts), {}
    if sheet.ids:
        raw = sheet.ids.raw
        column = raw.cells.distinct.iloc[raw.cells.codes] if sheet.frame is None else sheet.frame.iloc[:, raw.place]
        ids[sheet.ids.name] = column.iloc[rows].reset_index(drop=True)
    if not ids or not column.is_unique or counts.max() > 1:
        ids.setdefault("row", rows)
    if counts.max() > 1:
        ids.setdefault("chunk", np.arange(len(rows)) - np.repeat(counts.cumsum() - counts, counts))
    return pd.DataFrame(ids)


def open_encoder(transform: Transform) -> Any:
    if not transform.text:
        raise LeaklabError("This transform was made without a column of text; give it embeddings (--embeddings).")
    spec = CliffSpec.model_validate({"dataset": PUBLIC} | own.encoder_settings(transform.text.encoder))
    return engine("note_encoder:NoteEncoder").load().open(spec, "cpu")


def embedded_queries(transform: Transform, queries: Any) -> np.ndarray:
    """Return a vector for each query, behind the same redaction and transform as the notes, without noise."""
    encoder = open_encoder(transform)
    steps = transform.text
    assert steps
    sheet, asked = read_queries(queries, steps.column)
    texts = cells_of(asked.field, np.arange(sheet.rows))
    texts = list(map(Redactor.of(steps.phrases, ()), texts)) if steps.redacts else texts
    return transform.without_noise(encoder.embed(texts, as_queries=True)).astype(np.float32)
