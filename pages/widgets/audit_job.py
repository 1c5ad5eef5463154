"""This module draws an audit on the page, from its button to its finding."""

from collections.abc import Callable
from dataclasses import dataclass

import streamlit as st

from core import LeaklabError, Result, load
from core.auditing import AuditJob
from core.data.own import uploads
from core.runs import jobs
from core.studies import STUDIES, scene_of
from core.views.chart import Chart
from core.work import Progress

from . import job_list
from .charts import draw_chart
from .failure import failure
from .saving import downloads


@dataclass(frozen=True)
class Offer:
    prepare: Callable[[Progress], AuditJob] | None  # None while something is still to be chosen
    about: str


def forget() -> None:
    st.session_state.pop("audit", None)


def start_button(offer: Offer) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        pressed = st.button("Run the audit", type="primary", icon=":material/play_arrow:", disabled=not offer.prepare)
        kept = " A copy of the data used is kept until you delete the result." if offer.prepare else ""
        st.caption(offer.about + kept)
    if pressed and offer.prepare:
        try:
            with st.spinner("Preparing the data"):
                job = offer.prepare(Progress())
                uploads.keep(job.data)
                st.session_state["audit"] = jobs.submit(job.spec)
        except LeaklabError as error:
            failure("The audit cannot start.", error)


def outcome() -> None:
    """Show the outcome of the audit that this visitor started last, unless it has been deleted."""
    job = st.session_state.get("audit")
    if job is None or not job.folder.exists():
        return
    status = job.status()
    if status.state == "running":
        st.fragment(_progress, run_every=job_list.POLL)(job)
    elif not status.key:
        failure("The audit did not finish.", job_list.ENDINGS.get(status.state, status.message))
    else:
        job.dismiss()
        try:
            _finding(load(status.key))
        except LeaklabError as error:
            failure("This result cannot be opened.", error)


def _progress(job: jobs.Job) -> None:
    status = job.status()
    if status.state != "running":
        st.rerun()
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        job_list.state(status)
        st.button("Cancel", on_click=job.cancel)


def _finding(result: Result) -> None:
    study, scene = STUDIES[result.study], scene_of(result)
    with st.card("The finding", icon=":material/summarize:", key="finding"):
        words, figure = st.columns(2, gap="large")
        with words:
            for sentence in scene.summary().finding:
                st.markdown(sentence)
            st.caption(" ".join([scene.heading(), *scene.notes(), *scene.summary().limits]))
            downloads(result, lead=True)
            label, address = f"**Explore it on the {study.title} page**", {"result": result.key}
            st.page_link(study.file, label=label, icon=":material/arrow_forward:", query_params=address)
        title, chart = scene.report_figures().evidence[0]
        assert isinstance(chart, Chart)
        with figure:
            draw_chart(chart, "finding-chart", title)
