"""This module turns a user's sheet, with the roles of its columns, into the data that a study runs on."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from ...base.errors import LeaklabError
from ...results import Origin
from ..tables import Table
from .alignment import match
from .encoder import Encoder
from .limits import MOST_CATEGORIES, MOST_NUMBERS, MOST_USED_COLUMNS
from .remarks import quoted, rows_named
from .roles import RARE, ColumnRoles, draw_rows, make_table
from .sheet import Reading, Sheet
from .uploads import OwnData

NOTED_COLUMNS = 20


def table_data(roles: ColumnRoles, most_rows: int, seed: int, embeddings: Any = None) -> tuple[OwnData, np.ndarray]:
    """Return the data, and the numbers of the sheet's rows that were drawn for it."""
    sheet = roles.sheet
    if embeddings is None and len(roles.features) > MOST_USED_COLUMNS:
        raise LeaklabError(f"{sheet.name} has more than the limit of {MOST_USED_COLUMNS} columns in use; ignore some.")
    rows, usable = draw_rows(roles, most_rows, seed)
    table, notes, given = make_table(roles, rows), [], None
    if callable(embeddings):
        encoder = Encoder(embeddings, sheet, roles.features, rows, table.values)
        vectors = encoder(table.values)
        _check_numbers(*vectors.shape)
        table = replace(table, encoder=encoder, embeddings=vectors)
    elif embeddings is not None:
        matched = match(sheet, embeddings, [each.name for each in (roles.target, *roles.secret, *roles.known) if each])
        given, notes = matched.embeddings, matched.notes
        _check_numbers(len(rows), given.width)
        if (matched.own < 0).any() or len(np.unique(matched.own)) < len(given.vectors):
            raise LeaklabError(f"{given.name} has null vectors or several for a row; give one embedding a row.")
        table = replace(table, embeddings=given.vectors[matched.own[rows]])
    origin = Origin(
        name="Your DataFrame" if sheet.in_python else sheet.name,
        rows=sheet.rows,
        usable=len(usable),
        used=len(rows),
        chosen=roles.chosen,
        ignored=tuple(each.name for each in sheet.fields if each.kind == "ignored" and each is not sheet.ids),
        arguments=_arguments(roles, given.name if given and given.sha256 else None),
        in_python=sheet.in_python or (embeddings is not None and not (given and given.sha256)),
        lacking=rows_named(np.delete(sheet.lines, usable)) if len(usable) < sheet.rows else "",
        matching=tuple(notes),
        notes=(*sheet.notes, *_column_notes(sheet), *_filling_notes(roles, rows, table)),
        embeddings_hash=given.digest if given else "",
        table_sha256=sheet.sha256,
        embeddings_sha256=given.sha256 if given else "",
    )
    return OwnData(table, origin), rows


def _check_numbers(rows: int, width: int) -> None:
    if rows * width > MOST_NUMBERS:
        raise LeaklabError(
            f"An audit holds at most {MOST_NUMBERS:,} numbers, which is {MOST_NUMBERS // width:,} embeddings of this "
            "width; lower 'reference_rows' or 'target_rows'."
        )


def _column_notes(sheet: Sheet) -> Iterator[str]:
    noted = [each for each in sheet.fields if each.notes]
    yield from (f"Column {quoted(each.name)}: {' '.join(each.notes)}" for each in noted[:NOTED_COLUMNS])
    if len(noted) > NOTED_COLUMNS:
        yield f"More columns have notes, which `leaklab inspect` lists: {len(noted) - NOTED_COLUMNS}."


def _filling_notes(roles: ColumnRoles, rows: np.ndarray, table: Table) -> Iterator[str]:
    gaps = {each.name: np.isnan(each.values[rows]).sum() for each in roles.features if each.kind != "categorical"}
    if filled := [f"{count:,} in {quoted(name)}" for name, count in gaps.items() if count]:
        yield f"A missing number or date became its column's median: {', '.join(filled)}."
    if merged := [quoted(column.name) for column in table.columns if RARE in column.categories]:
        yield f"Past {MOST_CATEGORIES} categories, the rarest became one: {', '.join(merged)}."


def _arguments(roles: ColumnRoles, embeddings: str | None) -> dict[str, Any]:
    sheet, reading = roles.sheet, roles.sheet.reading
    given = {
        "target": roles.target.name if roles.target else None,
        "sensitive": [each.name for each in roles.secret],
        "known": [each.name for each in roles.known],
        "embeddings": embeddings,
        "id": sheet.ids.name if sheet.ids else None,
        "encoding": reading.encoding if reading.encoding != Reading.encoding else None,
        "sheet": reading.sheet,
        "decimal": reading.decimal,
        "dates": reading.dates,
        "kinds": {sheet.field(column).name: kind for column, kind in reading.kinds.items()},
        "missing": None if reading.missing is None else list(reading.missing) or [""],
    }
    return {name: value for name, value in given.items() if value}
