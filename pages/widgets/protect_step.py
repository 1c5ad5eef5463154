"""This module draws the step from a finding to a protected file. It runs `leaklab protect`, so both give the same."""

import json
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import streamlit as st

from core import LeaklabError
from core.base.passing import Goal
from core.base.processes import module_process
from core.contract.protection import Candidate
from core.data.own.limits import File
from core.data.own.release import transform_path
from core.reports import candidates as protection
from core.reports.commands import options
from core.results import Origin

from .charts import draw_chart
from .failure import failure
from .form_state import kept, key

OUTPUT, REPORT = Path("protected.npy"), Path("report.html")
DOWNLOADS = {
    OUTPUT: ("Protected embeddings", "Every row, in the order that you gave."),
    transform_path(OUTPUT): ("Transform", "It protects later rows, with `leaklab transform`."),
    REPORT: ("Report to file", "One HTML file that opens offline and prints."),
}
REFUSED = 2  # exit status
Outcome = tuple[dict[str, Any], dict[Path, bytes]]  # what the command printed, and the files that it wrote


@dataclass(frozen=True)
class Files:
    table: File
    embeddings: File
    origin: Origin


def protect_step(files: Files) -> None:
    about = "Leaklab keeps the most useful defence that meets your limit, and checks it on other people."
    outcomes: dict[tuple[Origin, Goal], Outcome] = st.session_state.setdefault(key("protected"), {})
    with st.card("Protect the embeddings", icon=":material/encrypted:", caption=about, key="protect"):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            advantage = "The share of a guess's mistakes that an attacker may remove, in per cent."
            most = st.number_input("Limit on the leak (%)", 1, 100, 20, help=advantage, width=220, **kept("limit"))
            linkage = "Also for an attacker who has a person's whole row, and your encoder."
            found = st.number_input(
                "Limit on people found (%)",
                1,
                100,
                None,
                help=linkage,
                placeholder="None",
                width=220,
                **kept("linkage"),
            )
            goal, pressed = Goal(most / 100, found and found / 100), st.button("Protect", type="primary")
        if pressed and (files.origin, goal) not in outcomes:  # A second release would let the noise be averaged.
            try:
                with st.spinner("Trying the defences. This takes about a minute."):
                    outcomes[files.origin, goal] = _run(files, goal)
            except LeaklabError as error:
                failure("The embeddings cannot be protected.", error)
        if (files.origin, goal) in outcomes:
            _show(*outcomes[files.origin, goal], goal)


def _run(files: Files, goal: Goal) -> Outcome:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        table, embeddings = (
            folder / kind / Path(file.name).name
            for kind, file in (("table", files.table), ("embeddings", files.embeddings))
        )
        for path, file in ((table, files.table), (embeddings, files.embeddings)):
            path.parent.mkdir()
            path.write_bytes(file.content)
        limits = {name.replace("_", "-"): str(share) for name, share in vars(goal).items() if share is not None}
        paths = {"embeddings": str(embeddings), "output": str(folder / OUTPUT), "report": str(folder / REPORT)}
        words = options(files.origin.arguments | limits | paths)
        answer = subprocess.run(
            **module_process("__main__", "protect", table, *words, "--json"), capture_output=True, text=True
        )
        if not answer.stdout:
            reason = answer.stderr.splitlines()[-1] if answer.returncode == REFUSED else ""
            raise LeaklabError(reason or "The search stopped; run `leaklab protect` in a terminal to see why.")
        return json.loads(answer.stdout), {
            path: (folder / path).read_bytes() for path in DOWNLOADS if (folder / path).exists()
        }


def _show(outcome: dict[str, Any], written: dict[Path, bytes], goal: Goal) -> None:
    words, figure = st.columns(2, gap="large")
    with words:
        for sentence in outcome["finding"]:
            st.markdown(sentence)
        with st.container(horizontal=True):
            for path, content in written.items():
                label, about = DOWNLOADS[path]
                look: dict[str, Any] = {
                    "type": "primary" if path == OUTPUT else "secondary",
                    "icon": ":material/download:",
                }
                st.download_button(label, content, path.name, help=about, on_click="ignore", **look)
    with figure:
        candidates = [Candidate.from_json(each) for each in outcome["candidates"]]
        if candidates:
            draw_chart(protection.chart(candidates, goal), "candidates", "Usefulness against leak, for every candidate")
