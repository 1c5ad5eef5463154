"""This module prepares an audit of a user's table: with a model of ours, or their embeddings, encoder or network."""

from dataclasses import replace
from typing import Any

from ..base.errors import LeaklabError
from ..base.progress import Progress
from ..base.spec import OWN
from ..contract.auditing import AuditJob, Form, Question
from ..data.own import released
from ..data.own.alignment import Match, match
from ..data.own.fields import Field
from ..data.own.prose import free_text, sentences
from ..data.own.released import Drawn
from ..data.own.remarks import quoted
from ..data.own.roles import CHOSEN, ColumnRoles, assign_roles
from ..data.own.secrets import with_every_value
from ..data.own.sheet import Sheet
from ..data.own.uploads import OwnData
from ..data.tables import FEWEST_ROWS, Table
from .parts import FOR_A_PASS, MODELS, OWN_MODELS, engine, reads_sentences
from .spec import WITHOUT_QUERIES, CliffSpec

RECORDS = 6  # The page offers to keep this many.
AUDITED = {  # An audit tries these defences, if asked to.
    **{"noise": (0.3, 1), "pca": (0.9,), "clipped_noise": (3,), "erasure": (0, 1)},
    **{"int8": (1,), "binary": (1,), "truncation": (0.75,)},
}
OFFERED = ("tabpfn-small", "minilm", "e5-small")


def usual_settings(model: str) -> dict[str, Any]:
    """Return the settings that an audit starts from, beyond its preset. All of them are our choice."""
    settings: dict[str, Any] = {"attackers": ("strong",), "records": 0}
    if reads_sentences(model):
        settings |= WITHOUT_QUERIES | {"reference_rows": 3000, "target_rows": 1000}
    if model in OWN_MODELS:  # No time goes into a model of ours, so more rows are affordable.
        settings |= {"model": model, "reference_rows": 6000, "target_rows": 2000}
    return settings | (WITHOUT_QUERIES if model == "own-embeddings" else {}) | {"attacks": FOR_A_PASS}


def usual(spec: CliffSpec) -> dict[str, Any]:
    return usual_settings(spec.model)


def prepare(sheet: Sheet, question: Question, _progress: Progress) -> AuditJob:
    spec, drawn, _ = draw(sheet, question)
    return AuditJob.of(spec, drawn.data)


def draw(sheet: Sheet, question: Question) -> tuple[CliffSpec, Drawn, Match | None]:
    """Return the spec, the people who are audited and, for a file of embeddings, how it met the sheet."""
    takes_text = "network" not in question.settings or "preprocess" in question.settings
    question, notes = _with_network(question)
    spec, given, sheet = _spec(question), question.embeddings, with_every_value(sheet, question.sensitive)
    matched = None if given is None or callable(given) else match(sheet, given, question.columns)
    sheet = matched.sheet if matched else sheet
    roles = assign_roles(sheet, question.target, question.sensitive, question.known, needs_target=spec.has_support)
    most = max(spec.rows_needed, FEWEST_ROWS)
    texts = free_text(roles) * (spec.reads_sentences or callable(given) or callable(question.encoder)) * takes_text
    if matched:
        drawn = released.from_file(roles, matched, most, spec.seed)
        if callable(question.encoder):
            drawn = released.with_encoder(drawn, roles, question.encoder, texts)
            spec = _spec(question, WITHOUT_QUERIES if texts else {})
    elif given is None:
        drawn = released.for_model(roles, most, spec.seed)
    else:
        drawn = released.from_function(roles, given, texts, most, spec.seed)
        spec = _spec(question, WITHOUT_QUERIES if texts else {})  # We cannot make up the text of a made-up row.
    chosen = given is not None or "model" in question.settings
    origin = drawn.data.origin.changed(
        notes=(
            *notes,
            *(f"The encoder reads the free text in {quoted(each.name)}." for each in texts),
            *drawn.data.origin.notes,
        ),
        ignored=tuple(name for name in drawn.data.origin.ignored if name not in [each.name for each in texts]),
    )
    data = OwnData(
        _completed(drawn, spec, roles, texts), origin.having({"secrets": not roles.chosen, "encoder": chosen})
    )
    return spec, replace(drawn, data=data), matched


def _spec(question: Question, more: dict[str, Any] | None = None) -> CliffSpec:
    if question.secrets_in_text or question.queries is not None or isinstance(question.encoder, str):
        raise LeaklabError(
            "An encoder's name, identifiers, phrases and queries are for text; name its column (--text)."
        )
    if question.encoder is not None and (question.embeddings is None or callable(question.embeddings)):
        raise LeaklabError("An encoder goes with the embeddings that it made; without them, pass it as `embeddings`.")
    if own := question.embeddings is not None:
        model = "own-encoder" if callable(question.embeddings) or question.encoder else "own-embeddings"
    elif str(question.settings.get("model")).startswith(OWN):
        raise LeaklabError("The setting 'model' cannot name embeddings of your own; give them (--embeddings).")
    else:
        model = question.spec(CliffSpec, {}).model
    settings = (more or {}) | usual_settings(model) | (AUDITED if question.defences else {})
    return question.spec(CliffSpec, settings, implied=["notes", *["model"] * own])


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


def _completed(drawn: Drawn, spec: CliffSpec, roles: ColumnRoles, texts: list[Field]) -> Table:
    """Add the rows' sentences for a sentence encoder, and their lines and ids if each person's risk is wanted."""
    table, sheet, rows = drawn.data.content, roles.sheet, drawn.rows.tolist()
    assert isinstance(table, Table)
    if spec.reads_sentences:
        table = replace(table, sentences=sentences([*roles.features, *texts], rows))
    if spec.risks:
        ids = (sheet.ids.name, *map(sheet.ids.raw.cells.text, rows)) if sheet.ids else None
        table = replace(table, places=sheet.lines[rows] - 1, ids=ids)
    return table


def ask(form: Form, _sheet: Sheet) -> Question:
    secret = form.columns("Must stay secret", f"Leaklab chooses up to {CHOSEN}", "The attack tries to read these back.")
    known = form.columns("The attacker knows", "Nothing", "What an outsider could look up, such as age.")
    about = "With them, the target is optional. Without them, the model below embeds the rows."
    embeddings = form.file("Your own embeddings", ".npy, Parquet, JSON Lines or CSV, with ids or in order", about)
    settings: dict[str, Any] = {}
    if embeddings is None:
        titles = {name: MODELS[name].title for name in OFFERED}
        downloads = {name: f"{title}, a sentence encoder (downloaded once)" for name, title in titles.items()}
        settings["model"] = form.menu("The model that embeds the rows", downloads | {OFFERED[0]: titles[OFFERED[0]]})
    defences, settings["records"] = form.defences(), form.records(RECORDS)
    about = "Whether each person attacked was found and read, with their id and row. You can download it."
    settings["risks"] = form.check("Keep each person's risk", about)
    return Question(CliffSpec.study, None, secret, known, embeddings, defences, settings)
