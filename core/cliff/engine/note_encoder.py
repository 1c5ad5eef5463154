"""This module embeds notes as a vector store does: a long one is split into chunks that the encoder can read whole."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from tokenizers import Tokenizer

from ...base.progress import Progress
from ..spec import CliffSpec
from .models import SentenceEncoder, open_model

CHUNK, OVERLAP = 200, 20  # tokens, if the encoder reads so many
TEXTS = 1024  # So many are embedded between two reports of progress.
MOST_WORDS = 25_000  # of the encoder's vocabulary


def unit(vectors: np.ndarray) -> np.ndarray:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return (vectors / np.where(lengths > 0, lengths, 1)).astype(np.float32)


@dataclass(frozen=True)
class Chunks:
    """This class holds the vectors of some people's notes. Every person has at least one."""

    vectors: np.ndarray
    notes: np.ndarray  # Each chunk is of the note with this number,
    people: np.ndarray  # and of this person, counted from 0.
    texts: np.ndarray | None = None  # A store's own chunks come without them.

    @property
    def count(self) -> int:
        return int(self.people.max()) + 1

    def of(self, people: range) -> Self:
        inside = (people.start <= self.people) & (self.people < people.stop)
        texts = None if self.texts is None else self.texts[inside]
        return type(self)(self.vectors[inside], self.notes[inside], self.people[inside] - people.start, texts)

    def holding(self, vectors: np.ndarray) -> Self:
        return replace(self, vectors=vectors.astype(np.float32))

    def highest(self, scores: np.ndarray) -> np.ndarray:
        """Return each person's highest of the chunks' scores (chunks, ...)."""
        order = np.argsort(self.people, kind="stable")
        return np.maximum.reduceat(scores[order], self.people[order].searchsorted(np.arange(self.count)))

    @property
    def means(self) -> np.ndarray:
        """Return the mean of each person's vectors."""
        sums = np.zeros((self.count, self.vectors.shape[1]), np.float32)
        np.add.at(sums, self.people, self.vectors)
        return sums / np.bincount(self.people)[:, None].astype(np.float32)


class NoteEncoder:
    """This class gives vectors of length 1, since a store compares them by their cosine."""

    def __init__(self, encoder: SentenceEncoder) -> None:
        self.model, self.prompt, self._known = encoder.model, encoder.prompt, dict[str, np.ndarray]()
        self._asked: dict[tuple[str, ...], np.ndarray] = {}

    @classmethod
    def open(cls, spec: CliffSpec, device: str) -> Self:
        with open_model(spec, np.empty(0), np.empty(0), spec.seed, device) as encoder:
            assert isinstance(encoder, SentenceEncoder)
            return cls(encoder)

    def embed(self, texts: Sequence[str], as_queries: bool = False) -> np.ndarray:
        """E5's makers ask for another prompt before a query than before a passage."""
        prompt = self.prompt.replace("passage", "query") if as_queries else self.prompt
        return unit(self.model.encode(list(texts), prompt=prompt or None, batch_size=64, show_progress_bar=False))

    def __call__(self, texts: Sequence[str], progress: Progress | None = None) -> np.ndarray:
        """Embed the texts that have not been embedded before. Those of like length go together."""
        fresh = sorted(set(texts) - self._known.keys(), key=lambda text: (len(text), text))
        for start, _ in (progress or Progress()).each(range(0, len(fresh), TEXTS)):
            some = fresh[start : start + TEXTS]
            self._known.update(zip(some, self.embed(some), strict=True))
        return np.stack([self._known[text] for text in texts])

    def queries(self, texts: Sequence[str]) -> np.ndarray:
        """Embed queries, and remember the whole list."""
        if (key := tuple(texts)) not in self._asked:
            self._asked[key] = self.embed(texts, as_queries=True)
        return self._asked[key]

    @cached_property
    def _tokenizer(self) -> Tokenizer:
        """Copy the encoder's tokenizer, so that it reads a text to its end. A static encoder has it unwrapped."""
        whole = Tokenizer.from_str(getattr(self.model.tokenizer, "backend_tokenizer", self.model.tokenizer).to_str())
        whole.no_truncation()
        whole.no_padding()
        return whole

    def split(self, text: str) -> list[str]:
        most = self.model.max_seq_length
        size = min(CHUNK, most - 8) if most and math.isfinite(most) else CHUNK  # The prompt takes a few tokens.
        if len(text.encode()) <= size:
            return [text]
        if len(spans := self._tokenizer.encode(text, add_special_tokens=False).offsets) <= size:
            return [text]
        step = size - min(OVERLAP, size // 4)
        starts = range(0, len(spans) - size + step, step)
        return [text[spans[start][0] : spans[min(start + size, len(spans)) - 1][1]] for start in starts]

    def chunks(self, notes: Sequence[str], people: np.ndarray, whole: bool, progress: Progress | None = None) -> Chunks:
        """With `whole`, each note has one vector, as in a store that reads only a long note's start."""
        pieces = [[note] if whole else self.split(note) for note in notes]
        texts, owners = [text for each in pieces for text in each], np.repeat(range(len(notes)), list(map(len, pieces)))
        return Chunks(self(texts, progress), owners, people[owners], np.array(texts, dtype=object))

    @cached_property
    def vocabulary(self) -> list[str]:
        """List the words that are one token to the encoder, the commonest first."""
        numbers = self._tokenizer.get_vocab()
        words = dict.fromkeys(token.lstrip("▁Ġ").lower() for token in sorted(numbers, key=numbers.__getitem__))
        return [word for word in words if word.isalpha()][:MOST_WORDS]
