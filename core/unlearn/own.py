"""This module prepares an unlearning study on a user's own table."""

from dataclasses import replace
from typing import Any

from ..base.errors import LeaklabError
from ..base.parts import titles
from ..base.progress import Progress
from ..contract.auditing import AuditJob, Form, Question
from ..data.own.audited import table_data
from ..data.own.roles import CHOSEN, assign_roles, find_group
from ..data.own.sheet import Sheet
from .check import columns
from .listed import listed_data
from .parts import LISTED, MODELS, OWN_MODEL, REQUESTS, TITLES
from .spec import UnlearnSpec


def prepare(sheet: Sheet, question: Question, _progress: Progress) -> AuditJob:
    """The spec gets its columns, and a group's value, as the table spells them."""
    if question.known or question.embeddings is not None:
        raise LeaklabError("The study unlearn takes neither known columns nor embeddings.")
    if question.settings.get("model") == OWN_MODEL:
        return columns.from_columns(sheet, question)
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


def ask(form: Form, sheet: Sheet) -> Question:
    model = form.menu("Model", titles(MODELS) | {OWN_MODEL: "Your own, from columns of its predictions"})
    if model == OWN_MODEL:
        return columns.ask(form, sheet)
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
