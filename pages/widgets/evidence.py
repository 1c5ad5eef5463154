"""The two tabs that every study page ends with."""

import json
from collections.abc import Callable, Sequence

import streamlit as st

from core import Result
from core.answers.claims import Claim, published
from core.data.catalogue import DATASETS
from core.figures.html import claims_table, settings_table
from core.studies import STUDIES


def paper_and_ours(result: Result, claims: Sequence[Claim], basis: str = "the result on show") -> None:
    paper = published(STUDIES[result.study].paper)
    st.caption(
        f"*{paper['title']}* ({paper['source']}). Its figures are for {paper['setting']}. "
        f"Each verdict is computed from {basis}."
    )
    st.html(claims_table(claims))


def method_and_data(result: Result, method: str) -> None:
    words, settings = st.columns(2, gap="large")
    with words:
        st.markdown(method)
        dataset = DATASETS[result.spec.dataset]
        st.caption(f"Data: {dataset.title}, by {dataset.credit}.")
        with st.container(horizontal=True):
            _download("Every number (CSV)", result.to_csv, f"{result.key}.csv")
            _download("With settings (JSON)", lambda: json.dumps(result.to_json()), f"{result.key}.json")
    with settings.container(height=480, border=False):
        st.html(settings_table(result.spec))


def _download(label: str, content: Callable[[], str], name: str) -> None:
    st.download_button(label, content, name, on_click="ignore", icon=":material/download:")
