"""This module draws the step from a finding to a protected file, and the protections that were asked for."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import streamlit as st

from core.base.passing import Goal
from core.contract.protection import Candidate
from core.data.own.limits import File
from core.data.own.release import transform_path
from core.reports import candidates
from core.results import Origin
from core.views.ruling import limit
from core.views.words import literal
from core.workflows.protect_job import ProtectJob

from . import job_list
from .charts import draw_chart
from .failure import attempt
from .form_state import kept


@dataclass(frozen=True)
class Files:
    table: File
    embeddings: File | None  # Notes need none.
    origin: Origin
    phrases: Sequence[str] = ()


def protect_step(files: Files) -> None:
    about = "Leaklab keeps the most useful defence that meets your limit, and checks it on other people."
    with st.card("Protect the embeddings", icon=":material/encrypted:", caption=about, key="protect"):
        if files.origin.chosen:
            st.markdown("A limit holds for the secrets that you name. Choose them above, and run the audit again.")
            return
        with st.container(horizontal=True, vertical_alignment="bottom"):
            advantage = "The share of a guess's mistakes that an attacker may remove, in per cent."
            most = st.number_input("Limit on the leak (%)", 1, 100, 20, help=advantage, width=220, **kept("limit"))
            linkage = "Without one, the first limit holds. It also covers someone with a person's row and your encoder."
            found = st.number_input(
                "Limit on people found (%)",
                1,
                100,
                None,
                help=linkage,
                disabled="text" in files.origin.arguments,
                placeholder="None",
                width=220,
                **kept("linkage"),
            )
            goal, pressed = Goal(most / 100, found and found / 100), st.button("Protect", type="primary")
        if pressed:
            job = ProtectJob.of(files.origin, goal, files.phrases)
            attempt(lambda: job.start(files.table, files.embeddings, files.origin, goal, files.phrases))


def protections() -> None:
    """Draw every protection, running or ended. They are read from the disk, and so outlast a reload."""
    for job in ProtectJob.listed():
        request, status = job.request, job.status()
        title, goal = f"Protecting {literal([*request['names'].values()][-1])}", Goal(**request["goal"])
        about = f"The limit is {limit(goal)}. The files stay on this machine until you delete them."
        with st.card(title, icon=":material/encrypted:", caption=about, key=f"protection-{job.folder.name}"):
            if status.state == "running":
                st.fragment(job_list.progress, run_every=job_list.POLL)(job)
                continue
            if status.key:
                _show(job, goal)
            else:
                st.markdown(job_list.ENDINGS[status.state])
                st.text(status.message or "Give the files again, and press Protect.")
            st.button("Delete", key=f"delete-{job.folder.name}", icon=":material/delete:", on_click=job.remove)


def _show(job: ProtectJob, goal: Goal) -> None:
    outcome, output, (words, figure) = job.outcome, Path(job.request["output"]), st.columns(2, gap="large")
    downloads = {
        output: ("Protected embeddings", "Every row, in the order that you gave."),
        transform_path(output): ("Transform", "It protects later rows, with `leaklab transform`."),
        Path("report.html"): ("Report to file", "One HTML file that opens offline and prints."),
    }
    with words:
        for sentence in outcome["finding"]:
            st.markdown(sentence)
        with st.container(horizontal=True):
            for name, (label, about) in downloads.items():
                look: dict[str, Any] = {
                    "type": "primary" if name == output else "secondary",
                    "icon": ":material/download:",
                }
                if (path := job.folder / name).exists():
                    st.download_button(
                        label,
                        path.read_bytes,
                        name.name,
                        key=f"{job.folder.name}-{label}",
                        help=about,
                        on_click="ignore",
                        **look,
                    )
    if tried := [Candidate.from_json(each) for each in outcome["candidates"]]:
        with figure:
            title = "Usefulness against leak, for every candidate"
            draw_chart(candidates.chart(tried, goal), f"candidates-{job.folder.name}", title)
