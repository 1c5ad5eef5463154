"""What a user asks of their file, in everyday words. A mistake raises `LeaklabError` before any job starts."""

from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from core import UnlearnSpec
from core.answers.words import NAMES, listed, literal
from core.data.own import pictures, roles
from core.data.own.limits import MOST_ROLES, File
from core.data.own.sheet import Reading, Sheet
from core.runs import audits
from core.runs.audits import Question
from core.specs import options
from core.studies import STUDIES

from . import upload
from .audit_job import Offer
from .upload import key

RECORDS = {"cliff": 6, "cut": 4, "noise": 4}  # as many as a page shows
SHARED = {"cliff": "Embeddings", "unlearn": "Unlearning", "cut": "Split learning", "noise": "Noise"}


def for_table(file: File, reading: Reading) -> Offer:
    sheet = upload.sheet_of(file, reading)
    left, right = st.columns([7, 5])
    about = f"{sheet.rows:,} rows. Double-click a kind to correct it."
    with left.card("2. Check the columns", icon=":material/view_column:", caption=about, height="stretch"):
        upload.check_columns(file, sheet)
    with right.card("3. Say what matters", icon=":material/shield_person:", height="stretch"):
        study, names = _study("cliff", "unlearn"), [each.name for each in sheet.fields if each.kind != "ignored"]
        about = "What your model is for, such as whether a loan is repaid."
        target = st.selectbox("The model predicts", names, None, key=key("target"), help=about, placeholder="A column")
        question = _embeddings(names) if study == "cliff" else _request(sheet, names)
    if target is None:
        return Offer(None, "Choose the column that the model predicts.")
    order = audits.order_table(sheet, replace(question, target=target))
    origin, secret = order.data.origin, order.data.origin.arguments.get("sensitive", [])
    share = "all" if origin.used == origin.rows else f"{origin.used:,} of"
    plan = f"It uses {share} {origin.rows:,} rows" + ", drawn at random" * (origin.used < origin.usable)
    chosen = f" Leaklab chose {listed([literal(name) for name in secret])} as secret." if origin.chosen else ""
    return Offer(lambda progress: order, f"{plan}.{chosen}")


def for_images(file: File) -> Offer:
    album = pictures.open_album(file)
    about = f"{len(album.pictures):,} images in {album.classes} classes."
    with st.card("2. Say what matters", icon=":material/shield_person:", caption=about):
        study = _study("cut", "noise")
        question = _extras(Question(study), defences=study == "noise")
    return Offer(partial(audits.order_images, album, question), "Each image is cut to a square of 32 pixels.")


def _study(*names: str) -> str:
    study = st.segmented_control(
        "What to test", names, default=names[0], required=True, format_func=SHARED.__getitem__, key=key("study")
    )
    st.caption(STUDIES[study].question)
    return study


def _columns(label: str, names: list[str], placeholder: str, about: str) -> list[str]:
    look: dict[str, Any] = {"placeholder": placeholder, "help": about, "select_all": False}
    return st.multiselect(label, names, key=key(label), max_selections=MOST_ROLES, **look)


def _embeddings(names: list[str]) -> Question:
    secret = _columns(
        "Must stay secret", names, f"Leaklab chooses up to {roles.CHOSEN}", "The attack tries to read these back."
    )
    known = _columns("The attacker knows", names, "Nothing", "What an outsider could look up, such as age.")
    with st.expander("Your own embeddings"):
        about = "Without them, a small model of Leaklab's embeds the rows."
        given = st.file_uploader(".npy or Parquet, a row for each of the table's", key=key("embeddings"), help=about)
    embeddings = File(given.name, given.getvalue()) if given else None
    return _extras(Question("cliff", None, secret, known, embeddings), defences=True)


def _request(sheet: Sheet, names: list[str]) -> Question:
    settings = {}
    for place, (name, label) in zip(st.columns(2), {"model": "Model", "forget": "To forget"}.items(), strict=True):
        settings[name] = place.selectbox(
            label, options(UnlearnSpec, name), format_func=NAMES.__getitem__, key=key(name)
        )
    if settings["forget"] == "columns":
        about = "Each is forgotten alone."
        secret = _columns("Columns to forget", names, f"Leaklab chooses up to {roles.CHOSEN}", about)
        return Question("unlearn", sensitive=secret, settings=settings)
    grouped = [name for name in names if sheet.field(name).categories]
    if settings["forget"] == "group" and grouped:
        left, right = st.columns(2)
        column = left.selectbox("Everyone whose", grouped, key=key("group"))
        settings |= {"group_column": column, "group_value": right.selectbox("is", sheet.field(column).categories)}
    return Question("unlearn", settings=settings)


def _extras(question: Question, defences: bool) -> Question:
    with st.container(horizontal=True):
        about = "And measure what each costs. It takes a few times as long."
        tried = defences and st.checkbox("Try defences too", key=key("defences"), help=about)
        about = "To watch them come back on the study's page. A report leaves them out unless you ask."
        records = RECORDS[question.study] * st.checkbox("Keep a few records", key=key("records"), help=about)
    return replace(question, defences=tried, settings={"records": records})
