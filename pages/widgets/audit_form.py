"""This module draws what a user asks of their file, in everyday words.

A mistake raises `LeaklabError` before any job starts.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import streamlit as st

from core.base.progress import Progress
from core.contract.auditing import AuditJob, OwnAudit, Question
from core.data.own import pictures
from core.data.own.limits import MOST_ROLES, File
from core.data.own.notes import free_text_in
from core.data.own.remarks import quoted
from core.data.own.sheet import Reading, Sheet
from core.results import Origin
from core.studies import studies_taking
from core.views.words import listed, literal

from . import upload
from .audit_job import Offer
from .form_state import kept, kept_file, key
from .protect_step import Files

NAMED_CLASSES = 6


@dataclass(frozen=True)
class PageForm:
    """This draws the inputs that a study asks for. `names` are the table's usable columns."""

    names: Sequence[str] = ()
    unanswered: list[str] = field(default_factory=list)  # The audit waits for the inputs with these labels.

    def menu(self, label: str, options: Mapping[str, str]) -> str:
        return st.selectbox(label, list(options), format_func=options.__getitem__, **kept(label))

    def choice(self, label: str, options: Sequence[str], otherwise: str = "") -> str | None:
        chosen = st.selectbox(label, options, None, placeholder=otherwise or "Choose one", **kept(label))
        if chosen is None and not otherwise:
            self.unanswered.append(label)
        return chosen

    def columns(self, label: str, placeholder: str, about: str) -> list[str]:
        look: dict[str, Any] = {"placeholder": placeholder, "help": about, "select_all": False}
        return st.multiselect(label, self.names, **kept(label), max_selections=MOST_ROLES, **look)

    def lines(self, label: str, about: str) -> list[str]:
        return [
            line.strip()
            for line in st.text_area(label, **kept(label), placeholder=about, height=68).splitlines()
            if line.strip()
        ]

    def file(self, title: str, label: str, about: str) -> File | None:
        with st.expander(title, expanded=bool(st.session_state.get(key(title)))):
            return kept_file(label, key(title), help=about)

    def check(self, label: str, about: str) -> bool:
        return st.checkbox(label, **kept(label), help=about)

    def defences(self) -> bool:
        about = "And measure what each costs. It takes a few times as long."
        return st.checkbox("Try defences too", **kept("defences"), help=about)

    def records(self, count: int) -> int:
        about = "To watch them come back on the study's page. A report leaves them out unless you ask."
        return count if st.checkbox("Keep a few records", **kept("records"), help=about) else 0


def for_table(file: File, reading: Reading) -> Offer:
    sheet = upload.sheet_of(file, reading)
    left, right = st.columns([7, 5])
    about = f"{sheet.rows:,} rows. Double-click a kind to correct it."
    with left.card("2. Check the columns", icon=":material/view_column:", caption=about, height="stretch"):
        upload.check_columns(file, sheet)
        _choose_id(sheet)
    with right.card("3. Say what matters", icon=":material/shield_person:", height="stretch"):
        texts = [each.name for each in free_text_in(sheet)]
        audit = _choose_audit("table", *["texts"] * bool(texts))
        if audit.takes == "texts":
            return _for_texts(file, sheet, audit, texts)
        names = [each.name for each in sheet.fields if each.kind != "ignored"]
        about = "What your model is for, such as whether a loan is repaid."
        target = st.selectbox("The model predicts", names, None, **kept("target"), help=about, placeholder="A column")
        question = audit.ask(form := PageForm(names), sheet)
    if target is None and question.embeddings is None:
        return Offer(None, "Choose the column that the model predicts.")
    if form.unanswered:
        return Offer(None, f"Fill in “{form.unanswered[0]}”.")
    return _offer(file, audit.prepare(sheet, replace(question, target=target), Progress()), question)


def _for_texts(file: File, sheet: Sheet, audit: OwnAudit, texts: list[str]) -> Offer:
    text = st.selectbox("The column of text", texts, **kept("text"))
    classes = [each.name for each in sheet.fields if each.kind == "categorical" and each.name != text]
    about = "Such as a topic. A defence should leave the texts as useful for it as they were."
    target = st.selectbox("Each text's class", classes, None, **kept("class"), help=about, placeholder="None")
    question = audit.ask(PageForm([each.name for each in sheet.fields if each.name != text]), sheet)
    return _offer(file, audit.prepare(sheet, replace(question, text=text, target=target), Progress()), question)


def _offer(file: File, job: AuditJob, question: Question) -> Offer:
    origin, given = job.data.origin, question.embeddings
    files = Files(file, given, origin, question.phrases) if isinstance(given, File) or question.encoder else None
    return Offer(lambda progress: job, _plan(origin), (job.spec, origin), files)


def _choose_id(sheet: Sheet) -> None:
    """The table is read with this choice, at the start of the next rerun."""
    about = "A column that says whose row it is. Embeddings that have it too are matched to the rows by it."
    names = [each.name for each in sheet.fields]
    st.selectbox("Each person's id", names, None, help=about, placeholder="None: one row a person", **kept("id"))


def _plan(origin: Origin) -> str:
    share = "all" if origin.used == origin.rows else f"{origin.used:,} of"
    plan = f"It uses {share} {origin.rows:,} rows" + (", drawn at random." if origin.used < origin.usable else ".")
    secret = listed([literal(name) for name in origin.arguments.get("sensitive", [])])
    chosen = [f"Leaklab chose {secret} as secret."] if origin.chosen else []
    return " ".join([plan, *chosen, *origin.matching])


def for_images(file: File, reading: Reading) -> Offer:
    folder = pictures.open_image_folder(file, reading.classes)
    names = [quoted(name) for name in folder.class_names[:NAMED_CLASSES]]
    names += [f"{folder.classes - len(names)} more"] if folder.classes > len(names) else []
    about = f"{len(folder.pictures):,} images in {folder.classes} classes: {listed(names)}."
    with st.card("2. Say what matters", icon=":material/shield_person:", caption=about):
        if folder.skipped:
            st.text(folder.skipped)
        audit = _choose_audit("images")
        question = audit.ask(PageForm(), folder)
    about = "Each image is cut to a square of 32 pixels."
    return Offer(partial(audit.prepare, folder, question), about, (question, reading))


def _choose_audit(*kinds: str) -> OwnAudit:
    """An audit of text has its study's name and a suffix, since that study may audit tables too."""
    studies = {
        study.name + "-text" * (kind == "texts"): (study, kind) for kind in kinds for study in studies_taking(kind)
    }
    audits = {name: study.audits[kind] for name, (study, kind) in studies.items()}
    look: dict[str, Any] = {"default": next(iter(audits)), "format_func": lambda name: audits[name].label}
    name = st.pills("What to test", list(audits), required=True, **kept("study"), **look)
    st.caption(studies[name][0].question)
    return audits[name]
