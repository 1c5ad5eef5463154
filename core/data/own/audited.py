"""This module turns a user's sheet, with the roles of its columns, into the data that a study runs on."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ...errors import LeaklabError
from ...results import Origin
from .embeddings import as_query, read_embeddings
from .limits import MOST_USED_COLUMNS, File, read_file
from .roles import ColumnRoles, draw_rows, make_table
from .sheet import Reading
from .uploads import OwnData


def table_data(roles: ColumnRoles, most_rows: int, seed: int, embeddings: Any = None) -> tuple[OwnData, np.ndarray]:
    """Return the data, and the numbers of the sheet's rows that were drawn for it."""
    sheet = roles.sheet
    if embeddings is None and len(roles.features) > MOST_USED_COLUMNS:
        raise LeaklabError(f"{sheet.name} has more than the limit of {MOST_USED_COLUMNS} columns in use; ignore some.")
    rows, usable = draw_rows(roles, most_rows, seed)
    table = make_table(roles, rows)
    if callable(embeddings):
        encoder = as_query(embeddings, table.columns, sheet.frame)
        table = replace(table, encoder=encoder, embeddings=encoder(table.values))  # They tell two encoders apart.
    elif embeddings is not None:
        given = read_file(embeddings) if isinstance(embeddings, Path) else embeddings
        table = replace(table, embeddings=read_embeddings(given, sheet.rows)[rows])
    origin = Origin(
        name=sheet.name if sheet.frame is None else "Your DataFrame",
        rows=sheet.rows,
        usable=usable,
        used=len(rows),
        chosen=roles.chosen,
        ignored=tuple(each.name for each in sheet.fields if each.kind == "ignored"),
        arguments=_arguments(roles, embeddings),
        in_python=sheet.frame is not None or not isinstance(embeddings, File | Path | None),
    )
    return OwnData(table, origin), rows


def _arguments(roles: ColumnRoles, embeddings: Any) -> dict[str, Any]:
    usual = vars(Reading())
    given = {
        "target": roles.target.name,
        "sensitive": [each.name for each in roles.secret],
        "known": [each.name for each in roles.known],
        "embeddings": embeddings.name if isinstance(embeddings, File | Path) else None,
    } | {name: value for name, value in vars(roles.sheet.reading).items() if value != usual[name]}
    return {name: value for name, value in given.items() if value}
