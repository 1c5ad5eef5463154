"""This module turns a user's sheet, with the roles of its columns, into the data that a study runs on."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ...base.errors import LeaklabError
from ...results import Origin
from ..tables import Table
from .limits import MOST_CATEGORIES, MOST_USED_COLUMNS
from .remarks import quoted, rows_named
from .roles import RARE, ColumnRoles, draw_rows, make_table
from .sheet import Reading, Sheet
from .uploads import OwnData

NOTED_COLUMNS = 20


def table_data(roles: ColumnRoles, most_rows: int, seed: int) -> tuple[OwnData, np.ndarray]:
    """Return the data to train on, and the numbers of the sheet's rows that were drawn for it."""
    check_columns(roles)
    rows, usable = draw_rows(roles, most_rows, seed)
    table = make_table(roles, rows)
    return OwnData(table, origin_of(roles, rows, usable, table)), rows


def check_columns(roles: ColumnRoles) -> None:
    if len(roles.features) > MOST_USED_COLUMNS:
        name = roles.sheet.name
        raise LeaklabError(f"{name} has more than the limit of {MOST_USED_COLUMNS} columns in use; ignore some.")


def origin_of(roles: ColumnRoles, rows: np.ndarray, usable: np.ndarray, table: Table) -> Origin:
    sheet = roles.sheet
    return Origin(
        name="Your DataFrame" if sheet.in_python else sheet.name,
        rows=sheet.rows,
        usable=len(usable),
        used=len(rows),
        chosen=roles.chosen,
        ignored=tuple(each.name for each in sheet.fields if each.kind == "ignored" and each is not sheet.ids),
        arguments=_arguments(roles),
        in_python=sheet.in_python,
        lacking=rows_named(np.delete(sheet.lines, usable)) if len(usable) < sheet.rows else "",
        notes=(*sheet.notes, *_column_notes(sheet), *_filling_notes(roles, rows, table)),
        table_sha256=sheet.sha256,
    )


def _column_notes(sheet: Sheet) -> Iterator[str]:
    noted = [each for each in sheet.fields if each.notes]
    yield from (f"Column {quoted(each.name)}: {' '.join(each.notes)}" for each in noted[:NOTED_COLUMNS])
    if len(noted) > NOTED_COLUMNS:
        yield f"More columns have notes, which `leaklab inspect` lists: {len(noted) - NOTED_COLUMNS}."


def _filling_notes(roles: ColumnRoles, rows: np.ndarray, table: Table) -> Iterator[str]:
    numbers = (each for each in roles.features if each.kind != "categorical" and each not in roles.secret)
    gaps = {each.name: np.isnan(each.values[rows]).sum() for each in numbers}
    if filled := [f"{count:,} in {quoted(name)}" for name, count in gaps.items() if count]:
        yield f"A missing number or date became its column's median: {', '.join(filled)}."
    tested = table.sensitive if table.groups else ()  # An audit tests each of their values all the same.
    columns = (column for place, column in enumerate(table.columns) if place not in tested)
    if merged := [quoted(column.name) for column in columns if RARE in column.categories]:
        yield f"Past {MOST_CATEGORIES} categories, the rarest became one: {', '.join(merged)}."


def _arguments(roles: ColumnRoles) -> dict[str, Any]:
    given = {
        "target": roles.target.name if roles.target else None,
        "sensitive": [each.name for each in roles.secret],
        "known": [each.name for each in roles.known],
    }
    return {name: value for name, value in given.items() if value} | reading_arguments(roles.sheet)


def reading_arguments(sheet: Sheet) -> dict[str, Any]:
    """Return the arguments of `audit` that say how the table was read."""
    reading = sheet.reading
    given = {
        "id": sheet.ids.name if sheet.ids else None,
        "encoding": reading.encoding if reading.encoding != Reading.encoding else None,
        "sheet": reading.sheet,
        "decimal": reading.decimal,
        "dates": reading.dates,
        "kinds": {sheet.field(column).name: kind for column, kind in reading.kinds.items()},
        "missing": None if reading.missing is None else list(reading.missing) or [""],
    }
    return {name: value for name, value in given.items() if value}
