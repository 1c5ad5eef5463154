"""This module draws the people of an audit of notes, each with all of their notes, secrets and stored vectors."""

import re
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ...base.errors import LeaklabError
from ..groups import Secrets
from ..redaction import key_of, words_in
from ..texts import Corpus
from .alignment import Match, match
from .limits import MOST_ROLES, File, read_file
from .notes import Notes, cells_of
from .released import absence_tells
from .roles import people_of
from .secrets import secrets_in, with_every_value
from .sheet import Reading, Sheet, read_sheet
from .uploads import OwnData

FEWEST_PEOPLE, MOST_QUERIES = 200, 1000
MOST_CHARACTERS = 200_000  # of one note
BUDGET = 3_000_000  # A sample stops at this many characters, which two cores embed in about two minutes.
RARE = 1 / 12  # The holders of a phrase or of a value are filled up to this share of the people drawn.


@dataclass(frozen=True)
class Roles:
    text: Hashable
    identifiers: Sequence[Hashable]
    phrases: Sequence[str]
    sensitive: Sequence[Hashable]
    target: Hashable

    @property
    def columns(self) -> list[Hashable]:
        return [name for name in (self.text, self.target, *self.sensitive) if name is not None]


@dataclass(frozen=True)
class Drawn:
    data: OwnData
    notes: Notes
    matched: Match | None
    vectors: np.ndarray  # These are the numbers of the corpus's vectors in the file of embeddings, if there is one.


def draw(sheet: Sheet, roles: Roles, embeddings: Any, queries: Any, most: int, seed: int) -> Drawn:
    _check(sheet, roles)
    sheet = with_every_value(sheet, roles.sensitive)
    matched = None if embeddings is None else match(sheet, embeddings, roles.columns)
    notes = Notes.of(sheet := matched.sheet if matched else sheet, roles.text, FEWEST_PEOPLE)
    usable = notes.usable[matched.own[notes.usable] >= 0] if matched else notes.usable
    fields = [sheet.field(name) for name in roles.sensitive]
    secrets = secrets_in(fields, usable) if fields else Secrets(np.zeros((len(usable), 0), int), ())
    places, people, added = _people(replace(notes, rows=usable), roles.phrases, secrets, most, seed)
    notes, identifiers = replace(notes, rows=usable[places]), [sheet.field(name) for name in roles.identifiers]
    asked, asked_labels = _queries(queries, notes, roles)
    corpus = Corpus(
        tuple(notes.texts),
        notes.labels(roles.target),
        people=people,
        identifier_names=tuple(each.name for each in identifiers),
        identifiers=tuple(tuple(cells_of(each, notes.rows)) for each in identifiers),
        phrases=tuple(roles.phrases),
        secret_names=tuple(each.name for each in fields),
        codes=secrets.codes[places],
        groups=secrets.groups,
        queries=asked,
        query_labels=asked_labels,
    )
    named = {"identifiers": corpus.identifier_names, "sensitive": corpus.secret_names}
    named["phrases"] = tuple(f"PHRASE_{place + 1}" for place in range(len(roles.phrases)))
    origin = notes.origin(roles.target)
    arguments = origin.arguments | {name: list(each) for name, each in named.items() if each}
    origin = origin.changed(
        arguments=arguments | ({"queries": queries.name} if isinstance(queries, Path) else {}), added=added
    )
    drawn = Drawn(OwnData(corpus, origin.having({"nulls": not matched})), notes, matched, np.zeros(0, int))
    return (
        _with_vectors(drawn, corpus, matched, absence_tells(fields, matched.own < 0) if fields else False)
        if matched
        else drawn
    )


def _check(sheet: Sheet, roles: Roles) -> None:
    if max(map(len, (roles.identifiers, roles.phrases, roles.sensitive))) > MOST_ROLES:
        raise LeaklabError(f"An audit takes at most {MOST_ROLES} identifiers, phrases and secret columns, of each.")
    if not all(map(key_of, roles.phrases)):
        raise LeaklabError("A phrase must hold a letter or a digit.")
    if sheet.field(roles.text) in map(sheet.field, (*roles.identifiers, *roles.sensitive)):
        raise LeaklabError("The column of text cannot be a secret column too; with none named, the text is the secret.")


