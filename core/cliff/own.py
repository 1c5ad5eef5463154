"""This module prepares an audit of a user's table: with a model of ours, or their embeddings, encoder or network."""

from dataclasses import replace
from typing import Any

import numpy as np

from ..base.errors import LeaklabError
from ..base.progress import Progress
from ..base.spec import OWN
from ..contract.auditing import AuditJob, Form, Question
from ..data.own.audited import table_data
from ..data.own.prose import free_text, sentences
from ..data.own.remarks import quoted
from ..data.own.repeats import FEWEST_PEOPLE, repeat_notes
from ..data.own.roles import CHOSEN, ColumnRoles, assign_roles
from ..data.own.sheet import Sheet
from ..data.own.uploads import OwnData
from ..data.tables import Table
from .parts import MODELS, OWN_MODELS, engine, reads_sentences
from .spec import WITHOUT_QUERIES, CliffSpec

RECORDS = 6  # The page offers to keep this many.
AUDITED = {  # An audit tries these defences, if asked to.
    **{"noise": (0.3, 1), "pca": (0.9,), "clipped_noise": (3,), "erasure": (0, 1)},
    **{"int8": (1,), "binary": (1,), "truncation": (0.75,)},
}
OFFERED = ("tabpfn-small", "minilm", "e5-small")


def usual_settings(model: str) -> dict[str, Any]:
    """Return the settings that an audit starts from, beyond its preset. All of them are our choice."""
    settings: dict[str, Any] = {"attacks": ("cascade",), "attackers": ("strong",), "records": 0}
    if reads_sentences(model):
        settings |= WITHOUT_QUERIES | {"reference_rows": 3000, "target_rows": 1000}
    if model in OWN_MODELS:  # No time goes into a model of ours, so more rows are affordable.
        attacks = WITHOUT_QUERIES["attacks"]
        settings |= {"model": model, "attacks": attacks, "reference_rows": 6000, "target_rows": 2000}
    return settings | WITHOUT_QUERIES if model == "own-embeddings" else settings


def usual(spec: CliffSpec) -> dict[str, Any]:
    return usual_settings(spec.model)


def prepare(sheet: Sheet, question: Question, _progress: Progress) -> AuditJob:
    return prepare_rows(sheet, question)[0]


def prepare_rows(sheet: Sheet, question: Question) -> tuple[AuditJob, np.ndarray]:
    """Return the job, and the numbers of the sheet's rows that it uses."""
    question, notes = _with_network(question)
    if own := question.embeddings is not None:
        model = "own-encoder" if callable(question.embeddings) else "own-embeddings"
    elif str(question.settings.get("model")).startswith(OWN):
        raise LeaklabError("The setting 'model' cannot name embeddings of your own; give them (--embeddings).")
    else:
        model = question.spec(CliffSpec, {}).model
    settings = usual_settings(model) | (AUDITED if question.defences else {})
    spec = question.spec(CliffSpec, settings, implied=["model"] if own else [])
    roles = assign_roles(sheet, question.target, question.sensitive, question.known, needs_target=spec.has_support)
    data, rows = table_data(roles, spec.rows_needed, spec.seed, question.embeddings)
    return AuditJob.of(spec, _completed(data, spec, roles, rows, notes)), rows


def _with_network(question: Question) -> tuple[Question, list[str]]:
    """Turn a network and its cut into an encoder, and return a note that says so."""
    settings = dict(question.settings)
    if (network := settings.pop("network", None)) is None:
        return question, []
    cuts, preprocess = settings.pop("cuts", ()), settings.pop("preprocess", None)
    cuts = [cuts] if isinstance(cuts, str) else list(cuts)
    if question.embeddings is not None or len(cuts) != 1:
        raise LeaklabError("The audit of a table's network takes the name of one layer in 'cuts', and no embeddings.")
    encoder = engine("network:encoder")(network, cuts[0], preprocess)
    note = f"The encoder is your network, up to its layer {quoted(cuts[0])}."
    return replace(question, embeddings=encoder, settings=settings), [note]


def _completed(data: OwnData, spec: CliffSpec, roles: ColumnRoles, rows: np.ndarray, notes: list[str]) -> OwnData:
    table, origin, included = data.content, data.origin, []
    assert isinstance(table, Table)
    if table.people is not None and (people := table.people.max() + 1) < FEWEST_PEOPLE:
        raise LeaklabError(f"The id column names too few people: {people}, and {FEWEST_PEOPLE} are needed.")
    if spec.reads_sentences:
        table, included = (
            replace(table, sentences=sentences(roles, rows.tolist())),
            [each.name for each in free_text(roles)],
        )
        notes = notes + [f"Each row's sentence includes the free text in {quoted(name)}." for name in included]
    notes = [*repeat_notes(roles.sheet, table.embeddings), *notes, *origin.notes]
    ignored = tuple(name for name in origin.ignored if name not in included)
    origin = type(origin).model_validate(origin.model_dump() | {"notes": notes, "ignored": ignored})
    return OwnData(replace(table, places=rows if spec.risks else None), origin)


def ask(form: Form, _sheet: Sheet) -> Question:
    secret = form.columns("Must stay secret", f"Leaklab chooses up to {CHOSEN}", "The attack tries to read these back.")
    known = form.columns("The attacker knows", "Nothing", "What an outsider could look up, such as age.")
    about = "With them, the target is optional. Without them, the model below embeds the rows."
    embeddings = form.file("Your own embeddings", ".npy, Parquet or CSV, a row for each of the table's", about)
    settings: dict[str, Any] = {}
    if embeddings is None:
        titles = {name: MODELS[name].title for name in OFFERED}
        downloads = {name: f"{title}, a sentence encoder (downloaded once)" for name, title in titles.items()}
        settings["model"] = form.menu("The model that embeds the rows", downloads | {OFFERED[0]: titles[OFFERED[0]]})
    defences, settings["records"] = form.defences(), form.records(RECORDS)
    about = "Whether each person attacked was found and read, by the number of their row. You can download it."
    settings["risks"] = form.check("Keep each person's risk", about)
    return Question(CliffSpec.study, None, secret, known, embeddings, defences, settings)
