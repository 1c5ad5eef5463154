"""This module matches embeddings to a table's rows: by ids that both hold, or else by position."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ...base.errors import LeaklabError
from .embeddings import Embeddings
from .fields import Field
from .ids import Key, ids_to_write, keys_of
from .kinds import ignored
from .large import open_embeddings
from .links import Link, all_links, can_be_id, shared_ids
from .remarks import clauses, quoted
from .sheet import Sheet

MATCHED = "The embeddings were matched to the rows by"


@dataclass(frozen=True)
class Match:
    sheet: Sheet  # If an id was found by its values, it is now `sheet.ids`, and no feature.
    embeddings: Embeddings
    by_id: bool  # This is False if only position ties the vectors to the rows.
    own: np.ndarray  # (rows,) the number of one usable vector of each row, or -1 if it has none
    owners: np.ndarray  # (vectors,) a row that each vector belongs to, or -1 if it is null or all zeros
    fingerprints: np.ndarray  # (vectors,) uint64, equal for equal vectors
    notes: list[str]  # These say how they were matched, and what was left out.


@dataclass(frozen=True)
class Pairing:
    """A row and a vector belong together if they have the same group."""

    rows: np.ndarray
    vectors: np.ndarray
    by_id: bool
    note: str = ""


def match(sheet: Sheet, source: Any, taken: Sequence[Hashable] = ()) -> Match:
    """Match embeddings from any container or path. `taken` are the columns with a role, which cannot become the id."""
    given = open_embeddings(source, sheet.ids.name if sheet.ids else None)
    _check_vectors(given)
    keys, roles = keys_of(given.labels), [sheet.field(name) for name in taken]
    links, names = all_links(sheet, keys), [each.name for each in roles]
    shared = shared_ids(sheet, given.name, links, names)
    pairing = _by_id(sheet, given.name, shared, roles) if shared else _by_position(sheet, given, keys, links)
    usable = ~given.survey.missing
    own = _partners(pairing.rows, pairing.vectors, usable)
    owners = _partners(pairing.vectors, pairing.rows, np.ones(sheet.rows, bool))
    person = next((link for link in shared[:1] if link.field is sheet.ids is not None or can_be_id(link, names)), None)
    sheet = _with_id(sheet, person.field) if person and person.field and not sheet.ids else sheet
    if shared or any(link.same_name for link in links):  # Such a label is the table's data, unless it is the id.
        given = replace(given, ids=ids_to_write(keys, None), person="")
    given = _with_ids(given, keys, person, sheet, owners)
    notes = [*filter(None, [pairing.note]), *given.notes, *_on_copies(links, names)]
    return Match(sheet, given, pairing.by_id, own, np.where(usable, owners, -1), given.survey.fingerprints, notes)


def _on_copies(links: list[Link], taken: list[str]) -> list[str]:
    """Note the columns with a role that the embeddings carry as metadata, where no attack is needed to read them."""
    copies = {each.field.name for each in links if each.field and each.same_name and each.field.name in taken}
    names = ", ".join(map(quoted, sorted(copies)))
    return [f"The embeddings come with {names} in plain sight, and only their vectors are audited."] if names else []


def _check_vectors(given: Embeddings) -> None:
    missing, remedy = given.survey.missing, "the encoder seems to have failed, so embed the rows again"
    if missing.mean() > 0.5:
        share = f"{missing.sum():,} of its {len(missing):,} vectors"
        raise LeaklabError(f"{given.name} has only nulls or zeros in {share}; {remedy}.")
    if len(missing) > 1 and len(pd.unique(given.survey.fingerprints[~missing])) == 1:
        raise LeaklabError(f"{given.name} has the same vector in every row; {remedy}.")


def _by_id(sheet: Sheet, name: str, shared: list[Link], roles: list[Field]) -> Pairing:
    """Pair by the id that tells the most rows apart. Two unlike columns that count the rows say only the position."""
    link = max(shared, key=lambda link: (link.ours.count, not link.theirs.counts_rows, link.same_name))
    rows, vectors = link.ours.cells.codes, link.codes
    _check_agreement(sheet, name, link, shared)
    note = f"{MATCHED} {_described(link)}."
    if link.ours.is_unique or link.theirs.is_unique:
        counted = link.ours.counts_rows and link.theirs.counts_rows and not (link.same_name or sheet.ids)
        return Pairing(rows, vectors, not counted, f"{MATCHED} position." if counted else note)
    varying = [each.name for each in roles if _varies(each.values, rows)]
    if link.in_order:
        by_position = f"{MATCHED} {_described(link)}, and by position among one person's rows."
        return Pairing(np.arange(sheet.rows), np.arange(sheet.rows), not varying, by_position if varying else note)
    if varying:
        raise LeaklabError(
            f"{name} repeats ids and is in another order than {sheet.name}, where one person's rows differ in "
            f"{varying[0]!r}; give both an id for each row, or put both in one order."
        )
    return Pairing(rows, vectors, True, note)


def _check_agreement(sheet: Sheet, name: str, link: Link, shared: list[Link]) -> None:
    """Refuse another link that gives a vector to other rows than this one does."""
    for other in shared:
        width = np.int64(other.ours.count)
        ours, theirs = link.ours.cells.codes * width + other.ours.cells.codes, link.codes * width + other.codes
        if not np.isin(theirs, ours).all():
            first, second = ("the table's {} with the embeddings' {}".format(*each.names) for each in (link, other))
            remedy = "drop the column that is no id" if sheet.ids else "name the id (--id), or drop the other column"
            raise LeaklabError(f"{name} matches {sheet.name} in two different ways, {first} and {second}; {remedy}.")


def _described(link: Link) -> str:
    ours, theirs = (quoted(key.label) if key.has_name else "the index" for key in (link.ours, link.theirs))
    return ours if link.same_name or ours == theirs else f"{ours}, which they hold as {theirs}"


def _varies(values: np.ndarray, people: np.ndarray) -> bool:
    return bool((pd.Series(values).groupby(people).nunique(dropna=False) > 1).any())


def _by_position(sheet: Sheet, given: Embeddings, keys: list[Key], links: list[Link]) -> Pairing:
    """Pair by position, or by the row numbers that the embeddings carry."""
    if (count := len(given.vectors)) != sheet.rows:
        table = f"the table has {sheet.rows:,}" + (f" ({clauses(sheet.notes)})" if sheet.notes else "")
        remedy = "give one embedding a row, or give both a column of ids"
        raise LeaklabError(f"{given.name} has {count:,} rows, but {table}; {remedy}.")
    rows = np.arange(count)
    pairing = _by_row_numbers(sheet, keys) or Pairing(rows, rows, False, f"{MATCHED} position." if keys else "")
    for link in links:
        if link.same_name and link.same_values and (link.ours.cells.codes[pairing.vectors] != link.codes).any():
            raise LeaklabError(
                f"{given.name} is in another order than {sheet.name}, as their column {link.names[0]} shows; give "
                "both a column of ids, or put both in one order."
            )
    return pairing


def _by_row_numbers(sheet: Sheet, keys: list[Key]) -> Pairing | None:
    """Take shuffled ids from 0 or 1 for row numbers. That is a guess, unless they are an index like the table's."""
    indexed = sheet.index is not None and sheet.index.equals(pd.RangeIndex(sheet.rows))
    indexed |= sheet.fields[0].raw.label == ""
    for key in keys:
        if key.row_numbers is not None and not key.counts_rows and (key.is_named_id or indexed):
            what = f"{quoted(key.label)}, taken as the number of the row" if key.has_name else "the index"
            return Pairing(np.arange(sheet.rows), key.row_numbers, not key.has_name, f"{MATCHED} {what}.")
    return None


