"""The top and the bottom of a study page."""

import streamlit as st

from core import LeaklabError, Result
from core.answers import provenance

from .picker import available, pick
from .run_panel import run_panel
from .studies import STUDIES


def open_page(study: str) -> Result:
    """The question and the choice of result. Without a result, the page offers to compute one and stops."""
    entries = available(study)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.title(STUDIES[study].question, anchor=False)
        entry = pick(study, entries) if entries else None
    if entry is None:
        st.info("There is no result for this study yet.", icon=":material/science:")
    else:
        try:
            return entry.load()
        except LeaklabError as error:
            st.error("This result cannot be opened.", icon=":material/error:")
            st.text(str(error))
    run_panel(study, expanded=True)
    st.stop()


def close_page(result: Result) -> None:
    st.divider()
    st.caption(provenance.line(result))
    run_panel(result.study)
