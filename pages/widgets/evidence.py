"""This module draws the two tabs that every study page ends with."""

from collections.abc import Callable, Sequence

import streamlit as st

from core import Result
from core.studies import STUDIES
from core.views import provenance
from core.views.claims import Claim, published
from core.views.html import claims_table, settings_table

from .saving import downloads


def last_tabs(result: Result, method: str, paper: Callable[[], None]) -> dict[str, Callable[[], None]]:
    """No paper has figures for a user's own data."""
    compared = {} if result.spec.is_own else {"Paper and ours": paper}
    return compared | {"Method and data": lambda: _method_and_data(result, method)}


def paper_and_ours(result: Result, claims: Sequence[Claim], basis: str = "the result on show") -> None:
    paper = published(STUDIES[result.study].paper)
    st.caption(
        f"*{paper['title']}* ({paper['source']}). Its figures are for {paper['setting']}. "
        f"Each verdict is computed from {basis}."
    )
    st.html(claims_table(claims))


def _method_and_data(result: Result, method: str) -> None:
    words, settings = st.columns(2, gap="large")
    with words:
        st.markdown(method)
        if not result.spec.is_own:
            dataset = provenance.dataset(result)
            st.caption(f"Data: {dataset.title}, by {dataset.credit}.")
        downloads(result)
    with settings.container(height=480, border=False):
        st.html(settings_table(result.spec))
