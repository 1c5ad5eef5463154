"""This module finds the columns of a table and of embeddings that hold the same ids, and refuses ids that differ."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np
import pandas as pd

from ...base.errors import LeaklabError
from .fields import Field
from .ids import FEWEST_IDS, Key, is_named
from .kinds import FREE_TEXT, IDENTIFIER
from .remarks import rows_named
from .sheet import Sheet


@dataclass(frozen=True, eq=False)
class Link:
    """A link is a column of the table beside one of the embeddings."""

    field: Field | None  # The table's unnamed index is no field.
    ours: Key
    theirs: Key

    @cached_property
    def codes(self) -> np.ndarray:
        """Return the table's code for each vector's value, or -1 if the table lacks it."""
        return self.theirs.among(self.ours)

    @property
    def in_order(self) -> bool:
        return np.array_equal(self.codes, self.ours.cells.codes)

    @cached_property
    def same_values(self) -> bool:
        """Tell whether both hold the same values. A blank names nobody, so it is allowed only if no row must move."""
        if self.ours.count != self.theirs.count or self.ours.count < 2 or (self.codes < 0).any():
            return False
        return self.in_order or not (self.ours.texts == "").any()

    @property
    def same_name(self) -> bool:
        return self.ours.has_name and is_named(self.theirs.label, self.ours.label)

    @property
    def vouches(self) -> bool:
        """Tell whether both have one name, other than the `id` that a store gives to ids of its own making."""
        return self.same_name and str(self.theirs.label).casefold() != "id"

    @property
    def is_named_id(self) -> bool:
        return self.ours.is_named_id or self.theirs.is_named_id

    @property
    def identifies(self) -> bool:
        """Tell whether the values single out people, as an age or a category does not."""
        if self.ours.is_unique:
            return True
        if self.theirs.is_unique:
            return self.ours.count >= FEWEST_IDS
        return self.ours.looks_like_ids or (self.theirs.looks_like_ids and self.theirs.is_named_id)

    @property
    def names(self) -> tuple[str, str]:
        ours, theirs = (repr(str(key.label)) if key.has_name else "index" for key in (self.ours, self.theirs))
        return ours, theirs


def all_links(sheet: Sheet, theirs: list[Key]) -> list[Link]:
    """Pair each of the table's columns, and its index, with each label of the embeddings."""
    if not theirs:
        return []
    ours: list[tuple[Field | None, Key]] = [
        (each, Key(each.raw.label, each.raw.cells, pd.Series())) for each in sheet.fields
    ]
    if sheet.index is not None and not any(sheet.index.names):
        ours.append((None, Key.of(None, sheet.index)))
    ours = [(each, key) for each, key in ours if key.has_name or not key.counts_rows or (each and each is sheet.ids)]
    return [Link(each, key, other) for (each, key), other in product(ours, theirs)]


def shared_ids(sheet: Sheet, name: str, links: list[Link], taken: Collection[str]) -> list[Link]:
    """Return the links whose columns hold the same ids, with the one that says whose row it is first."""
    return _with_given_id(sheet, name, links) if sheet.ids else _without_given_id(sheet, name, links, taken)


def can_be_id(link: Link, taken: Collection[str]) -> bool:
    return link.ours.could_be_id and (link.field is None or link.field.name not in taken)


def _with_given_id(sheet: Sheet, name: str, links: list[Link]) -> list[Link]:
    """Return the link of the user's id, and those that tell a person's rows apart or stand in for a missing one."""
    given = [link for link in links if link.field is sheet.ids]
    named = [link for link in given if link.vouches]
    found = [link for link in named or given if link.same_values]
    if not found:
        _refuse_any(sheet, name, named)
    if found and not named and all(link.theirs.counts_rows for link in found):
        _refuse_any(sheet, name, [link for link in given if _should_match(link, counted=True)])
    if found and found[0].ours.is_unique:
        return found
    others = [link for link in links if link.ours.is_unique and link.same_values and link not in given]
    others = [link for link in others if link.vouches or not link.theirs.counts_rows]
    if not found and not others:
        _refuse_any(sheet, name, [link for link in given if link.same_name or link.theirs.looks_like_ids])
    return found + others


def _without_given_id(sheet: Sheet, name: str, links: list[Link], taken: Collection[str]) -> list[Link]:
    found = [link for link in links if link.same_values and link.identifies]
    settled = [link.ours for link in found if link.vouches and not link.theirs.counts_rows]
    found = [link for link in found if link.vouches or link.ours not in settled]
    single = [link for link in found if link.ours.is_unique or link.theirs.is_unique]
    found = single or [link for link in found if can_be_id(link, taken)]
    if all(link.theirs.counts_rows for link in found):  # A counter has the same values whatever the rows' order.
        _refuse_any(sheet, name, [link for link in links if _should_match(link, counted=bool(found))])
    return sorted(found, key=lambda link: (not can_be_id(link, taken), link.theirs.counts_rows, not link.is_named_id))


def _should_match(link: Link, counted: bool) -> bool:
    """Tell whether two columns that differ are both ids. With `counted`, two others number the rows alike."""
    if link.same_values or not link.theirs.looks_like_ids or not link.ours.looks_like_ids:
        return False
    if link.same_name and link.theirs.is_unique and link.ours.is_unique and not counted:
        return True
    shared = len(np.unique(link.codes[link.codes >= 0]))
    if shared > min(link.ours.count, link.theirs.count) / 2 and not (counted and link.theirs.counts_rows):
        return True
    plainly_ids = link.field is None or link.ours.is_named_id or link.field.why_ignored in (IDENTIFIER, FREE_TEXT)
    return plainly_ids and not link.theirs.counts_rows and (link.same_name or not counted)


def _refuse_any(sheet: Sheet, name: str, links: list[Link]) -> None:
    """Refuse the link that comes nearest to a match, if there is one, and say which rows have no partner."""
    if not links:
        return
    link = max(links, key=lambda link: ((link.codes >= 0).sum(), link.same_name))
    lacking = (link.ours.among(link.theirs) < 0) | (link.ours.texts == "")[link.ours.cells.codes]
    remedy = "give both the same ids in the table's {} and the embeddings' {}.".format(*link.names)
    if lacking.all():
        raise LeaklabError(f"{name} has none of the ids of {sheet.name}; {remedy}")
    if lacking.any():
        rows = rows_named(sheet.lines[lacking])
        raise LeaklabError(f"{name} has no embedding for the id in {rows} of {sheet.name}; {remedy}")
    if (link.codes < 0).any():
        rows = rows_named(np.flatnonzero(link.codes < 0) + 1)
        raise LeaklabError(f"{name} has ids that {sheet.name} lacks, in its {rows} of data; {remedy}")
    raise LeaklabError(f"The ids of {name} and {sheet.name} do not tell their rows apart; {remedy}")
