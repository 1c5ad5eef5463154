"""This module prepares a simulated federation on a user's own table, or with their own methods."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ..base.errors import LeaklabError
from ..contract.auditing import AuditJob, Form, Question
from ..data.own.audited import table_data
from ..data.own.roles import CHOSEN, assign_roles, find_group
from ..data.own.sheet import Sheet
from .listed import listed_data
from .parts import BASELINES, LISTED, METHODS, REQUESTS, TITLES
from .spec import TUNED, UnlearnSpec

NAME = re.compile(r"[^\W_][\w .-]{0,39}")


def prepare(sheet: Sheet, question: Question) -> AuditJob:
    """Return the job for a table. Its spec gets the columns, and a group's value, as the table spells them."""
    settings = dict(question.settings)
    ids = settings.pop("withdrawn", None)
    spec = replace(question, settings=settings).spec(UnlearnSpec, {} if ids is None else {"forget": LISTED})
    if (spec.forget == LISTED) != (ids is not None):
        raise LeaklabError(
            "A list of people needs their ids; add them as a file, or as the setting 'withdrawn'."
            if ids is None
            else "A list of ids is a request of its own; leave out the setting 'forget'."
        )
    secret = question.sensitive or spec.columns
    if secret and spec.forget != "columns":
        raise LeaklabError("The study unlearn takes secret columns only to forget them; set forget=columns.")
    roles = assign_roles(sheet, question.target, secret if spec.forget == "columns" else None, ())
    if spec.forget == LISTED:
        return AuditJob.of(spec, listed_data(roles, spec, ids))
    data, rows = table_data(roles, spec.rows_needed, spec.seed)
    spelled: dict[str, Any] = {"columns": tuple(sorted(each.name for each in roles.secret))}
    if spec.forget == "group":
        if not spec.group_column:
            raise LeaklabError("A group needs the settings 'group_column' and 'group_value'.")
        spelled["group_column"], spelled["group_value"] = find_group(roles, rows, spec.group_column, spec.group_value)
    return AuditJob.of(spec.model_copy(update=spelled), data)


def ask(form: Form, sheet: Sheet, model: str) -> Question:
    settings: dict[str, Any] = {"model": model, "forget": form.menu("To forget", REQUESTS | {LISTED: TITLES[LISTED]})}
    if settings["forget"] == LISTED:
        about = "A text file with one id on each line. Choose the column of ids on the left."
        settings["withdrawn"] = form.file("The list of people", "Their ids", about)
    if settings["forget"] == "columns":
        secret = form.columns("Columns to forget", f"Leaklab chooses up to {CHOSEN}", "Each is forgotten alone.")
        return Question(UnlearnSpec.study, sensitive=secret, settings=settings)
    grouped = {each.name: each.name for each in sheet.fields if each.kind != "ignored" and each.categories}
    if settings["forget"] == "group" and grouped:
        settings["group_column"] = column = form.menu("Everyone whose", grouped)
        settings["group_value"] = form.menu("is", {value: value for value in sheet.field(column).categories})
    return Question(UnlearnSpec.study, settings=settings)


def check_methods(spec: UnlearnSpec, methods: Mapping[str, Any]) -> None:
    """Refuse a user's own methods unless each is a function with a name of its own, and the model is torch's."""
    if spec.model not in ("logistic", "mlp"):
        raise LeaklabError("A method of your own gets a torch model, so the setting 'model' must be logistic or mlp.")
    for name, function in methods.items():
        if not isinstance(name, str) or not NAME.fullmatch(name) or name.startswith(TUNED):
            raise LeaklabError(f"A method cannot be called {name!r}; use up to 40 letters, digits, spaces and dashes.")
        if name in METHODS or name in BASELINES:
            raise LeaklabError(f"Leaklab has a method called {name!r} already; give yours another name.")
        if not callable(function):
            raise LeaklabError(f"The method {name!r} must be a function of a model and its data.")
