"""This module draws what a user asks of their file, in everyday words.

A mistake raises `LeaklabError` before any job starts.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import streamlit as st

from core.auditing import OwnAudit
from core.data.own import pictures
from core.data.own.limits import MOST_ROLES, File
from core.data.own.sheet import Reading
from core.studies import studies_taking
from core.views.words import listed, literal
from core.work import Progress

from . import upload
from .audit_job import Offer
from .upload import key


@dataclass(frozen=True)
class PageForm:
    """This draws the inputs that a study asks for. `names` are the table's usable columns."""

    names: Sequence[str] = ()

    def menu(self, label: str, options: Mapping[str, str]) -> str:
        return st.selectbox(label, list(options), format_func=options.__getitem__, key=key(label))

    def columns(self, label: str, placeholder: str, about: str) -> list[str]:
        look: dict[str, Any] = {"placeholder": placeholder, "help": about, "select_all": False}
        return st.multiselect(label, self.names, key=key(label), max_selections=MOST_ROLES, **look)

    def file(self, title: str, label: str, about: str) -> File | None:
        given = st.expander(title).file_uploader(label, key=key(title), help=about)
        return File(given.name, given.getvalue()) if given else None

    def defences(self) -> bool:
        about = "And measure what each costs. It takes a few times as long."
        return st.checkbox("Try defences too", key=key("defences"), help=about)

    def records(self, count: int) -> int:
        about = "To watch them come back on the study's page. A report leaves them out unless you ask."
        return count if st.checkbox("Keep a few records", key=key("records"), help=about) else 0


def for_table(file: File, reading: Reading) -> Offer:
    sheet = upload.sheet_of(file, reading)
    left, right = st.columns([7, 5])
    about = f"{sheet.rows:,} rows. Double-click a kind to correct it."
    with left.card("2. Check the columns", icon=":material/view_column:", caption=about, height="stretch"):
        upload.check_columns(file, sheet)
    with right.card("3. Say what matters", icon=":material/shield_person:", height="stretch"):
        audit, names = _choose_audit("table"), [each.name for each in sheet.fields if each.kind != "ignored"]
        about = "What your model is for, such as whether a loan is repaid."
        target = st.selectbox("The model predicts", names, None, key=key("target"), help=about, placeholder="A column")
        question = audit.ask(PageForm(names), sheet)
    if target is None:
        return Offer(None, "Choose the column that the model predicts.")
    job = audit.prepare(sheet, replace(question, target=target), Progress())
    origin, secret = job.data.origin, job.data.origin.arguments.get("sensitive", [])
    share = "all" if origin.used == origin.rows else f"{origin.used:,} of"
    plan = f"It uses {share} {origin.rows:,} rows" + (", drawn at random" if origin.used < origin.usable else "")
    chosen = f" Leaklab chose {listed([literal(name) for name in secret])} as secret." if origin.chosen else ""
    return Offer(lambda progress: job, f"{plan}.{chosen}")


def for_images(file: File) -> Offer:
    folder = pictures.open_image_folder(file)
    about = f"{len(folder.pictures):,} images in {folder.classes} classes."
    with st.card("2. Say what matters", icon=":material/shield_person:", caption=about):
        audit = _choose_audit("images")
        question = audit.ask(PageForm(), folder)
    return Offer(partial(audit.prepare, folder, question), "Each image is cut to a square of 32 pixels.")


def _choose_audit(kind: str) -> OwnAudit:
    studies = {study.name: study for study in studies_taking(kind)}
    audits = {name: study.audit for name, study in studies.items() if study.audit}
    look: dict[str, Any] = {"default": next(iter(audits)), "format_func": lambda name: audits[name].label}
    name = st.segmented_control("What to test", list(audits), required=True, key=key("study"), **look)
    st.caption(studies[name].question)
    return audits[name]
