"""These widgets choose a user's file and check how it was read. None of them is bound to the URL."""

from dataclasses import replace
from functools import partial

import streamlit as st

from core import LeaklabError
from core.data.catalogue import table_path
from core.data.own.limits import FEWEST_IMAGES, MOST_MEGABYTES, MOST_ROWS, File, read_file
from core.data.own.sheet import KINDS, Reading, Sheet, read_sheet
from core.studies import studies_taking
from core.views.words import listed

from . import audit_job
from .failure import failure

ENCODINGS = ("utf-8", "cp1252", "utf-16")
DECIMALS = {None: "As the file shows", ".": "A point: 1.5", ",": "A comma: 1,5"}
DATES = {None: "As the file shows", "dmy": "Day first: 31/12", "mdy": "Month first: 12/31"}
SAMPLE = "german"


def choose_file() -> tuple[File | None, Reading]:
    left, right = st.columns([7, 5], gap="medium")
    given = left.file_uploader("Your file", key="file", on_change=_begin, label_visibility="collapsed")
    with left.container(horizontal=True, vertical_alignment="center"):
        with st.popover("How to read it", icon=":material/tune:", type="tertiary"):
            reading = _reading()
        if not given:
            st.button("Try a sample table", icon=":material/table:", type="tertiary", on_click=_begin, args=(True,))
    right.caption(
        f"**A table,** for {_audits('table')}: CSV, TSV, Excel, Parquet or gzipped text, with one row a person "
        f"and up to {MOST_ROWS:,} rows.\n\n**Images,** for {_audits('images')}: a zip of {FEWEST_IMAGES} or more, "
        f"with one subfolder a class. Past {MOST_MEGABYTES} MB, use `leaklab audit FOLDER`."
    )
    if given:
        return File(given.name, given.getvalue()), reading
    if st.session_state.get("sample"):
        left.caption("The sample is German Credit, 1,000 loan applicants, by Hans Hofmann (1994, CC BY 4.0).")
        return read_file(table_path(SAMPLE)), reading
    st.session_state.pop("sheet", None)
    return None, reading


def _audits(kind: str) -> str:
    return listed([study.audit.label.lower() for study in studies_taking(kind) if study.audit])


def _begin(sample: bool = False) -> None:
    st.session_state.update(sample=sample, kinds={}, files=st.session_state.get("files", 0) + 1)
    audit_job.forget()


def key(name: str) -> str:
    """Return the key for a widget that starts afresh with each file."""
    return f"{name}-{st.session_state['files']}"


def _reading() -> Reading:
    about = "Older versions of Excel save CSV files in cp1252. You may type any other."
    encoding = st.selectbox("Encoding", ENCODINGS, accept_new_options=True, help=about, on_change=_read_anew)
    sheet = st.text_input("Sheet", placeholder="The one with a table", on_change=_read_anew)
    decimal = st.selectbox("Decimal mark", list(DECIMALS), format_func=DECIMALS.__getitem__)
    dates = st.selectbox("Dates", list(DATES), format_func=DATES.__getitem__)
    return Reading(encoding or ENCODINGS[0], sheet or None, decimal, dates, st.session_state.get("kinds", {}))


def _read_anew() -> None:
    st.session_state["kinds"] = {}  # the columns may have other names now


def holds_images(file: File) -> bool:
    return file.name.lower().endswith(".zip")


def sheet_of(file: File, reading: Reading) -> Sheet:
    """Read the table, and keep it for this visitor alone, since Streamlit's cache would be the whole server's."""
    wanted = (key("sheet"), reading)
    if st.session_state.get("sheet", (None,))[0] != wanted:
        with st.spinner("Reading the table"):
            st.session_state["sheet"] = wanted, read_sheet(file, reading)
    return st.session_state["sheet"][1]


def check_columns(file: File, sheet: Sheet) -> None:
    columns = [each.summary() | {"note": each.remark} for each in sheet.fields]
    editor = key(f"kinds-{st.session_state.get('edits', 0)}")
    st.data_editor(
        columns,
        column_config={
            "name": st.column_config.TextColumn("Column", width=190),
            "kind": st.column_config.SelectboxColumn("Kind", options=KINDS, required=True, width=110),
            "missing": st.column_config.NumberColumn("Missing", format="localized", width=70),
            "note": st.column_config.TextColumn("Note", width=280),
        },
        disabled=("name", "missing", "note"),
        key=editor,
        on_change=partial(_correct, file, sheet, editor),
        alt="Each column's kind and count of missing cells",
    )
    if refused := st.session_state.pop("refused-kind", None):
        failure("That kind does not fit.", refused)


def _correct(file: File, sheet: Sheet, editor: str) -> None:
    edits = st.session_state[editor]["edited_rows"].items()
    kinds = {**sheet.reading.kinds, **{sheet.fields[int(row)].name: edit["kind"] for row, edit in edits}}
    st.session_state["edits"] = st.session_state.get("edits", 0) + 1  # a new editor, which shows what was read
    try:
        reading = replace(sheet.reading, kinds=kinds)
        st.session_state.update(sheet=((key("sheet"), reading), read_sheet(file, reading)), kinds=kinds)
    except LeaklabError as error:
        st.session_state["refused-kind"] = error
