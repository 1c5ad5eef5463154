"""This module reads a check from columns of predictions, since the page and the terminal load no pickle."""

from collections.abc import Mapping
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from ...base.errors import LeaklabError
from ...contract.auditing import AuditJob, Form, Question
from ...data.own.fields import Field
from ...data.own.limits import MOST_CLASSES
from ...data.own.remarks import rows_named
from ...data.own.sheet import Reading, Sheet
from ..parts import CHECKED
from ..spec import UnlearnSpec, as_typed
from .job import GROUPS, SETTINGS, check_job, choose_people, features_of, origin_of

YES = ("1", "true", "yes", "y", "x")
NEEDED = ("withdrawn", "unseen", "before", "after")


def from_columns(sheet: Sheet, question: Question) -> AuditJob:
    """Return the job for a table of predictions. Each group's setting is COLUMN[=VALUE], and each model's a column."""
    settings = {name: value for name, value in question.settings.items() if name not in SETTINGS}
    given = {name: as_typed(settings.pop(name)) for name in (*GROUPS, *CHECKED) if settings.get(name) is not None}
    for name in (name for name in NEEDED if name not in given):
        raise LeaklabError(f"A check of your own model needs '{name}'; name its column.")
    if question.target is None:
        raise LeaklabError("Name the column that the model predicts as the target (--target).")
    target, models = sheet.field(question.target), {name: sheet.field(given[name]) for name in CHECKED if name in given}
    _check_apart({"target": target} | models)
    groups = {name: _group(sheet, name, given[name]) for name in GROUPS if name in given}
    scored = np.all([_is_probability(column) for column in models.values()], axis=0)
    people = choose_people({name: rows for name, (_, rows) in groups.items()}, _labels(target), scored)
    probabilities = {name: _probabilities(sheet, column, people.rows) for name, column in models.items()}
    named = {each.name for each in (target, *models.values(), *(column for column, _ in groups.values()))}
    features = features_of([each for each in sheet.fields if each.name not in named], people.rows[~people.stayed])
    # The value that marks a group is a cell, so it is not recorded.
    marks = {name: each.name + ("" if _whole(sheet, given[name]) else "=VALUE") for name, (each, _) in groups.items()}
    origin = origin_of(people, **_facts(sheet, target, marks | {name: each.name for name, each in models.items()}))
    return check_job(people, probabilities, features, origin, settings)


def _check_apart(columns: Mapping[str, Field]) -> None:
    """Refuse one column in two roles. Only the model after may be the retrained one too."""
    for (first, ours), (second, theirs) in combinations(columns.items(), 2):
        if ours is theirs and first != "after":
            raise LeaklabError(f"The column {ours.name!r} cannot be both '{first}' and '{second}'; each needs its own.")


def _labels(target: Field) -> np.ndarray:
    labels, classes = pd.factorize(target.values, sort=True)
    if len(classes) > 2:
        raise LeaklabError(
            f"The target {target.name!r} has more than two values; for those, use check_forgetting in Python."
        )
    return labels


def _facts(sheet: Sheet, target: Field, settings: dict[str, str]) -> dict[str, Any]:
    """Return what the origin records of the file, and of how it was read."""
    reading = sheet.reading
    arguments = {
        "target": target.name,
        "set": [f"{name}={text}" for name, text in settings.items()],
        "sheet": reading.sheet,
        "decimal": reading.decimal,
        "encoding": reading.encoding if reading.encoding != Reading.encoding else None,
        "kinds": {sheet.field(column).name: kind for column, kind in reading.kinds.items()},
    }
    return {
        "name": "Your DataFrame" if sheet.in_python else sheet.name,
        "arguments": {name: value for name, value in arguments.items() if value},
        "in_python": sheet.in_python,
        "notes": sheet.notes,
        "table_sha256": sheet.sha256,
    }


def _whole(sheet: Sheet, text: str) -> Field | None:
    """Return the column that the whole text names, if there is one."""
    return next((each for each in sheet.fields if each.name.casefold() == text.strip().casefold()), None)


def _group(sheet: Sheet, name: str, text: str) -> tuple[Field, np.ndarray]:
    """Return the column that marks a group, and a mask of its rows. A number matches however it is written."""
    whole, (heading, _, value) = _whole(sheet, text), text.partition("=")
    column = whole or sheet.field(heading)
    wanted = pd.Series([value.strip().casefold()] if "=" in text and not whole else YES)
    cells, numbers = column.raw.cells, pd.to_numeric(wanted.str.replace(",", "."), errors="coerce")
    written = cells.texts.str.strip().str.casefold().isin(wanted).to_numpy(bool)[cells.codes]
    if not (rows := written | np.isin(_numbers(column), numbers)).any():
        what = "that value" if len(wanted) == 1 else "1, true or yes"
        raise LeaklabError(
            f"No row has {what} in the column {column.name!r}, so '{name}' names nobody; give COLUMN=VALUE."
        )
    return column, rows


def _numbers(column: Field) -> np.ndarray:
    """Return the cells as numbers, also where there are so few that they were read as categories. A word is NaN."""
    if not column.categories:
        return column.values
    numbers = pd.to_numeric(pd.Series(column.categories), errors="coerce")
    return numbers.reindex(column.values).to_numpy(float)


def _is_probability(column: Field) -> np.ndarray:
    return ((numbers := _numbers(column)) >= 0) & (numbers <= 1)


def _probabilities(sheet: Sheet, column: Field, rows: np.ndarray) -> np.ndarray:
    if column.doubt:
        raise column.doubt.with_traceback(None)
    if (wrong := ~_is_probability(column)[rows]).any():
        where = rows_named(sheet.lines[rows[wrong]])
        raise LeaklabError(f"The column {column.name!r} must hold a probability from 0 to 1, and does not in {where}.")
    return _numbers(column)[rows]


def ask(form: Form, sheet: Sheet, model: str) -> Question:
    """Ask for the groups and the models' columns. Nothing is preselected, since a wrong guess can look forgotten."""
    grouping = {each.name: values for each in sheet.fields if 1 < len(values := _values(each)) <= MOST_CLASSES}
    numbers = [each.name for each in sheet.fields if _is_probability(each)[np.isfinite(each.values)].all()]
    if not grouping or len(numbers) < 2:
        raise LeaklabError(
            "To check your own model, the table needs a column that says who withdrew and who never took part, and a "
            "column of probabilities from the model before and from the model after."
        )
    column = form.choice("The column that says who is who", list(grouping))
    values = grouping.get(column or "", [])
    marks = {
        "withdrawn": form.choice("Those who withdrew are marked", values),
        "unseen": form.choice("Those who never took part are marked", values),
        "stayed": form.choice("Those who stayed are marked", values, "Everyone else"),
    }
    settings = {name: value and f"{column}={value}" for name, value in marks.items()} | {
        "before": form.choice("The probability from the model before", numbers),
        "after": form.choice("The probability from the model after", numbers),
        "retrained": form.choice("The probability from a retrained model", numbers, "There is none"),
    }
    chosen = {name: text for name, text in settings.items() if text}
    return Question(UnlearnSpec.study, settings={"model": model} | chosen)


def _values(column: Field) -> list[str]:
    """List the values by which a column could mark a group: its categories, or else its whole numbers."""
    numbers = np.unique(column.values[np.isfinite(column.values)])[: MOST_CLASSES + 1]
    is_coded = column.kind == "numeric" and (numbers == numbers.round()).all()
    return [f"{each:.0f}" for each in numbers] if is_coded else list(column.categories)
