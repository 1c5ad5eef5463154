"""This module reads a list of ids that names who withdraws from a user's table."""

import csv
from collections.abc import Iterable
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..base.errors import LeaklabError
from ..data.own.audited import table_data
from ..data.own.cells import Cells
from ..data.own.limits import File, read_file
from ..data.own.roles import ColumnRoles
from ..data.own.sheet import Sheet
from ..data.own.uploads import OwnData
from ..data.tables import Table
from .marks import marked
from .spec import UnlearnSpec


def listed_data(roles: ColumnRoles, spec: UnlearnSpec, given: Any) -> OwnData:
    """Return the rows that the study needs, of which those on the list are always a part."""
    source = read_file(Path(given)) if _is_path(given) else given
    whole, places = table_data(roles, roles.sheet.rows, spec.seed)
    table, withdrew = whole.content, _rows_of(roles.sheet, source)[places]
    assert isinstance(table, Table)
    most = min(len(places), spec.rows) // 2
    if not 0 < withdrew.sum() <= most:
        raise LeaklabError(
            f"The list names {withdrew.sum():,} rows with a target, and this run can forget 1 to {most:,}; raise the "
            "setting 'rows', or change the list."
        )
    order = np.random.default_rng(spec.seed).permutation(len(places))
    rows = np.sort(order[np.argsort(~withdrew[order], kind="stable")][: spec.rows])
    people = None if table.people is None else pd.factorize(table.people[rows])[0]
    table = replace(table, values=table.values[rows], labels=table.labels[rows], people=people)
    arguments = whole.origin.arguments | {"set": [f"withdrawn={source.name if isinstance(source, File) else 'IDS'}"]}
    return OwnData(
        marked(table, withdrew[rows]), whole.origin.model_copy(update={"used": len(rows), "arguments": arguments})
    )


def _is_path(given: Any) -> bool:
    return isinstance(given, PathLike) or (isinstance(given, str) and given.lower().endswith((".txt", ".csv")))


def _rows_of(sheet: Sheet, source: Any) -> np.ndarray:
    """Return a mask of the sheet's rows.

    Ids are compared as text, since a file may hold as text what another does not.
    """
    if sheet.ids:
        cells = sheet.ids.raw.cells
    elif sheet.index is not None:
        cells = Cells.typed(pd.Series(sheet.index.to_flat_index()))
    else:
        raise LeaklabError("A list of ids needs the column that holds each person's id; name it (--id).")
    if isinstance(source, File):
        source = _read_ids(source, sheet.ids.name if sheet.ids else "")
    listed = list(source) if isinstance(source, Iterable) and not isinstance(source, str) else [source]
    ours, theirs = cells.texts.str.strip(), Cells.typed(pd.Series(listed)).texts.str.strip()
    if lacking := int((~theirs.isin(ours)).sum()):
        raise LeaklabError(
            f"The table lacks {lacking} of the {len(theirs)} ids on the list; check that both spell them alike."
        )
    return ours.isin(theirs).to_numpy(bool)[cells.codes]


def _read_ids(file: File, heading: str) -> list[str]:
    """Read the ids: all of the file's cells or, if it has a heading of the id's name, those below that heading."""
    try:
        text = file.content.decode("utf-16" if file.content.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig")
        lines = list(filter(None, csv.reader(text.splitlines(), delimiter=max(",;\t", key=text.count))))
    except (UnicodeError, csv.Error):
        raise LeaklabError(f"{file.name} is not a text file in UTF-8; save it with one id on each line.") from None
    headings = [cell.strip().casefold() for cell in lines[0]] if lines else []
    if heading.casefold() in headings:
        lines = [line[headings.index(heading.casefold()) :][:1] for line in lines[1:]]
    return [cell for line in lines for cell in line if cell.strip()]
