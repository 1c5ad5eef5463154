"""This module holds a sample of notes with their vectors, and releases it behind a defence."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import torch

from ...base.errors import LeaklabError
from ...base.progress import Progress
from ...data.redaction import Redactor, holds, key_of, parts_of
from ...data.texts import Corpus
from ...data.transform import Transform
from ...results import Row
from ..parts import DEFENCES, REDACTED, REDACTION, TITLES
from ..spec import CliffSpec
from . import note_search
from .defences import Holder
from .note_encoder import Chunks, NoteEncoder, unit
from .word_attack import content_words

ALIKE, ALIKE_IN_CHUNKS, MOSTLY = 0.95, 0.8, 0.9  # So near must most stored vectors be to ours, by their cosine.
MOST_QUERIES = 300  # Without a file of queries, a tenth of the people are held out to ask, or this many.


@dataclass(frozen=True)
class Defended:
    """This is a defence as it was fitted, with the vectors that it releases."""

    transform: Transform
    redacts: bool
    released: Chunks


@dataclass(frozen=True)
class NoteHolder(Holder):
    embeddings: np.ndarray
    centred = False  # To centre vectors would change which are nearest by their cosine.


@dataclass(frozen=True)
class Lab:
    """The people are in a random order. The first ones are attacked, and the attacker holds the notes of the last."""

    spec: CliffSpec
    corpus: Corpus
    encoder: NoteEncoder
    device: torch.device
    progress: Progress  # This is for embedding the notes as they are.

    @cached_property
    def plain(self) -> Chunks:
        return self.encoder.chunks(self.corpus.texts, self.corpus.people, self.corpus.whole, self.progress)

    @cached_property
    def redactor(self) -> Redactor:
        return Redactor.of(self.corpus.phrases, (value for values in self.corpus.identifiers for value in values))

    @cached_property
    def _redacted_notes(self) -> list[str]:
        return self.redactor.each(self.corpus.texts, self.corpus.identifiers, self.corpus.people)

    @cached_property
    def redacted(self) -> Chunks:
        return self.encoder.chunks(self._redacted_notes, self.corpus.people, self.corpus.whole)

    @cached_property
    def stored(self) -> Chunks:
        """Return the vectors that were given, or else ours."""
        vectors, owners = self.corpus.embeddings, self.corpus.owners
        if vectors is None or owners is None:
            return self.plain
        return Chunks(vectors if self.corpus.transform else unit(vectors), owners, self.corpus.people[owners])

    def check_encoder(self) -> None:
        """Refuse vectors that this encoder did not make from these notes, since no attack with it could read them."""
        if self.corpus.embeddings is None or self.corpus.transform:
            return
        name = self.spec.weights or TITLES[self.spec.model]
        widths = [each.vectors.shape[1] for each in (self.plain, self.stored)]
        remedy = "name the encoder that your store uses, and give the text that it embedded, matched by ids"
        if widths[0] != widths[1]:
            raise LeaklabError(
                f"{name} did not make these embeddings: it gives {widths[0]} numbers, not {widths[1]}; {remedy}."
            )
        ours, theirs = (unit(replace(each, people=each.notes).means) for each in (self.plain, self.stored))
        cosines = (ours * theirs).sum(axis=1)
        alike = cosines >= np.where(np.bincount(self.stored.notes) > 1, ALIKE_IN_CHUNKS, ALIKE)
        if alike.mean() < MOSTLY:
            raise LeaklabError(
                f"{name} did not make these embeddings from these notes: only {alike.mean():.0%} of them match its "
                f"own, and the median cosine is {np.median(cosines):.2f}; {remedy}."
            )

    @property
    def parts(self) -> tuple[range, range]:
        """Return the people who are attacked, and those whose notes the attacker holds."""
        attacked = min(self.spec.target_rows, self.plain.count // 3)
        return range(attacked), range(attacked, self.plain.count)

    def notes_of(self, people: range) -> np.ndarray:
        return np.flatnonzero((people.start <= self.corpus.people) & (self.corpus.people < people.stop))

    @cached_property
    def words(self) -> list[set[str]]:
        """Return each person's content words, other than the identifiers and the phrases."""
        found: list[set[str]] = [set() for _ in range(self.plain.count)]
        for person, note in zip(self.corpus.people, self._redacted_notes, strict=True):
            found[person] |= content_words(note)
        return found

    @cached_property
    def mentions(self) -> list[list[tuple[str, bool]]]:
        """For each column of identifiers, give each person's value, and whether a note of theirs holds a part of it."""
        columns = []
        for values in self.corpus.identifiers:
            found = [("", False)] * self.plain.count
            for person, note, value in zip(self.corpus.people, self.corpus.texts, values, strict=True):
                if key_of(value) and not found[person][1]:
                    found[person] = value, holds(note, parts_of(value))
            columns.append(found)
        return columns

    @cached_property
    def held(self) -> np.ndarray:
        """Return who has each of the corpus's `yes_or_no` secrets, as (people, secrets), with NaN for a blank."""
        corpus, phrases = self.corpus, [frozenset([key_of(phrase)]) for phrase in self.corpus.phrases]
        by_note: list[Any] = [[holds(note, keys) for note in corpus.texts] for keys in phrases]
        by_note += [
            np.where(codes < 0, np.nan, group.holds(codes))
            for _, codes, group in corpus.tested_groups(self.spec.rarest)
        ]
        held = np.full((self.plain.count, len(by_note)), np.nan)
        np.fmax.at(held, corpus.people, np.reshape(by_note, (len(by_note), len(corpus))).T)
        return held

    def as_given(self) -> Defended:
        transform = self.corpus.transform or Transform(unit=True)
        return Defended(replace(transform, text=None), bool(transform.text and transform.text.redacts), self.stored)

    def defend(
        self, name: str | None, strength: float | None, fitted: range, random: np.random.Generator | None
    ) -> Defended:
        """Fit a defence to some people's vectors, and put everyone's through it. Its name may begin with redaction."""
        redacts, then = (name or "").startswith(REDACTION.name), DEFENCES.get((name or "").removeprefix(REDACTED))
        source = self.redacted if redacts else self.stored
        holder = NoteHolder(source.of(fitted).vectors)
        transform = replace(then.function(holder, strength) if then else Transform(), unit=True, takes=holder.width)
        return Defended(transform, redacts, source.holding(transform(source.vectors, random)))

    def usefulness(self, defended: Defended) -> list[Row]:
        """A query passes through the same redaction and the same transform, without noise."""
        corpus, count = self.corpus, self.plain.count
        asking = 0 if corpus.queries else min(MOST_QUERIES, count // 10)
        notes, searched = self.notes_of(range(count - asking, count))[:MOST_QUERIES], range(count - asking)
        queries = list(corpus.queries) or [corpus.texts[note] for note in notes]
        sent = list(map(self.redactor, corpus.queries)) or [self._redacted_notes[note] for note in notes]
        vectors = self.encoder.queries(queries), self.encoder.queries(sent if defended.redacts else queries)
        before = note_search.best_notes(vectors[0], self.stored.of(searched))
        after = note_search.best_notes(defended.transform.without_noise(vectors[1]), defended.released.of(searched))
        asked = corpus.query_labels if corpus.queries or corpus.labels is None else corpus.labels[notes]
        return note_search.usefulness(before, after, corpus.labels, asked)