def _people(
    notes: Notes, phrases: Sequence[str], secrets: Secrets, most: int, seed: int
) -> tuple[np.ndarray, np.ndarray, int]:
    """Return the places of the rows that are drawn, their people in a random order, and how many were added as rare."""
    cells, random = notes.field.raw.cells, np.random.default_rng([seed, len(notes.rows)])
    lengths = cells.texts.str.len().to_numpy(int)[cells.codes[notes.rows]]
    people = pd.factorize(people_of(notes.sheet, notes.rows))[0]
    if lengths.max() > MOST_CHARACTERS:
        row = notes.sheet.lines[notes.rows[lengths.argmax()]]
        raise LeaklabError(
            f"The note in row {row:,} is longer than the limit of {MOST_CHARACTERS:,} characters; split it."
        )
    if people.max() + 1 < FEWEST_PEOPLE:
        raise LeaklabError(f"The notes are of too few people: {people.max() + 1}, and {FEWEST_PEOPLE} are needed.")
    ranks = random.permutation(people.max() + 1)[people]
    count = min(most, max(FEWEST_PEOPLE, int((np.bincount(ranks, lengths).cumsum() <= BUDGET).sum())))
    held = [
        cells.texts.str.contains(_pattern(each), case=False).to_numpy(bool)[cells.codes[notes.rows]] for each in phrases
    ]
    held += [
        group.holds(codes)
        for codes, groups in zip(secrets.codes.T, secrets.groups, strict=True)
        for group in groups
        if group.kind == "value"
    ]
    rare = [np.unique(ranks[each])[: int(count * min(RARE, 1 / len(held)))] for each in held]
    places = np.flatnonzero((ranks < count) | np.isin(ranks, np.concatenate([[], *rare])))
    drawn = np.unique(ranks[places], return_inverse=True)[1]
    return places, random.permutation(drawn.max() + 1)[drawn], int((ranks[places] >= count).sum())


def _pattern(phrase: str) -> str:
    """Return a quick and loose test for a phrase, which only decides who is drawn."""
    return f"{re.escape(phrase)}|" + ".{0,3}".join(map(re.escape, words_in(phrase)))


def _with_vectors(drawn: Drawn, corpus: Corpus, matched: Match, telling: bool) -> Drawn:
    """Add each note's stored vectors. A store's further chunks count as those of a note of the same person."""
    rows, given = drawn.notes.rows, matched.embeddings
    further = np.setdiff1d(np.flatnonzero(np.isin(matched.owners, rows)), matched.own)
    vectors = np.concatenate([matched.own[rows], further])
    owners = np.concatenate([np.arange(len(rows)), rows.searchsorted(matched.owners[further])])
    whole = len(np.unique(vectors)) == len(rows) == len(vectors)
    corpus, origin = replace(corpus, embeddings=given.vectors[vectors], owners=owners, whole=whole), drawn.data.origin
    origin = origin.changed(
        arguments=origin.arguments | ({"embeddings": given.name} if given.sha256 else {}),
        in_python=origin.in_python or not given.sha256,
        matching=matched.notes,
        embeddings_hash=given.digest,
        embeddings_sha256=given.sha256,
    )
    return replace(drawn, data=OwnData(corpus, origin.having({"nulls": not telling})), vectors=vectors)


def read_queries(given: Any, column: Hashable) -> tuple[Sheet, Notes]:
    """Read a list, a text file with one query on each line, or a table whose column of text has that name."""
    given = read_file(given) if isinstance(given, Path) else given
    if isinstance(given, File) and given.name.lower().endswith(".txt"):
        try:
            given = given.content.decode("utf-8-sig").splitlines()
        except UnicodeDecodeError as error:
            raise LeaklabError(f"{given.name} is not UTF-8 text; save it as that.") from error
    table = given if isinstance(given, File | pd.DataFrame) else pd.DataFrame({column: list(given)})
    sheet = read_sheet(table, Reading())
    names = [each.name for each in sheet.fields]
    return sheet, Notes.of(sheet, next((name for name in (column, "query") if name in names), names[0]), 1)


def _queries(given: Any, notes: Notes, roles: Roles) -> tuple[tuple[str, ...], np.ndarray | None]:
    """Return the queries and, if their table has the target too, their classes in the notes' numbering."""
    if given is None:
        return (), None
    sheet, asked = read_queries(given, notes.field.name)
    asked, labels = asked.sample(MOST_QUERIES, 0), notes.labels(roles.target)
    if labels is None or (name := notes.sheet.field(roles.target).name) not in [each.name for each in sheet.fields]:
        return tuple(asked.texts), None
    numbers = dict(zip(cells_of(notes.sheet.field(name), notes.rows), labels, strict=True))
    return tuple(asked.texts), np.array([numbers.get(cell, -1) for cell in cells_of(sheet.field(name), asked.rows)])
