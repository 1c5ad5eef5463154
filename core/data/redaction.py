"""This module finds names, numbers and phrases in a text, however they are spaced or accented, and takes them out."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import numpy as np

UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"  # These scripts have no spaces, so each character is a word.
MARKS = "\u0300-\u036f\u0900-\u0dff"  # Accents, and the vowel signs of India's scripts, belong to their word.
WORD = re.compile(rf"[{UNSPACED}]|(?:[^\W_{UNSPACED}]|[{MARKS}])+")
LONGEST = 16  # An identifier or a phrase is sought in runs of up to this many words.
DISTINCTIVE = 5  # Another person's identifier is taken out if it has this many characters.
MARK = "[NAME]"
Span = tuple[int, int]


@lru_cache(maxsize=2**16)
def folded(word: str) -> str:
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", word.casefold()))


def words_in(text: str) -> list[str]:
    return [folded(word) for word in WORD.findall(text)]


def key_of(text: str) -> str:
    """Return what is left of a text without its case, accents, spaces and punctuation."""
    return "".join(words_in(text))


def parts_of(value: str) -> frozenset[str]:
    """Return the keys of an identifier and of its parts, such as a surname. Initials and short numbers are no part."""
    parts = {word for word in words_in(value) if len(word) >= (3 if word.isdigit() else 2)}
    return frozenset(parts | {key_of(value)} - {""})


@lru_cache(maxsize=8)
def _longest(keys: frozenset[str]) -> int:
    return max(map(len, keys), default=0)


def spans_of(text: str, *keys: frozenset[str]) -> Iterator[Span]:
    """Yield the longest runs of words that spell a key from any of those sets, from left to right."""
    found, first = list(WORD.finditer(text)), 0
    words, longest = [folded(each[0]) for each in found], max(map(_longest, keys))
    while first < len(found):
        run, last = "", None
        for place in range(first, min(first + LONGEST, len(words))):
            if len(run := run + words[place]) > longest:
                break
            last = place if any(run in each for each in keys) else last
        if last is not None:
            yield found[first].start(), found[last].end()
        first = first + 1 if last is None else last + 1


def holds(text: str, keys: frozenset[str]) -> bool:
    return next(spans_of(text, keys), None) is not None


def replaced(text: str, spans: Iterable[Span], new: str) -> str:
    for start, end in reversed(list(spans)):
        text = text[:start] + new + text[end:]
    return text


@dataclass(frozen=True)
class Redactor:
    """This class takes out the phrases, everyone's whole identifiers, and any part of a note's own.

    An identifier leaves a mark in its place. A phrase leaves none, since that would tell which notes held it.
    """

    phrases: frozenset[str]
    identifiers: frozenset[str]

    @classmethod
    def of(cls, phrases: Iterable[str], identifiers: Iterable[str]) -> Self:
        listed = (key for key in map(key_of, identifiers) if len(key) >= DISTINCTIVE)
        return cls(frozenset(map(key_of, phrases)), frozenset(listed))

    def __call__(self, text: str, own: Iterable[str] = ()) -> str:
        while found := list(spans_of(text, self.phrases)):  # Taking one out may join the words of another.
            text = replaced(text, found, "")
        return replaced(text, spans_of(text, self.identifiers, frozenset().union(*map(parts_of, own))), MARK)

    def each(self, notes: Sequence[str], columns: Sequence[Sequence[str]], people: np.ndarray) -> list[str]:
        """Redact notes, whose own identifiers are those in any row of the same person."""
        own = defaultdict(set)
        for person, *values in zip(people.tolist(), *columns, strict=True):
            own[person].update(values)
        return [self(note, own[person]) for note, person in zip(notes, people.tolist(), strict=True)]
