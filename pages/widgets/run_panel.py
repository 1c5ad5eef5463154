"""In "Run it yourself", a visitor chooses a spec and starts it as a job."""

import streamlit as st

from core import LeaklabError, Spec
from core.reports.commands import command
from core.runs import jobs
from core.runs.estimate import estimate_seconds
from core.studies import STUDIES
from core.views.words import duration, listed

from . import job_list
from .access import read_only
from .failure import failure
from .picker import available, show
from .spec_form import spec_form

READ_ONLY = "This dashboard is read-only. Start Leaklab yourself to run it."


def run_panel(study: str, shown: Spec | None) -> None:
    """The form starts on the case that is shown. If none is, the panel is open."""
    if read_only():
        st.caption(READ_ONLY)
        return
    if st.session_state.pop("opened-a-run", False):
        st.toast("The page now shows your run.", icon=":material/check_circle:")
    icon = ":material/play_circle:"
    panel = st.expander("Run it yourself", shown is None, key=f"run-{study}", icon=icon, on_change="rerun")
    if panel.open:
        with panel:
            _offer(study, shown)
    job_list.follow(study, _open)


def offer_run(spec: Spec, label: str) -> None:
    """Draw a button that starts one spec, and then that job's progress.

    The panel at the page's end opens the result.
    """
    job = jobs.Job.of(spec)
    if read_only():
        st.caption(READ_ONLY)
    elif job not in jobs.list_jobs(spec.study):
        st.button(label, type="primary", icon=":material/play_arrow:", on_click=job_list.start, args=(spec,))
        st.caption(_forecast(spec))
    else:
        every = job_list.POLL if job.status().state == "running" else None
        st.fragment(lambda: job_list.state(job.status()), run_every=every)()


def _offer(study: str, shown: Spec | None) -> None:
    try:
        spec = spec_form(study, shown)
    except LeaklabError as error:
        failure("One of the settings needs changing.", error)
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button("Run", type="primary", icon=":material/play_arrow:", on_click=job_list.start, args=(spec,))
        st.caption(_forecast(spec))
    st.code(command(spec), language=None, wrap_lines=True)


def _forecast(spec: Spec) -> str:
    if any(entry.spec.identity() == spec.identity() for entry in available(spec.study)):
        return "A result with these settings is stored already."
    needed = STUDIES[spec.study].inputs.downloads(spec)
    return (
        f"Roughly {duration(estimate_seconds(spec))} on two CPU cores"
        f"{f', after downloading {listed(needed)}' if needed else ''}. "
        "It goes on if you close this page or stop the dashboard."
    )


def _open(job: jobs.Job, key: str) -> None:
    show(job.spec.study, key)
    job.dismiss()
    st.session_state["opened-a-run"] = True  # a toast sent now could be replaced by the rerun before it is seen
