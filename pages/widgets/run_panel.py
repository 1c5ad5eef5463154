"""Run it yourself: choose a spec, start it as a job, and follow the study's jobs."""

import streamlit as st

from core import LeaklabError, Spec
from core.answers.words import command, duration, listed
from core.data.catalogue import DATASETS
from core.runs import jobs
from core.runs.estimate import downloads, estimate_seconds

from .access import read_only
from .picker import available, show
from .spec_form import spec_form

POLL = 0.5  # seconds
READ_ONLY = "This dashboard is read-only. Start Leaklab yourself to run it."
ENDINGS = {
    "cancelled": "Cancelled. Running it again resumes from its last checkpoint.",
    "interrupted": "Stopped before it finished. Running it again resumes from its last checkpoint.",
}


def run_panel(study: str, expanded: bool = False) -> None:
    if read_only():
        st.caption(READ_ONLY)
        return
    if st.session_state.pop("opened-a-run", False):
        st.toast("The page now shows your run.", icon=":material/check_circle:")
    icon = ":material/play_circle:"
    panel = st.expander("Run it yourself", expanded, key=f"run-{study}", icon=icon, on_change="rerun")
    if panel.open:
        with panel:
            _offer(study)
    running = any(job.status().state == "running" for job in jobs.list_jobs(study))
    st.fragment(_follow, run_every=POLL if running else None)(study)


def offer_run(spec: Spec, label: str) -> None:
    """A button that starts one spec, and then that job's progress. The panel at the page's end opens the result."""
    job = jobs.Job.of(spec)
    if read_only():
        st.caption(READ_ONLY)
    elif job not in jobs.list_jobs(spec.study):
        st.button(label, type="primary", icon=":material/play_arrow:", on_click=_start, args=(spec,))
        st.caption(_forecast(spec))
    else:
        st.fragment(lambda: _state(job.status()), run_every=POLL if job.status().state == "running" else None)()


def _offer(study: str) -> None:
    try:
        spec = spec_form(study)
    except LeaklabError as error:
        st.warning("One of the settings needs changing.", icon=":material/edit:")
        st.text(str(error))  # it quotes what was typed, which must not be read as Markdown
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button("Run", type="primary", icon=":material/play_arrow:", on_click=_start, args=(spec,))
        st.caption(_forecast(spec))
    st.code(command(spec), language=None, wrap_lines=True)


def _forecast(spec: Spec) -> str:
    if any(entry.spec.identity() == spec.identity() for entry in available(spec.study)):
        return "A result with these settings is stored already."
    needed = downloads(spec)
    return (
        f"Roughly {duration(estimate_seconds(spec))} on two CPU cores"
        f"{f', after downloading {listed(needed)}' if needed else ''}. "
        "It goes on if you close this page or stop the dashboard."
    )


def _watched() -> set[str]:
    """The jobs that this visitor has seen running, and so expects to see the result of."""
    return st.session_state.setdefault("watched", set())


def _start(spec: Spec) -> None:
    _watched().add(jobs.submit(spec).folder.name)


def _follow(study: str) -> None:
    for job in jobs.list_jobs(study):
        status, name = job.status(), job.folder.name
        if status.state == "running":
            _watched().add(name)
        elif name in _watched():
            _watched().discard(name)
            if status.key:
                _open(job, status.key)
            st.rerun()  # the whole page, which also stops the polling
        _job_line(job, status)


def _open(job: jobs.Job, key: str) -> None:
    show(job.spec.study, key)
    job.dismiss()
    st.session_state["opened-a-run"] = True  # a toast sent now could be replaced by the rerun before it is seen


def _state(status: jobs.Status) -> None:
    if status.state == "running":
        st.progress(min(status.done, 1.0), f"{status.done:.0%} · {status.message}")
    else:
        st.text("Finished." if status.key else ENDINGS.get(status.state, status.message), width="stretch")


def _job_line(job: jobs.Job, status: jobs.Status) -> None:
    spec, name = job.spec, job.folder.name
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        st.markdown(f"**{DATASETS[spec.dataset].title}, {spec.preset} run**", width="content")
        _state(status)
        if status.state == "running":
            st.button("Cancel", key=f"cancel-{name}", on_click=job.cancel)
            return
        if status.key and st.button("Show the result", key=f"show-{name}", type="primary"):
            _open(job, status.key)
            st.rerun()
        if not status.key and st.button("Run again", key=f"again-{name}"):
            _start(spec)
            st.rerun()
        st.button("Dismiss", key=f"dismiss-{name}", on_click=job.dismiss)
