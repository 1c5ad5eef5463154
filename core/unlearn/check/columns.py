"""This module reads a check from columns of predictions, since the page and the terminal load no pickle."""

import re
from collections.abc import Hashable
from typing import Any

import numpy as np

from ...base.errors import LeaklabError
from ...contract.auditing import AuditJob, Form, Question
from ...data.own.fields import Field
from ...data.own.limits import MOST_CLASSES
from ...data.own.remarks import rows_named
from ...data.own.sheet import Reading, Sheet
from ...results import Origin
from ..parts import CHECKED, OWN_MODEL
from ..spec import UnlearnSpec
from .job import GROUPS, SETTINGS, check_job

YES: tuple[str, ...] = ("1", "true", "yes", "y", "x")
LIKE_A_GROUP = re.compile(r"withdr|forg[eo]t|delet|remov|eras|opted", re.IGNORECASE)  # The form offers these first.


def from_columns(sheet: Sheet, question: Question) -> AuditJob:
    """The settings `withdrawn` and `unseen` each name a column, or COLUMN=VALUE. The models' settings name columns."""
    settings = {name: value for name, value in question.settings.items() if name not in SETTINGS}
    given = {name: _text(settings.pop(name)) for name in (*GROUPS, *CHECKED) if name in settings}
    for name in (name for name in (*GROUPS, "before", "after") if name not in given):
        raise LeaklabError(f"A check of your own model needs '{name}'; name its column.")
    if question.target is None:
        raise LeaklabError("Name the column that the model predicts as the target (--target).")
    target, groups = sheet.field(question.target), {name: _group(sheet, name, given[name]) for name in GROUPS}
    (_, withdrawn), (_, unseen) = groups.values()
    if (both := withdrawn & unseen).any():
        raise LeaklabError(f"Nobody can be both withdrawn and unseen, as in {rows_named(sheet.lines[both])}.")
    rows = np.flatnonzero((withdrawn | unseen) & np.isfinite(target.values))
    classes, labels = np.unique(target.values[rows], return_inverse=True)
    if len(classes) > 2:
        raise LeaklabError(
            f"The target {target.name!r} has more than two values; for those, use check_forgetting in Python."
        )
    models = {name: sheet.field(given[name]) for name in CHECKED if name in given}
    probabilities = {name: _probabilities(sheet, column, rows) for name, column in models.items()}
    named = [target, *models.values(), *(column for column, _ in groups.values())]
    features = [each for each in sheet.fields if not any(each is other for other in named)]
    # The value that marks a group is a cell, so it is not recorded.
    marks = {
        name: each.name if _whole(sheet, given[name]) else f"{each.name}=VALUE" for name, (each, _) in groups.items()
    }
    origin = _origin(sheet, target, marks | {name: each.name for name, each in models.items()}, withdrawn | unseen)
    return check_job(features, rows, labels, withdrawn[rows], probabilities, origin, settings)


def _origin(sheet: Sheet, target: Field, settings: dict[str, str], named: np.ndarray) -> Origin:
    """`named` is a mask of the rows that are in either group."""
    reading, usable = sheet.reading, int(np.isfinite(target.values[named]).sum())
    arguments: dict[str, Any] = {
        "target": target.name,
        "set": [f"{name}={text}" for name, text in settings.items()],
        "sheet": reading.sheet,
        "decimal": reading.decimal,
        "encoding": reading.encoding if reading.encoding != Reading.encoding else None,
    }
    return Origin(
        name="Your DataFrame" if sheet.in_python else sheet.name,
        rows=int(named.sum()),
        usable=usable,
        used=usable,
        arguments={name: value for name, value in arguments.items() if value},
        in_python=sheet.in_python,
        notes=sheet.notes,
    )


def _text(given: Hashable | list[Any]) -> str:
    """The command line reads a text with a comma as a list."""
    return ", ".join(map(str, given)) if isinstance(given, list) else str(given)


def _whole(sheet: Sheet, text: str) -> Field | None:
    """Return the column that the whole text names, if there is one."""
    return next((each for each in sheet.fields if each.name.casefold() == text.strip().casefold()), None)


def _group(sheet: Sheet, name: str, text: str) -> tuple[Field, np.ndarray]:
    """Return the column that marks a group, and a mask of its rows."""
    heading, equals, value = text.partition("=")
    column, wanted = _whole(sheet, text), YES
    if column is None:
        column, wanted = sheet.field(heading), (value.strip().casefold(),) if equals else YES
    cells = column.raw.cells
    rows = cells.texts.str.strip().str.casefold().isin(wanted).to_numpy(bool)[cells.codes]
    if not rows.any():
        what = "that value" if wanted is not YES else "1, true or yes"
        raise LeaklabError(
            f"No row has {what} in the column {column.name!r}, so '{name}' names nobody; give COLUMN=VALUE."
        )
    return column, rows


def _probabilities(sheet: Sheet, column: Field, rows: np.ndarray) -> np.ndarray:
    if column.doubt:
        raise column.doubt.with_traceback(None)
    values = column.values[rows]
    if column.categories:
        numbers = np.append(
            np.array(column.categories, float) if column.counted else np.full(len(column.categories), np.nan), np.nan
        )
        values = numbers[np.nan_to_num(values, nan=-1).astype(int)]
    if (wrong := ~((values >= 0) & (values <= 1))).any():
        where = rows_named(sheet.lines[rows[wrong]])
        raise LeaklabError(f"The column {column.name!r} must hold a probability from 0 to 1, and does not in {where}.")
    return values


def ask(form: Form, sheet: Sheet) -> Question:
    """Ask for the columns that hold the groups and the models' answers."""
    worded = [each for each in sheet.fields if 1 < len(each.categories) <= MOST_CLASSES]
    numbers = {
        each.name: each.name
        for each in sheet.fields
        if each.kind == "numeric" and np.nanmin(each.values) >= 0 and np.nanmax(each.values) <= 1
    }
    if not worded or not numbers:
        raise LeaklabError(
            "To check your own model, the table needs a column that says who withdrew and who never took part, and a "
            "column of probabilities from the model before and from the model after."
        )
    likeliest = sorted(worded, key=lambda each: not LIKE_A_GROUP.search(" ".join([each.name, *each.categories])))
    column = sheet.field(form.menu("The column that says who is who", {each.name: each.name for each in likeliest}))
    values = sorted(column.categories, key=lambda value: not LIKE_A_GROUP.search(value))
    withdrawn = form.menu("Those who withdrew are marked", {value: value for value in values})
    unseen = form.menu("Those who never took part are marked", {each: each for each in values if each != withdrawn})
    settings = {"model": OWN_MODEL, "withdrawn": f"{column.name}={withdrawn}", "unseen": f"{column.name}={unseen}"}
    settings["before"] = before = form.menu("The probability from the model before", numbers)
    settings["after"] = form.menu(
        "From the model after", dict(sorted(numbers.items(), key=lambda each: each[0] == before))
    )
    if retrained := form.menu("From a retrained model", {"": "There is none"} | numbers):
        settings["retrained"] = retrained
    return Question(UnlearnSpec.study, settings=settings)
