"""This module prepares an audit of a user's own table, with our model, their embeddings or their encoder."""

from typing import Any

from ..auditing import AuditJob, Form, Question
from ..data.own.audited import table_data
from ..data.own.roles import CHOSEN, assign_roles
from ..data.own.sheet import Sheet
from ..errors import LeaklabError
from ..results import Result
from ..spec import OWN
from ..views.words import scored
from ..work import Progress
from . import text
from .parts import OWN_MODELS
from .record import PEOPLE
from .spec import CliffSpec

AUDITED = {"noise": (0.3, 1), "pca": (0.9,), "clipped_noise": (3,)}  # An audit tries these defences, if asked to.


def usual_settings(model: str | None) -> dict[str, Any]:
    """Return the settings that an audit starts from, beyond its preset. All of them are our choice."""
    settings: dict[str, Any] = {"attacks": ("cascade",), "attackers": ("strong",), "records": 0}
    if model in OWN_MODELS:  # No time goes into a model of ours, so more rows are affordable.
        settings |= {"model": model, "attacks": ("cascade", "linear"), "reference_rows": 6000, "target_rows": 2000}
    if model == "own-embeddings":
        settings |= {"queries": 0, "strong_epochs": 60}
    return settings


def usual(spec: CliffSpec) -> dict[str, Any]:
    return usual_settings(spec.model)


def prepare(sheet: Sheet, question: Question, _progress: Progress) -> AuditJob:
    model = None
    if question.embeddings is not None:
        model = "own-encoder" if callable(question.embeddings) else "own-embeddings"
    elif str(question.settings.get("model")).startswith(OWN):
        raise LeaklabError("The setting 'model' cannot name embeddings of your own; give them (--embeddings).")
    settings = usual_settings(model) | (AUDITED if question.defences else {})
    spec = question.spec(CliffSpec, settings, implied=["model"] if model else [])
    roles = assign_roles(sheet, question.target, question.sensitive, question.known)
    return AuditJob.of(spec, table_data(roles, spec.rows_needed, spec.seed, question.embeddings)[0])


def ask(form: Form, _sheet: Sheet) -> Question:
    secret = form.columns("Must stay secret", f"Leaklab chooses up to {CHOSEN}", "The attack tries to read these back.")
    known = form.columns("The attacker knows", "Nothing", "What an outsider could look up, such as age.")
    about = "Without them, a small model of Leaklab's embeds the rows."
    embeddings = form.file("Your own embeddings", ".npy, Parquet or CSV, a row for each of the table's", about)
    defences, records = form.defences(), form.records(PEOPLE)
    return Question(CliffSpec.study, None, secret, known, embeddings, defences, {"records": records})


def past_limit(result: Result, most: float) -> str:
    """Judge by the estimate and not by its interval, so that a small table does not pass for its wide intervals."""
    worst = max(text.advantages(result), key=lambda row: row.value)
    if worst.value <= most:
        return ""
    where = f"{worst['attribute']!r}" if worst["attribute"] else "the mean"
    found = f"{text.attack_name(worst)}, has an advantage of {scored(worst)} on {where} at K = {worst['k']}"
    return f"Failed: {found}, above the limit of {most:.1%}."
