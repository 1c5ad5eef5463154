"""This module turns a user's sheet, with the roles of its columns, into the data that a study runs on."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ...errors import LeaklabError
from ...results import Origin
from ..tables import Table
from .alignment import align
from .embeddings import read_embeddings
from .encoder import Encoder
from .limits import MOST_CATEGORIES, MOST_USED_COLUMNS, File, read_file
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
    table, notes, digest = make_table(roles, rows), [], ""
    if callable(embeddings):
        encoder = Encoder(embeddings, sheet, roles.features, rows, table.values)
        table = replace(table, encoder=encoder, embeddings=encoder(table.values))
    elif embeddings is not None:
        source = read_file(embeddings) if isinstance(embeddings, Path) else embeddings
        given = read_embeddings(source, sheet.ids.name if sheet.ids else None)
        order, matched = align(sheet, given)
        table, notes, digest = (
            replace(table, embeddings=given.vectors[order[rows]]),
            matched + given.notes,
            given.digest,
        )
    origin = Origin(
        name="Your DataFrame" if sheet.in_python else sheet.name,
        rows=sheet.rows,
        usable=len(usable),
        used=len(rows),
        chosen=roles.chosen,
        ignored=tuple(each.name for each in sheet.fields if each.kind == "ignored" and each is not sheet.ids),
        arguments=_arguments(roles, embeddings),
        in_python=sheet.in_python or not isinstance(embeddings, File | Path | None),
        lacking=rows_named(np.delete(sheet.lines, usable)) if len(usable) < sheet.rows else "",
        matching=tuple(notes),
        notes=(*sheet.notes, *_column_notes(sheet), *_filling_notes(roles, rows, table)),
        embeddings_hash=digest,
    )
    return OwnData(table, origin), rows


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


def _arguments(roles: ColumnRoles, embeddings: Any) -> dict[str, Any]:
    sheet, reading = roles.sheet, roles.sheet.reading
    given = {
        "target": roles.target.name,
        "sensitive": [each.name for each in roles.secret],
        "known": [each.name for each in roles.known],
        "embeddings": embeddings.name if isinstance(embeddings, File | Path) else None,
        "id": sheet.ids.name if sheet.ids else None,
        "encoding": reading.encoding if reading.encoding != Reading.encoding else None,
        "sheet": reading.sheet,
        "decimal": reading.decimal,
        "dates": reading.dates,
        "kinds": {sheet.field(column).name: kind for column, kind in reading.kinds.items()},
        "missing": None if reading.missing is None else list(reading.missing) or [""],
    }
    return {name: value for name, value in given.items() if value}