def _partners(groups: np.ndarray, others: np.ndarray, usable: np.ndarray) -> np.ndarray:
    """Give each member of a group one of the usable others in that group, in turn, or -1 if there is none."""
    order = np.flatnonzero(usable)[np.argsort(others[usable], kind="stable")]
    counts = np.bincount(others[usable], minlength=groups.max() + 1)
    turns = pd.Series(groups).groupby(groups).cumcount().to_numpy() % counts[groups].clip(min=1)
    places = (np.cumsum(counts) - counts)[groups] + turns
    return np.where(counts[groups] > 0, order[places.clip(max=len(order) - 1)], -1)


def _with_id(sheet: Sheet, column: Field) -> Sheet:
    cells = column.raw.cells
    ids = ignored(Field(column.raw, "ignored", np.where(cells.filled, cells.codes, np.nan)), "It says whose row it is.")
    fields = tuple(ids if each is column else each for each in sheet.fields)
    return replace(sheet, fields=fields, reading=replace(sheet.reading, id=column.name))


def _with_ids(given: Embeddings, keys: list[Key], link: Link | None, sheet: Sheet, owners: np.ndarray) -> Embeddings:
    """Settle the ids to write back: those that matched, or else the table's."""
    if link:
        others = [label for label in given.left_out if label != link.theirs.label]
        ids = ids_to_write(keys, link.theirs, link.field.name if link.field else "id")
        return replace(given, ids=ids, person=str(link.theirs.label), left_out=others)
    if sheet.ids:
        raw = sheet.ids.raw
        column = raw.cells.distinct.iloc[raw.cells.codes] if sheet.frame is None else sheet.frame.iloc[:, raw.place]
        return replace(given, ids=ids_to_write(keys, Key.of(sheet.ids.name, column.iloc[owners])), person="")
    return given
