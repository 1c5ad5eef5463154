"""This module matches embeddings to a table's rows: by an id that both hold, by their index, or else by position."""

import numpy as np
import pandas as pd

from ...base.errors import LeaklabError
from .cells import Cells
from .embeddings import Embeddings, same_name
from .remarks import clauses, quoted, rows_named
from .sheet import Sheet

BY_POSITION = "The embeddings were matched to the rows by position"


def align(sheet: Sheet, embeddings: Embeddings) -> tuple[np.ndarray, list[str]]:
    """Return the number of each row's embedding, and notes on how it was found."""
    if sheet.ids and (theirs := _ids_of(embeddings, sheet.ids.name)) is not None:
        order = _by_id(sheet, embeddings.name, _texts(sheet.ids.raw.cells), theirs)
        return order, [f"The embeddings were matched to the rows by {quoted(sheet.ids.name)}."]
    _check_count(sheet, embeddings)
    if embeddings.labels is None:
        return np.arange(sheet.rows), []
    index = embeddings.labels.index
    ours, theirs = _labels_of(sheet, index), _index_texts(index)
    if (ours is None and _is_default(index)) or (ours is not None and ours.equals(theirs)):
        return np.arange(sheet.rows), _on_unused_ids(sheet, embeddings.labels)
    if not _is_default(index) and ours is not None and _holds_each_once(theirs, ours):
        return theirs.get_indexer(ours), [
            "The embeddings hold the table's index in another order, and were aligned by it."
        ]
    whose = "their index differs from the table's" if ours is not None else "they have an index that the table lacks"
    return np.arange(sheet.rows), [f"{BY_POSITION}, though {whose}; check that both are in one order."]


def _check_count(sheet: Sheet, embeddings: Embeddings) -> None:
    if (count := len(embeddings.vectors)) != sheet.rows:
        table = f"the table has {sheet.rows:,}" + (f" ({clauses(sheet.notes)})" if sheet.notes else "")
        raise LeaklabError(f"{embeddings.name} has {count:,} rows, but {table}; give one embedding a row.")


def _by_id(sheet: Sheet, name: str, ours: pd.Index, theirs: pd.Index) -> np.ndarray:
    """The table may repeat an id, and the embeddings may too where no row has to move."""
    if ours.equals(theirs):
        return np.arange(sheet.rows)
    if (lacking := ~ours.isin(theirs) | (ours == "")).any():
        rows = rows_named(sheet.lines[lacking])
        raise LeaklabError(f"{name} has no embedding for the id in {rows} of {sheet.name}; give both the same ids.")
    if (extra := ~theirs.isin(ours)).any():
        rows = rows_named(np.flatnonzero(extra) + 1)
        raise LeaklabError(f"{name} has ids that {sheet.name} lacks, in its {rows} of data; give both the same ids.")
    if not theirs.is_unique:
        raise LeaklabError(f"{name} repeats ids and is in another order than {sheet.name}; put both in one order.")
    return theirs.get_indexer(ours)


def _on_unused_ids(sheet: Sheet, labels: pd.DataFrame) -> list[str]:
    """Warn of a column that both hold, if it shows that position is the wrong guide."""
    for place, label in enumerate(labels.columns):
        ours = _column_of(sheet, label)
        if ours is not None and not ours.equals(_series_texts(labels.iloc[:, place])):
            return [f"{BY_POSITION}, though their column {quoted(label)} differs from the table's; name it as the id."]
    return []


def _ids_of(embeddings: Embeddings, name: str) -> pd.Index | None:
    if embeddings.labels is None:
        return None
    labels = embeddings.labels.reset_index(drop=not any(embeddings.labels.index.names), allow_duplicates=True)
    places = (place for place, label in enumerate(labels.columns) if same_name(label, name))
    return next((_series_texts(labels.iloc[:, place]) for place in places), None)


def _labels_of(sheet: Sheet, index: pd.Index) -> pd.Index | None:
    """Return the table's labels: its column of the index's name, or else its index. A text file may have none."""
    column = _column_of(sheet, index.name) if index.name is not None else None
    if column is not None:
        return column
    if sheet.index is not None:
        return _index_texts(sheet.index)
    first = sheet.fields[0].raw
    return _texts(first.cells) if first.label == "" else None


def _column_of(sheet: Sheet, name: object) -> pd.Index | None:
    return next((_texts(each.raw.cells) for each in sheet.fields if same_name(each.name, name)), None)


def _is_default(index: pd.Index) -> bool:
    return index.name is None and index.equals(pd.RangeIndex(len(index)))


def _holds_each_once(theirs: pd.Index, ours: pd.Index) -> bool:
    return bool(theirs.is_unique and ours.is_unique and ours.isin(theirs).all())


def _texts(cells: Cells) -> pd.Index:
    """Labels are compared as text, since one file may hold as numbers what the other holds as text."""
    return pd.Index(cells.texts.str.strip().to_numpy(object)[cells.codes], dtype=object)


def _series_texts(column: pd.Series) -> pd.Index:
    return _texts(Cells.typed(column))


def _index_texts(index: pd.Index) -> pd.Index:
    return _series_texts(pd.Series(index.to_flat_index()))
