"""This module turns a sheet, and the roles that a user gives its columns, into the table that a study runs on."""

import re
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...base.errors import LeaklabError
from ..tables import FEWEST_ROWS, Column, Table
from .fields import COUNTS_AS_MISSING, Field
from .kinds import CONSTANT, FREE_TEXT, IDENTIFIER
from .limits import MOST_CATEGORIES, MOST_ROLES
from .remarks import Unclear, as_text, clauses
from .sheet import Sheet

CHOSEN = 3  # secret columns, where the user names none
FEWEST_OF_A_CLASS = 10
LARGEST = float(np.finfo(np.float32).max)  # The models compute in float32.
BLANK, RARE = "(missing)", "(a rarer value)"
PERSONAL = re.compile(
    r"diagnos|disease|health|condition|disab|smok|race|ethnic|relig|politic|sex|gender|marital|relation|income|salary",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class ColumnRoles:
    """This class holds the columns of a sheet in their roles."""

    sheet: Sheet
    target: Field | None
    secret: tuple[Field, ...]
    known: tuple[Field, ...]
    chosen: bool  # If this is set, Leaklab chose the secret columns.

    @property
    def features(self) -> list[Field]:
        return [each for each in self.sheet.fields if each.kind != "ignored" and each is not self.target]


def assign_roles(
    sheet: Sheet,
    target: Hashable,
    secret: Sequence[Hashable] | None,
    known: Sequence[Hashable],
    needs_target: bool = True,
) -> ColumnRoles:
    """With `secret` empty, up to three columns are chosen. None is for a study that has no secret columns."""
    if target is None and needs_target:
        raise LeaklabError("Name the column that the model predicts as the target (--target).")
    predicted = None if target is None else sheet.field(target)
    roles: dict[str, tuple[str, Field]] = {}
    for role, names in (("the target", [target] if predicted else []), ("secret", secret or ()), ("known", known)):
        for column in map(sheet.field, names):
            if (held := roles.setdefault(column.name, (role, column))[0]) != role:
                raise LeaklabError(f"The column {column.name!r} cannot be both {held} and {role}; choose one.")
            _check_role(column, role)
    hidden, told = (tuple(column for held, column in roles.values() if held == role) for role in ("secret", "known"))
    if max(len(hidden), len(told)) > MOST_ROLES:
        raise LeaklabError(f"At most {MOST_ROLES} columns can be secret, and as many known; name fewer.")
    if chosen := secret is not None and not hidden:
        hidden = tuple(usual_secrets(sheet, list(roles)))
    result = ColumnRoles(sheet, predicted, hidden, told, chosen)
    if not result.features or (secret is not None and not hidden):
        raise LeaklabError(f"{sheet.name} has no column left to audit, since the others are ignored; set their kinds.")
    for each in filter(None, (predicted, *result.features)):
        _check_use(each)
    return result


def _check_role(column: Field, role: str) -> None:
    if column.kind != "ignored":
        return
    name, spelled = f"The column {column.name!r}", [note for note in column.notes if COUNTS_AS_MISSING in note]
    if spelled and column.why_ignored == CONSTANT:
        cause = f"{name} is constant once {as_text(spelled[0].rpartition(':')[0])}, so it cannot be {role}"
        raise Unclear(cause, "set 'missing' (--missing) to \"\" if that is a value", "missing", [""])
    if column.why_ignored == CONSTANT and not column.notes:
        raise LeaklabError(f"{name} is constant, so it cannot be {role}; choose one that varies.")
    why = clauses(column.remark.split(". "))
    advice = "choose another, or set its kind" if column.why_ignored in (IDENTIFIER, FREE_TEXT) else "choose another"
    raise LeaklabError(f"{name} is ignored ({why}), so it cannot be {role}; {advice}.")


def _check_use(column: Field) -> None:
    if column.doubt:
        raise column.doubt.with_traceback(None)
    if (np.abs(column.values) > LARGEST).any():
        raise LeaklabError(f"The column {column.name!r} holds a number past {LARGEST:.0e}; rescale or ignore it.")


def usual_secrets(sheet: Sheet, taken: Sequence[str]) -> list[Field]:
    """Prefer columns that have few blanks and varied categories, and then those named as personal."""

    def rank(column: Field) -> tuple[bool, bool, bool]:
        counts = np.unique(column.values, return_counts=True)[1]
        awkward = column.missing > sheet.rows / 5 or counts.max() > 0.95 * sheet.rows or len(column.categories) > 20
        return awkward, column.kind != "categorical", not PERSONAL.search(column.name)

    free = (each for each in sheet.fields if each.kind != "ignored" and each.name not in taken)
    return sorted(free, key=rank)[:CHOSEN]


def draw_rows(roles: ColumnRoles, most: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the rows to use, in the file's order, and those that could have been.

    A missing secret number has no score.
    """
    needed = [*filter(None, [roles.target]), *(each for each in roles.secret if each.kind != "categorical")]
    usable = np.flatnonzero(np.all([np.ones(roles.sheet.rows), *(np.isfinite(each.values) for each in needed)], axis=0))
    if len(usable) < FEWEST_ROWS:
        names = " and ".join(repr(each.name) for each in needed)
        which = f" with a value for {names}" if len(usable) < roles.sheet.rows else ""
        raise LeaklabError(f"{roles.sheet.name} has too few rows{which}: {len(usable)}, and {FEWEST_ROWS} are needed.")
    return np.sort(np.random.default_rng(seed).permutation(usable)[: max(most, FEWEST_ROWS)]), usable


def make_table(roles: ColumnRoles, rows: np.ndarray) -> Table:
    columns, values = zip(*(_filled(each, rows) for each in roles.features), strict=True)
    names = [column.name for column in columns]
    known, secret = (tuple(names.index(each.name) for each in part) for part in (roles.known, roles.secret))
    labels, outcome = outcome_of(roles.target, rows)
    people = None if roles.sheet.ids is None else people_of(roles.sheet, rows)
    return Table(columns, np.column_stack(values), labels, known, secret, outcome, people=people)


def people_of(sheet: Sheet, rows: np.ndarray) -> np.ndarray:
    """Count the people from 0, in the order of their first rows. A row without an id is a person of its own."""
    ids = sheet.ids.values[rows] if sheet.ids else np.full(len(rows), np.nan)
    return pd.factorize(np.where(np.isnan(ids), -1 - rows, ids))[0].astype(np.int64)


def _filled(column: Field, rows: np.ndarray) -> tuple[Column, np.ndarray]:
    """A missing number becomes the median. Missing is a category, and so are all the rarest ones together."""
    values = column.values[rows]
    if column.kind != "categorical":
        present = np.sort(values[np.isfinite(values)])
        values = np.nan_to_num(values, nan=present[len(present) // 2] if len(present) else 0) + 0.0  # and no -0.0
        whole = bool((values == values.round()).all() and np.abs(values).max() < 2**53)
        return Column(column.name, (), float(values.min()), float(values.max()), whole, column.kind == "date"), values
    codes = np.nan_to_num(values, nan=len(column.categories)).astype(int)
    common = np.argsort(-np.bincount(codes), kind="stable")
    if len(np.unique(codes)) > MOST_CATEGORIES:
        codes = np.where(np.isin(codes, common[: MOST_CATEGORIES - 1]), codes, len(column.categories) + 1)
    used, codes = np.unique(codes, return_inverse=True)
    names = (*column.categories, BLANK, RARE)
    return Column(column.name, tuple(names[code] for code in used), 0, len(used) - 1), codes.astype(float)


def outcome_of(target: Field | None, rows: np.ndarray) -> tuple[np.ndarray, Column]:
    """Make the target yes or no: whether a number is in the upper half, or a category is not the commonest.

    A row without one gets -1.
    """
    if target is None:
        return np.zeros(len(rows), np.int64), Column("", ("none",), 0, 0)
    present, outcomes = np.isfinite(target.values[rows]), np.full(len(rows), -1, np.int64)
    values = target.values[rows][present] if present.any() else np.zeros(1)
    if target.kind == "categorical":
        labels, names = values != np.bincount(values.astype(int)).argmax(), ("the commonest value", "another value")
    else:
        middle = np.median(values)
        labels, names = values > middle if middle < values.max() else values == middle, ("low", "high")
    if min(labels.sum(), (~labels).sum()) < FEWEST_OF_A_CLASS:
        raise LeaklabError(
            f"The target {target.name!r} is constant, or nearly: fewer than {FEWEST_OF_A_CLASS} of the "
            f"{present.sum():,} rows used differ from the rest; choose one that varies."
        )
    outcomes[present] = labels
    return outcomes, Column(target.name, names, 0, 1)


def find_group(roles: ColumnRoles, rows: np.ndarray, name: str, value: str) -> tuple[str, str]:
    """Return a column in use and one of its values, as the table spells them."""
    found = roles.sheet.field(name)
    if found is roles.target:
        raise LeaklabError(f"The target {found.name!r} cannot mark a group, since one class would be left.")
    _check_role(found, "a group's")
    column, cells = _filled(found, rows)
    texts = column.categories or [f"{cell:.12g}" for cell in np.unique(cells)]
    for text in sorted(texts, key=lambda text: text != value):
        if text.strip().casefold() == value.strip().casefold():
            return found.name, text
    raise LeaklabError(f"No row used has that 'group_value' in the column {found.name!r}; check its spelling.")
