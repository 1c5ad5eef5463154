"""This module draws background jobs as lines on a page, each with its progress and what can be done with it."""

from collections.abc import Callable

import streamlit as st

from core import LeaklabError, Spec
from core.data.catalogue import describe
from core.runs import jobs, keeping
from core.studies import STUDIES
from core.views.words import literal

from .picker import show

POLL = 0.5  # seconds
ENDINGS = {
    "cancelled": "Cancelled. Running it again resumes from its last checkpoint.",
    "interrupted": "Stopped before it finished. Running it again resumes from its last checkpoint.",
}


def watched() -> set[str]:
    """Return the jobs that this visitor has seen running, and so expects to see the result of."""
    return st.session_state.setdefault("watched", set())


def start(spec: Spec) -> None:
    try:
        watched().add(jobs.submit(spec).folder.name)
    except LeaklabError as error:
        st.toast(f"`{error}`", icon=":material/error:", duration="long")


def follow(study: str, on_result: Callable[[jobs.Job, str], None] | None = None) -> None:
    """Draw a line for each job of a study, or of all with `*`.

    `on_result` is called as one that was seen running ends.
    """

    def lines() -> None:
        for job in jobs.list_jobs(study):
            status, name = job.status(), job.folder.name
            if status.state == "running":
                watched().add(name)
            elif name in watched():
                watched().discard(name)
                if status.key and on_result:
                    on_result(job, status.key)
                st.rerun()  # the whole page, which also stops the polling
            _line(job, status)

    running = any(job.status().state == "running" for job in jobs.list_jobs(study))
    st.fragment(lines, run_every=POLL if running else None)()


def state(status: jobs.Status) -> None:
    if status.state == "running":
        st.progress(min(status.done, 1.0), f"{status.done:.0%} · {status.message}")
    else:
        st.text("Finished." if status.key else ENDINGS.get(status.state, status.message), width="stretch")


def open_result(study: str, key: str) -> None:
    show(study, key)
    st.switch_page(STUDIES[study].file, query_params={"result": key})


def _data(spec: Spec) -> str:
    from core.data.own.uploads import kept_origin  # which imports pandas

    return literal(describe(spec.dataset, kept_origin(spec.dataset)).title)


def _line(job: jobs.Job, status: jobs.Status) -> None:
    spec, name = job.spec, job.folder.name
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        st.markdown(f"**{STUDIES[spec.study].title}:** {_data(spec)}, {spec.preset} run", width="content")
        state(status)
        if status.state == "running":
            st.button("Cancel", key=f"cancel-{name}", on_click=job.cancel)
        elif status.key:
            if st.button("Show the result", key=f"show-{name}", type="primary"):
                job.dismiss()
                open_result(spec.study, status.key)
            st.button("Dismiss", key=f"dismiss-{name}", on_click=job.dismiss)
        else:
            if st.button("Run again", key=f"again-{name}"):
                start(spec)
                st.rerun()
            if spec.is_own:
                about = "With the data that was uploaded for it."
                st.button("Delete", key=f"dismiss-{name}", help=about, on_click=keeping.delete_job, args=(spec,))
            else:
                st.button("Dismiss", key=f"dismiss-{name}", on_click=job.dismiss)
