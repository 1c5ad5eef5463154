"""This module prepares the check of a user's own models, whose answers come as arrays or as columns of a table."""

import re
from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np

from ..auditing import AuditJob, Form, Question
from ..data.own.fields import Field
from ..data.own.limits import MOST_CLASSES, MOST_USED_COLUMNS
from ..data.own.remarks import rows_named
from ..data.own.sheet import Sheet
from ..data.own.uploads import OwnData
from ..data.tables import Column, Table
from ..errors import LeaklabError
from ..results import Origin
from .marks import answer_mark, confidence_mark, marked
from .parts import CHECKED, LISTED, OWN_MODEL
from .spec import UnlearnSpec

FEWEST = 10  # people in each group
GROUPS = ("withdrawn", "unseen")
YES: tuple[str, ...] = ("1", "true", "yes", "y", "x")
LIKE_A_GROUP = re.compile(r"withdr|forg[eo]t|delet|remov|eras|opted", re.IGNORECASE)  # The form offers these first.
SETTINGS = {"model": OWN_MODEL, "forget": LISTED, "repeats": 1}


def check_job(
    features: Sequence[Field],
    rows: np.ndarray,
    labels: np.ndarray,
    withdrew: np.ndarray,
    probabilities: Mapping[str, np.ndarray],
    origin: Origin,
    settings: Mapping[str, Any] | None = None,
) -> AuditJob:
    """`rows` are places in the features. The other arrays have an entry for each of them."""
    for group, count in zip(GROUPS, (withdrew.sum(), (~withdrew).sum()), strict=True):
        if count < FEWEST:
            raise LeaklabError(f"'{group}' names {count} people with a target, and a check needs {FEWEST} or more.")
    if not 2 <= len(np.unique(labels[~withdrew])) <= MOST_CLASSES:
        raise LeaklabError(f"The target must have 2 to {MOST_CLASSES} classes among the unseen people.")
    used = [each for each in features if each.kind != "ignored" and not each.doubt][:MOST_USED_COLUMNS]
    values = np.array([each.values[rows] for each in used], float).reshape(len(used), len(rows)).T
    columns, marks = tuple(Column(each.name, (), 0, 0) for each in used), {}
    for argument, given in two_columns(probabilities, labels, withdrew).items():
        marks[confidence_mark(CHECKED[argument])] = given[np.arange(len(labels)), labels]
        marks[answer_mark(CHECKED[argument])] = given.argmax(axis=1)
    table = Table(columns, values, labels.astype(np.int64), (), (), Column("target", (), 0, 1))
    spec = Question(UnlearnSpec.study, settings=settings or {}).spec(UnlearnSpec, SETTINGS)
    return AuditJob.of(spec, OwnData(marked(table, withdrew, marks), origin))


def two_columns(
    probabilities: Mapping[str, np.ndarray], labels: np.ndarray, withdrew: np.ndarray
) -> dict[str, np.ndarray]:
    """Where a model gives one probability for two classes, add the other's.

    The model before was trained on these people, and is better than chance. So it shows which class its probability is
    for, and the others follow it. If it gives both, the others are compared with it on the unseen people.
    """
    before = probabilities["before"]

    def is_for_the_second(given: np.ndarray) -> bool:
        pair = (before, labels) if before.ndim == 1 else (given[~withdrew], before[~withdrew, 1])
        return len(pair[0]) < 2 or bool(np.cov(*pair)[0, 1] >= 0)

    return {
        name: given
        if given.ndim == 2
        else np.column_stack([1 - given, given] if is_for_the_second(given) else [given, 1 - given])
        for name, given in probabilities.items()
    }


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
    known = np.isfinite(target.values)
    rows = np.flatnonzero((withdrawn | unseen) & known)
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
    spelled = {
        name: column.name + ("" if column is _whole(sheet, given[name]) else "=VALUE")
        for name, (column, _) in groups.items()
    }
    chosen = [f"{name}={text}" for name, text in (spelled | {name: each.name for name, each in models.items()}).items()]
    arguments: dict[str, Any] = {"target": target.name, "set": chosen} | _reading(sheet)
    origin = Origin(
        name="Your DataFrame" if sheet.in_python else sheet.name,
        rows=int((withdrawn | unseen).sum()),
        usable=len(rows),
        used=len(rows),
        arguments=arguments,
        in_python=sheet.in_python,
        notes=sheet.notes,
    )
    return check_job(features, rows, labels, withdrawn[rows], probabilities, origin, settings)


def _reading(sheet: Sheet) -> dict[str, Any]:
    reading = sheet.reading
    given = {
        "sheet": reading.sheet,
        "decimal": reading.decimal,
        "encoding": reading.encoding != "utf-8" and reading.encoding,
    }
    return {name: value for name, value in given.items() if value}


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
