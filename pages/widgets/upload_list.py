"""This module lists the copies of uploaded data that are kept, each with what it is kept for."""

import streamlit as st

from core.data.catalogue import describe
from core.runs import kept
from core.views.html import tag
from core.views.words import byte_count

from .failure import attempt


def uploads() -> None:
    st.caption(
        "An audit that starts on the page keeps a copy of the rows or images that it uses. The copy goes with its last "
        "job or result. You may delete it sooner, since a result opens without it."
    )
    found = kept.uploads()
    if not found:
        st.markdown("No data of yours is kept.")
    for upload in found:
        with st.container(border=True, horizontal=True, vertical_alignment="center", key=f"result-{upload.dataset}"):
            _line(upload)


def _line(upload: kept.Upload) -> None:
    from core.data.own.uploads import kept_origin  # which imports pandas

    title = describe(upload.dataset, kept_origin(upload.dataset)).title
    about = f"Kept for {upload.kept_for or 'nothing'} · {byte_count(upload.size)} · {upload.path.name}"
    st.html(tag("div", "ll-run", tag("b", "", title), tag("small", "", about)))
    st.button(
        "Delete the copy",
        key=f"delete-{upload.dataset}",
        help="An unfinished job needs it. Delete that job first." if upload.jobs else None,
        on_click=attempt,
        args=(upload.delete,),
        type="tertiary",
        icon=":material/delete:",
        disabled=upload.jobs > 0,
    )
