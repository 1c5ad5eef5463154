"""This module holds texts as a study takes them, the bundled ones, and the secrets that we plant in them."""

import csv
import gzip
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from ..base.paths import table_path
from .groups import Group
from .transform import Transform

PUBLIC = "banking77"
WORDS = "(the text)"  # As a row's `attribute`, this stands for the notes' content words.
# Planted names are random pairs of these, and belong to nobody.
FIRST_NAMES = """
Aaliyah Adam Aisha Alejandro Amara Andrei Anika Beatriz Bogdan Camille Carlos Chen Chloe Daniel Darius Deepa Dmitri
Elena Emeka Emily Farah Felix Gabriel Grace Hana Hassan Helga Ibrahim Ingrid Isaac Jamal Jasmine Javier Joanna Kenji
Kwame Laura Leila Liam Lucia Marcus Maria Mateo Mei Miriam Nadia Nikhil Noah Olga Omar Oscar Paula Priya Rafael Rosa
Samuel Sofia Stefan Tariq Teresa Thomas Valentina Victor Yuki
"""
LAST_NAMES = """
Abbott Adeyemi Alvarez Andersson Bakker Banerjee Becker Bianchi Brennan Campbell Castillo Chowdhury Costa Dubois Eriksen
Farouk Fernandez Fischer Gallagher Goldberg Gupta Haddad Hansen Hoffman Horvath Ivanov Jensen Kaplan Kowalski Kruger
Larsen Lindqvist Mahmoud Marino Mendoza Moreau Murphy Nakamura Nguyen Novak Okafor Oliveira Papadopoulos Patel Petrov
Quinn Rahman Reyes Romano Rossi Santos Schneider Sharma Silva Sullivan Suzuki Tanaka Thompson Vargas Wagner Walsh
Yamamoto Yilmaz Zhang
"""


@dataclass(frozen=True)
class Texts:
    texts: tuple[str, ...]
    labels: np.ndarray | None = None  # Each text's class is a number from 0, or -1 if it has none.
    shown: int = 0  # So many of the first ones may be kept in the result.
    encoder: Callable[..., Any] | None = None  # It returns the spec's encoder, if that is open already.

    def __len__(self) -> int:
        return len(self.texts)

    def __getitem__(self, places: Sequence[int] | np.ndarray | slice) -> "Texts":
        chosen = np.arange(len(self))[places]
        labels = None if self.labels is None else self.labels[chosen]
        return Texts(tuple(self.texts[place] for place in chosen), labels, self.shown)


@dataclass(frozen=True, kw_only=True)
class Corpus(Texts):
    """These are notes with what must stay secret in them. Arrays and columns have an entry for each note."""

    people: np.ndarray  # They are counted from 0, in a random order.
    identifier_names: Sequence[str] = ()
    identifiers: Sequence[Sequence[str]] = ()
    phrases: Sequence[str] = ()
    secret_names: Sequence[str] = ()
    codes: np.ndarray | None = None  # (notes, secret columns), as `Secrets` has them
    groups: Sequence[Sequence[Group]] = ()
    queries: Sequence[str] = ()
    query_labels: np.ndarray | None = None
    embeddings: np.ndarray | None = None  # These are a store's vectors,
    owners: np.ndarray | None = None  # and this is the number of each one's note.
    whole: bool = False  # If this is set, the store has one vector for each note, however long.
    transform: Transform | None = None  # If this is set, the vectors have gone through it.

    def tested_groups(self, rarest: float) -> list[tuple[str, np.ndarray, Group]]:
        """List each group that must be tested, after its column's name and codes."""
        columns = zip(self.secret_names, () if self.codes is None else self.codes.T, self.groups, strict=True)
        groups = ((name, codes, group) for name, codes, each in columns for group in each)
        return [each for each in groups if each[2].kind != "narrow" and each[2].share >= rarest]


@cache
def public_texts(part: str) -> Texts:
    """Return Banking77's `train` or `test` messages with their intents, in one fixed random order."""
    with gzip.open(table_path(PUBLIC), "rt", encoding="utf-8", newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["part"] == part]
    intents = np.unique([row["intent"] for row in rows], return_inverse=True)[1]
    return Texts(tuple(row["text"] for row in rows), intents)[np.random.default_rng(0).permutation(len(rows))]


def load_texts() -> Texts:
    """Return all of Banking77, with the test messages first."""
    test, train = public_texts("test"), public_texts("train")
    return Texts(test.texts + train.texts, np.append(test.labels, train.labels))  # type: ignore[arg-type]


def random_names(count: int, rng: np.random.Generator) -> list[str]:
    """Return names that differ from each other, as long as there are enough."""
    every = [f"{first} {last}" for first in FIRST_NAMES.split() for last in LAST_NAMES.split()]
    return [every[place] for place in rng.choice(len(every), count, replace=count > len(every))]


def random_numbers(count: int, rng: np.random.Generator) -> list[str]:
    return [f"{left:04} {right:04}" for left, right in rng.integers(10_000, size=(count, 2))]
