"""These widgets say how one file is to be read. They start afresh with the next file."""

from typing import Any

import streamlit as st

from core import LeaklabError
from core.data.own.formats import ENCODINGS
from core.data.own.remarks import Unclear
from core.data.own.sheet import Reading
from core.views.words import listed, literal

from .failure import failure
from .form_state import kept, key

ENCODED = {"utf-8": "UTF-8", "cp1252": "Windows text (cp1252)", "utf-16": "Unicode text (UTF-16)"}
DECIMALS = {None: "As the file shows", ".": "A point: 1.5", ",": "A comma: 1,5"}
DATES = {None: "As the file shows", "dmy": "Day first: 31/12", "mdy": "Month first: 12/31"}
MISSING = {None: "Blanks, NA, ?, - and the like", "": "Only blanks, and what I name"}
CLASSES = {None: "As the folders show", "outer": "The outer folders", "inner": "The folders that hold the images"}
# For each setting, this has the question that a refusal asks and the words for its answers.
REMEDIES: dict[str, tuple[str, dict[Any, str]]] = {
    "encoding": ("Read it as", ENCODED),
    "sheet": ("Which sheet is it?", {}),
    "decimal": ("Which is the decimal mark?", DECIMALS),
    "dates": ("Which comes first?", DATES),
    "missing": ("Is that a value?", {"": "Yes, only blanks are missing"}),
    "classes": ("Which are the classes?", CLASSES),
}


def for_table() -> Reading:
    about = "Older versions of Excel save CSV files in cp1252. You may type any other."
    anew: dict[str, Any] = {"on_change": _read_anew}
    encoding = st.selectbox("Encoding", ENCODINGS, accept_new_options=True, help=about, **kept("encoding"), **anew)
    sheet = st.text_input("Sheet", placeholder="The one with a table", **kept("sheet"), **anew)
    decimal, dates = _menu("Decimal mark", DECIMALS, "decimal"), _menu("Dates", DATES, "dates")
    missing = None
    if _menu("Missing cells", MISSING, "missing") is not None:
        look: dict[str, Any] = {
            "accept_new_options": True,
            "placeholder": "Type one, such as -999",
            "select_all": False,
        }
        missing = tuple(st.multiselect("Spellings of missing", ("NA", "n/a", "?", "-"), **look, **kept("spellings")))
    kinds, whose = st.session_state.get(key("kinds"), {}), st.session_state.get(key("id"))
    return Reading(encoding or ENCODINGS[0], sheet or None, decimal, dates, kinds, missing, whose)


def for_images() -> Reading:
    return Reading(classes=_menu("Classes", CLASSES, "classes"))


def _menu(label: str, options: dict[str | None, str], setting: str) -> str | None:
    """A menu cannot hold None, so that choice goes by its words."""
    values = {words: value for value, words in options.items()}
    return values[st.selectbox(label, list(values), **kept(setting))]


def _read_anew() -> None:
    """The columns may have other names now."""
    st.session_state[key("kinds")], st.session_state[key("id")] = {}, None


def in_effect(reading: Reading) -> str:
    """Say in Markdown what has been set, since its widgets are folded away."""
    spellings = listed(["blanks", *map(literal, reading.missing or ())])
    phrases = {
        f"the encoding {literal(reading.encoding)}": reading.encoding != ENCODINGS[0],
        f"the sheet {literal(reading.sheet or '')}": reading.sheet,
        f"a decimal {'comma' if reading.decimal == ',' else 'point'}": reading.decimal,
        f"the {'day' if reading.dates == 'dmy' else 'month'} first": reading.dates,
        f"only {spellings} as missing": reading.missing is not None,
        f"the {reading.classes} folders as classes": reading.classes,
    }
    chosen = [phrase for phrase, holds in phrases.items() if holds]
    return f"This file is read with {listed(chosen)}." if chosen else ""


def refusal(error: LeaklabError) -> None:
    """Say why the file cannot be audited and, where one setting would settle that, offer its choices."""
    if not isinstance(error, Unclear) or not error.setting:
        failure("This cannot be audited yet.", error)
        return
    question, words = REMEDIES[error.setting]
    with failure("This cannot be audited yet.", error.cause).container(horizontal=True, vertical_alignment="center"):
        st.markdown(question, width="content")
        for place, choice in enumerate(error.choices):
            label = words.get(choice) or literal(choice)
            st.button(label, key=f"remedy-{place}", on_click=_settle, args=(error.setting, choice))


def _settle(setting: str, choice: str) -> None:
    menus = {"decimal": DECIMALS, "dates": DATES, "missing": MISSING, "classes": CLASSES}
    st.session_state[key(setting)] = menus[setting][choice] if setting in menus else choice
    if setting == "missing":
        st.session_state[key("spellings")] = []
    if setting not in menus:
        _read_anew()
