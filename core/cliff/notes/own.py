"""This module prepares an audit of a user's notes."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from ...base.errors import LeaklabError
from ...base.progress import Progress
from ...contract.auditing import AuditJob, Form, Question
from ...data.own import corpus
from ...data.own.corpus import Drawn
from ...data.own.sheet import Sheet
from ..own import RECORDS
from ..parts import ANY_ENCODER, MODELS, reads_sentences
from ..spec import CliffSpec

AUDITED = {"noise": (1, 2), "pca": (0.75,), "int8": (1,), "binary": (1,)}  # An audit tries these, if asked to.
OFFERED = ("minilm", "e5-small")
USUAL = {"notes": True, "records": 0, "reference_rows": 6000, "target_rows": 2000}


def encoder_settings(encoder: str) -> dict[str, Any]:
    if reads_sentences(encoder):
        return {"model": encoder}
    return {"model": ANY_ENCODER, "weights": str(Path(encoder).absolute()) if Path(encoder).is_dir() else encoder}


def usual(spec: CliffSpec) -> dict[str, Any]:
    return USUAL | {"model": spec.model, "weights": spec.weights}


def prepare(sheet: Sheet, question: Question, _progress: Progress) -> AuditJob:
    spec, drawn = draw(sheet, question)
    return AuditJob.of(spec, drawn.data)


def draw(sheet: Sheet, question: Question) -> tuple[CliffSpec, Drawn]:
    if question.encoder is None or callable(question.encoder):
        raise LeaklabError("Name the model that embeds the text (--encoder): minilm, e5-small, a hub name or a folder.")
    if question.known or callable(question.embeddings):
        raise LeaklabError("An audit of text takes neither known columns nor a function; give the encoder's name.")
    defences = AUDITED | {"redaction": (int(question.secrets_in_text),)} if question.defences else {}
    spec = question.spec(
        CliffSpec, USUAL | defences | encoder_settings(question.encoder), ["model", "weights", "notes"]
    )
    roles = corpus.Roles(question.text, question.identifiers, question.phrases, question.sensitive, question.target)
    people = spec.reference_rows + spec.target_rows
    drawn = corpus.draw(sheet, roles, question.embeddings, question.queries, people, spec.seed)
    origin = drawn.data.origin.changed(arguments=drawn.data.origin.arguments | {"encoder": question.encoder})
    return spec, replace(drawn, data=replace(drawn.data, origin=origin))


def ask(form: Form, _sheet: Sheet) -> Question:
    about = "The attack has a list of them, and tells which is in each note."
    identifiers = form.columns("Names or numbers in the text", "None", about)
    phrases = form.lines("Phrases that must not be found", "One on each line, such as a diagnosis.")
    secret = form.columns(
        "Other columns that must stay secret", "None", "With no secret named, the text is the secret."
    )
    encoder = form.menu(
        "The model that embeds the text", {name: f"{MODELS[name].title} (downloaded once)" for name in OFFERED}
    )
    about = "The encoder is checked against them. Without them, it embeds the notes."
    embeddings = form.file("Your store's embeddings", ".npy, Parquet, JSON Lines or CSV, with ids or in order", about)
    question = Question(
        CliffSpec.study, None, secret, (), embeddings, form.defences(), {"records": form.records(RECORDS)}
    )
    return replace(question, encoder=encoder, identifiers=identifiers, phrases=phrases)
